import http.client
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

import pytest

from ..reports.conftest import browser  # noqa: F401


class Served:
    """A running `killgate ui`, and plain requests to it."""

    def __init__(self, folder, address):
        self.folder, self.address, self.url = folder, address, urlsplit(address)

    def send(self, method, path, body=None, **headers):
        """`path` starts after the token, unless it starts with a slash. Gives the status and the text."""
        usual = {"Origin": f"http://{self.url.netloc}"}
        if isinstance(body, dict):
            body, usual["Content-Type"] = urlencode(body), "application/x-www-form-urlencoded"
        headers = {name: value for name, value in (usual | headers).items() if value is not None}
        connection = http.client.HTTPConnection(self.url.netloc, timeout=60)
        connection.request(method, path if path[:1] == "/" else self.url.path + path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")


@contextmanager
def serving(folder, *options, **variables):
    command = [sys.executable, "-I", "-m", "killgate", "ui", folder, "--no-browser", *options]
    environment = os.environ | {"LANGUAGE": "en"} | variables
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            address = re.search(rb"http://\S+/", process.stdout.readline())[0].decode()
            yield Served(folder, address)
        finally:
            process.terminate()


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("ui") / "project") as server:
        yield server
