"""The keywords atol, allow and values."""

import tempfile

import ml_dtypes
import numpy as np
import pytest

import ulplab


def test_a_tolerance_excuses_errors_and_zero_faults_exactly():
    x, got = np.float32([1, 2, 0.25, 4]), np.float32([1.25, 2.5, 0, np.nan])
    assert ulplab.ulp_error(got, "x", x, atol=0.25).tolist() == [0, 2**21, 0, np.inf]
    ulplab.assert_ulp(got[:3], "x", x[:3], max_ulp=0, atol=0.5)
    with pytest.raises(AssertionError, match=r"not within 0 ULP or 0\.49"):
        ulplab.assert_ulp(got[:3], "x", x[:3], max_ulp=0, atol=np.nextafter(0.5, 0))
    with pytest.raises(ulplab.Error, match="atol takes a finite number"):
        ulplab.assert_ulp(got, "x", x, max_ulp=1, atol=-1)


def test_excused_outputs_are_those_that_numpy_finds():
    x = np.random.default_rng(0).normal(size=5000).astype(np.float16)
    error = np.abs(ulplab.run("tanh", x).astype(np.float64) - np.tanh(x.astype(np.float64)))
    result = ulplab.measure("tanh", dtype="fp16", values=x, atol=1e-4)
    assert (result["inputs"], result["exhaustive"]) == (5000, False)
    assert result["excused"] == (error <= 1e-4).sum()
    assert result["max_abs"] == pytest.approx(error.max())


def test_values_may_be_arrays_of_any_float_type(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for dtype in (np.float16, ml_dtypes.bfloat16, ">f4", np.float64):
        result = ulplab.measure("div", values=[np.array([[1], [6]], dtype), "uniform:3,3"])
        assert result["ulp"]["worst"]["input"] == ["0x3f800000", "0x40400000"]
    assert not list(tmp_path.iterdir())
    with pytest.raises(TypeError, match="NumPy array of floats"):
        ulplab.measure("exp", values=np.arange(3))


def test_choose_allows_a_class_of_fault():
    # Without its guard, silu(-inf) is -inf / inf.
    kernel = "silu:method=native,compute=fp32,guard=on+off"
    assert ulplab.choose(kernel, dtype="fp16", max_ulp=1)["best"]["params"]["guard"] == "on"
    assert ulplab.choose(kernel, dtype="fp16", max_ulp=1, allow=["nan"])["best"]["params"]["guard"] == "off"
