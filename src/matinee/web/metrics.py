"""Prometheus metrics. Workers count in files of one folder, so that whichever is asked answers for all."""

import os
from datetime import datetime
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from matinee.library import Library

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        own = CollectorRegistry()
        self.registry = own
        self.requests = Counter("matinee_requests", "Requests answered", ("method", "route", "status"), registry=own)
        self.seconds = Histogram("matinee_request_seconds", "Time to answer", ("route",), registry=own, buckets=BUCKETS)
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            self.registry = CollectorRegistry()
            MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]

    def around(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            start = perf_counter()

            async def counting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    # Labels come from our own routes alone, so they are few and hold nobody's name.
                    route = scope.get("route")
                    method = scope["method"] if scope["method"] in getattr(route, "methods", ()) else ""
                    path = getattr(route, "path", "")
                    self.requests.labels(method, path, message["status"]).inc()
                    self.seconds.labels(path).observe(perf_counter() - start)
                await send(message)

            await app(scope, receive, counting)

        return measured

    def report(self, library: Library) -> str:
        built = datetime.fromisoformat(library.manifest.built).timestamp()
        gauges = [
            ("films", "Films that lists may hold", len(library.films) - len(library.fitted.withdrawn)),
            ("built_timestamp_seconds", "When the library was built", built),
            ("database_up", "Whether the database answers", int(not library.view.trouble)),
        ]
        # Not prometheus_client's gauges: those would give a figure for each worker.
        return generate_latest(self.registry).decode() + "".join(_gauge(*gauge) for gauge in gauges)


def _gauge(name: str, help: str, value: float) -> str:
    return f"# HELP matinee_{name} {help}\n# TYPE matinee_{name} gauge\nmatinee_{name} {value}\n"
