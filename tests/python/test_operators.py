from pathlib import Path

import numpy as np
import pytest

import ulplab

SINH = Path(__file__).parents[2] / "examples/ascendc/SinhCustom"

# It reverses each launch, and for the input TRAP it reads past its tensor.
REVERSE = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void my_reverse(GM_ADDR x, GM_ADDR z, uint32_t totalLength, int reverse) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)x, totalLength);
  out.SetGlobalBuffer((__gm__ float*)z, totalLength);
  for (uint32_t i = 0; i < totalLength; ++i) {
    const float value = in.GetValue(reverse ? totalLength - 1 - i : i);
    if (value == TRAP) in.GetValue(totalLength + 64);
    if (value == -TRAP) __builtin_trap();
    out.SetValue(i, value);
  }
}
"""
LAUNCH = {"blocks": 1, "define": {"TRAP": 1024.5}}


@pytest.fixture(scope="module")
def reverse(tmp_path_factory):
    path = tmp_path_factory.mktemp("operator") / "my_reverse.cpp"
    path.write_text(REVERSE)
    return path


def test_the_courses_sinh_has_the_defects_that_it_has_on_a_chip(command_json):
    result = ulplab.measure(SINH, function="sinh", length=(4, 2048))
    assert result["faults"]["inf"] == 178
    assert result["operator"]["shape"] == [4, 2048]
    assert result == command_json("measure", SINH, "--function", "sinh", "--length", "4x2048")
    assert ulplab.run(SINH, np.float16([[0], [12]])).tolist() == [[2**-10], [np.inf]]


def test_run_cuts_a_long_array_into_whole_launches(reverse):
    x = np.arange(200_000, dtype=np.float32).reshape(-1, 1000)
    got = ulplab.run(reverse, x, length=1000, tiling={"reverse": 1}, **LAUNCH)
    np.testing.assert_array_equal(got, x[:, ::-1], strict=True)


def test_run_says_where_the_arrays_rows_are_not_the_launchs(reverse):
    with pytest.warns(ulplab.KernelWarning, match='8x2048, not the input.s; pass length = "3x64"'):
        ulplab.run(reverse, np.ones((3, 64), np.float32), tiling={"reverse": 1}, **LAUNCH)


@pytest.mark.filterwarnings("ignore:.*the scalar unit takes its value")
def test_a_mistake_on_any_thread_is_one_warning(reverse):
    options = {"tiling": "reverse=0", **LAUNCH}
    for work in (
        lambda: ulplab.run(reverse, np.float32([1] * 70_000 + [1024.5]), **options),
        # The input falls in another chunk each time, so the sweep's other threads get to meet it.
        *(
            lambda lo=lo: ulplab.measure(reverse, function="x", range=(lo, 1060), **options)
            for lo in (1000, 1004, 1008, 1012)
        ),
    ):
        with pytest.warns(ulplab.KernelWarning, match=r"my_reverse\.cpp:9: out_of_bounds: ") as caught:
            work()
        assert sum("out_of_bounds" in str(warning.message) for warning in caught) == 1


def test_an_operators_crash_is_an_error_and_python_goes_on(reverse):
    with pytest.raises(ulplab.Error, match="the operator crashed"):
        ulplab.run(reverse, np.float32([1] * 70_000 + [-1024.5]), tiling={"reverse": 0}, **LAUNCH)


def test_an_output_of_another_size_has_its_own_shape(tmp_path):
    source = tmp_path / "firsts.cpp"
    source.write_text("""
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void firsts(GM_ADDR x, GM_ADDR y) {
          AscendC::GlobalTensor<float> in, out;
          in.SetGlobalBuffer((float*)x, 64);
          out.SetGlobalBuffer((float*)y, 16);
          const AscendC::LocalTensor<float> held(AscendC::TPosition::VECCALC, 0, 64);
          AscendC::DataCopy(held, in, 64);
          AscendC::DataCopy(out, held, AscendC::DataCopyParams{2, 1, 3, 0});
        }""")
    x = np.arange(128, dtype=np.float32).reshape(4, 32)
    np.testing.assert_array_equal(ulplab.run(source, x, length="2x32", blocks=1), x[:, :8])
