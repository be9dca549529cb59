"""8-bit floats, other types of result and more inputs. ml_dtypes and en_dtypes are the oracles."""

import en_dtypes
import ml_dtypes
import numpy as np
import pytest

import ulplab

BYTE_FLOATS = [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, en_dtypes.hifloat8]
EVERY_BYTE = np.arange(256, dtype=np.uint8)


@pytest.fixture(autouse=True)
def quiet_casts():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def identity(tmp_path):
    path = tmp_path / "identity.ulp"
    path.write_text("kernel identity(x) ~ x\nreturn x\n")
    return path


def many(dtype):
    """Every 16-bit value, or seeded fp32 ones of which half are next to ties."""
    if np.dtype(dtype).itemsize == 2:
        return np.arange(2**16, dtype=np.uint16).view(dtype)
    random = np.random.default_rng(15)
    bits = random.integers(2**32, size=2**18, dtype=np.uint32)
    bits[::2] = (bits[::2] & 0xFFF80000) + random.integers(3, size=2**17, dtype=np.uint32) - 1
    return bits.view(dtype)


def assert_same_bits(got, want):
    assert got.dtype == want.dtype
    is_nan = np.isnan(want.astype(np.float32))
    assert (np.isnan(got.astype(np.float32)) == is_nan).all()
    assert got[~is_nan].tobytes() == want[~is_nan].tobytes()


@pytest.mark.parametrize("target", ["ascend-950", "textbook"])
@pytest.mark.parametrize("narrow", BYTE_FLOATS)
def test_a_cast_to_an_8_bit_float_and_back(identity, dtype, narrow, target):
    x = many(dtype)
    wide = x.astype(np.float32)
    assert_same_bits(ulplab.run(identity, x, out_dtype=narrow, target=target), wide.astype(narrow))

    codes = EVERY_BYTE.view(narrow)
    values = codes.astype(np.float32)
    assert_same_bits(ulplab.run(identity, codes, out_dtype=dtype, target=target), values.astype(dtype))

    largest = values[np.isfinite(values)].max()
    held = np.where(np.isnan(wide), 0, np.clip(wide, -largest, largest))
    got = ulplab.run(identity, x, out_dtype=narrow, target=target, saturate=True)
    assert_same_bits(got, held.astype(narrow))


@pytest.mark.parametrize("whole", [np.int8, np.uint8, np.int32])
def test_an_integer_is_rounded_to_even_and_saturated(identity, dtype, whole):
    x = many(dtype)
    limits = np.iinfo(whole)
    want = np.clip(np.nan_to_num(np.rint(x.astype(np.float64))), limits.min, limits.max).astype(whole)
    assert_same_bits(ulplab.run(identity, x, out_dtype=whole), want)
    assert_same_bits(ulplab.reference("x", x, out_dtype=whole), want)
    ulplab.assert_ulp(want, "x", x, out_dtype=whole, max_ulp=0.5)


def test_a_golden_in_e4m3_saturates_where_a_cast_gives_nan():
    x = np.float32([1.0625, 500, -np.inf])
    golden = ulplab.reference("x", x, out_dtype="e4m3")
    assert golden.astype(np.float32).tolist() == [1, 448, -448]
    assert ulplab.ulp_error(golden, "x", x, out_dtype="e4m3").tolist() == [0.5, 0, 0]
    with pytest.raises(AssertionError, match=r"2 with the fault nan; the first is at x = 500 .*want 448"):
        ulplab.assert_ulp(x.astype(ml_dtypes.float8_e4m3fn), "x", x, out_dtype="e4m3", max_ulp=1)


def test_an_input_with_no_integer_value_is_skipped():
    x = np.float16([-1, 6.25])
    assert ulplab.ulp_error(np.int8([9, 4]), "sqrt", x, out_dtype=np.int8).tolist() == [0, 1.5]
    with pytest.raises(ulplab.Error, match="every element is skipped"):
        ulplab.assert_ulp(np.int8([0]), "sqrt", x[:1], out_dtype=np.int8, max_ulp=1)


def test_a_bool_is_whether_the_value_is_not_zero(identity):
    x = np.float32([0, -0.0, 1e-40, -3])
    for got in ulplab.run(identity, x, out_dtype=bool), ulplab.reference("x", x, out_dtype=np.bool_):
        assert got.dtype == np.bool_
        assert got.tolist() == [False, False, True, True]
    with pytest.raises(AssertionError, match="in bool"):
        ulplab.assert_ulp(np.ones(4, bool), "x", x, out_dtype=bool, max_ulp=0.5)


def test_uint8_may_hold_the_patterns_of_an_8_bit_float():
    got = ulplab.reference("2 * x", np.uint8([0x08, 0x6E]), dtype="hif8")
    assert got.dtype == np.uint8
    assert got.tolist() == [0x10, 0x6F]
    with pytest.raises(TypeError, match="pass dtype="):
        ulplab.reference("x", EVERY_BYTE)


def test_four_inputs_are_broadcast(tmp_path):
    path = tmp_path / "four.ulp"
    path.write_text("kernel four(a, b, c, d) ~ a * b - c / d\nreturn a * b - c / d\n")
    inputs = np.float32([[1], [2]]), np.float32([3, 4]), np.float32(1), np.float32(2)
    got = ulplab.run(path, *inputs)
    assert got.tolist() == [[2.5, 3.5], [5.5, 7.5]]
    ulplab.assert_ulp(got, "x * y - z / w", *inputs, max_ulp=0)
    with pytest.raises(ulplab.Error, match="has four inputs, so give x, y, z and w"):
        ulplab.run(path, *inputs[:3])


def test_a_result_of_another_type_must_be_named():
    x = np.float32([1])
    with pytest.raises(TypeError, match="or pass out_dtype='int8'"):
        ulplab.ulp_error(np.int8([1]), "x", x)
    with pytest.raises(TypeError, match="got is int8, and out_dtype is uint8"):
        ulplab.ulp_error(np.int8([1]), "x", x, out_dtype="uint8")
    with pytest.raises(ulplab.Error, match="ascend-910b has no Cast from fp32 to e5m2"):
        ulplab.run("exp", x, out_dtype=ml_dtypes.float8_e5m2)
