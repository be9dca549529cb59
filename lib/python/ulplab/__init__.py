"""A numerical precision laboratory for NPU math functions.

`measure`, `choose`, `optimize` and `fit` are the commands of those names. `run`, `reference`, `ulp_error`
and `assert_ulp` work on arrays of float16, float32, ml_dtypes.bfloat16 or an 8-bit float. With `out_dtype`,
results may also be integers or bools.
"""

from ._arrays import reference, run
from ._call import KernelWarning
from ._commands import choose, fit, measure, optimize
from ._core import Error, __version__
from ._judge import assert_ulp, ulp_error

__all__ = [
    "Error",
    "KernelWarning",
    "__version__",
    "assert_ulp",
    "choose",
    "fit",
    "measure",
    "optimize",
    "reference",
    "run",
    "ulp_error",
]

# Tracebacks then give the names that users import.
Error.__module__ = KernelWarning.__module__ = __name__
