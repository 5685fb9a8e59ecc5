"""Local stand-ins for Jellyfin and Plex. Given an OpenAPI description, they hold requests and replies to it."""

import gzip
import json
import re
import time
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import jsonschema_rs

KEY = "s3cret-key"
# Plex's description leaves out what its own clients send, and has one route under a longer name.
PLEX_UNDESCRIBED = {"type", "includeGuids", "sort", "title", "smart"}
PLEX_ALIASES = {"/library/sections": "/library/sections/all"}


def guid(number):
    return f"{number:032x}"


def with_nulls(node):
    """OpenAPI 3.0's `nullable`, as JSON Schema."""
    if isinstance(node, list):
        return list(map(with_nulls, node))
    if not isinstance(node, dict):
        return node
    plain = {key: with_nulls(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") is True else plain


class Description:
    def __init__(self, path):
        self.spec = with_nulls(json.loads(gzip.decompress(path.read_bytes())))
        self.validator = cache(self._validator)

    def _validator(self, schema):
        whole = {**json.loads(schema), "components": self.spec["components"]}
        return jsonschema_rs.Draft202012Validator(whole, validate_formats=False)

    def validate(self, schema, value):
        self.validator(json.dumps(schema)).validate(value)

    def followed(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self.spec["components"][kind][name]

    def check(self, request, status, reply):
        path = PLEX_ALIASES.get(request.path, request.path)
        fitting = [each for each in self.spec["paths"] if re.fullmatch(re.sub("{.*?}", "[^/]+", each), path)]
        operation = self.spec["paths"][min(fitting, key=lambda each: each.count("{"))][request.method.lower()]
        parameters = {each["name"]: each for each in map(self.followed, operation.get("parameters", []))}
        for name, text in request.query.items():
            if name in parameters:
                self.validate(parameters[name]["schema"], as_typed(text, parameters[name]["schema"]))
            else:
                assert name in PLEX_UNDESCRIBED and "X-Plex-Token" in request.headers, name
        if request.body is not None:
            self.validate(operation["requestBody"]["content"]["application/json"]["schema"], request.body)
        if status == 200:
            self.validate(self.followed(operation["responses"]["200"])["content"]["application/json"]["schema"], reply)


def as_typed(text, schema):
    if schema.get("type") == "array":
        return text.split(",")
    return json.loads(text) if schema.get("type") in ("integer", "boolean") else text


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


@dataclass
class Playlist:
    owner: str
    title: str
    films: dict = field(default_factory=dict)  # by the id of each one's place


class Server:
    """`films` are dictionaries by number, and `played` the marks out of ten (0 for none) of each user's numbers."""

    def __init__(self, films, description=None):
        self.films = films
        self.description = description
        self.played = {"Ann": {}, "Kid": {}}
        self.hidden = {"Ann": set(), "Kid": set()}
        self.playlists = {}
        self.requests = []
        self.violations = []
        self.fault = lambda request, reply: None  # may change the reply, or give a status to send instead
        self.numbers = iter(range(9000, 10**6))
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), self.handler())
        self.url = f"http://127.0.0.1:{self.http.server_port}"

    def __enter__(self):
        Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()
        assert not self.violations

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def listed(self, user):
        (playlist,) = (each for each in self.playlists.values() if each.owner == user)
        return list(playlist.films.values())

    def visible(self, user):
        return [number for number in self.films if number not in self.hidden.get(user, ())]

    def extend(self, playlist, numbers):
        playlist.films |= {next(self.numbers): number for number in numbers}

    def handler(server):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                address = urlsplit(self.path)
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
                server.requests.append(request)
                status = server.fault(request, None)
                status, reply = (status, None) if status else server.checked(request)
                if reply is not None:
                    server.fault(request, reply)
                content = b"" if reply is None else json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Location", f"{server.url}/elsewhere")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_DELETE = respond

            def log_message(self, *_):
                pass

        return Handler

    def checked(self, request):
        try:
            assert KEY not in repr((request.path, request.query))
            status, reply = self.answer(request)
            if self.description:
                self.description.check(request, status, reply)
        except Exception as error:
            self.violations.append((request.method, request.path, repr(error)[:500]))
            return 418, None
        return status, reply


class Jellyfin(Server):
    """The API key is `KEY`, and a user's token is that followed by their name."""

    USERS = {guid(1): "Ann", guid(2): "Kid"}  # noqa: RUF012
    keys_may_remove = True

    def user(self, id):
        policy = {"IsAdministrator": False, "AuthenticationProviderId": "a", "PasswordResetProviderId": "b"}
        return {"Id": id, "Name": self.USERS[id], "Policy": policy}

    def answer(self, request):
        token = re.fullmatch(f'MediaBrowser Token="{KEY}(.*)"', request.headers["Authorization"])
        if request.path == "/System/Info/Public":
            return 200, {"Id": guid(77)}
        if not token:
            return 401, None
        caller = next((id for id, name in self.USERS.items() if name == token[1]), None)
        query = request.query
        if caller and query.get("userId", caller) != caller:
            return 403, None
        match request.method, request.path.split("/")[1:]:
            case "GET", ["Users", "Me"]:
                return (200, self.user(caller)) if caller else (400, None)
            case "GET", ["Users"]:
                return 200, list(map(self.user, self.USERS))
            case "GET", ["Items"]:
                assert query["collapseBoxSetItems"] == "false"
                user = self.USERS.get(query.get("userId"))
                numbers = self.visible(user)
                some = numbers[int(query["startIndex"]) :][: int(query["limit"])]
                return 200, {"Items": [self.item(each, user, query) for each in some], "TotalRecordCount": len(numbers)}
            case "POST", ["Playlists"]:
                assert request.body["IsPublic"] is False
                id = guid(next(self.numbers))
                self.playlists[id] = Playlist(self.USERS[request.body["UserId"]], request.body["Name"])
                self.extend(self.playlists[id], [int(each, 16) for each in request.body["Ids"]])
                return 200, {"Id": id}
            case _, ["Playlists", id, "Items"]:
                return self.entries(request, self.playlists[id], caller) if id in self.playlists else (404, None)
        raise AssertionError("a route that Matinee must not call")

    def entries(self, request, playlist, caller):
        if request.method == "DELETE":
            if not caller and not self.keys_may_remove:
                return 400, None
            for entry in request.query["entryIds"].split(","):
                del playlist.films[int(entry, 16)]
            return 204, None
        assert self.USERS[request.query["userId"]] == playlist.owner
        if request.method == "POST":
            self.extend(playlist, [int(each, 16) for each in request.query["ids"].split(",")])
            return 204, None
        items = [{"Id": guid(number), "PlaylistItemId": guid(place)} for place, number in playlist.films.items()]
        return 200, {"Items": items, "TotalRecordCount": len(items)}

    def item(self, number, user, query):
        film = self.films[number]
        item = {"Id": guid(number), "Type": "Movie", "Name": film["title"], "ProductionYear": film["year"]}
        if "fields" in query:
            item |= {
                "Genres": [film["genres"]],
                "Overview": film["overview"],
                "OfficialRating": film.get("certificate"),
            }
            item |= {"ProviderIds": {"Imdb": f"tt{number:07}"}, "RunTimeTicks": 90 * 600_000_000}
            item |= {"People": [{"Name": film["director"], "Type": "Director"}]}
        if query["enableUserData"] == "true":
            mark = self.played[user].get(number)
            item["UserData"] = {"Key": str(number), "Played": mark is not None, "PlayCount": 1, "Rating": mark or None}
            item["UserData"] |= {"IsFavorite": mark == 10, "LastPlayedDate": "2024-01-02T03:04:05.1234567Z"}
        return item


class Plex(Server):
    """`KEY` is Ann's token, and Kid's is that followed by the name."""

    def answer(self, request):
        user = {KEY: "Ann", f"{KEY}Kid": "Kid"}.get(request.headers["X-Plex-Token"])
        if not user:
            return 401, None
        assert request.headers["X-Plex-Client-Identifier"]
        content = self.content(request, user)
        return (404, None) if content is None else (200, {"MediaContainer": content})

    def content(self, request, user):
        match request.method, request.path.split("/")[1:]:
            case "GET", ["identity"]:
                return {"machineIdentifier": "machine"}
            case "GET", ["library", "sections"]:
                kinds = [("movie", "tv.plex.agents.movie"), ("show", ""), ("movie", "com.plexapp.agents.none")]
                return {"Directory": [{"key": str(at), "type": t, "agent": a} for at, (t, a) in enumerate(kinds, 1)]}
            case "GET", ["library", "sections", "1", "all"]:
                numbers = self.visible(user)
                start, size = (int(request.headers[f"X-Plex-Container-{each}"]) for each in ("Start", "Size"))
                return {
                    "Metadata": [self.item(each, user) for each in numbers[start:][:size]],
                    "totalSize": len(numbers),
                }
            case "POST", ["playlists"]:
                id = str(next(self.numbers))
                self.playlists[id] = Playlist(user, request.query["title"])
                self.extend(self.playlists[id], self.numbers_in(request))
                return {"Metadata": [{"ratingKey": id, "title": request.query["title"]}]}
            case _, ["playlists", id, *rest]:
                return self.entries(request, id, rest, user) if id in self.playlists else None
        raise AssertionError("a route that Matinee must not call")

    def entries(self, request, id, rest, user):
        playlist = self.playlists[id]
        assert playlist.owner == user
        match request.method, rest:
            case "GET", ["items"]:
                return {"Metadata": [{"ratingKey": str(n), "playlistItemID": at} for at, n in playlist.films.items()]}
            case "PUT", ["items"]:
                self.extend(playlist, self.numbers_in(request))
            case "DELETE", ["items", place]:
                del playlist.films[int(place)]
            case other:
                assert other == ("GET", [])
        return {"Metadata": [{"ratingKey": id, "title": playlist.title}]}

    def numbers_in(self, request):
        keys = request.query["uri"].removeprefix("server://machine/com.plexapp.plugins.library/library/metadata/")
        return map(int, keys.split(","))

    def item(self, number, user):
        film = self.films[number]
        item = {"ratingKey": str(number), "title": film["title"], "year": film["year"], "summary": film["overview"]}
        item |= {"Genre": [{"tag": film["genres"]}], "Director": [{"tag": film["director"]}], "duration": 5_400_000}
        item["guid"] = f"com.plexapp.agents.imdb://tt{number:07}?lang=en"
        if "certificate" in film:
            item["contentRating"] = film["certificate"]
        if (mark := self.played[user].get(number)) is not None:
            item |= {"viewCount": 1, "lastViewedAt": 1704164645} | ({"userRating": mark} if mark else {})
        return item


def stall(request, reply):
    """A fault: it takes longer than the tests wait."""
    time.sleep(0.2)
    return 504
