import re
import subprocess
import sys
from urllib.parse import urlencode

import pytest

from killgate.ui.pages import UPLOAD_BYTES

from .conftest import serving

SECRET = "id,label,prediction\nhidden-part,OK,OK\nb,NG,NG\n"
OUTSIDE = "leads out of the project folder"


@pytest.fixture
def check(served, request):
    """The address of a new check. Beside the project folder lies a file that it must not reach."""
    name = re.sub(r"\W", "_", request.node.name)[-50:] + str(id(request))
    (served.folder.parent / "secret.csv").write_text(SECRET)
    assert served.send("POST", "", {"name": name})[0] == 303
    return f"checks/{name}/"


def choose(served, check, path, slot="labels"):
    served.send("POST", check + "input", {"slot": slot, "value": path})
    return served.send("GET", check)[1]


def test_each_start_has_its_own_token_and_speaks_the_systems_language(served, tmp_path):
    with serving(tmp_path, LANGUAGE="zh_TW") as other:
        assert other.url.hostname == "127.0.0.1"
        assert other.send("GET", served.url.path)[0] == 403
        assert 'html lang="zh-TW"' in other.send("GET", "")[1]


def test_a_port_in_use_is_named_in_the_wanted_language(served):
    options = ["--no-browser", "--port", str(served.url.port), "--language", "zh-CN"]
    command = [sys.executable, "-Xutf8", "-m", "killgate", "ui", served.folder, *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode == 2
    assert f"无法使用端口 {served.url.port}" in done.stderr


@pytest.mark.parametrize("path", ["/", "/wrong/", "/static/ui.js", "/%E9%81%8E/"])
def test_no_token_gets_nothing(served, path):
    status, text = served.send("GET", path)
    assert status == 403
    assert served.url.path.strip("/") not in text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": None},
    ],
)
def test_another_host_or_origin_changes_nothing(served, headers):
    assert served.send("POST", "", {"name": "intruder"}, **headers)[0] == 403
    assert not (served.folder / "checks/intruder").exists()


@pytest.mark.parametrize(
    "path",
    ["../secret.csv", "..\\secret.csv", "{up}/secret.csv", "../*.csv", "*/../../s*", "C:/x.csv"],
)
def test_a_typed_path_stays_inside(served, check, path):
    page = choose(served, check, path.format(up=served.folder.parent))
    assert OUTSIDE in page
    assert "hidden-part" not in page


@pytest.mark.parametrize("path", ["linked/a.csv", "linked", "linked/*.csv", "link*/**/*.csv"])
def test_a_link_leads_nowhere_outside(served, check, path):
    (link := served.folder / "linked/a.csv").parent.mkdir(exist_ok=True)
    link.symlink_to(served.folder.parent / "secret.csv")
    page = choose(served, check, path)
    link.unlink()
    assert OUTSIDE in page
    assert "hidden-part" not in page


def test_a_file_that_later_becomes_a_link_is_refused(served, check):
    (file := served.folder / "later.csv").write_text("id,label,prediction\nown-part,OK,OK\n")
    assert "own-part" in choose(served, check, f'"{file}"')
    file.unlink()
    file.symlink_to(served.folder.parent / "secret.csv")
    page = served.send("GET", check)[1]
    file.unlink()
    assert OUTSIDE in page
    assert "hidden-part" not in page


def test_no_answer_or_default_names_a_file_outside(served, check):
    (names := served.folder.parent / "names.txt").write_text("hidden-class\n")
    for role in ("labels", "predictions"):
        (folder := served.folder / "yolo" / role).mkdir(parents=True)
        (folder / "a.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    (link := served.folder / "yolo/classes.txt").symlink_to(names)
    (served.folder / "all.txt").write_text("a\n")
    choose(served, check, "yolo/labels")
    choose(served, check, "yolo/predictions", "predictions")
    served.send("POST", check + "answer", {"question": "inspected", "value": "all.txt"})
    by_default = served.send("GET", check)[1]
    link.unlink()
    served.send("POST", check + "answer", {"question": "labels.names", "value": str(names)})
    for page in (by_default, served.send("GET", check)[1]):
        assert OUTSIDE in page
        assert "hidden-class" not in page


@pytest.mark.parametrize(
    ("place", "name"),
    [("a", "../x.csv"), ("..", "x.csv"), ("a", "..\\x.csv"), ("a", "/x.csv"), ("a", "C:x.csv"), ("a", "NUL.csv")],
)  # fmt: skip
def test_an_uploads_name_stays_inside(served, check, place, name):
    query = urlencode({"place": place, "name": name})
    assert served.send("PUT", f"{check}files?{query}", b"x")[0] == 400
    assert not list(served.folder.parent.rglob("x.csv"))


def test_a_checks_name_and_a_results_name_stay_inside(served, check):
    assert "name of a file" in served.send("POST", "", {"name": "../../out"})[1]
    assert served.send("GET", check + "results/../answers.json")[0] == 400
    (folder := served.folder / check / "results/1").mkdir(parents=True)
    (link := folder / "mistakes.csv").symlink_to(served.folder.parent / "secret.csv")
    status, page = served.send("GET", check + "results/1/mistakes.csv")
    link.unlink()
    assert (status, OUTSIDE in page) == (400, True)


def test_an_upload_replaces_nothing(served, check):
    address = check + "files?place=a&name=run.csv"
    assert [served.send("PUT", address, body)[0] for body in (b"first", b"second")] == [200, 400]
    assert (served.folder / check / "files/a/run.csv").read_text() == "first"


def test_a_large_upload_is_refused_before_it_is_sent(served, check):
    size = {"Content-Length": str(UPLOAD_BYTES + 1)}
    assert served.send("PUT", check + "files?place=a&name=big.csv", **size)[0] == 413


def test_other_commands_load_no_server():
    code = "import sys, killgate.commands.cli, killgate.api.setup; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"flask", "waitress", "openpyxl", "killgate.ui"} & set(loaded)
