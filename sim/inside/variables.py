"""Reads variables from a running function, as short plain values. It calls none of a user's code."""

import ast
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.values.backups import Target
from agents.values.states import Recalled, State

MOST_ITEMS = 12
MOST_CHARACTERS = 40
SEQUENCES = {list, tuple, np.ndarray}


class Unreadable(Exception):
    """The value is not there, is too large, or could be had only by running code."""


def values_of(variables: Mapping[str, ast.expr], names: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for name, node in variables.items():
        try:
            values[name] = short(_look_up(node, names))
        except (Unreadable, LookupError, TypeError):
            continue
    return values


def _look_up(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant():
            return node.value
        case ast.Name():
            return names[node.id]
        case ast.Tuple():
            return tuple(_look_up(each, names) for each in node.elts)
        case ast.Slice(lower=None, upper=None, step=None):
            return slice(None)
        case ast.Attribute():
            owner = _look_up(node.value, names)
            if isinstance(owner, tuple) and node.attr in getattr(type(owner), "_fields", ()):
                return getattr(owner, node.attr)
            return vars(owner)[node.attr]
        case ast.Subscript():
            owner, key = _look_up(node.value, names), _look_up(node.slice, names)
            if type(owner) in (dict, defaultdict) and key in owner:  # A missing key would add a row.
                return owner[key]
            if type(owner) in (list, tuple, np.ndarray, np.void):
                return owner[key]
    raise Unreadable


def short(value: Any, nested: bool = False) -> Any:
    """A value in a form that JSON can hold. A target stands for its value, and a state for what the world gave."""
    if isinstance(value, Target):
        return short(value.value)
    if isinstance(value, State | Recalled):
        return short(value.observation, nested)
    if isinstance(value, np.number | np.bool_) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)  # JSON has no infinity.
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return value[:MOST_CHARACTERS]
    if type(value) not in SEQUENCES or len(value) > MOST_ITEMS or (nested and SEQUENCES & set(map(type, value))):
        raise Unreadable
    items = [short(each, nested=True) for each in value]
    if sum(len(each) if isinstance(each, list) else 1 for each in items) > MOST_ITEMS:
        raise Unreadable
    return items
