"""The peak memory of reading IMDb's data sets, on made-up files of their real size.

python benchmarks/imdb_memory.py FOLDER [SOURCE...]

The files are written into FOLDER if it lacks them. Other sources, such as MovieLens, are read with them.
"""

import resource
import subprocess
import sys
from pathlib import Path

import duckdb

TITLES = 12_000_000
PRINCIPALS = 96_000_000
NAMES = 15_000_000
RATED = 1_600_000  # of which one in 24 has enough votes to be kept


def key(prefix, number):
    return f"'{prefix}' || lpad(({number} + 1)::VARCHAR, CASE WHEN {number} < 9999999 THEN 7 ELSE 8 END, '0')"


def person(seed):
    return key("nm", f"(hash({seed}) % {NAMES})")


TITLE = key("tt", "range")
FILES = {
    "title.basics": f"""SELECT {TITLE} AS tconst,
        CASE WHEN range % 7 = 0 OR range % 16 = 1 THEN 'movie' ELSE 'tvEpisode' END AS titleType,
        'Made-up Title ' || range AS primaryTitle, primaryTitle AS originalTitle, 0 AS isAdult,
        1920 + range % 105 AS startYear, NULL AS endYear, 70 + range % 80 AS runtimeMinutes, 'Drama,War' AS genres
        FROM range({TITLES})""",
    "title.ratings": f"""SELECT {key("tt", "(range * 7)")} AS tconst, 1 + range % 90 / 10 AS averageRating,
        CASE WHEN range % 24 = 0 THEN 1000 + range ELSE 5 + range % 900 END AS numVotes FROM range({RATED})""",
    "title.crew": f"""SELECT {TITLE} AS tconst, {person("range")} AS directors, {person("-range")} AS writers
        FROM range({TITLES})""",
    "title.principals": f"""SELECT {key("tt", "(range // 8)")} AS tconst, 1 + range % 8 AS ordering,
        {person("range")} AS nconst, CASE WHEN range % 8 = 7 THEN 'director' ELSE 'actor' END AS category,
        NULL AS job, '[Self]' AS characters FROM range({PRINCIPALS})""",
    "name.basics": f"""SELECT {key("nm", "range")} AS nconst, 'Made-up Namé ' || range AS primaryName,
        NULL AS birthYear, NULL AS deathYear, 'actor' AS primaryProfession, 'tt0000001' AS knownForTitles
        FROM range({NAMES})""",
}
READ = "import sys; from matinee.sources.catalogue import read; print(*read(sys.argv[1:]).report, sep='\\n')"

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, query in FILES.items():
        if not (path := folder / f"{name}.tsv.gz").exists():
            duckdb.sql(f"COPY ({query}) TO '{path.with_suffix('')}' (DELIMITER '\t', QUOTE '', NULL '\\N')")
            subprocess.run(["gzip", "-1", path.with_suffix("")], check=True)  # far quicker than DuckDB's own
    subprocess.run([sys.executable, "-c", READ, *sys.argv[2:], folder], check=True)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:,.0f} MB")
