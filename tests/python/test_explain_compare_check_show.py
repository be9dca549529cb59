from pathlib import Path
from xml.etree import ElementTree

import ml_dtypes
import numpy as np
import pytest

import ulplab

SINH = "sinh:method=native,compute=fp16"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("kernel", "inputs", "typed"),
    [
        (SINH, (), "worst"),
        (SINH, (0.01, "bits:0x3e00", -np.inf, -0.0), "0.01 bits:0x3e00 -inf -0"),
        (SINH, ([1, 2], np.float16([[3], [4]])), "1 2 3 4"),
        ("div", ((1, 3), "2,7"), "1,3 2,7"),
        ("div", ([(1, 3), (2, 7)],), "1,3 2,7"),
        ("softmax", ([1, 2, 3, 4],), "1,2,3,4"),
        ("softmax", (np.float16([[1, 2], [3, 5]]),), "1.0,2.0 3.0,5.0"),
    ],
)
def test_explain_is_the_command(kernel, inputs, typed, command_json):
    expected = command_json("explain", kernel, *typed.split(), "--dtype", "fp16")
    assert ulplab.explain(kernel, *inputs, dtype="fp16") == expected


def test_explain_takes_its_default_dtype_from_the_inputs():
    assert ulplab.explain("exp", np.float16(1.5))["results"][0]["input"] == ["0x3e00"]
    assert ulplab.explain("exp", np.float16(1.5), dtype="bf16")["results"][0]["input"] == ["0x3fc0"]
    assert ulplab.explain("exp", 1.5)["results"][0]["input"] == ["0x3fc00000"]


def test_compare_scores_arrays_as_the_command_scores_their_files(command_json):
    x = np.linspace(0.5, 12, 600, dtype=np.float16).reshape(20, 30).T
    got = ulplab.run(SINH, x)
    got[0, 3] = 0
    np.save("x.npy", x)
    np.save("got.npy", got)
    expected = command_json("compare", "--input", "x.npy", "--got", "got.npy", "--kernel", SINH)
    assert (expected["model_mismatches"], expected["first_mismatches"][0]["index"]) == (1, 3)
    assert ulplab.compare(Path("x.npy"), "got.npy", kernel=SINH) == expected
    assert ulplab.compare("x.npy", got, kernel=SINH) == {**expected, "got_file": "<got>"}
    held = ulplab.compare(input=x.astype(">f2"), got=got, kernel=SINH)
    assert held == {**expected, "input_files": ["<input>"], "got_file": "<got>"}


@pytest.mark.parametrize(
    ("dtype", "name"),
    [(ml_dtypes.bfloat16, "bf16"), (ml_dtypes.float8_e4m3fn, "e4m3"), (ml_dtypes.float8_e5m2, "e5m2")],
)
def test_compare_knows_the_types_that_npy_files_lose(dtype, name):
    x = np.array([1, 1.25], dtype)
    result = ulplab.compare([x, x[::-1]], np.array([1.25, 1.5], dtype), function="x * y")
    assert (result["dtype"], result["misrounded"], result["max_abs"]) == (name, 1, 0.25)
    assert result["input_files"] == ["<input x>", "<input y>"]


def test_compare_takes_long_arrays_rows_and_other_types_of_result():
    x = np.arange(300_000, dtype=np.float32) / 3
    assert ulplab.compare(x, x * x, function="x * x")["misrounded"] == 0
    assert ulplab.compare(np.float16(2), np.float16(0.5), function="recip")["elements"] == 1
    rows = np.float16([[1, 2], [3, 4]])
    assert ulplab.compare(rows, np.float16([3, 8]), function="row_sum(x)")["max_abs"] == 1
    assert ulplab.compare(rows, np.int8([1, 2, 3, 7]), function="x", out_dtype="int8")["max_abs"] == 3


def write_checks(steps, max_ulp):
    Path("k.ulp").write_text(
        f"kernel k(x) ~ 1 / x\ny = rec(x)\nrepeat {steps} {{ y = y * (2 - x * y) }}\nreturn y"
    )
    limits = f"dtype = 'fp16'\nrange = '1:2'\nmax_ulp = {max_ulp}\nformat = 'md'"
    Path("checks.toml").write_text(f"schema = 1\n[[check]]\nkernel = 'k.ulp'\n{limits}\n")


def test_a_failing_check_is_a_result(command_json):
    write_checks(steps=1, max_ulp=1)
    result = ulplab.check(Path("checks.toml"), junit="junit.xml")
    assert result == command_json("check", "checks.toml")
    assert (result["passed"], result["results"][0]["failures"][0]["limit"]) == (False, "max_ulp")
    assert len(ElementTree.parse("junit.xml").findall(".//failure")) == 1


def test_check_keeps_and_reads_a_baseline(command_json):
    write_checks(steps=1, max_ulp=9)
    assert ulplab.check("checks.toml", update_baseline="baseline.toml")["passed"]
    assert ulplab.check("checks.toml", baseline="baseline.toml")["baseline"][0]["change"] == "same"
    write_checks(steps=2, max_ulp=9)
    result = ulplab.check("checks.toml", baseline="baseline.toml")
    assert (result["passed"], result["baseline"][0]["change"]) == (False, "worse")
    assert result == command_json("check", "checks.toml", "--baseline", "baseline.toml")
    assert ulplab.check("checks.toml", baseline="baseline.toml", tolerance={"cycles": "100%"})["passed"]
    with pytest.raises(ulplab.Error, match=r"^'junit' 'checks\.toml' would overwrite the check file"):
        ulplab.check("checks.toml", junit="checks.toml")


@pytest.mark.filterwarnings("ignore::ulplab.KernelWarning")
@pytest.mark.parametrize("form", ["asm", "ulp", "ascendc", "ascendc-function", "c"])
def test_show_is_the_command_and_prints_its_text(form, command_json, command_text):
    dtype, target = ("fp32", "x86-avx512") if form == "c" else ("fp16", "ascend-910b")
    words = ["show", "exp", "--as", form, "--dtype", dtype, "--target", target]
    result = ulplab.show("exp", as_=form, dtype=dtype, target=target)
    assert result == command_json(*words)
    assert f"{result}\n" == command_text(*words)


def test_a_shown_source_is_a_kernel():
    x = np.linspace(-9, 9, 500, dtype=np.float16)
    kernel = ulplab.Kernel(ulplab.show("tanh", "ulp", dtype="fp16")["source"])
    assert ulplab.run(kernel, x).tobytes() == ulplab.run("tanh", x).tobytes()


X = np.float16([1, 2, 3])


@pytest.mark.parametrize(
    ("work", "error", "cause"),
    [
        (lambda: ulplab.explain("exp", []), ulplab.Error, "no input to explain"),
        (lambda: ulplab.explain("exp", None), TypeError, "None"),
        (lambda: ulplab.explain("div", 1), ulplab.Error, "two inputs"),
        (lambda: ulplab.explain("exp", X, np.float32(1)), TypeError, "fp16 and fp32"),
        (lambda: ulplab.explain("exp", dtype="fp16", range=(1, 2), atol=1), ulplab.Error, "lower 'atol'"),
        (lambda: ulplab.compare(X, X), ulplab.Error, "needs the function that '<got>' should hold"),
        (lambda: ulplab.compare(X, X[:2], function="x"), ulplab.Error, "the lengths differ: '<input>'"),
        (lambda: ulplab.compare(X, np.float32(X), function="x"), ulplab.Error, "disagree on the dtype"),
        (lambda: ulplab.compare(X[:0], X[:0], function="x"), ulplab.Error, "'<input>' is empty"),
        (lambda: ulplab.compare([1.0, 2.0], X, function="x"), TypeError, "takes an array or a tensor"),
        (lambda: ulplab.compare(X, None, function="x"), ulplab.Error, "'got' is required"),
        (lambda: ulplab.compare(X, "none.npy", function="x"), ulplab.Error, "none.npy"),
        (lambda: ulplab.check("none.toml"), ulplab.Error, "none.toml"),
        (lambda: ulplab.check({"kernel": "exp"}), TypeError, "the path of a TOML file"),
        (lambda: ulplab.show("exp", "rust"), ulplab.Error, "unknown value 'rust'"),
        (lambda: ulplab.show(["exp", "log"], "ulp"), ulplab.Error, "holds one kernel"),
        (lambda: ulplab.show("exp", name="f"), ulplab.Error, "^'name' names a function"),
    ],
)
def test_bad_input_is_refused(work, error, cause):
    with pytest.raises(error, match=cause):
        work()
