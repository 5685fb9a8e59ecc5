"""Closing connections whose client has stopped sending or reading. Uvicorn times out only between requests."""

import asyncio
from typing import NamedTuple

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PERIOD_S = 15.0  # a stall is noticed after one to two of these
LEAST_BYTES = 1024  # in a period; a trickle is a stall too


class _Wait(NamedTuple):
    request: object
    answered: bool
    received: int
    unsent: int


class StallTimeoutProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._received = 0
        self._last_wait = self._wait()
        self._timer = self.loop.call_later(PERIOD_S, self._check)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _wait(self) -> _Wait | None:
        """Where things stand, if it is the client's turn."""
        between_requests = self.cycle is None or self.cycle.response_complete
        body_is_due = not between_requests and self.cycle.more_body and not self.flow.read_paused
        unsent = self.transport.get_write_buffer_size()
        if between_requests or body_is_due or unsent:
            return _Wait(self.cycle, between_requests, self._received, unsent)
        return None

    def _check(self) -> None:
        before = self._last_wait
        now = self._last_wait = self._wait()
        if before and now and before.request is now.request and before.answered == now.answered:
            moved = now.received - before.received + abs(now.unsent - before.unsent)
            if moved < LEAST_BYTES:
                self.transport.abort()
                return
        self._timer = self.loop.call_later(PERIOD_S, self._check)
