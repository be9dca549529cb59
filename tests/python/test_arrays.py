import math
from fractions import Fraction
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ulplab

EVERY_PATTERN = np.arange(2**16, dtype=np.uint16)


def bits(array):
    """With one pattern for every NaN."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isnan(array), -1, array.view(f"u{array.itemsize}").astype(np.int64))


def spread_over(dtype):
    """Every 16-bit pattern, or seeded fp32 patterns that fill several chunks."""
    if dtype is np.float32:
        return np.random.default_rng(1).integers(2**32, size=150_001, dtype=np.uint32).view(dtype)
    return EVERY_PATTERN.view(dtype)


def test_reference_is_what_ieee_754_division_and_square_root_give(dtype):
    # fp32 has more than twice the bits of the 16-bit types, so rounding through it changes nothing.
    x = spread_over(dtype)
    y = np.random.default_rng(2).permutation(x)
    with np.errstate(all="ignore"):
        root = np.sqrt(x.astype(np.float32)).astype(dtype)
        quotient = (x.astype(np.float32) / y.astype(np.float32)).astype(dtype)
    np.testing.assert_array_equal(bits(ulplab.reference("sqrt", x)), bits(root))
    np.testing.assert_array_equal(bits(ulplab.reference("x/y", x, y, threads=1)), bits(quotient))


def test_reference_survives_a_cancellation_that_doubles_do_not():
    assert 1 + math.erf(-7) == 0
    assert ulplab.reference("1+erf(x)", np.float32(-7)) == np.float32(math.erfc(7))


def test_an_undecided_input_is_never_guessed():
    function, x, got = "exp(log(x)) - x", np.float16([1, 3]), np.float16([0, 0])
    np.testing.assert_array_equal(ulplab.ulp_error(got, function, x), [0, np.nan])
    with pytest.raises(AssertionError, match="1 undecided; the first is at x = 3"):
        ulplab.assert_ulp(got, function, x, max_ulp=1)
    with pytest.raises(ulplab.Error, match="at 3 is undecided"):
        ulplab.reference(function, x)
    assert ulplab.measure("log", function=function, dtype="fp16", range="3:3")["undecided"] == 1


def test_run_gives_the_outputs_that_qemu_gave(tmp_path):
    kernel = tmp_path / "estimate.ulp"
    kernel.write_text("kernel estimate(x) ~ 1 / x\nreturn rec(x)\n")
    recorded = np.fromfile(Path(__file__).parents[2] / "data/vectors/arm_fp16.bin", "<f2")[::2]
    np.testing.assert_array_equal(bits(ulplab.run(kernel, EVERY_PATTERN.view(np.float16))), bits(recorded))


def test_run_takes_two_inputs_and_the_units_modes():
    x = spread_over(np.float32)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(bits(ulplab.run("div:method=native", x, x[::-1])), bits(x / x[::-1]))
    least = np.float32([2**-149])
    assert ulplab.run("div:method=native", least, np.float32(1)) == least
    assert ulplab.run("div:method=native", least, np.float32(1), ftz=True, target="ascend-310b") == 0


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "transposed": lambda a: a.transpose(2, 0, 1),
    "fortran": np.asfortranarray,
    "reversed and strided": lambda a: a[::-1, 1:, ::2],
    "broadcast": lambda a: np.broadcast_to(a[:1], (5, 3, 4)),
    "other byte order": lambda a: a.view(f"u{a.itemsize}").byteswap().view(a.dtype.newbyteorder()),
    "unaligned and read-only": unaligned,
    "scalar": lambda a: a[1, 1, 1],
    "empty": lambda a: a[:, :0],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_shape_stride_or_byte_order(dtype, layout):
    arrange = LAYOUTS[layout]
    powers = np.arange(-12, 12).reshape(2, 3, 4)
    x, exact = (2.0**powers).astype(dtype), (2.0**-powers).astype(dtype)
    expected = np.asarray(exact if layout == "other byte order" else arrange(exact))
    for got in (ulplab.run("recip:method=native", arrange(x)), ulplab.reference("recip", arrange(x))):
        assert (got.dtype, got.shape) == (dtype, expected.shape)
        assert got.tobytes() == expected.tobytes()
    errors = ulplab.ulp_error(arrange(exact), "recip", arrange(x))
    np.testing.assert_array_equal(errors, np.zeros(expected.shape), strict=True)
    np.testing.assert_array_equal(x, (2.0**powers).astype(dtype))


def test_two_inputs_are_broadcast():
    got = ulplab.reference("x-y", np.float16([[1], [2]]), np.float16([10, 20, 30]))
    assert got.tolist() == [[-9, -19, -29], [-8, -18, -28]]


def test_ulp_error_is_that_of_exact_fractions(dtype):
    x = np.random.default_rng(3).uniform(1, 1000, 500).astype(dtype)
    got = (1.01 / x.astype(np.float64)).astype(dtype)
    precision = ml_dtypes.finfo(dtype).nmant + 1

    def error(value, output):
        exact = 1 / Fraction(float(value))
        return float(abs(Fraction(float(output)) - exact) / Fraction(2) ** (math.frexp(exact)[1] - precision))

    np.testing.assert_allclose(ulplab.ulp_error(got, "recip", x), list(map(error, x, got)), rtol=1e-6)


def test_a_fault_is_an_infinite_error_and_a_right_special_value_none():
    x = np.float16([0, np.nan, 2, 2, 2, -np.inf])
    got = np.float16([np.inf, -np.nan, np.nan, np.inf, 0, 0])
    assert ulplab.ulp_error(got, "recip", x).tolist() == [0, 0, np.inf, np.inf, np.inf, np.inf]


def test_assert_ulp_names_the_worst_input():
    x = np.float16([[1, 2], [4, 8]])
    got = np.float16([[1, 0.5 + 2 * 2**-11], [0.25 + 3 * 2**-12, np.nan]])
    with pytest.raises(AssertionError) as failure:
        ulplab.assert_ulp(got, "recip", x, max_ulp=1)
    assert str(failure.value).splitlines() == [
        "not within 1 ULP of recip in fp16; of the 4 judged:",
        "2 over the limit; the worst is 3 ULP at x = 4 (0x4400), index [1, 0]: "
        "got 0.25073242 (0x3403), want 0.25 (0x3400)",
        "1 with the fault nan; the first is at x = 8 (0x4800), index [1, 1]: "
        "got nan (0x7e00), want 0.125 (0x3000)",
    ]
    with pytest.raises(AssertionError, match="fault nan"):
        ulplab.assert_ulp(got, "recip", x, max_ulp=3, allow=["inf"])
    ulplab.assert_ulp(got, "recip", x, max_ulp=3, allow="nan")


def test_a_scalar_has_no_index_to_name():
    with pytest.raises(AssertionError, match=r"at x = 1 \(0x3c00\): got 2 "):
        ulplab.assert_ulp(np.float16(2), "x", np.float16(1), max_ulp=np.float32(1))


def test_the_verdict_is_exact_where_no_double_could_tell():
    # exp(x) is above 1 by 2^-100, so the next fp32 number is just under 1 ULP off, and the one before just
    # over half of one.
    x = np.float32(2**-100)
    ulplab.assert_ulp(np.float32(1 + 2**-23), "exp", x, max_ulp=1)
    with pytest.raises(AssertionError, match=r"just over 0\.5 ULP"):
        ulplab.assert_ulp(np.float32(1 - 2**-24), "exp", x, max_ulp=0.5)


@pytest.mark.parametrize("function", ["exp", "gelu"])
def test_a_golden_is_within_half_an_ulp(dtype, function):
    x = spread_over(dtype)
    ulplab.assert_ulp(ulplab.reference(function, x), function, x, max_ulp=0.5)


def test_subnormals_can_be_ignored(dtype):
    least_normal = float(ml_dtypes.finfo(dtype).smallest_normal)
    x = np.array([-least_normal / 2, least_normal, 1], dtype)
    flushed = np.array([-0.0, 0, 0.5], dtype)
    ulplab.assert_ulp(flushed, "x/2", x, max_ulp=0, ignore_subnormals=True)
    with pytest.raises(AssertionError, match="2 with the fault zero"):
        ulplab.assert_ulp(flushed, "x/2", x, max_ulp=0)
    with pytest.raises(AssertionError, match="1 with the fault zero"):
        ulplab.assert_ulp(flushed, "x", x, max_ulp=1e9, ignore_subnormals=True)


ONE = np.float16([1, 1])
REFUSED = {
    "x is float64": lambda: ulplab.run("exp", [1.0]),
    "x is uint16": lambda: ulplab.reference("exp", EVERY_PATTERN),
    r"view\(ml_dtypes.bfloat16\)": lambda: ulplab.reference("exp", EVERY_PATTERN.view("V2")),
    "masked elements": lambda: ulplab.reference("exp", np.ma.array(ONE, mask=[0, 1])),
    "x is float16 and got is float32": lambda: ulplab.ulp_error(np.float32([1, 1]), "exp", ONE),
    r"got has shape \(2, 1\)": lambda: ulplab.ulp_error(ONE[:, None], "exp", ONE),
    "'div' has two inputs, so give x and y": lambda: ulplab.run("div", ONE),
    "'exp' has one input, so give x alone": lambda: ulplab.reference("exp", ONE, ONE),
    r"x has shape \(2,\) and y has \(3,\)": lambda: ulplab.run("div", ONE, np.float16([1, 2, 3])),
    "function is a name or an expression": lambda: ulplab.reference(np.exp, ONE),
    "max_ulp takes a number, not None": lambda: ulplab.assert_ulp(ONE, "x", ONE, max_ulp=None),
    "names 2 kernels": lambda: ulplab.run("recip:steps=1..2", ONE),
    "takes its dtype from x": lambda: ulplab.run("exp", ONE, dtype="fp32"),
    "did you mean 'sinh'": lambda: ulplab.reference("sinhh", ONE),
    "nan ULP checks nothing": lambda: ulplab.assert_ulp(ONE, "x", ONE, max_ulp=np.nan),
    "x is empty": lambda: ulplab.assert_ulp(ONE[:0], "x", ONE[:0], max_ulp=1),
    "unknown class of fault": lambda: ulplab.assert_ulp(ONE, "x", ONE, max_ulp=1, allow=["nans"]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_input_is_refused(cause):
    with pytest.raises((TypeError, ulplab.Error), match=cause):
        REFUSED[cause]()
