"""How results print and draw."""

import copy
import json
import pickle
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import ulplab

SWEEP = {"dtype": "fp16", "range": (1, 2)}
X = np.float16([2, 3])
SOURCE = "kernel k(x) ~ 1 / x\nreturn rec(x)  # <b>&amp;\n"

# Each with a part of its table, and whether it has a plot.
RESULTS = {
    "measure": (lambda: ulplab.measure("recip:steps=0..1", **SWEEP), "max ULP", True),
    "values": (lambda: ulplab.measure(ulplab.Kernel(SOURCE), dtype="fp16", values=X), "<values>", True),
    "rows": (lambda: ulplab.measure("softmax", dtype="fp16", row=8, sample=4), "plain", False),
    "choose": (lambda: ulplab.choose("recip:seed=table", max_ulp=1, **SWEEP), "cycles", True),
    "optimize": (lambda: ulplab.optimize("recip", max_ulp=1, effort=1, **SWEEP), "cycles", True),
    "fit": (lambda: ulplab.fit("exp", (0, 1), 2, dtype="fp16"), "coefficient", True),
    "explain": (lambda: ulplab.explain(ulplab.Kernel(SOURCE), 1.5), "return rec(x)", False),
    "compare": (lambda: ulplab.compare(X, 1 / X, function="recip"), "<got>", True),
    "check": (lambda: ulplab.check("checks.toml"), "<i>name</i>", False),
    "show": (lambda: ulplab.show("exp"), "instruction", False),
}


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("checks.toml").write_text(
        "[[check]]\nname = '<i>name</i>'\nkernel = 'exp'\ndtype = 'fp16'\nmax_ulp = 1"
    )


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_draws_and_is_still_a_dict(name):
    make, part, has_plot = RESULTS[name]
    result = make()
    plain = json.loads(json.dumps(result))
    copies = [pickle.loads(pickle.dumps(result)), copy.deepcopy(result), copy.copy(result)]
    page = Page(result)
    assert part in page.text
    assert part in str(result)
    assert ("table" in page.tags, "svg" in page.tags) == (True, has_plot)
    # Nothing in it can reach the rest of the notebook, and users' text is no markup.
    assert not page.tags & {"style", "script", "link", "body", "b", "i", "values", "got"}
    assert "id" not in page.attributes
    for one in (result, *copies):
        assert isinstance(one, dict)
        assert (one, repr(one)) == (plain, repr(plain))
        assert (str(one), one._repr_html_()) == (str(result), result._repr_html_())


def test_an_export_is_drawn_as_its_text():
    result = ulplab.show("exp", "c", target="x86-avx512")
    assert result["source"] in Page(result).text


@pytest.mark.parametrize("name", ["check", "explain", "rows"])
def test_a_result_draws_the_words_that_it_prints_in_their_order(name):
    result = RESULTS[name][0]()
    drawn = re.sub(r"[\s:]", "", Page(result).text)
    assert drawn == re.sub(r"[\s:]", "", str(result))


def test_print_gives_the_commands_text(command_text):
    result = ulplab.measure("recip", **SWEEP)
    assert f"{result}\n" == command_text("measure", "recip", "--dtype", "fp16", "--range", "1:2")


@pytest.mark.parametrize(
    "make",
    [
        lambda **columns: ulplab.measure("recip", **SWEEP, **columns),
        lambda **columns: ulplab.choose("recip:seed=table", max_ulp=1, **SWEEP, **columns),
        lambda **columns: ulplab.check("checks.toml", **columns),
    ],
)
def test_columns_choose_what_is_drawn_and_leave_the_dict(make):
    usual, chosen = make(), make(columns=["max_rel", "cycles"])
    assert chosen == usual
    assert str(chosen) != str(usual)
    assert Page(chosen).text != Page(usual).text
    with pytest.raises(ulplab.Error, match="did you mean 'cycles'"):
        make(columns="cylces")


def test_the_plot_is_the_one_that_the_command_writes():
    ulplab.measure("recip", plot="plot.svg", **SWEEP)
    html = ulplab.measure("recip", **SWEEP)._repr_html_()
    tips = [part.partition("</title>")[0] for part in Path("plot.svg").read_text().split("<title>")[2:]]
    assert len(tips) > 100
    assert [tip for tip in tips if tip not in html] == []


def test_a_result_never_draws_the_plot_of_a_file_that_has_changed():
    file = Path("k.ulp")
    file.write_text(SOURCE)
    drawn, undrawn = (ulplab.measure(file, **SWEEP) for _ in range(2))
    first = drawn._repr_html_()
    for change in (lambda: file.write_text(SOURCE.replace("rec(x)", "1 / x")), file.unlink):
        change()
        assert drawn._repr_html_() == first
        page = Page(undrawn)
        assert ("table" in page.tags, "svg" in page.tags) == (True, False)
        assert "a file has changed" in page.text


def test_the_plot_of_a_devices_outputs_does_not_name_their_model():
    plot = ulplab.compare(X, 1 / X, kernel="recip")._repr_html_().partition("<svg")[2].partition("</svg>")[0]
    assert ("&lt;got&gt;" in plot, "recip:" in plot) == (True, False)


def test_drawing_repeats_no_warning():
    with pytest.warns(ulplab.KernelWarning, match="underflows"):
        result = ulplab.measure(ulplab.Kernel("kernel k(x) ~ x; return x + 1e-10"), **SWEEP)
    assert "svg" in Page(result).tags


def test_a_library_can_rebuild_a_result_from_its_items():
    result = ulplab.show("exp")
    rebuilt = type(result)(result.items())
    assert (rebuilt, str(rebuilt), rebuilt._repr_html_()) == (result, repr(result), None)
