"""A kernel's outputs and the correctly rounded ones, for arrays."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import call
from ._files import Files, kernel_text
from ._options import AnyKernel, DType, Number, RunOptions, exact_options, options_for
from ._patterns import inputs_of
from ._tensors import Array

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack


def run(
    kernel: AnyKernel,
    x: Array,
    y: Array | None = None,
    z: Array | None = None,
    w: Array | None = None,
    *,
    dtype: DType | None = None,
    **options: Unpack[RunOptions],
) -> NDArray[Any]:
    """The kernel's output for each element, bit for bit as the simulated unit gives it.

    It has the dtype of x, or `out_dtype`, or the type of an operator's output. `dtype` names the 8-bit float
    whose patterns a uint8 x holds.

    The keywords are the options of `ulplab run`: target, ftz, saturate and the rest. An Ascend C
    operator is given the elements in C order, a launch at a time. With `at_bounds`, each output is the
    worst of three, with assumed instructions rounding to nearest, toward zero and away from zero.

    >>> run("recip", np.float16([2, 3]))
    array([0.5   , 0.3333], dtype=float16)
    """
    layout, inputs = inputs_of((x, y, z, w), dtype, options.get("out_dtype"))
    files = Files()
    text = kernel_text(kernel, files)
    given = options_for(
        "run", {**options, "dtype": layout.dtype_name, "out_dtype": layout.out_dtype_name}, files
    )
    got = np.empty_like(inputs[0])
    result_name, shape = call(
        lambda state: _core.run_kernel(state, text, given, inputs, layout.shape, got), files
    )
    return layout.array_of(got, result_name, shape)


def reference(
    function: str,
    x: Array,
    y: Array | None = None,
    z: Array | None = None,
    w: Array | None = None,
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
