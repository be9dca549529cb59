import copy
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest

import ulplab
from ulplab import Kernel

TEXT = """kernel newton(x) ~ 1 / x
param steps = 2
y = rec(x)
repeat steps {
  y = y * (2 - x * y)
}
return y
"""
SWEEP = {"dtype": "fp16", "range": (1, 2)}
X = np.float16([1.5, 1.1, 3])


@pytest.fixture(autouse=True)
def _nowhere_to_write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))


@pytest.mark.parametrize(
    "use",
    [
        lambda kernel: ulplab.run(kernel, X).tolist(),
        lambda kernel: ulplab.measure(kernel, **SWEEP),
        lambda kernel: ulplab.measure(["recip", kernel], **SWEEP),
        lambda kernel: ulplab.choose(kernel, max_ulp=2, **SWEEP),
        lambda kernel: ulplab.optimize(kernel, max_ulp=2, effort=1, **SWEEP),
        lambda kernel: ulplab.explain(kernel, 1.5, "worst", **SWEEP),
        lambda kernel: ulplab.show(kernel),
        lambda kernel: ulplab.show(kernel, "ascendc"),
        lambda kernel: ulplab.compare(X, 1 / X, kernel=kernel),
    ],
)
def test_a_text_gives_what_its_file_does(use):
    from_text = use(Kernel(TEXT))
    assert not list(Path().iterdir())
    Path("newton.ulp").write_text(TEXT)
    assert from_text == use("newton.ulp")


def test_a_text_agrees_with_the_independent_model():
    result = ulplab.measure(Kernel(TEXT, steps=1), **SWEEP)
    assert (result["kernel"], result["misrounded"]) == ("newton.ulp:compute=fp16,steps=1", 346)


@pytest.mark.parametrize("steps", [range(3), [0, 1, 2], np.arange(3), "0..2"])
def test_a_param_takes_alternatives(steps):
    results = ulplab.measure(Kernel(TEXT).with_params(steps=steps), **SWEEP)["results"]
    assert [result["params"]["steps"] for result in results] == [0, 1, 2]


def test_a_param_may_be_large_or_have_any_name():
    kernel = Kernel("kernel k(x); param text = 1; param self = 1; return x * text * self")
    assert ulplab.run(kernel.with_params(text=1e20, self=-2), np.float32(1)) == np.float32(-2e20)


def test_kernels_of_one_name_stay_apart():
    def times(factor):
        return f"kernel k(x) ~ x\nreturn x * {factor}\n"

    Path("k.ulp").write_text(times(1))
    results = ulplab.measure([Kernel(times(2)), "k.ulp"], Kernel(times(4)), **SWEEP)["results"]
    assert [(result["kernel"].split(":")[0], result["max_abs"]) for result in results] == [
        ("k-2.ulp", 2),
        ("k.ulp", 0),
        ("k-3.ulp", 6),
    ]
    assert ulplab.run(Kernel(times(2)), np.float16(3)) == 6


def test_what_optimize_finds_is_a_kernel():
    best = ulplab.optimize("log1p", max_ulp=1, dtype="fp16", effort=1)["best"]
    again = ulplab.measure(Kernel(best["source"]), dtype="fp16", at_bounds=True)
    assert (again["at_bounds"], again["cycles"]) == (best["at_bounds"], best["cycles"])


def test_messages_name_the_line():
    with pytest.raises(ulplab.Error, match=r"^<kernel>:3:12: "):
        Kernel("\nkernel k(x) ~ x\nreturn x + * 2\n")
    with pytest.raises(ulplab.Error, match=r"^k\.ulp:2:8: .*'nope'"):
        ulplab.run(Kernel("kernel k(x)\nreturn nope"), X)
    with pytest.warns(ulplab.KernelWarning, match=r"^k\.ulp:2:12: .*underflows"):
        ulplab.run(Kernel("\ufeffkernel k(x)  # é\r\nreturn x + 1e-10"), X)


def test_a_kernel_is_a_value():
    kernel = Kernel(TEXT, steps=1, compute="fp32")
    same = Kernel(TEXT, compute="fp32").with_params(steps=np.int8(1))
    copies = [same, pickle.loads(pickle.dumps(kernel)), copy.deepcopy(kernel), eval(repr(kernel))]
    assert {kernel, *copies} == {kernel}
    assert len({kernel, Kernel(TEXT), Kernel(TEXT + "\n")}) == 3
    assert [(str(one), one.name) for one in copies] == [(TEXT, "newton")] * 4
    with pytest.raises(AttributeError):
        kernel.text = ""


@pytest.mark.parametrize(
    ("work", "error", "cause"),
    [
        (lambda: Kernel(Path("k.ulp")), TypeError, "a path needs no Kernel"),
        (lambda: Kernel(""), ulplab.Error, "the kernel's header"),
        (lambda: Kernel("kernel k(x)\nreturn x\0"), ulplab.Error, ":2:9: "),
        (lambda: Kernel(TEXT + "#" * 2**20), ulplab.Error, "larger than the limit"),
        (lambda: Kernel(TEXT, steps=None), TypeError, "steps takes a number"),
        (lambda: Kernel(TEXT, steps=[]), TypeError, "steps takes a number"),
        (lambda: Kernel(TEXT, steps="1,compute=fp32"), ulplab.Error, "no value of a param"),
        (lambda: ulplab.measure(Kernel(TEXT, stpes=1)), ulplab.Error, "did you mean 'steps'"),
        (lambda: ulplab.measure(Kernel(TEXT), steps=1), TypeError, r"Kernel\(text, steps=1\)"),
        (lambda: ulplab.measure(TEXT), ulplab.Error, r"pass ulplab.Kernel\(text\)"),
        (lambda: ulplab.measure([]), ulplab.Error, "empty"),
        (lambda: ulplab.run(Kernel(TEXT, steps=[1, 2]), X), ulplab.Error, "names 2 kernels"),
    ],
)
def test_bad_input_is_refused(work, error, cause):
    with pytest.raises(error, match=cause):
        work()
