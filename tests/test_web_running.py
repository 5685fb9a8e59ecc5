# ruff: noqa: F811
"""A real server on loopback."""

import asyncio
import socket
import subprocess
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import pytest
import uvicorn
from conftest import lacking
from prometheus_client.parser import text_string_to_metric_families
from small_service import built_service, service  # noqa: F401

from matinee.web import reader, stalls
from matinee.web.app import create_app

load = run_path(str(Path(__file__).parents[1] / "benchmarks/load.py"))


@pytest.fixture
def address(service):
    """Of a server in this process, so that a test can shorten its limits."""
    config = uvicorn.Config(create_app(service.library), http=stalls.StallTimeoutProtocol, ws="none", log_config=None)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield listener.getsockname()
        server.should_exit = True
        thread.join()


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


UPLOAD = b"POST /api/match HTTP/1.1\r\nHost: localhost\r\nContent-Length: 12\r\n\r\nSpace Amber\n"


@pytest.mark.parametrize("sent", [b"", UPLOAD[:30], UPLOAD[:-5]], ids=["nothing", "headers", "body"])
def test_a_stalled_connection_is_closed(address, monkeypatch, sent):
    monkeypatch.setattr(stalls, "PERIOD_S", 0.1)
    with socket.create_connection(address, timeout=20) as client:
        client.sendall(sent)
        assert client.recv(1) == b""


def test_a_slow_answer_is_no_stall(address, monkeypatch):
    monkeypatch.setattr(stalls, "PERIOD_S", 0.1)
    with socket.create_connection(address, timeout=30) as client:
        client.sendall(UPLOAD)
        assert client.recv(12) == b"HTTP/1.1 200"


def test_reading_ends_when_the_client_leaves(address, monkeypatch):
    readers = []
    start = subprocess.Popen

    def endless(command, **options):
        readers.append((start([sys.executable, "-c", "import time; time.sleep(60)"], **options), Path(command[-1])))
        return readers[-1][0]

    monkeypatch.setattr(reader.subprocess, "Popen", endless)
    monkeypatch.setattr("matinee.web.receiving.TIME_LIMIT_S", 60)
    with socket.create_connection(address) as client:
        client.sendall(UPLOAD)
        assert soon(lambda: readers)
    [(process, file)] = readers
    assert soon(lambda: process.returncode is not None and not file.exists())


@pytest.mark.slow
def test_workers_lose_nothing_through_a_rebuild_and_a_kill(service):
    with load["Server"](service.folder, workers=2) as server:
        seen = asyncio.run(load["mixed"](server, service.folder, [service.folder], clients=64, seconds=1))
        for _ in range(20):
            asyncio.run(load["Client"](server.port).once("GET", "/api/films/1"))
        _, metrics = asyncio.run(load["Client"](server.port).once("GET", "/metrics"))
    assert (seen["errors"], seen["lost ratings"], seen["dropped outside the crash"]) == (0, 0, 0)
    assert seen["acknowledged ratings"]
    samples = [sample for family in text_string_to_metric_families(metrics.decode()) for sample in family.samples]
    labels = {"method": "GET", "route": "/api/films/{id:path}", "status": "200"}
    assert [sample.value for sample in samples if sample.labels == labels] == [20]


@pytest.mark.slow
def test_the_description_is_accurate(service, tmp_path):
    if not find_spec("schemathesis"):
        lacking("needs schemathesis")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    settings = '[parameters]\n"path.id" = "1"\n"query.film" = "id:1"\n"query.other" = "id:3"\n"query.profile" = "me"\n'
    (tmp_path / "schemathesis.toml").write_text(settings + '"path.name" = "me"\n')
    with load["Server"](service.folder) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"http://127.0.0.1:{server.port}/openapi.json"]
        options = [f"--checks={checks},negative_data_rejection", "--phases=fuzzing", "-n4", "--seed=0"]
        result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert " generated" in result.stdout
