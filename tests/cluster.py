"""A standalone Spark master and two workers, on loopback."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class Cluster(NamedTuple):
    url: str
    workers: list[subprocess.Popen]


def available():
    return bool(find_spec("pyspark") and (shutil.which("java") or os.environ.get("JAVA_HOME")))


@contextmanager
def running(folder):
    home, started = Path(find_spec("pyspark").origin).parent, []
    (folder / "spark-defaults.conf").write_text("spark.master.rest.enabled false\n")
    settings = {"SPARK_HOME": str(home), "SPARK_CONF_DIR": str(folder), "SPARK_LOCAL_IP": "127.0.0.1"}
    settings |= {"SPARK_LOCAL_DIRS": str(folder), "SPARK_DAEMON_MEMORY": "256m", "PYSPARK_PYTHON": sys.executable}

    def start(name, kind, *words):
        command = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1"]
        with (folder / f"{name}.log").open("w") as log:
            command += ["--port", "0", "--webui-port", "0", *words]
            started.append(subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log))

    def wait(name, pattern):
        for _ in range(900):
            if found := re.search(pattern, log := (folder / f"{name}.log").read_text()):
                return found[0]
            time.sleep(0.1)
        raise TimeoutError(log)

    try:
        start("master", "master.Master")
        url = wait("master", r"spark://127\.0\.0\.1:\d+")
        for name in ("one", "two"):
            start(name, "worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", folder / name, url)
        for name in ("one", "two"):
            wait(name, "Successfully registered")
        yield Cluster(url, started[1:])
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()
