"""Arrays of any shape, stride and byte order as the flat bit patterns that the library takes."""

import contextlib
import importlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._options import DType
from ._tensors import Array, as_array
from ._texts import INPUT_NAMES, text_of


def _numpy_type(type_name: str) -> np.dtype[Any]:
    """hif8 is uint8 patterns, unless en_dtypes is installed."""
    if type_name != "hif8":
        return np.dtype(_core.NUMPY_NAMES[type_name])
    with contextlib.suppress(ImportError):
        scalar: type[np.generic] = importlib.import_module("en_dtypes").hifloat8
        return np.dtype(scalar)
    return np.dtype(np.uint8)


def _is_byte_float(type_name: str) -> bool:
    return type_name in _core.DTYPES.values() and _numpy_type(type_name).itemsize == 1


def _holds(array: NDArray[Any], type_name: str) -> bool:
    """Whether the array is of the type, or has the patterns of an 8-bit float."""
    is_patterns = array.dtype == np.uint8 and _is_byte_float(type_name)
    return is_patterns or array.dtype.name == _core.NUMPY_NAMES[type_name]


def _not_a_float(name: str, array: NDArray[Any]) -> TypeError:
    # np.save writes the types of ml_dtypes as untyped bytes.
    views = {"void16": "view(ml_dtypes.bfloat16)", "void8": "view(ml_dtypes.float8_e4m3fn)"}
    way_out = views.get(array.dtype.name, f"astype({'np.float32' if name == 'x' else 'x.dtype'})")
    patterns = (
        ", or if it holds the patterns of an 8-bit float, pass dtype=" if array.dtype == np.uint8 else ""
    )
    return TypeError(
        f"{name} is {array.dtype.name}, and must be float16, float32 or ml_dtypes.bfloat16, or one of "
        f"float8_e4m3fn, float8_e5m2 and hifloat8; give it the kernel's dtype, as in "
        f"np.asarray({name}).{way_out}, or with .to(dtype) for a PyTorch tensor{patterns}"
    )


def is_subnormal(type_name: str, bits: NDArray[np.uint32]) -> NDArray[np.bool_]:
    magnitude = bits & np.uint32((1 << (8 * _numpy_type(type_name).itemsize - 1)) - 1)
    return (magnitude > 0) & (magnitude <= _core.SUBNORMALS[type_name])


@dataclass(frozen=True)
class Layout:
    """The types and the shape of the arrays of one call."""

    dtype_name: str
    out_dtype_name: str | None
    shape: tuple[int, ...]
    as_patterns: bool  # x is uint8, and so is a result of an 8-bit float

    @property
    def result_name(self) -> str:
        return self.out_dtype_name or self.dtype_name

    def flatten(self, array: NDArray[Any]) -> NDArray[np.uint32]:
        unsigned = np.dtype(f"u{array.itemsize}").newbyteorder(array.dtype.byteorder)
        bits = array != 0 if array.dtype == np.bool_ else array.view(unsigned)
        return np.require(np.broadcast_to(bits, self.shape), np.uint32, ["C", "A"]).reshape(-1)

    def outputs(self, got: Array) -> NDArray[np.uint32]:
        array = as_array("got", got)
        if not _holds(array, self.result_name):
            wanted = _core.NUMPY_NAMES[self.result_name]
            if self.out_dtype_name is not None:
                raise TypeError(f"got is {array.dtype.name}, and out_dtype is {wanted}; correct one of them")
            if array.dtype.name not in _core.NUMPY_NAMES.values():
                raise _not_a_float("got", array)
            raise TypeError(
                f"x is {wanted} and got is {array.dtype.name}; give both in the kernel's dtype, "
                f"or pass out_dtype={array.dtype.name!r}"
            )
        if array.shape != self.shape:
            raise _core.Error(f"got has shape {array.shape} and the input has {self.shape}; reshape one")
        return self.flatten(array)

    def array_of(self, bits: NDArray[np.uint32], type_name: str, shape: Sequence[int]) -> NDArray[Any]:
        """`bits` may go on past the elements of the shape."""
        dtype = (
            np.dtype(np.uint8) if self.as_patterns and _is_byte_float(type_name) else _numpy_type(type_name)
        )
        return bits[: math.prod(shape)].astype(f"u{dtype.itemsize}", copy=False).view(dtype).reshape(shape)


def _dtype_of(x: NDArray[Any], dtype: DType | None) -> str:
    if dtype is None:
        if x.dtype.name not in _core.DTYPES:
            raise _not_a_float("x", x)
        return _core.DTYPES[x.dtype.name]
    name = _core.result_type_named(text_of(dtype))
    if x.dtype != np.uint8 or not _is_byte_float(name):
        raise TypeError(
            "the call takes its dtype from x; convert x with astype. dtype is only for a uint8 array of the "
            "patterns of an 8-bit float"
        )
    return name


def inputs_of(
    inputs: tuple[Array | None, ...], dtype: DType | None, out_dtype: DType | None
) -> tuple[Layout, list[NDArray[np.uint32]]]:
    """The patterns of each input, in C order. Several inputs are broadcast together."""
    count = max((i + 1 for i, values in enumerate(inputs) if values is not None), default=1)
    arrays = {}
    for name, values in zip(INPUT_NAMES, inputs[:count], strict=False):
        if values is None:
            raise TypeError(f"{name} is missing; the inputs are x, y, z and w, in that order")
        arrays[name] = as_array(name, values)
    dtype_name = _dtype_of(arrays["x"], dtype)
    for name, array in arrays.items():
        if array.dtype.name == arrays["x"].dtype.name:
            continue
        if array.dtype.name not in _core.DTYPES:
            raise _not_a_float(name, array)
        raise TypeError(
            f"x is {arrays['x'].dtype.name} and {name} is {array.dtype.name}; give both in the kernel's dtype"
        )
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        first, *others = arrays.items()
        shapes = " and ".join(f"{name} has {array.shape}" for name, array in others)
        raise _core.Error(f"x has shape {first[1].shape} and {shapes}, which do not broadcast") from None
    result = None if out_dtype is None else _core.result_type_named(text_of(out_dtype))
    layout = Layout(dtype_name, result, shape, dtype is not None)
    return layout, [layout.flatten(array) for array in arrays.values()]
