import doctest
import importlib.metadata
import importlib.resources
import math
import sys
import typing

import ml_dtypes
import numpy as np
import pytest

import ulplab


def test_measure_agrees_with_the_independent_model():
    result = ulplab.measure("recip:compute=fp16,steps=1,form=classic", dtype=np.float16, range=(1, 2))
    assert result["inputs"] == 1025
    assert result["misrounded"] == 346
    assert result["ulp"]["max"] == pytest.approx(1.6675, abs=1e-4)
    assert result["ulp"]["worst"]["input"] == ["0x3c89"]


@pytest.mark.parametrize(
    ("name", "subject", "keywords", "options"),
    [
        (
            "measure",
            "recip:steps=0..1",
            {"dtype": ["half", ml_dtypes.bfloat16], "target": ("textbook", "ascend-950"), "tile": 256},
            "--dtype fp16,bf16 --target textbook,ascend-950 --tile 256",
        ),
        (
            "measure",
            "div:method=native",
            {"range": [(1, 2), "-4:-2"], "sample": 1e3, "at_bounds": True, "ftz": False, "threads": None},
            "--range 1:2 --range -4:-2 --sample 1000 --at-bounds",
        ),
        (
            "measure",
            "libm.so.6#sinhf",
            {"function": "sinh", "dtype": np.dtype(">f2"), "standard": "cann", "range": (-np.inf, 0.1)},
            "--function sinh --dtype fp16 --standard cann --range -inf:0.1",
        ),
        (
            "choose",
            "recip:seed=table",
            {"max_ulp": 1, "dtype": "fp16", "range": "1:2"},
            "--max-ulp 1 --dtype fp16 --range 1:2",
        ),
        (
            "fit",
            "sin",
            {"range": ("-pi/4", "pi/4"), "degree": 5, "terms": "odd", "pin": [1], "coefficients": "fp16"},
            "--range -pi/4:pi/4 --degree 5 --terms odd --pin 1 --coefficients fp16",
        ),
        (
            "fit",
            "tanh",
            {"range": (-4, 4), "degree": "3/2", "error": "ulp", "weight": "1+x^2", "dtype": "fp16"},
            "--range -4:4 --degree 3/2 --error ulp --weight 1+x^2 --dtype fp16",
        ),
    ],
)
def test_a_result_is_the_commands_json(name, subject, keywords, options, command_json):
    assert getattr(ulplab, name)(subject, **keywords) == command_json(name, subject, *options.split())


def test_a_range_holds_the_very_floats_that_end_it():
    end = np.float32(0.1)
    assert ulplab.measure("recip", range=(end, np.nextafter(end, np.float32(1))))["inputs"] == 2
    assert ulplab.measure("recip", range=np.array([end, end]))["inputs"] == 1


def test_a_page_has_the_command_that_makes_it_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ulplab.measure("recip", dtype="fp16", ftz=True, html="page.html")
    assert "ulplab measure recip --dtype fp16 --ftz --html page.html" in (tmp_path / "page.html").read_text()


def test_a_budget_that_nothing_meets_has_no_best():
    choice = ulplab.choose("recip:seed=table,steps=0..1", max_ulp=0.1, dtype="fp16", range=(1, 2))
    assert choice["best"] is None
    assert choice["closest"]["ulp"]["max"] > 0.1


def test_fit_gives_the_known_minimax_error():
    # Sollya's figure.
    half = math.log(2) / 2
    fitted = ulplab.fit("exp", (-half, half), 3, dtype="fp16")
    assert fitted["max_error"] == pytest.approx(7.4781e-5, rel=1e-4)


def test_what_the_command_warns_of_is_a_warning_at_the_callers_line(tmp_path, capfd):
    kernel = tmp_path / "tiny, é.ulp"
    kernel.write_text("kernel k(x) ~ x\nreturn x + 1e-10\n")
    for work in (lambda: ulplab.measure(kernel, dtype="fp16"), lambda: ulplab.run(kernel, np.float16([1]))):
        with pytest.warns(ulplab.KernelWarning, match="1e-10 underflows") as caught:
            work()
        assert caught[0].filename == __file__
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("kernel", "keywords", "error", "cause"),
    [
        ("recpi", {}, ulplab.Error, "did you mean 'recip'"),
        ("--help", {}, ulplab.Error, "--help"),
        ("a\0.ulp", {}, ulplab.Error, "NUL"),
        ("a\udcff.ulp", {}, ulplab.Error, "not UTF-8"),
        (None, {}, TypeError, "None"),
        ("exp", {"dtpye": "fp16"}, TypeError, "did you mean 'dtype'"),
        (np.exp, {}, TypeError, "give its outputs to assert_ulp"),
        ("exp", {"function": ["exp", "log"]}, TypeError, "a name or an expression"),
        ("recip", {"steps": 2}, TypeError, "goes in its string, as in 'NAME:steps=2'"),
        ("exp", {"format": "csv"}, TypeError, "unknown keyword 'format'"),
        ("exp", {"dtype": np.float64}, ulplab.Error, "float64"),
        ("exp", {"dtype": []}, ulplab.Error, "dtype"),
        ("exp", {"ftz": "no"}, TypeError, "True or False"),
        ("exp", {"range": (1, 2, 3)}, TypeError, "LO:HI"),
        ("exp", {"range": (2, 1)}, ulplab.Error, "2:1"),
        ("exp", {"sample": -1}, ulplab.Error, "whole number"),
        ("exp", {"threads": True}, TypeError, "True"),
    ],
)
def test_bad_input_is_refused(kernel, keywords, error, cause):
    with pytest.raises(error, match=cause):
        ulplab.measure(kernel, **keywords)


def test_the_examples_in_the_docstrings_hold():
    modules = [module for name, module in sys.modules.items() if name.startswith("ulplab._")]
    results = [doctest.testmod(module, extraglobs={"np": np}) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) >= 7


def test_nothing_is_public_but_what_is_listed():
    assert {name for name in dir(ulplab) if name[0] != "_"} == set(ulplab.__all__) - {"__version__"}


@pytest.mark.skipif(sys.version_info < (3, 11), reason="typing has no Unpack")
def test_annotations_can_be_read_at_run_time():
    assert typing.get_type_hints(ulplab.measure)["return"] == dict[str, typing.Any]
    assert "options" in typing.get_type_hints(ulplab.run)


def test_the_package_has_its_version_and_its_types():
    assert ulplab.__version__ == importlib.metadata.version("ulplab")
    assert {"py.typed", "_core.pyi"} <= {file.name for file in importlib.resources.files("ulplab").iterdir()}


@pytest.mark.parametrize(
    ("command", "typed", "named"),
    [
        ("measure", "MeasureOptions", ""),
        ("choose", "SweepOptions", "max_ulp max_rel max_abs max_cycles allow"),
        ("optimize", "OptimizeOptions", ""),
        ("fit", "FitOptions", "range degree max_error"),
        ("run", "RunOptions", "dtype"),
        ("explain", "ExplainOptions", ""),
        ("compare", "CompareOptions", "input got"),
        ("check", "CheckOptions", ""),
        ("show", "ShowOptions", "as"),
    ],
)
def test_every_option_of_a_command_has_a_typed_keyword(command, typed, named):
    declared = {*getattr(ulplab._options, typed).__annotations__, *named.split()}
    assert declared == set(ulplab._options.keywords_of(command))


def test_optimize_writes_the_kernel_that_it_returns(tmp_path):
    file = tmp_path / "found.ulp"
    found = ulplab.optimize("log1p", max_ulp=1, dtype="fp16", effort=1, seed=2, output=file)
    assert file.read_text() == found["best"]["source"]
    again = ulplab.measure(file, dtype="fp16", at_bounds=True)
    assert again["at_bounds"]["ulp"]["max"] <= 1
    assert again["cycles"] == found["best"]["cycles"]
