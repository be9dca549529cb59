"""PyTorch's tensors, and those of any other library that speaks DLPack."""

import gc

import ml_dtypes
import numpy as np
import pytest
import torch

import ulplab

TYPES = {
    torch.float32: np.float32,
    torch.float16: np.float16,
    torch.bfloat16: ml_dtypes.bfloat16,
    torch.float8_e4m3fn: ml_dtypes.float8_e4m3fn,
    torch.float8_e5m2: ml_dtypes.float8_e5m2,
}
VIEWS = {
    "whole": lambda t: t,
    "transposed": lambda t: t.permute(2, 0, 1),
    "strided": lambda t: t[1:, ::2, 1::3],
    "expanded": lambda t: t[1, :, :1].expand(2, 3, 5),
    "0-d": lambda t: t[1, 2, 3],
    "empty": lambda t: t[:, :0],
    "empty with no storage": lambda t: t.new_empty(0),
}


class Foreign:
    """It has nothing but DLPack."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.device, 0


class Old(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def by_value(tensor):
    return np.array(tensor.float().tolist(), np.float32).reshape(tensor.shape).astype(TYPES[tensor.dtype])


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_a_tensor_is_read_as_its_values(dtype, view):
    x = VIEWS[view](torch.linspace(-3, 9, 42).reshape(2, 3, 7).to(dtype))
    got, want = ulplab.reference("x", x), by_value(x)
    assert (got.dtype, got.shape, got.tobytes()) == (want.dtype, want.shape, want.tobytes())
    assert (
        ulplab.run("exp", x, target="textbook").tobytes()
        == ulplab.run("exp", want, target="textbook").tobytes()
    )
    assert ulplab.ulp_error(x, "x", want).tolist() == np.zeros(x.shape).tolist()


def test_pytorchs_bf16_division_is_correctly_rounded_for_every_input():
    x = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(torch.bfloat16)
    y = torch.tensor(3, dtype=torch.bfloat16)
    ulplab.assert_ulp(x / y, "x / y", x, y, max_ulp=0.5)
    with pytest.raises(AssertionError, match="over the limit"):
        ulplab.assert_ulp(x * (1 / y), "x / y", x, y, max_ulp=0.5)
    result = ulplab.compare([x, y.expand_as(x)], x / y, function="x / y")
    assert (result["dtype"], result["elements"], result["misrounded"]) == ("bf16", 2**16, 0)


def test_results_may_be_integers_and_bools():
    x = torch.tensor([-1.25, 2.0], dtype=torch.float16)
    assert ulplab.ulp_error(x.to(torch.int8), "x", x, out_dtype=torch.int8).tolist() == [0.25, 0]
    assert ulplab.ulp_error(x > 0, "x > 0", x, out_dtype=torch.bool).tolist() == [0, 0]


def test_keywords_take_tensors_and_their_dtypes():
    x = torch.tensor([[1.0, 3.0], [1.5, 7.0]], dtype=torch.bfloat16).T
    result = ulplab.measure("recip", dtype=x.dtype, values=x, range=(x.min(), x[1, 0]))
    assert (result["dtype"], result["inputs"], result["values"]) == ("bf16", 3, ["<values>"])
    assert [one["input"] for one in ulplab.explain("recip", x[0])["results"]] == [["0x3f80"], ["0x3fc0"]]


def test_a_tensor_that_requires_grad_is_read_and_keeps_its_graph():
    x = torch.tensor([2.0, 4.0], requires_grad=True)
    y = 1 / x
    assert ulplab.ulp_error(y, "1 / x", x).tolist() == [0, 0]
    y.sum().backward()
    assert x.grad.tolist() == [-0.25, -0.0625]


def test_a_lazily_negated_tensor_has_its_sign():
    x = torch.tensor([1 + 2j]).conj().imag
    assert x.is_neg()
    assert ulplab.reference("x", x).tolist() == [-2]


def test_a_result_shares_no_memory_with_the_tensor():
    x = torch.ones(4)
    got = ulplab.reference("x", x)
    x += 1
    del x
    gc.collect()
    assert got.tolist() == [1] * 4


def test_any_library_will_do():
    x = np.float16([1, 2, 4, 8])
    assert ulplab.run("recip", Old(x[::-2])).tolist() == [0.125, 0.5]
    x.flags.writeable = False
    assert ulplab.run("recip", Foreign(x[::-2])).tolist() == [0.125, 0.5]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Foreign(np.float32([1]), device=2), r"x is on CUDA, and must be on the CPU; .* x\.cpu\(\)"),
        (lambda: torch.ones(2, device="meta"), "meta.*on the CPU"),
        (lambda: torch.ones(2).to_sparse(), "give a dense tensor"),
        (lambda: torch.ones(2, dtype=torch.float64), "x is float64"),
        (lambda: torch.ones(2, dtype=torch.int64), "x is int64"),
        (lambda: torch.ones(2, dtype=torch.complex128), "x is complex128"),
        (lambda: torch.ones(2).to(torch.float8_e4m3fnuz), "x is float8_e4m3fnuz"),
    ],
)
def test_another_device_or_type_is_refused(make, cause):
    with pytest.raises(TypeError, match=cause):
        ulplab.run("exp", make())
