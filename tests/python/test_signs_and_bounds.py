"""The keywords signed and at_bounds."""

from fractions import Fraction
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ulplab

INF, NAN = np.inf, np.nan
EVERY_FP16 = np.arange(2**16, dtype=np.uint16).view(np.float16)
DIVIDE = ulplab.Kernel("kernel divide(x) ~ 1 / x; return 1 / x")


def test_a_signed_error_is_got_minus_exact(dtype):
    x = np.random.default_rng(0).uniform(1.01, 1.99, 300).astype(dtype) * np.array([1, -1] * 150, dtype)
    unsigned = f"u{x.itemsize}"
    got = ulplab.reference("1 / x", x).view(unsigned) + np.array([0, 1, 2] * 100, unsigned) - 1
    got = got.view(dtype)
    ulp = Fraction(float(ml_dtypes.finfo(dtype).eps)) / 2
    want = [float((Fraction(float(g)) - 1 / Fraction(float(v))) / ulp) for g, v in zip(got, x, strict=True)]
    signed = ulplab.ulp_error(got, "1 / x", x, signed=True)
    assert signed == pytest.approx(want, abs=1e-5)
    assert np.abs(signed).tolist() == ulplab.ulp_error(got, "1 / x", x).tolist()


@pytest.mark.parametrize(
    ("x", "got", "error"),
    [
        (1, INF, INF),
        (1, -INF, -INF),
        (INF, 65504, -INF),
        (-INF, -65504, INF),
        (INF, -INF, -INF),
        (1, 0, -INF),
        (-1, -0.0, INF),
        (0, -0.0, -INF),
        (-0.0, 0, INF),
        (1, NAN, INF),
        (1, -NAN, INF),
        (NAN, -1, INF),
        (2**-24, 0, -1),
        (-(2**-24), 0, 1),
        (0, -(2**-24), -1),
        (-0.0, -0.0, 0),
        (-INF, -INF, 0),
        (NAN, NAN, 0),
    ],
)
def test_faults_and_zeros_have_their_sign(x, got, error):
    signed = ulplab.ulp_error(np.float16(got), "x", np.float16(x), signed=True)
    assert (signed, np.signbit(signed)) == (error, error < 0)


def test_a_tiny_error_has_its_sign():
    # |sin x| < |x| < |sinh x|, and |tanh x| < 1.
    small, large = (
        np.geomspace(1e-30, 1e-4, 500, dtype=np.float32),
        np.linspace(10, 40, 500, dtype=np.float32),
    )
    cases = [("sin", small, small, 1), ("sinh", small, small, -1), ("tanh", np.ones_like(large), large, 1)]
    for function, got, x, sign in cases:
        for side in (1, -1):
            errors = side * sign * ulplab.ulp_error(side * got, function, side * x, signed=True)
            assert errors.min() >= 0
            assert errors.max() > 0
    assert -1e-6 < ulplab.ulp_error(np.float16(0), "exp", np.float16(-40), signed=True) < 0


def test_integers_rows_and_excused_outputs_are_signed():
    x = np.float16([2.25, -1.25, 300, -300])
    errors = ulplab.ulp_error(np.int8([2, -1, 125, -127]), "x", x, out_dtype="int8", signed=True)
    assert errors.tolist() == [-0.25, 0.25, -2, 1]
    assert ulplab.ulp_error(np.float16([2, -2]), "x", x[:2], atol=0.25, signed=True).tolist() == [0, -768]
    rows, got = np.float16([[1, 2**-6], [1, 7 * 2**-8], [1, 1]]), np.float16([1, 1 + 2**-10, 1])
    assert ulplab.ulp_error(got, "row_sum(x * x)", rows, signed=True).tolist() == [-0.25, 15 / 64, -512]
    with pytest.raises(TypeError, match="True or False"):
        ulplab.ulp_error(x, "x", x, signed="no")


def test_at_bounds_a_division_gives_the_farther_neighbour():
    x = EVERY_FP16[0x3C00:0x4800]
    exact = 1 / x.astype(np.float64)
    nearest = exact.astype(np.float16)
    farther = np.nextafter(nearest, np.where(exact > nearest, 2, 0).astype(np.float16))
    assert ulplab.run(DIVIDE, x).tolist() == nearest.tolist()
    assert (
        ulplab.run(DIVIDE, x, at_bounds=True).tolist()
        == np.where(exact == nearest, nearest, farther).tolist()
    )


@pytest.mark.parametrize(
    ("kernel", "function"),
    [
        ("sinh:method=native,compute=fp16", "sinh"),
        ("sigmoid:method=native,compute=fp16", "sigmoid"),
        (Path(__file__).parents[2] / "examples/ascendc/SinhCustom", "sinh"),
    ],
)
def test_run_agrees_with_explain_and_measure_at_bounds(kernel, function):
    got = ulplab.run(kernel, EVERY_FP16, function=function, at_bounds=True)
    assert got.tobytes() != ulplab.run(kernel, EVERY_FP16).tobytes()
    some = np.s_[5::4093]
    explained = ulplab.explain(kernel, EVERY_FP16[some], function=function, at_bounds=True)["results"]
    assert [int(one["got"], 16) for one in explained] == got.view(np.uint16)[some].tolist()
    errors = ulplab.ulp_error(got, function, EVERY_FP16)
    measured = ulplab.measure(kernel, dtype="fp16", function=function, at_bounds=True)["at_bounds"]
    assert errors[np.isfinite(errors)].max() == pytest.approx(measured["ulp"]["max"], rel=1e-5)


def test_rows_agree_with_measure_at_bounds():
    x = np.random.default_rng(0).normal(size=(20, 64)).astype(np.float16)
    kernel = "softmax:method=native,compute=fp16"
    errors = ulplab.ulp_error(ulplab.run(kernel, x, at_bounds=True), "softmax", x)
    measured = ulplab.measure(kernel, dtype="fp16", row=64, values=x, at_bounds=True)
    assert (
        measured["ulp"]["max"] < errors.max() == pytest.approx(measured["at_bounds"]["ulp"]["max"], rel=1e-5)
    )


def test_the_command_writes_the_same_outputs_at_bounds(tmp_path, command_json):
    x, got = tmp_path / "x.npy", tmp_path / "got.npy"
    np.save(x, EVERY_FP16)
    kernel = "sinh:method=native,compute=fp16"
    command_json("run", kernel, "--input", x, "--output", got, "--at-bounds")
    assert np.load(got).tobytes() == ulplab.run(kernel, EVERY_FP16, at_bounds=True).tobytes()


def test_bounds_move_only_assumed_instructions_and_need_a_function():
    square = ulplab.Kernel("kernel square(x) ~ x * x; return x * x")
    x = EVERY_FP16[0x3C00:0x4000]
    assert ulplab.run(square, x, at_bounds=True).tolist() == (x * x).tolist()
    with pytest.raises(ulplab.Error, match="does not say what it should compute"):
        ulplab.run(ulplab.Kernel("kernel k(x); return 1 / x"), x, at_bounds=True)
