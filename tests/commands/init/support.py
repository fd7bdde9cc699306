"""Runs `init` on synthetic files, and then the config that it wrote."""

import shlex

from killgate.config import UNDECIDED, read_document
from killgate.config.document import leaves

CONFIG = "configs/report.yaml"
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


def init(project, files, arguments, **options):
    for name, content in files.items():
        project.write(name, content)
    return project.cli("init", *shlex.split(arguments), **options)


def written():
    return read_document(CONFIG).content


def open_keys():
    return [".".join(path) for path, value in leaves(written()) if value == UNDECIDED]


def counts(project):
    done = project.cli("run")
    assert done.exit_code < 2, done.stderr
    return {key: project.output("results.json")[key] for key in RIGHT}


def check(project, files, arguments, answers):
    """`init` asks for just these keys, and with their answers a run counts right."""
    done = init(project, files, arguments)
    assert done.exit_code == 0, done.stderr
    assert sorted(open_keys()) == sorted(answers)
    if answers:
        refused = project.cli("run")
        assert (refused.exit_code, UNDECIDED in refused.stderr) == (2, True)
        (project.folder / CONFIG).unlink()
        ahead = [f"--set={key}={value}" for key, value in answers.items()]
        assert project.cli("init", *shlex.split(arguments), *ahead).exit_code == 0
    assert counts(project) == RIGHT
