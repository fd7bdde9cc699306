"""The environment in which the tests run real Git and DVC."""

from ..support import environment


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
