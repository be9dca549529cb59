import enum
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Bits: TypeAlias = NDArray[np.uint32]
_Given: TypeAlias = Mapping[str, Sequence[str]]

__version__: str
DTYPES: dict[str, str]  # by the name in NumPy
FAULTS: list[str]
NUMPY_NAMES: dict[str, str]  # of every type of result
PARAMETERS: list[str]
SKIPPED: int  # in place of a fault
SUBNORMALS: dict[str, int]  # how many magnitudes after zero are subnormal

class Error(ValueError): ...

class Takes(enum.Enum):
    NOTHING = 0
    ONE = 1
    SEVERAL = 2

@final
class Call:
    def cancel(self) -> None: ...
    @property
    def messages(self) -> list[str]: ...

def options_of(command: str) -> dict[str, Takes]: ...
def unknown_name(kind: str, name: str, known: Sequence[str]) -> str: ...
def result_type_named(name: str) -> str: ...
def value_text(dtype: str, bits: int) -> str: ...
def measure(call: Call, kernels: Sequence[str], given: _Given) -> dict[str, Any]: ...
def choose(call: Call, kernel: str, given: _Given) -> dict[str, Any]: ...
def optimize(call: Call, subject: str, given: _Given) -> dict[str, Any]: ...
def fit(call: Call, function: str, given: _Given) -> dict[str, Any]: ...
def run_kernel(
    call: Call, kernel: str, given: _Given, inputs: Sequence[_Bits], shape: Sequence[int], got: _Bits
) -> tuple[str, list[int]]: ...
def output_shape(call: Call, given: _Given, inputs: Sequence[_Bits], shape: Sequence[int]) -> list[int]: ...
def reference(
    call: Call, given: _Given, inputs: Sequence[_Bits], shape: Sequence[int], want: _Bits
) -> list[int]: ...
def judge(
    call: Call,
    given: _Given,
    inputs: Sequence[_Bits],
    shape: Sequence[int],
    got: _Bits,
    max_ulp: float,
    atol: float | None,
    want: _Bits,
    ulp: NDArray[np.float64],
    fault: NDArray[np.uint8],
    over: NDArray[np.bool_],
) -> None: ...
