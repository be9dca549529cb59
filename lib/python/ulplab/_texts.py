"""Python's values as they would be typed on the command line."""

import os
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

import numpy as np

from . import _core
from ._tensors import as_array, is_tensor

INPUT_NAMES = "xyzw"


def text_of(value: object) -> str:
    """One value as it would be typed."""
    if isinstance(value, str | os.PathLike):
        text = os.fsdecode(value)
        if re.search("[\0\ud800-\udfff]", text):
            raise _core.Error(f"{text!r} holds a NUL or bytes that are not UTF-8; rename it")
        return text
    if value is bool:
        return "bool"
    if isinstance(value, np.dtype) or (isinstance(value, type) and hasattr(value, "dtype")):
        return np.dtype(value).name
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return str(value).removeprefix("torch.")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"expected a string, a path, a number or a dtype, not {value!r}")
    return repr(value)


def function_text(function: object) -> str:
    if not isinstance(function, str):
        raise TypeError(f"function is a name or an expression, as in 'exp' or '1/sqrt(x)', not {function!r}")
    return text_of(function)


def plain(value: object) -> object:
    """A tensor as an array, and an array with no axis as its number."""
    return as_array("a tensor", value)[()] if is_tensor(value) or isinstance(value, np.ndarray) else value


def _assigned(value: object) -> str:
    return ",".join(
        str(item).lower() if isinstance(item, bool) else text_of(item) for item in items_of(value)
    )


def items_of(value: object) -> list[object]:
    value = plain(value)
    if isinstance(value, Mapping):
        return [f"{text_of(name)}={_assigned(item)}" for name, item in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return [value]


def _end_text(end: object) -> str:
    """An end that is an fp32 value is written exactly: its shortest decimal could leave it out."""
    text = text_of(end)
    if isinstance(end, str):
        return text
    value = float(text)
    with np.errstate(all="ignore"):
        is_fp32 = float(np.float32(value)) == value
    return value.hex() if is_fp32 and Decimal(text) != Decimal(value) else text


def range_texts(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    items = items_of(value)
    if items and all(":" in item if isinstance(item, str) else isinstance(item, Iterable) for item in items):
        return [text for item in items for text in range_texts(item)]
    if len(items) != 2:
        raise TypeError(f"a range is 'LO:HI' or (lo, hi), or a list with one for each input, not {value!r}")
    return [":".join(map(_end_text, items))]
