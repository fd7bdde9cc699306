"""The pages of the docs, and the environment in which the tests run real Git and DVC."""

import re

from ..support import ROOT, environment


def dvc_environment(cache):
    """DVC sends nothing and keeps its cache in the given folder, and Git has an author."""
    return environment(
        DVC_NO_ANALYTICS="1",
        DVC_SITE_CACHE_DIR=str(cache),
        **{
            f"GIT_{who}_{key}": value
            for who in ("AUTHOR", "COMMITTER")
            for key, value in [("NAME", "test"), ("EMAIL", "test@example.com")]
        },
    )


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text):
    """Each killgate command in a page's blocks of shell, without the word killgate."""
    return re.findall(r"^killgate (.*)", "".join(blocks(text, "sh")), re.MULTILINE)
