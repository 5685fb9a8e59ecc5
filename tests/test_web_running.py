# ruff: noqa: F811
"""A real server on loopback."""

import asyncio
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

from conftest import lacking
from prometheus_client.parser import text_string_to_metric_families
from small_service import built_service, service  # noqa: F401

load = run_path(str(Path(__file__).parents[1] / "benchmarks/load.py"))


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
