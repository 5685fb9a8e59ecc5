"""A real PostgreSQL on loopback. In a test module: `from postgres import postgres  # noqa: F401`."""

import os
import shutil
import socket
import subprocess
import tempfile
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest
from conftest import lacking

PASSWORD = "open-sesame"


class Server:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.numbers = programs, folder, count()
        self.user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses to run as root
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(folder, self.user)
        self.run("initdb", "--no-sync", "--no-locale", "-EUTF8", "-Umatinee", "-Apassword", "--pwfile=password")
        with (folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write("unix_socket_directories = ''\nfsync = off\n")

    def run(self, program, *arguments, check=True):
        command = [self.programs / program, "-D", "data", *arguments]
        return subprocess.run(command, cwd=self.folder, user=self.user, check=check, stdout=subprocess.DEVNULL)

    def start(self):
        self.run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self):
        """As in a crash."""
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate", check=False)

    def url(self, name="postgres"):
        return f"postgresql://matinee:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def fresh(self):
        """The URL of an empty database."""
        import psycopg

        schema = f"test{next(self.numbers)}"  # far quicker to make than a database
        with psycopg.connect(self.url()) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{self.url()}?options=-csearch_path%3D{schema}"


@pytest.fixture(scope="session")
def postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb or not find_spec("psycopg"):
        lacking("needs PostgreSQL and the postgres extra")
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(initdb).resolve().parent, Path(folder))
        server.start()
        yield server
        server.stop()
