import subprocess
import sys

import pytest

from ..support import ROOT


@pytest.mark.parametrize("name", ["line", "boxes", "masks", "study", "trend"])
def test_the_examples_are_what_their_scripts_write(tmp_path, name):
    def content(folder):
        files = [p for p in folder.rglob("*.*") if p.suffix not in (".py", ".pyc")]
        # A picture's bytes depend on the compressor's version.
        return {p.relative_to(folder): p.suffix == ".png" or p.read_bytes() for p in files}

    subprocess.run([sys.executable, ROOT / "examples" / name / "generate.py", tmp_path], check=True)
    assert content(tmp_path) == content(ROOT / "examples" / name)
