"""A kernel's outputs and the correctly rounded ones, for arrays."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._call import call
from ._options import Path, RunOptions, exact_options, kernel_text, options_for
from ._patterns import inputs_of

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack


def run(
    kernel: Path, x: ArrayLike, y: ArrayLike | None = None, **options: Unpack[RunOptions]
) -> NDArray[Any]:
    """The kernel's output for each element, bit for bit as the simulated unit gives it, in the dtype of x.

    The keywords are the options of `ulplab run`: target, ftz, saturate and the rest. An Ascend C
    operator is given the elements in C order, a launch at a time.

    >>> run("recip", np.float16([2, 3]))
    array([0.5   , 0.3333], dtype=float16)
    """
    if "dtype" in options:
        raise TypeError("run takes its dtype from x; convert x with astype")
    layout, inputs = inputs_of(x, y)
    text, given = kernel_text(kernel), options_for("run", {**options, "dtype": layout.dtype_name})
    got = np.empty_like(inputs[0])
    call(lambda state: _core.run_kernel(state, text, given, inputs, layout.shape, got))
    return layout.array_of(got)


def reference(
    function: str, x: ArrayLike, y: ArrayLike | None = None, *, threads: int | None = None
) -> NDArray[Any]:
    """The exact value of a function or an expression, rounded once to the dtype of x: a golden output.

    >>> reference("x/(1+exp(-x))", np.float16([-20, 1]))
    array([-5.96e-08,  7.31e-01], dtype=float16)
    """
    layout, inputs = inputs_of(x, y)
    given = exact_options(function, layout.dtype_name, threads)
    want = np.empty_like(inputs[0])
    call(lambda state: _core.reference(state, given, inputs, want))
    return layout.array_of(want)
