"""A kernel's outputs and the correctly rounded ones, for arrays."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._call import call
from ._options import DType, Number, Path, RunOptions, exact_options, kernel_text, options_for
from ._patterns import inputs_of

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack


def run(
    kernel: Path,
    x: ArrayLike,
    y: ArrayLike | None = None,
    z: ArrayLike | None = None,
    w: ArrayLike | None = None,
    *,
    dtype: DType | None = None,
    **options: Unpack[RunOptions],
) -> NDArray[Any]:
    """The kernel's output for each element, bit for bit as the simulated unit gives it.

    It has the dtype of x, or `out_dtype`, or the type of an operator's output. `dtype` names the 8-bit float
    whose patterns a uint8 x holds.

    The keywords are the options of `ulplab run`: target, ftz, saturate and the rest. An Ascend C
    operator is given the elements in C order, a launch at a time.

    >>> run("recip", np.float16([2, 3]))
    array([0.5   , 0.3333], dtype=float16)
    """
    layout, inputs = inputs_of((x, y, z, w), dtype, options.get("out_dtype"))
    text = kernel_text(kernel)
    given = options_for("run", {**options, "dtype": layout.dtype_name, "out_dtype": layout.out_dtype_name})
    got = np.empty_like(inputs[0])
    result_name, shape = call(lambda state: _core.run_kernel(state, text, given, inputs, layout.shape, got))
    return layout.array_of(got, result_name, shape)


def reference(
    function: str,
    x: ArrayLike,
    y: ArrayLike | None = None,
    z: ArrayLike | None = None,
    w: ArrayLike | None = None,
    *,
    dtype: DType | None = None,
    out_dtype: DType | None = None,
    threads: int | None = None,
    row: int | None = None,
    eps: Number | None = None,
) -> NDArray[Any]:
    """The exact value of a function or an expression, rounded once: a golden output.

    It has the dtype of x, or `out_dtype`. A function of rows takes the last axis, or rows of `row` elements.

    >>> reference("x/(1+exp(-x))", np.float16([-20, 1]))
    array([-5.96e-08,  7.31e-01], dtype=float16)
    """
    layout, inputs = inputs_of((x, y, z, w), dtype, out_dtype)
    given = exact_options(
        function, layout.dtype_name, layout.out_dtype_name, threads, {"row": row, "eps": eps}
    )
    want = np.empty_like(inputs[0])
    shape = call(lambda state: _core.reference(state, given, inputs, layout.shape, want))
    return layout.array_of(want, layout.result_name, shape)
