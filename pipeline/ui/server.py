"""The web server, and the guards that keep other sites and other users away from it."""

import logging
import mimetypes
import secrets
import socket
from importlib.resources import files
from typing import Self

from flask import Flask, Response, abort, render_template, request
from jinja2 import StrictUndefined
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from ..api.checks import KillgateError, explained_os_errors
from ..api.jobs import describe_fault
from ..common.language import LANGUAGE_NAMES, current_language, tr
from .pages import UPLOAD_BYTES, pages
from .session import Session

_HOST = "127.0.0.1"
_POLICY = (  # no message
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    # The token is in the address, which must not be sent to any other site.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Server:
    """Serves the current folder. Use it in a `with` block, which ends any run that is still going."""

    def __init__(self, port: int) -> None:
        try:
            listener = socket.create_server((_HOST, port))
        except OSError:
            raise KillgateError(
                tr("Port {port} can't be used. Choose another, or leave out --port.", port=port)
            ) from None
        port = listener.getsockname()[1]
        # A cookie would also be sent to every other port of this machine, so the token is in the path.
        token = secrets.token_urlsafe(24)
        self.address = f"http://{_HOST}:{port}/{token}/"
        self._session = Session()
        # With one thread, no two requests change the session or the language at once.
        self._server = create_server(
            _application(self._session, port, token),
            sockets=[listener],
            threads=1,
            max_request_body_size=UPLOAD_BYTES + 1,
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._session.close()

    def run(self) -> None:
        """Returns after Ctrl-C."""
        self._server.run()


def _application(session: Session, port: int, token: str) -> Flask:
    # Windows' registry may call these plain text, and a browser would then ignore them.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    folder = files("killgate.templates") / "ui"
    app = Flask(
        __name__,
        template_folder=str(folder),
        static_folder=str(folder / "static"),
        static_url_path=f"/{token}/static",
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(tr=tr, language=current_language, languages=LANGUAGE_NAMES)
    app.extensions["session"] = session
    app.register_blueprint(pages, url_prefix=f"/{token}")
    # A browser leaves the usual port out.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (_HOST, "localhost")}

    @app.before_request
    def guard() -> None:
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        only_reads = origin is None and request.method in {"GET", "HEAD"}
        given = request.path.lstrip("/").partition("/")[0]
        if not (
            host in hosts
            and (only_reads or origin == f"http://{host}")
            and secrets.compare_digest(given.encode(), token.encode())
        ):
            # This is plain text, since every link on a page has the token.
            text = tr("This address is old or incomplete. Use the one in killgate's window.")
            abort(Response(text, 403, mimetype="text/plain"))

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    app.register_error_handler(Exception, _error_page)
    return app


def _error_page(error: Exception) -> tuple[str, int]:
    try:
        with explained_os_errors():
            raise error
    except KillgateError as refusal:
        problems, status = refusal.problems, 400
    except HTTPException as refusal:
        problems, status = [tr("This page doesn't exist.")], refusal.code or 400
    except Exception:
        logging.getLogger(__name__).exception(request.endpoint)
        problems, status = [describe_fault(error)], 500
    return render_template("error.html", problems=problems), status
