"""The error of outputs against the exact function."""

import dataclasses
import math
import numbers
from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import call
from ._options import DType, Number, RowOptions, exact_options
from ._patterns import Layout, inputs_of, is_subnormal
from ._tensors import Array
from ._texts import INPUT_NAMES

Fault: TypeAlias = Literal["nan", "inf", "zero", "zero_sign"]


class _Judgement:
    """Flat arrays with the verdict on each output."""

    def __init__(
        self,
        got: Array,
        function: str,
        layout: Layout,
        inputs: list[NDArray[np.uint32]],
        max_ulp: float,
        atol: float | None,
        threads: int | None,
        rows: RowOptions,
        signed: bool = False,
    ) -> None:
        if atol is not None:
            if isinstance(atol, bool) or not isinstance(atol, numbers.Real):
                raise TypeError(f"atol takes a number, not {atol!r}")
            if not 0 <= atol < math.inf:
                raise _core.Error(f"atol takes a finite number from 0 up, such as 1e-6, not {atol}")
            atol = float(atol)
        given = exact_options(function, layout.dtype_name, layout.out_dtype_name, threads, rows)
        shape = call(lambda state: _core.output_shape(state, given, inputs, layout.shape))
        self.layout = dataclasses.replace(layout, shape=tuple(shape))
        # Where a row has one output, its first input stands for it.
        self.inputs = [bits[:: max(bits.size // max(math.prod(shape), 1), 1)] for bits in inputs]
        self.got = self.layout.outputs(got)
        self.want = np.empty_like(self.got)
        self.ulp = np.empty(self.got.size, np.float64)
        self.fault = np.empty(self.got.size, np.uint8)
        self.over = np.empty(self.got.size, np.bool_)
        results = self.want, self.ulp, self.fault, self.over
        call(
            lambda state: _core.judge(
                state, given, inputs, layout.shape, self.got, max_ulp, atol, signed, *results
            )
        )

    def describe(self, position: int) -> str:
        def text(bits: NDArray[np.uint32], type_name: str = self.layout.result_name) -> str:
            return _core.value_text(type_name, int(bits[position]))

        named = zip(INPUT_NAMES, self.inputs, strict=False)
        inputs = ", ".join(f"{name} = {text(bits, self.layout.dtype_name)}" for name, bits in named)
        index = [int(i) for i in np.unravel_index(position, self.layout.shape)]
        place = f"{inputs}, index {index}" if index else inputs
        want = "undecided" if np.isnan(self.ulp[position]) else text(self.want)
        return f"{place}: got {text(self.got)}, want {want}"


def _ulp_text(error: float, limit: float) -> str:
    """With as many digits as it takes to show that it is over."""
    texts = (f"{error:.{digits}g}" for digits in range(5, 8))
    return next((text for text in texts if float(text) > limit), f"just over {limit}")


def ulp_error(
    got: Array,
    function: str,
    x: Array,
    y: Array | None = None,
    z: Array | None = None,
    w: Array | None = None,
    *,
    signed: bool = False,
    atol: float | None = None,
    dtype: DType | None = None,
    out_dtype: DType | None = None,
    threads: int | None = None,
    row: int | None = None,
    eps: Number | None = None,
) -> NDArray[np.float64]:
    """Each output's distance from the exact value, in ULP. Correct rounding gives at most 0.5.

    A right NaN or infinity gives 0. A fault (a wrong NaN, infinity, zero or sign of zero) gives inf.
    An input whose correctly rounded value is undecided gives NaN. An output within `atol` of the
    exact value is excused, and gives 0. `got` has the dtype of x, or `out_dtype`. Where that has no NaN,
    an input whose exact value is NaN is skipped, and gives 0.

    With `signed`, each error has the sign of got minus the exact value, and so has a fault's inf. -0 counts
    as below +0, and a fault that involves NaN gives +inf.

    >>> ulp_error(np.float16([0.5, 0.3333, np.inf]), "recip", np.float16([2, 3, 4])).round(4)
    array([0.    , 0.3333,    inf])
    """
    if not isinstance(signed, bool | np.bool_):
        raise TypeError(f"signed takes True or False, not {signed!r}")
    layout, inputs = inputs_of((x, y, z, w), dtype, out_dtype)
    rows: RowOptions = {"row": row, "eps": eps}
    judgement = _Judgement(got, function, layout, inputs, math.inf, atol, threads, rows, bool(signed))
    return judgement.ulp.reshape(judgement.layout.shape)


def assert_ulp(
    got: Array,
    function: str,
    x: Array,
    y: Array | None = None,
    z: Array | None = None,
    w: Array | None = None,
    *,
    max_ulp: float,
    atol: float | None = None,
    allow: Fault | Iterable[Fault] = (),
    ignore_subnormals: bool = False,
    dtype: DType | None = None,
    out_dtype: DType | None = None,
    threads: int | None = None,
    row: int | None = None,
    eps: Number | None = None,
) -> None:
    """Raises AssertionError, naming the worst input, if an output is over `max_ulp` or is a fault.

    An input whose correctly rounded value is undecided fails too.

    The verdict is exact. An output within `atol` of the exact value passes, and so do the classes of fault
    that `allow` names. `ignore_subnormals` skips the elements whose input or correctly rounded output is
    subnormal.

    >>> assert_ulp(np.float16([0.5, 0.3333]), "recip", np.float16([2, 3]), max_ulp=0.5)
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    if isinstance(max_ulp, bool) or not isinstance(max_ulp, numbers.Real):
        raise TypeError(f"max_ulp takes a number, not {max_ulp!r}")
    if not 0 <= max_ulp < math.inf:
        raise _core.Error(f"a bound of {max_ulp} ULP checks nothing; give a number from 0")
    allowed = [allow] if isinstance(allow, str) else list(allow)
    for name in allowed:
        if name not in _core.FAULTS:
            raise _core.Error(_core.unknown_name("class of fault", name, _core.FAULTS))
    layout, inputs = inputs_of((x, y, z, w), dtype, out_dtype)
    judgement = _Judgement(
        got, function, layout, inputs, float(max_ulp), atol, threads, {"row": row, "eps": eps}
    )
    judged = judgement.fault != _core.SKIPPED
    if ignore_subnormals:
        for bits in judgement.inputs:
            judged &= ~is_subnormal(layout.dtype_name, bits)
        judged &= ~is_subnormal(layout.result_name, judgement.want)
    if not judged.any():
        raise _core.Error(
            f"this checks nothing: {'every element is skipped' if judged.size else 'x is empty'}"
        )

    lines = []
    over = np.flatnonzero(judgement.over & judged)
    if over.size:
        worst = int(over[judgement.ulp[over].argmax()])
        error = _ulp_text(judgement.ulp[worst], max_ulp)
        lines.append(f"{over.size:,} over the limit; the worst is {error} ULP at {judgement.describe(worst)}")
    for code, fault in enumerate(_core.FAULTS):
        faulty = np.flatnonzero((judgement.fault == code) & judged)
        if faulty.size and fault not in allowed:
            lines.append(
                f"{faulty.size:,} with the fault {fault}; the first is at {judgement.describe(faulty[0])}"
            )
    undecided = np.flatnonzero(np.isnan(judgement.ulp) & judged)
    if undecided.size:
        lines.append(f"{undecided.size:,} undecided; the first is at {judgement.describe(undecided[0])}")
    if lines:
        limit = f"{max_ulp} ULP" if atol is None else f"{max_ulp} ULP or {atol}"
        title = f"not within {limit} of {function} in {layout.result_name}"
        raise AssertionError("\n".join([f"{title}; of the {judged.sum():,} judged:", *lines]))
