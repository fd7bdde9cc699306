"""Filter, Back and print in Firefox, driven by WebDriver BiDi."""

import base64
import json
import re
import subprocess

import pytest
import websocket

from killgate.reports.content.report import report_of
from killgate.reports.html import render_html

from ..support import environment
from .runs import example
from .test_print import SIGNATURES, Printed, squeezed

pytestmark = pytest.mark.needs("firefox-esr", "pdftohtml")
# Firefox would otherwise look for updates and settings.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


class Tab:
    def __init__(self, address):
        self.socket = websocket.create_connection(
            f"{address}/session", timeout=60, suppress_origin=True, http_no_proxy=["*"]
        )
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def do(self, action, **params):
        return self.call(f"browsingContext.{action}", context=self.context, **params)

    def evaluate(self, expression):
        target = {"context": self.context}
        done = self.call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"].get("value")


@pytest.fixture
def tab(tmp_path):
    profile = tmp_path / "profile"
    profile.mkdir()
    settings = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in OFFLINE.items())
    (profile / "user.js").write_text("".join(settings))
    command = ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    variables = environment(MOZ_REMOTE_SETTINGS_DEVTOOLS="1")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=variables) as firefox:
        try:
            addresses = (re.search(r"ws://\S+", line) for line in firefox.stderr)
            yield Tab(next(filter(None, addresses))[0])
        finally:
            firefox.terminate()


def test_filter_back_and_print(tab, tmp_path):
    results, file = example("report"), tmp_path / "report.html"
    file.write_text(render_html(results), "utf-8")
    tab.do("navigate", url=file.as_uri(), wait="complete")
    state = """[
        ...[...document.querySelectorAll("#mistakes option:checked")].map((option) => option.text),
        document.querySelectorAll(".cards figure:not([hidden])").length,
    ].join()"""
    tab.evaluate(
        """[...document.querySelectorAll("#slices a")].find((a) => a.text == "L2404").click()"""
    )
    lot = results["slices"]["lot"]["L2404"]
    filtered = f"All,All,All,L2404,All,{lot['missed'] + lot['overkilled'] + lot['mistyped']}"
    assert tab.evaluate(state) == filtered
    tab.do("reload", wait="complete")
    assert tab.evaluate(state) == filtered
    tab.evaluate("new Promise((done) => { addEventListener('popstate', done); history.back(); })")
    assert tab.evaluate(state) == "All,All,All,All,All,67"

    pdf = tmp_path / "report.pdf"
    pdf.write_bytes(base64.b64decode(tab.do("print", page={"width": 21, "height": 29.7})["data"]))
    pages, fingerprint = Printed(pdf), report_of(results).front.verdict.fingerprint
    assert pages.page_with(SIGNATURES) == 1
    for page in pages:
        assert squeezed(f"PASS · {results['title']} · Fingerprint {fingerprint}") in page
