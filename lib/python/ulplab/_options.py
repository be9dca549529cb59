"""Keywords as the texts that the option table reads: `max_ulp=1` is `{"max_ulp": ["1"]}`."""

import os
import re
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from . import _core

Path: TypeAlias = str | os.PathLike[str]
DType: TypeAlias = str | np.dtype[Any] | type[np.generic] | type[bool]
Number: TypeAlias = float | np.number[Any] | str
# "1:2", or (1, 2).
Range: TypeAlias = str | Sequence[Number]
# "a=1", ["a=1", "b=2"] or {"a": 1, "b": 2}.
Assignments: TypeAlias = str | Sequence[str] | Mapping[str, object]
# An array, an array file, "normal:MEAN,SD" or "uniform:LO,HI".
Values: TypeAlias = Path | np.ndarray[Any, Any]


class UnitOptions(TypedDict, total=False):
    ftz: bool
    saturate: bool
    tile: int | None
    threads: int | None
    oracle: Literal["screen", "mpfr"] | None


class RowOptions(TypedDict, total=False):
    row: int | None
    eps: Number | None


class LaunchOptions(RowOptions, total=False):
    length: int | str | Sequence[int] | None
    blocks: int | None
    tiling: Assignments | None
    tiling_key: int | None
    attr: Assignments | None
    args: Assignments | None
    bind: Assignments | None
    define: Assignments | None
    include: Path | Sequence[Path] | None


class RunOptions(UnitOptions, LaunchOptions, total=False):
    function: str | None
    out_dtype: DType | None
    target: Path | None


class CoverageOptions(UnitOptions, total=False):
    dtype: DType | Sequence[DType] | None
    target: Path | Sequence[Path] | None
    function: str | None
    out_dtype: DType | None
    range: Range | Sequence[Range] | None
    values: Values | Sequence[Values] | None
    atol: float | None
    sample: int | None
    exhaustive: bool
    ignore_subnormals: bool
    at_bounds: bool


class SweepOptions(CoverageOptions, RowOptions, total=False):
    families: str | Sequence[str] | None
    plot: Path | None
    html: Path | None


class MeasureOptions(SweepOptions, LaunchOptions, total=False):
    standard: str | None
    trace: Path | None


class OptimizeOptions(CoverageOptions, total=False):
    max_ulp: float | None
    max_rel: float | None
    max_abs: float | None
    max_cycles: int | None
    allow: str | Sequence[str] | None
    effort: int | None
    seed: int | None
    constants_only: bool
    output: Path | None


class FitOptions(UnitOptions, total=False):
    method: Literal["remez", "taylor"] | None
    about: Number | None
    error: Literal["rel", "abs", "ulp"] | None
    weight: str | None
    terms: Literal["all", "odd", "even"] | None
    pin: Number | Sequence[Number] | None
    coefficients: DType | None
    dtype: DType | None
    target: Path | None
    sample: int | None
    atol: float | None
    ignore_subnormals: bool


# These have no meaning here, where results are values and not text or files.
_NOT_KEYWORDS = ("format", "input")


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
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"expected a string, a path, a number or a dtype, not {value!r}")
    return repr(value)


def kernel_text(kernel: object) -> str:
    if not isinstance(kernel, str | os.PathLike):
        way_out = "; to judge a Python function, give its outputs to assert_ulp" if callable(kernel) else ""
        raise TypeError(f"a kernel is a string or a path, as in 'recip:steps=2', not {kernel!r}{way_out}")
    return text_of(kernel)


def function_text(function: object) -> str:
    if not isinstance(function, str):
        raise TypeError(f"function is a name or an expression, as in 'exp' or '1/sqrt(x)', not {function!r}")
    return text_of(function)


def _assigned(value: object) -> str:
    return ",".join(str(item).lower() if isinstance(item, bool) else text_of(item) for item in _items(value))


def _items(value: object) -> list[object]:
    if isinstance(value, Mapping):
        return [f"{text_of(name)}={_assigned(item)}" for name, item in value.items()]
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _end_text(end: object) -> str:
    """An end that is an fp32 value is written exactly: its shortest decimal could leave it out."""
    text = text_of(end)
    if isinstance(end, str):
        return text
    value = float(text)
    with np.errstate(all="ignore"):
        is_fp32 = float(np.float32(value)) == value
    return value.hex() if is_fp32 and Decimal(text) != Decimal(value) else text


def _ranges(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    items = _items(value)
    if items and all(":" in item if isinstance(item, str) else isinstance(item, Iterable) for item in items):
        return [text for item in items for text in _ranges(item)]
    if len(items) != 2:
        raise TypeError(f"a range is 'LO:HI' or (lo, hi), or a list with one for each input, not {value!r}")
    return [":".join(map(_end_text, items))]


class _SavedArray(str):
    """The path of a temporary file, which lasts as long as this object."""


def _values_text(values: object) -> str:
    if isinstance(values, str | os.PathLike):
        return text_of(values)
    if np.ma.is_masked(values):
        raise TypeError("values has masked elements; pass only the others, as in values[~values.mask]")
    if not isinstance(values, np.ndarray) or not (
        values.dtype.name in _core.DTYPES or values.dtype.name == "float64"
    ):
        kind = f"an array of {values.dtype.name}" if isinstance(values, np.ndarray) else repr(values)
        raise TypeError(f"values takes a NumPy array of floats, a file or 'normal:MEAN,SD', not {kind}")
    if values.size == 0:
        raise _core.Error("the array of values is empty")
    with tempfile.NamedTemporaryFile(prefix="array-", suffix=".npy", delete=False) as file:
        saved = _SavedArray(file.name)
        weakref.finalize(saved, os.unlink, file.name)
        # A .npy file has no name for bfloat16 or an 8-bit float.
        np.save(file, np.asarray(values, np.float32 if values.itemsize < 4 else None))
    return saved


def keywords_of(command: str) -> dict[str, _core.Takes]:
    """How many values each keyword takes."""
    hidden = (*_NOT_KEYWORDS, "output") if command == "run" else _NOT_KEYWORDS
    return {name: takes for name, takes in _core.options_of(command).items() if name not in hidden}


def options_for(command: str, keywords: Mapping[str, object]) -> dict[str, list[str]]:
    """The values of each option that the keywords give. None leaves one out."""
    takes = keywords_of(command)
    given: dict[str, list[str]] = {}
    for keyword, value in keywords.items():
        if keyword not in takes:
            if keyword in _core.PARAMETERS and command != "fit":
                raise TypeError(f"a kernel's parameter goes in its string, as in 'NAME:{keyword}={value}'")
            raise TypeError(_core.unknown_name("keyword", keyword, list(takes)))
        if value is None:
            continue
        if takes[keyword] is _core.Takes.NOTHING:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{keyword} takes True or False, not {value!r}")
            texts = ["true"] if value else []
        elif keyword == "function":
            texts = [function_text(value)]
        elif keyword == "values":
            texts = [_values_text(one) for one in (value if isinstance(value, list | tuple) else [value])]
        elif keyword == "range":
            texts = _ranges(value)
        else:
            texts = [text_of(item) for item in _items(value)]
        if takes[keyword] is _core.Takes.ONE:
            texts = [("x" if keyword == "length" else ",").join(texts)]
        if texts:
            given[keyword] = texts
    return given


def exact_options(
    function: str, dtype: str, out_dtype: str | None, threads: int | None, rows: RowOptions
) -> dict[str, list[str]]:
    """What working out a function's exact values takes."""
    types = {"dtype": dtype, "out_dtype": out_dtype}
    return options_for("run", {"function": function_text(function), **types, "threads": threads, **rows})
