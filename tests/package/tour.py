"""Uses each public name of the Python package, and prints what it gives."""

import hashlib
import json
import warnings

import ml_dtypes
import numpy as np

import ulplab

X = np.arange(2**16, dtype=np.uint16).view(np.float16)
WRONG = "sinh:method=native,compute=fp16"
GOT = ulplab.run(WRONG, X)
TINY = ulplab.Kernel("kernel tiny(x) ~ x; return x + 1e-10")  # the constant underflows in fp16


def message(kind, call, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            call(*arguments, **options)
        except kind as error:
            return str(error)
    raise AssertionError(f"{call.__name__} raised no {kind.__name__}")


RESULTS = {
    "Error": message(ulplab.Error, ulplab.measure, "no_such_kernel"),
    "Kernel": ulplab.measure(TINY, dtype="bf16"),
    "KernelWarning": message(ulplab.KernelWarning, ulplab.run, TINY, X),
    "__version__": ulplab.__version__,
    "assert_ulp": message(AssertionError, ulplab.assert_ulp, GOT, "sinh", X, max_ulp=1),
    "check": ulplab.check("checks.toml", baseline="baseline.toml"),
    "choose": ulplab.choose("recip:seed=table", max_ulp=1, dtype="fp16"),
    "compare": ulplab.compare(X, GOT, function="sinh"),
    "explain": ulplab.explain(WRONG, 0.01, dtype="fp16"),
    "fit": ulplab.fit("exp", "-ln2/2:ln2/2", 3, dtype="fp16"),
    "measure": ulplab.measure("exp", dtype=["fp16", "bf16"]),
    "optimize": ulplab.optimize("1/x", max_ulp=1, dtype="bf16", effort=1),
    "reference": ulplab.reference("gelu", X.view(ml_dtypes.bfloat16)),
    "run": GOT,
    "show": ulplab.show("exp", "ascendc", dtype="fp16"),
    "ulp_error": ulplab.ulp_error(GOT, "sinh", X),
}
assert sorted(RESULTS) == sorted(ulplab.__all__), "each public name needs a line above"
print(json.dumps(RESULTS, indent=1, default=lambda array: hashlib.sha256(array.tobytes()).hexdigest()))
print(RESULTS["measure"], RESULTS["measure"]._repr_html_())
