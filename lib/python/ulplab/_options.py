"""Keywords as the texts that the option table reads: `max_ulp=1` is `{"max_ulp": ["1"]}`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from . import _core
from ._files import Files, file_texts, kernel_text
from ._kernel import Kernel
from ._tensors import Tensor
from ._texts import function_text, items_of, range_texts, text_of

Path: TypeAlias = str | os.PathLike[str]
AnyKernel: TypeAlias = Path | Kernel
DType: TypeAlias = str | np.dtype[Any] | type[np.generic] | type[bool]
Number: TypeAlias = float | np.number[Any] | str
# "1:2", or (1, 2).
Range: TypeAlias = str | Sequence[Number]
# "a=1", ["a=1", "b=2"] or {"a": 1, "b": 2}.
Assignments: TypeAlias = str | Sequence[str] | Mapping[str, object]
# An array, a tensor or an array file. `values` also takes "normal:MEAN,SD" and "uniform:LO,HI".
Values: TypeAlias = Path | np.ndarray[Any, Any] | Tensor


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
    at_bounds: bool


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
    columns: str | Sequence[str] | None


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


class ExplainOptions(CoverageOptions, LaunchOptions, total=False):
    families: str | Sequence[str] | None


class CompareOptions(UnitOptions, LaunchOptions, total=False):
    kernel: AnyKernel | None
    function: str | None
    dtype: DType | None
    out_dtype: DType | None
    target: Path | None
    range: Range | Sequence[Range] | None
    atol: float | None
    standard: str | None
    ignore_subnormals: bool


class CheckOptions(TypedDict, total=False):
    baseline: Path | None
    tolerance: str | Mapping[str, str | float] | None
    update_baseline: Path | None
    junit: Path | None
    columns: str | Sequence[str] | None
    threads: int | None


class ShowOptions(RowOptions, total=False):
    name: str | None
    dtype: DType | Sequence[DType] | None
    out_dtype: DType | None
    target: Path | Sequence[Path] | None
    function: str | None
    tile: int | None
    ftz: bool
    saturate: bool
    range: Range | Sequence[Range] | None
    sample: int | None
    exhaustive: bool


def keywords_of(command: str) -> dict[str, _core.Takes]:
    """How many values each keyword takes."""
    # These have no meaning here, where results are values and not text or files.
    hidden = ("format", "input", "output") if command == "run" else ("format",)
    return {name: takes for name, takes in _core.options_of(command).items() if name not in hidden}


def options_for(command: str, keywords: Mapping[str, object], files: Files) -> dict[str, list[str]]:
    """The values of each option that the keywords give. None leaves one out. Arrays go into `files`."""
    takes = keywords_of(command)
    given: dict[str, list[str]] = {}
    for keyword, value in keywords.items():
        if keyword not in takes:
            if keyword in _core.PARAMETERS and command not in ("fit", "check"):
                raise TypeError(
                    f"a kernel's parameter goes in its string, as in 'NAME:{keyword}={value}', "
                    f"or in its Kernel, as in Kernel(text, {keyword}={value!r})"
                )
            raise TypeError(_core.unknown_name("keyword", keyword, list(takes)))
        if value is None:
            continue
        if takes[keyword] is _core.Takes.NOTHING:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{keyword} takes True or False, not {value!r}")
            texts = ["true"] if value else []
        elif keyword == "function":
            texts = [function_text(value)]
        elif keyword == "kernel":
            texts = [kernel_text(value, files)]
        elif keyword in ("values", "input", "got"):
            texts = file_texts(keyword, value, files)
        elif keyword == "range":
            texts = range_texts(value)
        else:
            texts = [text_of(item) for item in items_of(value)]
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
    return options_for(
        "run", {"function": function_text(function), **types, "threads": threads, **rows}, Files()
    )
