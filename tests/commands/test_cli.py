import json
import os
import select
import signal
import subprocess
import sys
import time

import pytest

import killgate
from killgate.release import fingerprint, storage

from ..support import LABELS, ROOT, environment


def test_help_and_version(project):
    assert project.cli("--version").output == f"killgate {killgate.__version__}\n"
    assert all(name in project.cli("--help").output for name in ("run", "gate", "init", "tune"))
    assert "killgate init" in project.cli("run").stderr


@pytest.mark.parametrize(
    ("gates", "verdict", "run", "gate"),
    [
        ("{}", "UNGATED", 0, 2),
        ("{missed: {max: 1}}", "PASS", 0, 0),
        ("{missed: {max: 0}}", "FAIL", 1, 1),
        ("{miss_kill_rate: {max: 60%, confidence: 95%}}", "INCONCLUSIVE", 1, 1),
    ],
)
def test_the_exit_status_follows_the_verdict(project, gates, verdict, run, gate):
    project.files().config(f"gates: {gates}")
    done = project.cli("run", "config.yaml")
    assert (done.exit_code, verdict in done.stdout, "50.00% (1/2)" in done.stdout) == (
        run,
        True,
        True,
    )
    assert project.cli("run", "config.yaml", "--exit-zero").exit_code == 0
    assert project.cli("gate", "config.yaml").exit_code == gate
    assert (project.reports / "approved.json").exists() == (verdict == "PASS")


def test_exit_zero_does_not_hide_an_error(project):
    assert project.config().cli("run", "config.yaml", "--exit-zero").exit_code == 2


def test_a_fault_of_our_own_is_no_verdict(project, monkeypatch):
    monkeypatch.setattr(fingerprint, "stamps", None)
    done = project.files().config().cli("run", "config.yaml", "--exit-zero")
    assert (done.exit_code, "fault in killgate" in done.stderr) == (2, True)


@pytest.mark.parametrize(("value", "is_shown"), [(None, False), ("0", False), ("1", True)])
def test_a_variable_shows_the_traceback_of_our_own_fault(project, monkeypatch, value, is_shown):
    monkeypatch.setattr(fingerprint, "formats_by_file", None)
    done = project.files().config().cli("run", "config.yaml", env={"KILLGATE_TRACEBACK": value})
    assert done.exit_code == 2
    assert ('run.py", line' in done.stderr) == is_shown
    assert ("KILLGATE_TRACEBACK=1" in done.stderr) != is_shown


def test_a_fault_in_the_files_has_no_traceback(project):
    done = project.config().cli("run", "config.yaml", env={"KILLGATE_TRACEBACK": "1"})
    assert (done.exit_code, "Traceback" in done.stderr) == (2, False)


CONFIG = "labels: {path: 'l/*.csv', names: names.txt}\ninspected: images\ngates: {missed: {max: 1}}"
CHANGES = {
    "a label": lambda p: p.write("l/1.csv", LABELS.replace("a,OK", "a,NG")),
    "a new shard": lambda p: p.write("l/2.csv", "id,label\n"),
    "a lost file": lambda p: (p.folder / "predictions.csv").unlink(),
    "the names": lambda p: p.write("names.txt", "NG\nOK\n"),
    "a new image": lambda p: p.write("images/e.png", ""),
    "a limit": lambda p: p.config(CONFIG.replace("max: 1", "max: 2")),
    "no results": lambda p: (p.reports / "results.json").unlink(),
    "cut results": lambda p: p.write("reports/results.json", '{"format_version": 1'),
    "an edited verdict": lambda p: edit_results(p, verdict="fail"),
    "another run's report": lambda p: p.write("reports/report.md", "<!-- killgate --> FAIL"),
    "a lost report": lambda p: (p.reports / "report.html").unlink(),
}


def edit_results(project, **keys):
    project.write("reports/results.json", json.dumps(project.output("results.json") | keys))


@pytest.mark.parametrize("change", CHANGES)
def test_gate_refuses_stale_results_and_withdraws_its_approval(project, change):
    with_ids = {"a": "a.png", "b": "b.png", "c": "c.png", "d": "d.png"}
    project.files().config(CONFIG).write("names.txt", "OK\nNG\n")
    for name, target in [("labels.csv", "l/1.csv"), ("predictions.csv", "predictions.csv")]:
        header, *rows = (project.folder / name).read_text().splitlines()
        project.write(target, "\n".join([header, *(with_ids[row[0]] + row[1:] for row in rows)]))
    for name in with_ids.values():
        project.write(f"images/{name}", "")
    project.cli("run", "config.yaml")
    assert project.cli("gate", "config.yaml").exit_code == 0
    approved, results = map(project.output, ["approved.json", "results.json"])
    assert (approved["verdict"], approved["fingerprint"]) == ("pass", results["fingerprint"])
    CHANGES[change](project)
    done = project.cli("gate", "config.yaml")
    assert (done.exit_code, "killgate run" in done.stderr) == (2, True)
    assert not (project.reports / "approved.json").exists()


def test_gate_needs_the_same_overrides_but_not_the_same_comments_or_folder(project):
    project.files().config("gates: {missed: {max: 0}}")
    looser = ["--set", "gates.missed.max=1"]
    assert (
        "gates.missed.max=1" in project.cli("run", "config.yaml", "--output", "out", *looser).stdout
    )
    (project.folder / "out").rename("reports")
    assert project.cli("gate", "config.yaml").exit_code == 2
    project.config("# A comment\ngates:\n  missed: {max: 0}")
    assert project.cli("gate", "config.yaml", *looser).exit_code == 0


def test_results_of_format_1_still_open(project, monkeypatch):
    stored = ROOT / "tests/stored/format_1"
    for path in stored.iterdir():
        project.write(
            f"reports/{path.name}" if path.suffix == ".json" else path.name, path.read_bytes()
        )
    old = project.output("results.json")
    monkeypatch.setattr(fingerprint, "VERSION", old["fingerprint"]["killgate"])
    assert project.cli("gate", "config.yaml").exit_code == 0
    monkeypatch.setattr(fingerprint, "VERSION", "99")
    assert "made by killgate" in project.cli("gate", "config.yaml").stderr
    now = killgate.evaluate("config.yaml")
    assert [now[key] for key in ("verdict", "matrix")] == [old["verdict"], old["matrix"]]
    assert old["audit"].items() <= now["audit"].items()


@pytest.mark.parametrize("encoding", ["ascii", "cp936", "cp1252"])
def test_a_narrow_console_encoding_does_not_crash_the_summary(project, encoding):
    project.samples("label,prediction", ("OK,OK", 1), ("刮傷✓,OK", 1)).config(
        "gates: {missed: {max: 0}}"
    )
    done = project.process(
        "run",
        "config.yaml",
        PYTHONIOENCODING=encoding,
        PYTHONUTF8="0",
        LC_ALL="C",
        PYTHONCOERCECLOCALE="0",
    )
    assert (done.returncode, done.stderr) == (1, b"")
    assert "FAIL" in done.stdout.decode(encoding)
    assert "刮傷✓" in project.output("report.md")


def test_help_gate_and_verify_import_nothing_heavy(project):
    project.files().config("artifacts: [labels.csv]\ngates: {missed: {max: 1}}").cli(
        "run", "config.yaml"
    )
    verify = ["verify", "reports/approved.json", "labels.csv"]
    for arguments in (["--help"], ["gate", "config.yaml"], verify):
        done = project.process(*arguments, PYTHONPROFILEIMPORTTIME="1")
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
        assert done.returncode == 0
        assert not imported & {"pandas", "numpy", "duckdb", "scipy", "jinja2"}


# The join becomes a query that would run for hours.
ENDLESS = """
from killgate.commands import cli
from killgate.tally import samples
def join(engine, *_):
    engine.rows("SELECT max(hash(i)) FROM range(1e15::BIGINT) AS t (i)")
samples._checked_join = join
cli.main()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_run_shows_progress_and_stops_cleanly(project, stop):
    project.files().config()
    (scratch := project.folder / "scratch").mkdir()
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", ENDLESS, "run", "config.yaml"]
    variables = environment(TMPDIR=str(scratch), TERM="xterm")
    with subprocess.Popen(
        command, stderr=terminal, env=variables, preexec_fn=hear_interrupts
    ) as process:
        try:
            shown, deadline = b"", time.monotonic() + 60
            while b"Joining by id" not in shown and time.monotonic() < deadline:
                shown += os.read(screen, 4096) if select.select([screen], [], [], 1)[0] else b""
            assert b"Joining by id" in shown
            assert list(scratch.iterdir())
            process.send_signal(stop)
            assert process.wait(30) == 2
        finally:
            process.kill()
    assert not list(scratch.iterdir())
    assert not project.reports.exists()


def hear_interrupts():
    """A shell starts its background jobs deaf to them."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_the_gate_that_blocks_is_shown_before_many_that_do_not(project):
    project.samples(
        "label,lot,prediction",
        ("OK,0,OK", 9),
        ("NG,0,NG", 1),
        *((f"NG,{n},OK", 1) for n in range(45)),
    )
    project.config(
        "slices: lot\nimage_folder: nowhere\ngates:\n"
        "  slices: {lot: {'*': {missed: {max: 0, blocking: false}}}}\n"
        "  overkill_rate: {max: 5%, confidence: 95%}"
    )
    printed = project.cli("run", "config.yaml").stdout
    assert "which is 50 more" in printed
    assert "no image_folder nowhere" in printed


@pytest.mark.parametrize(("gates", "status"), [("{max: 1}", 0), ("{max: 0}", 1), ("{max: x}", 2)])
def test_the_exit_status_is_kept_when_nobody_reads(project, gates, status):
    project.files().config(f"gates: {{missed: {gates}}}")
    reader, writer = os.pipe()
    os.close(reader)
    for verb in ("run", "gate"):
        command = [sys.executable, "-m", "killgate", verb, "config.yaml"]
        assert subprocess.run(command, stdout=writer, stderr=writer).returncode == status
    os.close(writer)


@pytest.mark.parametrize("command", ["run", "gate"])
def test_a_command_says_that_it_waits_for_the_lock(project, command):
    project.files().config("gates: {missed: {max: 1}, overkilled: {max: 1}}")
    assert project.process("run", "config.yaml").stderr == b""
    with storage.locked(project.reports):
        waiting = subprocess.Popen(
            [sys.executable, "-m", "killgate", command, "config.yaml"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        has_spoken, _, _ = select.select([waiting.stderr], [], [], 60)
        was_waiting = waiting.poll() is None
    _, said = waiting.communicate(timeout=60)
    assert (bool(has_spoken), was_waiting, waiting.returncode) == (True, True, 0)
    assert b"Another killgate is using the folder reports. Waiting" in said
