"""The one HTTP client, and its rule for trying again."""

import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import requests
import tenacity
import urllib3
from requests.adapters import HTTPAdapter

PAUSES = (1.0, 3.0, 10.0)  # seconds between the tries of a request
PASSING_STATUSES = frozenset((408, 425, 429, 500, 502, 503, 504))
CERTIFICATE_CURES = (
    "Check this computer's date. Behind a proxy that inspects traffic, name its certificate in SSL_CERT_FILE. "
    'With python.org\'s Python on a Mac, run its "Install Certificates.command". '
    "Or the site's own certificate has lapsed, which is usually mended within days"
)


class RequestError(Exception):
    """A request that failed. The message never holds the URL, as that may hold a key."""


class PassingError(RequestError):
    """One that is worth making again."""


class CertificateError(RequestError):
    pass


class _SystemTrust(HTTPAdapter):
    """Trusts what the system trusts, and SSL_CERT_FILE, beside the certificates that come with requests."""

    def __init__(self) -> None:
        self._context = ssl.create_default_context()
        super().__init__()

    def build_connection_pool_key_attributes(self, *args: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **options)
        return host, {**pool, "ssl_context": self._context}


def session() -> requests.Session:
    """It keeps connections open, follows the proxy variables and always checks certificates."""
    client = requests.Session()
    client.mount("https://", _SystemTrust())
    client.headers["User-Agent"] = "matinee"
    return client


def retrying(sleep: Callable[[float], Any] = time.sleep) -> tenacity.Retrying:
    """Calls a function again after each `PassingError`, until the pauses run out."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PassingError),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
        stop=tenacity.stop_after_attempt(len(PAUSES) + 1),
        sleep=sleep,
        reraise=True,
    )


def get(
    client: requests.Session, url: str, timeout: float, **options: Any
) -> AbstractContextManager[requests.Response]:
    return request(client, "GET", url, timeout, **options)


@contextmanager
def request(
    client: requests.Session, method: str, url: str, timeout: float, **options: Any
) -> Iterator[requests.Response]:
    """A reply whose body is still to be read. A failure, then or later, is a `RequestError`."""
    try:
        with client.request(method, url, timeout=timeout, stream=True, **options) as reply:
            yield reply
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise _explained(error) from None


def check_status(reply: requests.Response) -> None:
    if not reply.ok:
        kind = PassingError if reply.status_code in PASSING_STATUSES else RequestError
        raise kind(f"it answered with status {reply.status_code}")


def _explained(error: BaseException) -> RequestError:
    """By the system's own error, which lies at the bottom of the library's."""
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return CertificateError(f"its certificate was refused ({cause.verify_message}). {CERTIFICATE_CURES}")
        if isinstance(cause, TimeoutError):
            return PassingError("it timed out")
    if isinstance(error, ValueError):
        return RequestError("its address is not valid")
    if reason := getattr(causes[-1], "strerror", None):
        return PassingError(f"no connection: {reason}")
    return PassingError("its reply was cut short")
