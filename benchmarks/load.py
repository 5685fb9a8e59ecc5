"""The server under load, on loopback: python benchmarks/load.py LIBRARY

First, personal picks are timed beside implicit's ALS (recalculate_user=True), as one more route of the same server.
Then clients mix reads and writes through a rebuild and a kill -9. Both run on a copy, with an empty database.
"""

import argparse
import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
from threadpoolctl import threadpool_limits

import matinee
from matinee.cli import main as command


class Server:
    def __init__(self, library, workers=1):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.words = ["serve", "--library", str(library), "--port", str(self.port), "--workers", str(workers)]

    def start(self):
        self.process = subprocess.Popen([sys.executable, __file__, *self.words])
        while self.process.poll() is None:
            with suppress(OSError, EOFError):
                return asyncio.run(Client(self.port).once("GET", "/healthz"))
            time.sleep(0.05)
        raise SystemExit("The server did not start.")

    def crash(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()


class Client:
    """Just enough HTTP, since a full client would take more of the machine than the server does."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def send(self, method, path, body=None):
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        content = json.dumps(body) if body else ""
        head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
        self.writer.write(f"{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{content}".encode())
        head = await self.reader.readuntil(b"\r\n\r\n")
        return int(head[9:12]), await self.reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))

    async def once(self, method, path):
        try:
            return await self.send(method, path)
        finally:
            self.close()

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None


async def mixed(server, folder, sources, clients, seconds):
    """Counts of what happened. The load runs for a third of the time before, between and after the two upsets."""
    library = matinee.open(folder)
    films, people = library.films.text("id")[:5000], library.fitted.ratings.people.tolist() or ["nobody"]
    seen, acknowledged, phase = Counter({"dropped outside the crash": 0}), {}, "steady"

    async def use(number):
        client, chance = Client(server.port), random.Random(number)
        for step in count():
            if phase == "over":
                break
            name, film, stars = f"load-{number}-{step // 200}", films[step % len(films)], chance.randint(1, 10) / 2
            shelf, request = chance.choice(
                [
                    ("profile", ("PUT", f"/api/profiles/{name}/ratings/{quote(film)}", {"rating": stars})),
                    ("user", ("POST", "/api/ratings", {"ratings": [{"user": name, "film": film, "rating": stars}]})),
                    *[(None, ("GET", f"/api/recommend?{who}={name}")) for who in ("profile", "user")],
                    *[(None, ("GET", f"/api/recommend?user={quote(chance.choice(people))}"))] * 2,
                    *[(None, ("GET", f"/api/similar?film=id:{quote(chance.choice(films))}"))] * 2,
                ]
            )
            began_steady = phase == "steady"
            if shelf:  # a write that gets no answer may or may not have replaced an earlier one
                acknowledged.pop((shelf, name, film), None)
            try:
                status, _ = await client.send(*request)
            except (OSError, EOFError):
                seen["dropped outside the crash"] += began_steady and phase == "steady"
                client.close()
                await asyncio.sleep(0.1)
                continue
            seen["answered" if status == 200 else "errors"] += 1
            if shelf and status == 200:
                acknowledged[shelf, name, film] = stars
        client.close()

    running = asyncio.gather(*map(use, range(clients)))
    await asyncio.sleep(seconds / 3)
    build = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "matinee", "build", *sources, "--library", folder
    )
    seen["errors"] += await build.wait() != 0
    await asyncio.sleep(seconds / 3)
    phase = "crashed"
    server.crash()
    await asyncio.to_thread(server.start)
    phase = "steady"
    await asyncio.sleep(seconds / 3)
    phase = "over"
    await running
    library = matinee.open(folder)
    for (shelf, name, film), stars in acknowledged.items():
        taste = library.taste(name) if shelf == "profile" else library.user(name)
        seen["lost ratings"] += taste.stars[taste.films == library.finder.by_id(film)].tolist() != [stars]
    return dict(seen, **{"acknowledged ratings": len(acknowledged)})


async def timed(port, path, people, clients, seconds):
    """Requests a second, and the median and 99th percentile in milliseconds."""
    times, start = [], time.perf_counter()

    async def use(number):
        client, chance = Client(port), random.Random(number)
        while (began := time.perf_counter()) < start + seconds:
            status, body = await client.send("GET", f"{path}user={quote(chance.choice(people))}")
            assert status == 200, body
            times.append(time.perf_counter() - began)
        client.close()

    await asyncio.gather(*map(use, range(clients)))
    return len(times) / (time.perf_counter() - start), *np.percentile(times, [50, 99]) * 1000


@contextmanager
def fitted_als(library, path, settings):
    """One round is enough: an answer costs the same however well the factors fit."""
    import als

    fitted = als.fit(als.matrix(library.fitted.ratings, library.films, settings), settings | {"iterations": 1})
    fitted.user_factors = fitted.user_factors[:1]
    fitted.save(path)
    os.environ["ALS_MODEL"] = json.dumps([str(path), settings["least"]])
    yield
    del os.environ["ALS_MODEL"]


def add_als_route(path, least):
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix

    from matinee.web import films, questions, schemas

    threadpool_limits(1)
    fitted = AlternatingLeastSquares.load(path)
    fitted.num_threads = 1

    @questions.question(films.router, "/als", None, films.with_tastes, user=questions.several("a person"))
    def als(library, taste):
        kept = taste[0].stars >= least
        row = csr_matrix((taste[0].stars[kept], taste[0].films[kept], [0, kept.sum()]), (1, len(library.films)))
        rows, scores = fitted.recommend(0, row, N=10, recalculate_user=True)
        picks = zip(rows.tolist(), scores.tolist(), strict=True)
        return {"picks": [schemas.card(library.films[row]) | {"score": score} for row, score in picks]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--sources", nargs="+", help="what to rebuild from (default: the library is copied in again)")
    parser.add_argument("--data", help="the ratings that ALS's settings are tuned on, as for speed.py")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args()
    import als
    import corpora

    settings = als.tuned(args.data or corpora.fans())
    with TemporaryDirectory() as scratch:
        os.environ |= {"MATINEE_HOME": scratch, "MATINEE_DATABASE": "", "MATINEE_TOKEN": ""}
        library = matinee.build(args.library, library=(folder := Path(scratch, "library")))
        people = library.fitted.ratings.people.tolist()
        print(f"{len(library.films):,} films, {len(library.fitted.ratings.films):,} ratings, {vars(args)}\n")
        print("| personal picks | requests a second | median, ms | p99, ms | against ALS |\n|---|--:|--:|--:|--:|")
        with fitted_als(library, Path(scratch, "als.npz"), settings), Server(folder, args.workers) as server:
            routes = {"implicit's ALS": "als?", "Matinee": "recommend?", "Matinee, bare": "recommend?explain=false&"}
            rates = []
            for name, route in routes.items():
                for seconds in (2, args.seconds / 4):  # the first run warms it up
                    rate, median, slow = asyncio.run(timed(server.port, f"/api/{route}", people, args.clients, seconds))
                rates.append(rate)
                print(f"| {name} | {rate:.0f} | {median:.1f} | {slow:.1f} | {rate / rates[0]:.2f}x |", flush=True)
        with Server(folder, args.workers) as server:
            seen = asyncio.run(mixed(server, folder, args.sources or [args.library], args.clients, args.seconds))
        print("\nMixed load:", ", ".join(f"{what} {times:,}" for what, times in seen.items()))


if "ALS_MODEL" in os.environ:  # in the server, and in each of its workers
    add_als_route(*json.loads(os.environ["ALS_MODEL"]))
if __name__ == "__main__":
    sys.exit(command() if sys.argv[1:2] == ["serve"] else main())
