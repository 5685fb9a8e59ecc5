"""The one gate in front of every route: who may ask, how much they may send, and what a browser may do with answers."""

import hmac
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address

from fastapi.responses import Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from matinee.web.errors import refusal

MAX_BODY = 16 * 2**20
TOO_BIG = f"A request's body holds at most {MAX_BODY // 2**20} MB."
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; "
    "img-src 'self' https:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"private, no-cache"),
]
# Basic makes a browser ask for the token once, and then send it with pages, images and downloads alike.
CHALLENGE = {"WWW-Authenticate": 'Basic realm="Matinee: any name, and the token as the password", charset="UTF-8"'}


@lru_cache(64)
def is_loopback(host: str) -> bool:
    return host == "localhost" or (is_address(host) and ip_address(host).is_loopback)


def is_address(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) is not None
    return False


def offered_token(authorization: str) -> bytes:
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(secret).partition(b":")[2]
    return secret.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, token: str = "", hosts: Collection[str] = ()) -> None:
        self.app, self.token, self.hosts = app, token.encode(), {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_BODY:
                raise HTTPException(413, TOO_BIG)
            return message

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        app = self._refusal(scope) or self.app
        return await app(scope, limited, guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = (host if host.endswith("]") else host.rpartition(":")[0] or host).strip("[]")
        # Another site can point a name of its own at this machine, but cannot make an address its own.
        if not (is_loopback(name) or name in self.hosts or (self.token and is_address(name))):
            return refusal(403, "This server does not go by that host name. Start it with --allow-host NAME.")
        opens_page = (
            scope["method"] == "GET"
            and headers.get("sec-fetch-dest") == "document"
            and not scope["path"].startswith("/api/")
        )
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not opens_page
        if foreign or headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "Another site may not use this server.")
        allowed = not self.token or hmac.compare_digest(offered_token(headers.get("authorization", "")), self.token)
        if not allowed and scope["path"] != "/healthz":
            return refusal(401, "Send the server's token, as `Authorization: Bearer TOKEN`.", headers=CHALLENGE)
        return refusal(413, TOO_BIG) if int(headers.get("content-length", 0)) > MAX_BODY else None
