"""Serves the set-up page to whoever holds the printed token, and to no other site."""

import ipaddress
import logging
import secrets
import signal
import socket
from pathlib import Path

import bottle
import msgspec
import waitress

from edge.apps.setup.draft import PageRequest
from edge.apps.setup.session import Session
from edge.capture.finder import printable
from edge.model.constants import MB
from edge.model.errors import LeafedgeError

_STATIC = Path(__file__).parent / "static"
_MAX_REQUEST_BYTES = 2 * MB  # decoded, it can take 27 times as much
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(session: Session, host: str, port: int) -> None:
    token = secrets.token_urlsafe(16)
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        problem = f"cannot listen on {host}:{port} ({error.strerror})"
        raise LeafedgeError(f"{problem}; try another --port or --host") from None
    address, port = listener.getsockname()
    shown = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else address
    print(f"Open http://{shown}:{port}/?token={token}", flush=True)
    if on_loopback := ipaddress.ip_address(address).is_loopback:
        print(f"From another computer, first run: ssh -L {port}:{address}:{port} {socket.gethostname()}")
    print("Press Ctrl-C to stop.", flush=True)
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell starts a background job with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    app = app_for(session, token, {address, "localhost"} if on_loopback else None)
    # One thread: requests share the session, and a small board has memory for one frame at a time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    waitress.serve(app, sockets=[listener], threads=1, max_request_body_size=_MAX_REQUEST_BYTES, _quiet=True)


def app_for(session: Session, token: str, hosts: set[str] | None) -> bottle.Bottle:
    actions = session.actions()

    def refuse_unauthorised() -> None:
        if _is_from_another_site(bottle.request, hosts):
            raise _reply({"error": "requests from other sites are refused"}, 403)
        if not (bottle.request.path.startswith("/static/") or _has_token(bottle.request, token)):
            raise _reply({"error": "open the address that `leafedge setup` printed, with its token"}, 403)

    def send_file(name: str = "index.html") -> bottle.HTTPResponse:
        return bottle.static_file(name, _STATIC, headers=_HEADERS)

    def act(name: str) -> bottle.HTTPResponse:
        if name not in actions:
            return _reply({"error": "there is no such action"}, 404)
        try:
            request = msgspec.json.decode(bottle.request.body.read(), type=PageRequest)
            return _reply(actions[name](request), 200)
        except (LeafedgeError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return _reply({"error": printable(str(error))}, 400)
        except OSError as error:
            problem = f"{printable(str(error.filename))}: {error.strerror}"
            advice = "; start setup with sudo" if isinstance(error, PermissionError) else ""
            return _reply({"error": problem + advice}, 500)

    app = bottle.Bottle()
    app.add_hook("before_request", refuse_unauthorised)
    app.get(["/", r"/static/<name:re:(?:\w+/)?\w+\.(?:js|css)>"], callback=send_file)
    app.post("/api/<name>", callback=act)
    return app


def _is_from_another_site(request: bottle.BaseRequest, hosts: set[str] | None) -> bool:
    host = request.headers.raw("Host", "")  # raw, since bottle raises on a header that is not UTF-8
    # A site that points its own name at this address counts as the same origin, but has another Host.
    if hosts and host.partition(":")[0].lower() not in hosts:
        return True
    if request.headers.raw("Origin") not in (None, f"http://{host}"):
        return True
    is_a_link = request.method == "GET"
    return not is_a_link and request.headers.raw("Sec-Fetch-Site") not in (None, "none", "same-origin")


def _has_token(request: bottle.BaseRequest, token: str) -> bool:
    given = request.query.get("token", "") if request.method == "GET" else request.headers.raw("X-Token", "")
    return secrets.compare_digest(given.encode(), token.encode())


def _reply(body: object, status: int) -> bottle.HTTPResponse:
    headers = _HEADERS | {"Content-Type": "application/json"}
    return bottle.HTTPResponse(msgspec.json.encode(body), status, headers)
