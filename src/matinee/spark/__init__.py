"""Ratings on a Spark cluster: read, counted and scored there by the code that does so on one machine.

Only the other modules here import PySpark, and only inside a `session`.
"""

import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matinee.data.arrays import Arrays, from_json, to_json
from matinee.data.errors import MatineeError
from matinee.data.progress import report
from matinee.data.reading import ReadOptions

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

RECORD = "spark.sources"  # a library has this array if it keeps only a sample of its people
LONGEST_CAUSE = 300  # characters
DEFAULTS = {
    "spark.driver.maxResultSize": "2g",
    "spark.log.level": "ERROR",
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # pandas may write times that Spark has no type for
    "spark.ui.enabled": "false",
}
HINTS = {
    "No module named": "Install the same Matinee and spark extra on every worker; PYSPARK_PYTHON names its Python.",
    "Cannot run program": "Name the workers' Python in PYSPARK_PYTHON.",
    "FileNotFoundException|FILE_NOT_EXIST": "Every worker must be able to read the ratings at the same path.",
    "NANOS": "Set spark.sql.legacy.parquet.nanosAsLong to true.",
    "masters are unresponsive|stopped SparkContext": "Check --master, and that the master is running.",
}


def is_frame(source: Any) -> bool:
    return any(kind.__module__.startswith("pyspark.sql") for kind in type(source).__mro__)


def is_url(source: Any) -> bool:
    return isinstance(source, str) and bool(re.match(r"\w\w+://", source))


def record(sources: Sequence[Any], reading: ReadOptions | Mapping[str, str] | None) -> Arrays:
    """Where and how everyone's ratings can be read again. Data frames leave no such trace."""
    places = []
    if all(isinstance(source, str | os.PathLike) for source in sources):
        places = list(map(_located, sources))
    options = asdict(ReadOptions.of(reading))
    columns = options.pop("columns")
    return {RECORD: to_json([places, columns, options])}


def _located(source: str | os.PathLike[str]) -> str:
    """A full path, so that it means the same from anywhere; else the URL or name as it is."""
    path = Path(source).expanduser()
    return str(path.absolute() if path.exists() else source)


def recorded(arrays: Arrays) -> tuple[list[str], ReadOptions]:
    places, columns, *others = from_json(arrays[RECORD])  # format 1 kept only the columns
    return places, ReadOptions(columns=columns, **dict(*others))


@contextmanager
def session(master: str | None, sources: Sequence[Any] = ()) -> Iterator["SparkSession"]:
    """The caller's own session if there is one; else a new one, for this long. Spark's errors become ours."""
    try:
        import pandas  # noqa: F401  (PySpark asks for it before any use of Arrow)
        import pyarrow  # noqa: F401
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    except ImportError as error:
        raise MatineeError('Spark needs Java 17 or later, and in Matinee\'s folder: pip install ".[spark]"') from error
    theirs = next((source.sparkSession for source in sources if is_frame(source)), SparkSession.getActiveSession())
    ours = None
    try:
        if not theirs:
            ours = _started(master)
        elif master and master != theirs.sparkContext.master:
            raise MatineeError(f"Spark is already running on {theirs.sparkContext.master}. Leave out the master.")
        yield theirs or ours
    except (PySparkException, Py4JError) as error:
        raise MatineeError(explained(str(error))) from error
    finally:
        if ours:
            ours.stop()


def _started(master: str | None) -> "SparkSession":
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    report("Starting Spark")
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # we hand it only Arrow
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_DRIVER_MEMORY", "4g")
    SparkContext._ensure_initialized()  # the user's settings win over ours, and can be read only once Java runs
    settings = SparkConf().setMaster(master) if master else SparkConf()
    settings.set("spark.ui.showConsoleProgress", "false")
    defaults = dict(DEFAULTS)
    if settings.get("spark.master", "local").startswith("local"):  # nothing need listen to the network
        defaults |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    for name, value in defaults.items():
        settings.setIfMissing(name, value)
    return SparkSession.builder.config(conf=settings).appName("matinee").getOrCreate()


def explained(trace: str) -> str:
    """One line from the trace of an executor or of Java."""
    if ours := re.search(r"matinee\.[\w.]+Error: (.+)", trace):
        return ours[1]
    if "JAVA_GATEWAY_EXITED" in trace:
        return "Spark could not start Java. Install Java 17 or later, or name its folder in JAVA_HOME."
    causes = re.findall(r"\w(?:Error|Exception): (.+)", trace)
    cause = causes[-1] if causes else trace.strip().partition("\n")[0]
    hint = next((hint for sign, hint in HINTS.items() if re.search(sign, trace)), "")
    return f"Spark failed: {cause[:LONGEST_CAUSE].rstrip('.')}. {hint}".strip()
