"""Any library's tensors as NumPy arrays, through DLPack."""

from typing import Any, Protocol, TypeAlias

import ml_dtypes  # noqa: F401 (it teaches NumPy the names of its types)
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core


class Tensor(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array: TypeAlias = ArrayLike | Tensor

# By DLPack's codes. Memory that CUDA or ROCm has pinned is the CPU's too.
_HOST_DEVICES = (1, 3, 11)
_DEVICE_NAMES = {2: "CUDA", 4: "OpenCL", 7: "Vulkan", 8: "Metal", 10: "ROCm", 13: "CUDA", 14: "oneAPI"}
_TYPE_NAMES = {
    0: "int{}",
    1: "uint{}",
    2: "float{}",
    4: "bfloat{}",
    5: "complex{}",
    6: "bool",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
}


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray | type)


def _unreadable(name: str, cause: object) -> TypeError:
    return TypeError(f"{name} cannot be read through DLPack ({cause}); give a dense tensor on the CPU")


def _check_device(name: str, device: int) -> None:
    if device not in _HOST_DEVICES:
        place = _DEVICE_NAMES.get(device, f"DLPack's device type {device}")
        raise TypeError(f"{name} is on {place}, and must be on the CPU; copy it there, as in {name}.cpu()")


def _view_of_tensor(name: str, tensor: Any) -> NDArray[Any]:
    # PyTorch exports no tensor that requires grad, and exports a lazily negated one without its sign.
    if getattr(tensor, "requires_grad", False):
        tensor = tensor.detach()
    if hasattr(tensor, "resolve_neg"):
        tensor = tensor.resolve_neg()
    try:
        device = int(tensor.__dlpack_device__()[0])
    except (AttributeError, BufferError, ValueError) as error:
        raise _unreadable(name, error) from None
    _check_device(name, device)
    try:
        try:
            capsule = tensor.__dlpack__(max_version=(1, 1))
        except TypeError:  # a library from before DLPack 1.0
            capsule = tensor.__dlpack__()
    except (BufferError, RuntimeError, TypeError) as error:
        raise _unreadable(name, error) from None
    device, code, bits, view = _core.view_of_tensor(capsule)
    _check_device(name, device)
    type_name = _TYPE_NAMES.get(code, "").format(bits)
    if view is None or type_name not in np.sctypeDict:
        kind = type_name or f"of DLPack's type {code}, with {bits} bits"
        raise TypeError(f"{name} is {kind}, which ulplab cannot read; convert it to the kernel's dtype")
    return view.view(type_name)


def as_array(name: str, values: object) -> NDArray[Any]:
    """A tensor's elements are not copied."""
    if is_tensor(values):
        return _view_of_tensor(name, values)
    if np.ma.is_masked(values):
        raise TypeError(f"{name} has masked elements; pass only the others, as in {name}[~{name}.mask]")
    return np.asarray(values)
