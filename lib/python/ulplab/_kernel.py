"""A kernel that is given as text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from . import _core

# A number, the text of a kernel string such as "0..3" or "fp32", or alternatives.
Param: TypeAlias = float | np.number[Any] | str | Iterable[float | np.number[Any] | str]


def _param_text(name: str, value: object) -> str:
    if isinstance(value, str):
        if not re.fullmatch(r"[\w.+-]+", value, re.ASCII):
            raise _core.Error(f"{name}={value!r} is no value of a param; give a number, '0..3' or a list")
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return repr(value).replace("+", "")  # in a kernel string, a plus parts alternatives
    texts = [_param_text(name, one) for one in value] if isinstance(value, Iterable) else []
    if not texts:
        raise TypeError(f"the param {name} takes a number, a string or a list of them, not {value!r}")
    return "+".join(texts)


@dataclass(frozen=True, init=False)
class Kernel:
    """The text of a .ulp file, which goes wherever a kernel does. The keywords set its params.

    A mistake in the syntax raises Error at once, with its line and column. Results and later messages call
    the kernel NAME.ulp, after the name in its header. Kernels with the same text and params are equal.

    >>> Kernel("kernel twice(x) ~ c * x; param c = 2; return c * x", c=[2, 3]).params
    (('c', '2+3'),)
    """

    text: str
    params: tuple[tuple[str, str], ...]
    name: str = field(compare=False)

    def __init__(self, text: str, **params: Param) -> None:
        if not isinstance(text, str):
            raise TypeError(f"Kernel takes the text of a .ulp file, not {text!r}; a path needs no Kernel")
        text = text.removeprefix("\ufeff")
        self._set(text, _core.kernel_name(text.encode()), params)

    def _set(self, text: str, name: str, params: dict[str, Param]) -> None:
        for key in params:
            if not key.isidentifier():
                raise _core.Error(f"{key!r} is not the name of a param")
        texts = tuple(sorted((key, _param_text(key, value)) for key, value in params.items()))
        vars(self).update(text=text, name=name, params=texts)

    def with_params(self, /, **params: Param) -> Kernel:
        """The same text, with these params set too."""
        kernel = Kernel.__new__(Kernel)
        kernel._set(self.text, self.name, {**dict(self.params), **params})
        return kernel

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Kernel({self.text!r}{''.join(f', {name}={value!r}' for name, value in self.params)})"
