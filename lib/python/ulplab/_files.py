"""Kernels and arrays as files that the library reads from memory."""

import itertools
import json
import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._kernel import Kernel
from ._tensors import as_array, is_tensor
from ._texts import INPUT_NAMES, text_of


class Files(dict[str, bytes]):
    """The bytes of the files of one call, by the names that results and messages give them."""

    def add_kernel(self, kernel: Kernel, others: Sequence[str] = ()) -> str:
        """Returns its kernel string. Its name hides no file that the other kernel strings name."""
        content = kernel.text.encode()
        taken = {other.partition(":")[0].strip() for other in others}
        names = (f"{kernel.name}{f'-{n}' if n > 1 else ''}.ulp" for n in itertools.count(1))
        name = next(name for name in names if name not in taken and self.setdefault(name, content) == content)
        params = ",".join(f"{key}={value}" for key, value in kernel.params)
        return f"{name}:{params}" if params else name

    def add_array(self, label: str, array: NDArray[Any]) -> str:
        """Returns its name. It is held as safetensors, since .npy has no bfloat16 and no 8-bit float."""
        unsigned = np.dtype(f"u{array.itemsize}")
        data = array.view(unsigned.newbyteorder(array.dtype.byteorder)).astype(
            unsigned.newbyteorder("<"), "C"
        )
        entry = {"dtype": array.dtype.name, "shape": array.shape, "data_offsets": [0, data.nbytes]}
        header = json.dumps({label: entry}).encode()
        name = f"<{label}>"
        self[name] = b"".join([len(header).to_bytes(8, "little"), header, data.reshape(-1).data])
        return name


def kernel_text(kernel: object, files: Files, others: Sequence[str] = ()) -> str:
    if isinstance(kernel, Kernel):
        return files.add_kernel(kernel, others)
    if not isinstance(kernel, str | os.PathLike):
        way_out = "; to judge a Python function, give its outputs to assert_ulp" if callable(kernel) else ""
        raise TypeError(
            f"a kernel is a string such as 'recip:steps=2', a path or a Kernel, not {kernel!r}{way_out}"
        )
    if isinstance(kernel, str) and re.search(r"^\s*kernel\s+\w+\s*\(.*\breturn\b", kernel, re.M | re.S):
        raise _core.Error("this string is the text of a kernel, and not its name; pass ulplab.Kernel(text)")
    return text_of(kernel)


def kernel_texts(arguments: Sequence[object], files: Files) -> list[str]:
    """Each argument is a kernel, or a list of them."""
    kernels = [one for item in arguments for one in (item if isinstance(item, list | tuple) else [item])]
    if not kernels:
        raise _core.Error("the list of kernels is empty")
    others = [kernel_text(one, files) for one in kernels if not isinstance(one, Kernel)]
    return [kernel_text(one, files, others) for one in kernels]


def _values_array(values: object) -> NDArray[Any]:
    array = as_array("values", values) if isinstance(values, np.ndarray) or is_tensor(values) else None
    if array is None or not (array.dtype.name in _core.DTYPES or array.dtype.name == "float64"):
        kind = repr(values) if array is None else f"an array of {array.dtype.name}"
        raise TypeError(
            f"values takes a NumPy array of floats, a tensor, a file or 'normal:MEAN,SD', not {kind}"
        )
    if array.size == 0:
        raise _core.Error("the array of values is empty")
    # The library rounds fp32 and float64 to any dtype.
    return array.astype(np.float32) if array.itemsize < 4 else array


def _dump_array(name: str, values: object) -> NDArray[Any]:
    array = as_array(name, values)
    is_number = array.dtype.kind in "biuf" and array.itemsize <= 8
    if not (is_number or array.dtype.name in _core.DTYPES) or isinstance(values, int | float):
        raise TypeError(f"{name} takes an array or a tensor of the device's type, or a path, not {values!r}")
    return array


def file_texts(keyword: str, value: object, files: Files) -> list[str]:
    """The name of each file or array. A list has one for each input."""
    items = list(value) if isinstance(value, list | tuple) and keyword != "got" else [value]
    if len(items) > len(INPUT_NAMES):
        raise TypeError(f"a list for {keyword} has one array or file for each input, and at most four")
    texts = []
    for name, item in zip(INPUT_NAMES, items, strict=False):
        label = keyword if len(items) == 1 else f"{keyword} {name}"
        if isinstance(item, str | os.PathLike):
            texts.append(text_of(item))
        else:
            array = _values_array(item) if keyword == "values" else _dump_array(label, item)
            texts.append(files.add_array(label, array))
    return texts
