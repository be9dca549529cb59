"""Functions of rows, held to NumPy in long double."""

import ml_dtypes
import numpy as np
import pytest

import ulplab


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def rmsnorm(x, eps=1e-5):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps)


DEFINITIONS = {
    "softmax": softmax,
    "log_softmax": lambda x: np.log(softmax(x)),
    "logsumexp": lambda x: np.log(np.exp(x).sum(-1)),
    "rmsnorm": rmsnorm,
    "layernorm": lambda x: rmsnorm(x - x.mean(-1, keepdims=True)),
}


def rows(dtype, shape=(3, 5, 100)):
    return np.random.default_rng(15).normal(0.5, 2, shape).astype(dtype)


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_reference_is_the_definition_rounded_once(name):
    x = rows(np.float32)
    want = DEFINITIONS[name](x.astype(np.longdouble)).astype(np.float32)
    np.testing.assert_array_equal(ulplab.reference(name, x), want, strict=True)


def test_a_serial_sum_has_the_bits_of_numpys_running_sum():
    x = rows(np.float16)
    want = np.add.accumulate(x * x, axis=-1, dtype=np.float16)[..., -1]
    np.testing.assert_array_equal(ulplab.run("dot:compute=fp16,sum=serial", x, x), want, strict=True)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_errors_are_in_ulp_of_the_exact_value(dtype):
    x = rows(dtype)
    got = ulplab.run("rmsnorm:steps=0", x, eps=0.25)
    exact = rmsnorm(x.astype(np.float64), 0.25)
    info = ml_dtypes.finfo(dtype)
    ulp = 2.0 ** (np.maximum(np.floor(np.log2(abs(exact))), info.minexp) - info.nmant)
    want = abs(got.astype(np.float64) - exact) / ulp
    np.testing.assert_allclose(ulplab.ulp_error(got, "rmsnorm", x, eps=0.25), want, atol=1e-6)
    ulplab.assert_ulp(got, "rmsnorm", x, eps=0.25, max_ulp=want.max() + 1e-3)
    with pytest.raises(AssertionError, match="over the limit"):
        ulplab.assert_ulp(got, "rmsnorm", x, eps=0.25, max_ulp=want.max() - 1e-3)


def test_row_gives_the_length_of_flat_rows():
    x = rows(np.float32)
    np.testing.assert_array_equal(ulplab.run("softmax", x.ravel(), row=100), ulplab.run("softmax", x).ravel())
    with pytest.raises(ulplab.Error, match="no whole number of rows"):
        ulplab.run("softmax", x, row=7)
    with pytest.raises(ulplab.Error, match="not scored in ULP"):
        ulplab.ulp_error(x, "layernorm", x)


def test_the_commands_take_rows():
    result = ulplab.measure("softmax", row=32, dtype="fp16", families=["masked", "constant"], sample=8)
    assert list(result["families"]) == ["masked", "constant"]
    best = ulplab.choose("rmsnorm", row=4096, dtype="fp16", max_ulp=1, sample=8)["best"]["params"]
    assert (best["steps"], best["accumulator"]) == (1, "fp32")
