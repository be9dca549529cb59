"""A numerical precision laboratory for NPU math functions.

`measure`, `choose`, `optimize`, `fit`, `explain`, `compare`, `check` and `show` are the commands of those
names. `run`, `reference`, `ulp_error` and `assert_ulp` work on NumPy arrays and on tensors of float16,
float32, bfloat16 or an 8-bit float. With `out_dtype`, results may also be integers or bools. `Kernel` holds
the text of a kernel of your own.
"""

from ._arrays import reference, run
from ._call import KernelWarning
from ._commands import check, choose, compare, explain, fit, measure, optimize, show
from ._core import Error, __version__
from ._judge import assert_ulp, ulp_error
from ._kernel import Kernel

__all__ = [
    "Error",
    "Kernel",
    "KernelWarning",
    "__version__",
    "assert_ulp",
    "check",
    "choose",
    "compare",
    "explain",
    "fit",
    "measure",
    "optimize",
    "reference",
    "run",
    "show",
    "ulp_error",
]

# Tracebacks then give the names that users import.
Error.__module__ = Kernel.__module__ = KernelWarning.__module__ = __name__
