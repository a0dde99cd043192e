"""The server of a review. It listens on loopback, and answers only under a secret address."""

import errno
import secrets
import socket
import threading
from collections.abc import Callable
from importlib.resources import files
from pathlib import PurePath
from typing import Any, Self

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from starsieve.errors import StarsieveError
from starsieve.vetting import views
from starsieve.vetting.candidates import Candidates
from starsieve.vetting.ledger import Ledger, Outdated

LOOPBACK, USUAL_PORT = "127.0.0.1", 8642
LOCAL_NAMES = (LOOPBACK, "localhost", "[::1]")
MOST_THUMBNAILS = 200
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def listen(port: int | None) -> socket.socket:
    """Take the port. Without one, take the usual port or, if that is in use, any."""
    if port is not None and not 0 <= port < 2**16:
        raise StarsieveError(f"`port=` takes a number from 0 to 65535, not {port}.")
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise StarsieveError(
            f"Port {port} {cause}. Choose another with `port=`, or leave that out."
        ) from error


class Review:
    """A review that is being served. As a context manager, it stops when the block ends.

    Attributes
    ----------
    url : str or None
        The page's address. It holds a secret: whoever has it can give verdicts. None where the
        input has no variable, so that nothing is served.
    """

    def __init__(self, candidates: Candidates, ledger: Ledger, listener: socket.socket) -> None:
        self._candidates, self._ledger, self._listener = candidates, ledger, listener
        self._secret, self._ticket = secrets.token_urlsafe(16), secrets.token_urlsafe(16)
        self._origin = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        self._is_over = threading.Event()
        self.url = f"{self._origin}/{self._secret}/" if len(candidates) else None
        app = self._guarded(_app(candidates, ledger, self._secret, self._stop))
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        self._server = uvicorn.Server(config)
        threading.Thread(target=self._serve, name="review", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *fault: object) -> None:
        self.close()

    def wait(self) -> None:
        """Block until Finish is pressed on the page."""
        while not self._is_over.wait(0.5):  # Windows cannot interrupt an endless wait
            pass

    def close(self) -> None:
        """Stop serving. Every verdict is in the file already."""
        self._stop()
        self.wait()

    def open_in_browser(self) -> None:
        """Show the page in the default browser. This works once."""
        import webbrowser

        # Other users can read a browser's command line, so it gets an address that is soon spent.
        address = f"{self._origin}/{self._ticket}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def _stop(self) -> None:
        self._server.should_exit = True

    def _serve(self) -> None:
        try:
            if self.url:
                self._server.run([self._listener])
        finally:
            self._listener.close()
            self._candidates.close()
            self._is_over.set()

    def _guarded(self, app: ASGIApp) -> ASGIApp:
        async def guard(scope: Scope, receive: Receive, send: Send) -> None:
            await (self._diversion(scope) or app)(scope, receive, send)

        return guard

    def _diversion(self, scope: Scope) -> Response | None:
        """The answer to a request that is not for the page under its secret; else None."""
        headers, key = Headers(scope=scope), scope["path"].lstrip("/").partition("/")[0].encode()
        host = headers.get("host", "")
        # Any port will do, as a tunnel has its own.
        is_local = host in LOCAL_NAMES or host.rpartition(":")[0] in LOCAL_NAMES
        if is_local and headers.get("origin", f"http://{host}") == f"http://{host}":
            if secrets.compare_digest(key, self._secret.encode()):
                return None
            if secrets.compare_digest(key, self._ticket.encode()):
                self._ticket = secrets.token_urlsafe(16)
                return RedirectResponse(f"/{self._secret}/", headers=_HEADERS)
        return PlainTextResponse("Open the whole address that starsieve review printed.", 403)


def _app(candidates: Candidates, ledger: Ledger, secret: str, stop: Callable[[], None]) -> ASGIApp:
    folder = files("starsieve.vetting") / "page"
    page = {file.name: file.read_bytes() for file in folder.iterdir()}

    def file(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in page:
            return _json({"error": f"There is no {name}."}, 404)
        return Response(page[name], headers=_HEADERS, media_type=_TYPES[PurePath(name).suffix])

    def thumbnails(request: Request) -> Response:
        places = request.query_params.get("stars", "").split(",")[:MOST_THUMBNAILS]
        return _json([views.thumbnail(candidates, _number(at, int)) for at in places])

    def of_star(view: Callable[..., Any], *numbers: str) -> Callable[[Request], Response]:
        def answer(request: Request) -> Response:
            given = (_number(request.query_params.get(name, ""), float) for name in numbers)
            return _json(view(candidates, request.path_params["at"], *given))

        return answer

    async def record(request: Request) -> Response:
        try:
            body = await request.json()
            changes, stamp = body["changes"], body.get("stamp")
        except (ValueError, LookupError, TypeError):
            raise StarsieveError("The request must be a JSON object with changes.") from None
        return _json(await run_in_threadpool(ledger.record, changes, stamp))

    def finish(request: Request) -> Response:
        stop()
        return _json({})

    def refuse(request: Request, fault: Exception) -> Response:
        if isinstance(fault, Outdated):
            return _json({"error": str(fault), **ledger.since(None)}, 409)
        return _json({"error": str(fault)}, 400)

    routes = [
        Route("/", file),
        Route("/candidates", lambda _: _json(views.listing(candidates) | {"file": ledger.name})),
        Route("/thumbnails", thumbnails),
        Route("/stars/{at:int}/curve", of_star(views.curve)),
        Route("/stars/{at:int}/details", of_star(views.details)),
        Route("/stars/{at:int}/fit", of_star(views.fit, "period")),
        Route("/stars/{at:int}/refined", of_star(views.refined, "period")),
        Route("/verdicts", lambda request: _json(ledger.since(request.query_params.get("stamp")))),
        Route("/verdicts", record, methods=["POST"]),
        Route("/finish", finish, methods=["POST"]),
        Route("/{name}", file),
    ]
    return Starlette(
        routes=[Mount(f"/{secret}", routes=routes)], exception_handlers={StarsieveError: refuse}
    )


def _json(content: Any, status: int = 200) -> Response:
    return JSONResponse(content, status, _HEADERS)


def _number(text: str, kind: type) -> Any:
    try:
        return kind(text)
    except ValueError:
        raise StarsieveError(f"{text!r} is not a number.") from None
