"""The commands that return what `--format json` prints."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _core
from ._call import call
from ._files import Files, kernel_text, kernel_texts
from ._options import (
    AnyKernel,
    CheckOptions,
    CompareOptions,
    ExplainOptions,
    FitOptions,
    MeasureOptions,
    Number,
    OptimizeOptions,
    Path,
    Range,
    ShowOptions,
    SweepOptions,
    Values,
    options_for,
)
from ._result import Result
from ._tensors import Array
from ._texts import function_text, plain, text_of

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack


def _measure_with_plots(kernels: list[str], given: Mapping[str, list[str]], files: Files) -> dict[str, Any]:
    """The first sweep has given the warnings, and has written the files."""
    again = {key: texts for key, texts in given.items() if key not in ("trace", "plot", "html")}
    return call(lambda state: _core.measure(state, kernels, again, with_plots=True), files, warn=False)


def measure(
    kernel: AnyKernel | Sequence[AnyKernel], *more: AnyKernel, **options: Unpack[MeasureOptions]
) -> dict[str, Any]:
    """Sweeps a kernel for its accuracy and cost, by default over every input.

    The keywords are the options of `ulplab measure`: dtype, target, function, range, sample and the rest.
    Several kernels, dtypes, targets or alternatives of a parameter give `{"results": [...]}`.

    >>> measure("recip:steps=1", dtype="fp16", range=(1, 2))["inputs"]
    1025
    """
    files = Files()
    kernels, given = kernel_texts((kernel, *more), files), options_for("measure", options, files)
    views = call(lambda state: _core.measure(state, kernels, given, with_plots=False), files)
    with_plots = functools.partial(_measure_with_plots, kernels, given, files)
    return Result.of(views, with_plots if views["lacks_plots"] else None)


def choose(
    kernel: AnyKernel,
    *,
    max_ulp: float | None = None,
    max_rel: float | None = None,
    max_abs: float | None = None,
    max_cycles: int | None = None,
    allow: str | Sequence[str] | None = None,
    **options: Unpack[SweepOptions],
) -> dict[str, Any]:
    """Finds the cheapest parameters that meet a budget. `"best"` is None if none do.

    `allow` names classes of fault that the winner may have. The other keywords are those of `measure`.

    >>> choose("recip:seed=table", max_ulp=1, dtype="fp16", range=(1, 2))["best"]["params"]["steps"]
    1
    """
    budget = {"max_ulp": max_ulp, "max_rel": max_rel, "max_abs": max_abs, "max_cycles": max_cycles}
    files = Files()
    text = kernel_text(kernel, files)
    given = options_for("choose", {**budget, "allow": allow, **options}, files)
    return Result.of(call(lambda state: _core.choose(state, text, given), files))


def optimize(subject: AnyKernel, **options: Unpack[OptimizeOptions]) -> dict[str, Any]:
    """Invents the cheapest kernel that meets a budget. `"best"` is None if it finds none.

    The subject is a function's name, an expression, or a kernel to start from. The keywords are the options
    of `ulplab optimize`. Each kernel's text is under `"source"`, which `Kernel` takes.

    >>> optimize("exp(x)", max_ulp=1, dtype="fp16", effort=1)["best"]["source"].splitlines()[-1]
    'return exp(x)'
    """
    files = Files()
    text, given = kernel_text(subject, files), options_for("optimize", options, files)
    return Result.of(call(lambda state: _core.optimize(state, text, given), files))


def fit(
    function: str,
    range: Range,
    degree: int | str | None = None,
    *,
    max_error: float | None = None,
    **options: Unpack[FitOptions],
) -> dict[str, Any]:
    """Fits a polynomial of this degree, or of the least degree that has at most `max_error`.

    A degree such as "3/2" fits a rational function. The other keywords are the options of `ulplab fit`.
    The coefficients are hex floats, constant term first.

    >>> [float.fromhex(c) for c in fit("exp", (-1, 1), 2, method="taylor", dtype="fp16")["coefficients"]]
    [1.0, 1.0, 0.5]
    """
    problem = {"range": range, "degree": degree, "max_error": max_error}
    text, given = function_text(function), options_for("fit", {**problem, **options}, Files())
    return Result.of(call(lambda state: _core.fit(state, text, given)))


def _input_texts(value: object, dtypes: set[str]) -> list[str]:
    """One text for each list of numbers, with commas between them. It adds their NumPy types to `dtypes`."""
    value = plain(value)
    if not isinstance(value, list | tuple | np.ndarray):
        if isinstance(value, np.generic) and value.dtype.name in _core.DTYPES:
            dtypes.add(_core.DTYPES[value.dtype.name])
        return [text_of(value)]
    items = [plain(item) for item in value]
    texts = [text for item in items for text in _input_texts(item, dtypes)]
    is_flat = not any(isinstance(item, list | tuple | np.ndarray) for item in items)
    return [",".join(texts)] if is_flat and texts else texts


def explain(
    kernel: AnyKernel | Sequence[AnyKernel],
    x: Number | Path | Array = "worst",
    *more: Number | Path | Array,
    **options: Unpack[ExplainOptions],
) -> dict[str, Any]:
    """Traces a kernel at each input, and names the step that loses the result.

    An input is a number, "bits:0x3e00" or "worst". For a kernel of several inputs it is a tuple, and for a
    function of rows it is a row. A list, an array or a tensor gives several, and its type is the default
    dtype. The keywords are the options of `ulplab explain`.

    >>> explain("sinh:method=native,compute=fp16", 11.5, dtype="fp16")["results"][0]["loss"]["kind"]
    'overflow'
    """
    dtypes: set[str] = set()
    inputs = [text for value in (x, *more) for text in _input_texts(value, dtypes)]
    if not inputs:
        raise _core.Error("there is no input to explain; give a number, or 'worst'")
    if options.get("dtype") is None and dtypes:
        if len(dtypes) > 1:
            raise TypeError(f"the inputs are {' and '.join(sorted(dtypes))}; convert them, or pass dtype")
        options["dtype"] = dtypes.pop()
    files = Files()
    kernels, given = kernel_texts([kernel], files), options_for("explain", options, files)
    return Result.of(call(lambda state: _core.explain(state, kernels, inputs, given), files))


def compare(
    input: Values | Sequence[Values], got: Values, **options: Unpack[CompareOptions]
) -> dict[str, Any]:
    """Scores the outputs that a device gave for these inputs. Each is an array, a tensor or a path.

    For a function of several inputs, `input` is a list. Give `function`, or `kernel`, which also counts the
    outputs that differ from its simulation. The keywords are the options of `ulplab compare`.

    >>> compare(np.float16([2, 3]), np.float16([0.5, 0.3335]), function="recip")["misrounded"]
    1
    """
    files = Files()
    given = options_for("compare", {"input": input, "got": got, **options}, files)
    return Result.of(call(lambda state: _core.compare(state, given), files))


def check(file: Path, **options: Unpack[CheckOptions]) -> dict[str, Any]:
    """Holds kernels and dumps to the limits in a TOML file. A check that fails makes `"passed"` False.

    The keywords are the options of `ulplab check`: baseline, update_baseline, junit and the rest.
    """
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"check takes the path of a TOML file, not {file!r}")
    path, given = text_of(file), options_for("check", options, Files())
    return Result.of(call(lambda state: _core.check(state, path, given)))


def show(
    kernel: AnyKernel | Sequence[AnyKernel],
    as_: Literal["asm", "ulp", "ascendc", "ascendc-function", "c"] | None = None,
    **options: Unpack[ShowOptions],
) -> dict[str, Any]:
    """A kernel's costed instructions, its source, or an export. `print` gives the result as text.

    `as_` is the option `--as`. With any form but "asm", the file's text is under `"source"`. The other
    keywords are the options of `ulplab show`.

    >>> show("exp:method=native,compute=fp16", dtype="fp16")["instructions"][0]["instruction"]
    'Exp'
    """
    files = Files()
    kernels, given = kernel_texts([kernel], files), options_for("show", {"as": as_, **options}, files)
    return Result.of(call(lambda state: _core.show(state, kernels, given), files))
