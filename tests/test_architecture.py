"""Imports point one way, in the order of the table in docs/architecture.md."""

import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/matinee"
ROOMS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{name.name}".split(".") for name in node.names)


def test_every_room_is_described():
    found = {path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or (path / "__init__.py").exists()}
    assert found - {"__init__", "__main__"} == set(ROOMS)


def test_a_room_imports_only_those_above_it():
    backwards = [
        f"{file.relative_to(PACKAGE)} imports {name[1]}"
        for place, room in enumerate(ROOMS)
        for file in [*PACKAGE.glob(f"{room}.py"), *PACKAGE.glob(f"{room}/**/*.py")]
        for name in imported(file)
        if name[0] == "matinee" and name[1:2] and name[1] in ROOMS[place + 1 :]
    ]
    assert not backwards


def test_one_answer_imports_nothing_heavy(starter_folder):
    script = f"""
import sys
from matinee.cli import main
main(["similar", "Heat (1995)", "--library", {str(starter_folder)!r}])
main(["recommend", "--like", "Alien", "--library", {str(starter_folder)!r}])
print(sorted({{"duckdb", "fastapi", "numba", "pandas", "rapidfuzz", "scipy"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True)
    assert "Films like Heat" in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"
