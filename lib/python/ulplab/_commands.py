"""The commands that return what `--format json` prints."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._call import call
from ._options import (
    FitOptions,
    MeasureOptions,
    OptimizeOptions,
    Path,
    Range,
    SweepOptions,
    function_text,
    kernel_text,
    options_for,
)

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack


def measure(kernel: Path, *more: Path, **options: Unpack[MeasureOptions]) -> dict[str, Any]:
    """Sweeps a kernel for its accuracy and cost, by default over every input.

    The keywords are the options of `ulplab measure`: dtype, target, function, range, sample and the rest.
    Several kernels, dtypes, targets or alternatives of a parameter give `{"results": [...]}`.

    >>> measure("recip:steps=1", dtype="fp16", range=(1, 2))["inputs"]
    1025
    """
    kernels = [kernel_text(one) for one in (kernel, *more)]
    given = options_for("measure", options)
    return call(lambda state: _core.measure(state, kernels, given))


def choose(
    kernel: Path,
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
    text, given = kernel_text(kernel), options_for("choose", {**budget, "allow": allow, **options})
    return call(lambda state: _core.choose(state, text, given))


def optimize(subject: Path, **options: Unpack[OptimizeOptions]) -> dict[str, Any]:
    """Invents the cheapest kernel that meets a budget. `"best"` is None if it finds none.

    The subject is a function's name, an expression, or a built-in or a .ulp file to start from. The keywords
    are the options of `ulplab optimize`. Each kernel's text is under `"source"`.

    >>> optimize("exp(x)", max_ulp=1, dtype="fp16", effort=1)["best"]["source"].splitlines()[-1]
    'return exp(x)'
    """
    text, given = kernel_text(subject), options_for("optimize", options)
    return call(lambda state: _core.optimize(state, text, given))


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
    text, given = function_text(function), options_for("fit", {**problem, **options})
    return call(lambda state: _core.fit(state, text, given))
