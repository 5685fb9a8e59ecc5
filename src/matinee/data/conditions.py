"""The conditions of `--where`, as they are written."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from matinee.data.errors import MatineeError
from matinee.data.typed import each

UNKNOWN = "null"  # stands for a film that lacks the field
CONDITION = re.compile(r"(?P<field>[^=!<>]*)(?P<operator>[=!<>]+)(?P<values>.*)", re.DOTALL)
OPERATORS = {"=": "=", "==": "=", "!=": "!=", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
VALUE = re.compile(r"""\s*(?:"(?P<double>(?:[^"]|"")*)"|'(?P<single>[^']*)'|(?P<bare>[^,]*?))\s*(?:,|\Z)""")
LONGEST = 4000  # characters
FORMS = 'FIELD=VALUE, or has !=, <, <=, > or >=. In a shell, quote it: --where "price<=5"'


class Condition(NamedTuple):
    field: str
    operator: str
    values: tuple[str, ...]  # any of them
    or_unknown: bool

    @property
    def is_bound(self) -> bool:
        return self.operator[0] in "<>"


def parse_condition(text: str) -> Condition:
    if len(text) > LONGEST:
        raise MatineeError(f"A condition of where has at most {LONGEST:,} characters.")
    parts = CONDITION.fullmatch(text)
    if not parts or not parts["field"].strip() or parts["operator"] not in OPERATORS:
        raise MatineeError(f"Cannot read where {text!r}. A condition is {FORMS}")
    values = []
    or_unknown = False
    for found in VALUE.finditer(" ".join(parts["values"].split())):
        if (found["bare"] or "").lower() == UNKNOWN:
            or_unknown = True
        elif value := found["bare"] or found["single"] or (found["double"] or "").replace('""', '"'):
            values.append(value)
    condition = Condition(parts["field"].strip(), OPERATORS[parts["operator"]], tuple(values), or_unknown)
    if not values and (condition.is_bound or not or_unknown):
        raise MatineeError(f"where {text!r} has no value. For films that lack the field, write ={UNKNOWN}.")
    return condition


def conditions_of(wanted: Mapping[str, Any]) -> list[str]:
    """From a dictionary such as {"tier": "free", "regions": ["DE", "FR"], "expires": None}."""
    return [f"{field}={','.join(map(_written, each(values) or [values]))}" for field, values in wanted.items()]


def _written(value: Any) -> str:
    return UNKNOWN if value is None else '"{}"'.format(str(value).replace('"', '""'))
