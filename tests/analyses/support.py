"""What the tests of the analyses share."""


def save(project, run, name="run.csv"):
    project.write(name, run.to_csv(index=False))
    return project
