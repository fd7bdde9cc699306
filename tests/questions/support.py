"""Answers the questions about synthetic files, and runs the config that the answers give."""

from contextlib import closing

from killgate.api.check_forms import CheckForms
from killgate.api.checks import Check, Choices
from killgate.api.setup import Setup, understand

# Whether each sample is defective, and whether the model rejects it. No two counts are equal,
# so a truth that is taken for the answer shows.
SAMPLES = [(0, 0)] * 6 + [(0, 1)] + [(1, 0)] * 2 + [(1, 1)] * 3
RIGHT = {"good": 7, "overkilled": 1, "defective": 5, "missed": 2}


def table(header, line, keep=lambda bad, said: True):
    """`line` may hold {n}, the 0 or 1 of {bad} and {said}, their {truth} and {answer} in words,
    a defect {score}, and {ok[...]} or {kind[...]} to word either of the two."""
    rows = []
    for n, (bad, said) in enumerate(SAMPLES):
        score = round(0.1 + 0.7 * said + n / 100, 2)
        kind = ["crack", "dent"][n % 2]
        values = {
            "n": n + 1,
            "bad": bad,
            "said": said,
            "truth": ["OK", "NG"][bad],
            "answer": ["OK", "NG"][said],
            "score": score,
            "p_ok": round(1 - score, 2),
            "sure": round(0.99 - n % 5 / 10, 2),
            "kind": kind if bad else "good",
            "guess": kind if said else "good",
        }
        if keep(bad, said):
            rows.append(line(**values) if callable(line) else line.format(**values))
    return "".join(f"{row}\n" for row in [header, *rows] if row)


def form_of(project, files, answers, paths=None):
    """The paths are by default the files' names."""
    for name, content in files.items():
        project.write(name, content)
    with Setup(*(paths or files)) as setup:
        return setup.form(answers)


def page_form(project, sheet, answers, path="daily.csv", **others):
    """The form that the page shows, which may be that of a converted table."""
    project.write("daily.csv", sheet)
    check = next(iter(Check.all()), None) or Check.create("line")
    check.keep(Choices(paths={"labels": path, **others}, answers=answers))
    with closing(CheckForms()) as forms:
        return forms.form(check)


def open_names(form):
    return [question.name for question in form.open_questions]


def question(form, name):
    [found] = [each for each in form.questions if each.name == name]
    return found


def answered(project, files, answers, paths=None):
    """Gives the results, once every answer has been asked for and nothing else is open."""
    form = form_of(project, files, answers, paths)
    assert (open_names(form), form.problems) == ([], [])
    assert set(answers) <= {each.name for each in form.questions}
    return understand(form).results


def counts(results):
    return {key: results[key] for key in RIGHT}
