"""Arrays of any shape, stride and byte order as the flat bit patterns that the library takes."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes  # noqa: F401 (it teaches NumPy the names of its types)
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

_NAMES = {np.dtype(numpy_name).type: name for numpy_name, name in _core.DTYPES.items()}


def _float_array(name: str, values: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise TypeError(f"{name} has masked elements; pass only the others, as in {name}[~{name}.mask]")
    array = np.asarray(values)
    if array.dtype.type not in _NAMES:
        wanted = "np.float32" if name == "x" else "x.dtype"
        # np.save writes bfloat16 as two untyped bytes.
        way_out = "view(ml_dtypes.bfloat16)" if array.dtype == "V2" else f"astype({wanted})"
        raise TypeError(
            f"{name} is {array.dtype.name}, and must be float16, float32 or ml_dtypes.bfloat16; "
            f"give it the kernel's dtype, as in np.asarray({name}).{way_out}"
        )
    return array


@dataclass(frozen=True)
class Layout:
    """The type and the shape that the arrays of one call share."""

    scalar: type[Any]
    shape: tuple[int, ...]

    @property
    def dtype_name(self) -> str:
        return _NAMES[self.scalar]

    def is_subnormal(self, bits: NDArray[np.uint32]) -> NDArray[np.bool_]:
        sign_bit = 1 << (8 * np.dtype(self.scalar).itemsize - 1)
        magnitude = bits & np.uint32(sign_bit - 1)
        return (magnitude > 0) & (magnitude < 1 << _core.FRACTION_BITS[self.dtype_name])

    def _unsigned(self) -> np.dtype[Any]:
        return np.dtype(f"u{np.dtype(self.scalar).itemsize}")

    def flatten(self, name: str, array: NDArray[Any]) -> NDArray[np.uint32]:
        if array.dtype.type is not self.scalar:
            raise TypeError(
                f"x is {np.dtype(self.scalar).name} and {name} is {array.dtype.name}; "
                "give both in the kernel's dtype"
            )
        bits = array.view(self._unsigned().newbyteorder(array.dtype.byteorder))
        return np.require(np.broadcast_to(bits, self.shape), np.uint32, ["C", "A"]).reshape(-1)

    def outputs(self, got: ArrayLike) -> NDArray[np.uint32]:
        array = _float_array("got", got)
        if array.shape != self.shape:
            raise _core.Error(f"got has shape {array.shape} and the input has {self.shape}; reshape one")
        return self.flatten("got", array)

    def array_of(self, bits: NDArray[np.uint32]) -> NDArray[Any]:
        return bits.astype(self._unsigned(), copy=False).view(np.dtype(self.scalar)).reshape(self.shape)


def inputs_of(x: ArrayLike, y: ArrayLike | None) -> tuple[Layout, list[NDArray[np.uint32]]]:
    """The patterns of each input, in C order. Two inputs are broadcast together."""
    arrays = {"x": _float_array("x", x)} | ({} if y is None else {"y": _float_array("y", y)})
    shapes = [array.shape for array in arrays.values()]
    try:
        layout = Layout(arrays["x"].dtype.type, np.broadcast_shapes(*shapes))
    except ValueError:
        raise _core.Error(f"x has shape {shapes[0]} and y has {shapes[1]}, which do not broadcast") from None
    return layout, [layout.flatten(name, array) for name, array in arrays.items()]
