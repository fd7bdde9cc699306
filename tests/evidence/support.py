"""What the tests of the rules of evidence share."""

NO_MISS = "gates: {missed: {max: 0}}"


def assuming(name):
    return f"\nassume: {{{name}: We checked this on station 4}}"


def without(project, role, header, *groups):
    """Writes samples, and takes those whose class is - out of the role's file."""
    project.samples(header, *groups)
    lines = (project.folder / f"{role}.csv").read_text().splitlines(keepends=True)
    project.write(f"{role}.csv", "".join(x for x in lines if x.strip().split(",")[1] != "-"))
    return project


def labelled(project, *groups, header="label,prediction"):
    """A label of - leaves the sample out of the labels."""
    return without(project, "labels", header, *groups)
