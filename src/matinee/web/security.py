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


def host_name(host: str) -> str:
    """From a Host header, without its port or the brackets of an IPv6 address."""
    if ":" in host and not host.endswith("]"):
        host = host.rpartition(":")[0]
    return host.strip("[]").lower()


def is_cross_site(scope: Scope, headers: Headers) -> bool:
    """Whether another site's page sent the request. Following a link to our page does not count."""
    host = headers.get("host", "").lower()
    own_origins = (f"http://{host}", f"https://{host}")
    if headers.get("origin", own_origins[0]).lower() not in own_origins:
        return True
    if headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
        return False
    is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    return not is_link or scope["path"].startswith("/api/")


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, token: str = "", hosts: Collection[str] = ()) -> None:
        self.app = app
        self.token = token.encode()
        self.hosts = {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY:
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
        if not self._goes_by(host_name(headers.get("host", ""))):
            return refusal(403, "This server does not go by that host name. Start it with --allow-host NAME.")
        if is_cross_site(scope, headers):
            return refusal(403, "Another site may not use this server.")
        if scope["path"] != "/healthz" and not self._is_authorised(headers):
            return refusal(401, "Send the server's token, as `Authorization: Bearer TOKEN`.", headers=CHALLENGE)
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return refusal(413, TOO_BIG)
        return None

    def _goes_by(self, name: str) -> bool:
        # Another site can point a name of its own at this machine, but cannot make an address its own.
        return is_loopback(name) or name in self.hosts or (bool(self.token) and is_address(name))

    def _is_authorised(self, headers: Headers) -> bool:
        return not self.token or hmac.compare_digest(offered_token(headers.get("authorization", "")), self.token)
