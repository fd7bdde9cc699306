"""Builds a zip for a Windows PC that has no Python and no network. `make windows` runs this.

It runs on Linux, and needs `micromamba` and `uv`. Python comes from conda-forge, and the libraries
are the Windows wheels of the versions in `constraints.txt`.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from killgate.common.version import VERSION

ROOT = Path(__file__).parent.parent
PYTHON = "3.11"
# What only a compiler, a package manager or Python's own tests need.
_NOT_NEEDED = (
    "conda-meta",
    "include",
    "libs",
    "Library/include",
    "Library/lib",
    "Lib/test",
    "Tools",
    # On Linux, pip lands in these two. Windows would take `lib` for the same folder as `Lib`.
    "lib",
    "bin",
)


def install_python(folder):
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--always-copy"]
    channel = ["--override-channels", "--channel", "conda-forge", "--platform", "win-64"]
    subprocess.run([*command, *channel, f"python={PYTHON}"], check=True)
    for name in _NOT_NEEDED:
        shutil.rmtree(folder / name, ignore_errors=True)
    for symbols in folder.rglob("*.pdb"):
        symbols.unlink()


def install_killgate(folder):
    # setuptools would also pack the files that an earlier build left in this folder.
    shutil.rmtree(ROOT / "build", ignore_errors=True)
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode", "copy"]
    platform = ["--python-version", PYTHON, "--python-platform", "x86_64-pc-windows-msvc"]
    wanted = ["--constraint", ROOT / "constraints.txt", ROOT]
    subprocess.run([*command, *platform, "--target", folder, *wanted], check=True)
    # These launchers name the Python of the machine that built them, and the records name its paths.
    shutil.rmtree(folder / "bin", ignore_errors=True)
    for record in [
        *folder.glob("*.dist-info/direct_url.json"),
        *folder.glob("*.dist-info/uv_*.json"),
    ]:
        record.unlink()


def add_launchers(folder):
    for path in Path(__file__).with_name("windows_files").iterdir():
        # Notepad needs the mark to know UTF-8, but a batch file must not have it.
        encoding = "utf-8-sig" if path.suffix == ".txt" else "ascii"
        (folder / path.name).write_text(path.read_text("utf-8"), encoding, newline="\r\n")


def build():
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba. Install it, and run `make windows` again.")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "killgate"
        install_python(folder / "python")
        install_killgate(folder / "python/Lib/site-packages")
        add_launchers(folder)
        return shutil.make_archive(
            ROOT / f"dist/killgate-{VERSION}-windows", "zip", scratch, "killgate"
        )


if __name__ == "__main__":
    print(build())
