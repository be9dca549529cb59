"""The licences in the wheel that scripts/build-python installed."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBS = Path(importlib.metadata.distribution("ulplab").locate_file("ulplab.libs"))
LICENCES = LIBS / "licences"

on_debian = pytest.mark.skipif(not shutil.which("dpkg-query"), reason="only Debian builds a bundled wheel")


@on_debian
def test_each_bundled_library_is_listed_with_its_notice_and_its_source():
    index = (LICENCES / "README.txt").read_text()
    listed = re.findall(r"^(\S+): bundled as (\S+)\n  source: \S+=\S+$", index, re.M)
    assert sorted(file for _, file in listed) == sorted(path.name for path in LIBS.glob("*.so*"))
    assert [name for name, _ in listed if not (LICENCES / name / "copyright").read_text().strip()] == []


@on_debian
@pytest.mark.parametrize(
    ("files", "words"),
    [
        ("libmpfr[0-9]*/copyright", "GNU Lesser General Public License"),
        ("libgmp[0-9]*/copyright", "GNU Lesser General Public License"),
        ("libboost*/copyright", "Boost Software License"),
        ("libeigen3-dev/copyright", "Mozilla Public License Version 2.0"),
        ("libcli11-dev/copyright", "Henry Schreiner"),
        ("nlohmann-json3-dev/copyright", "Niels Lohmann"),
        ("nanobind/LICENSE", "Wenzel Jakob"),
        ("nanobind/from-headers.txt", "Thibaut Goetghebuer-Planchon"),  # robin-map
        ("common-licenses/GPL-3", "TERMS AND CONDITIONS"),  # the LGPL only adds to it
    ],
)
def test_a_licence_that_is_known_to_be_needed_is_there(files, words):
    assert any(words in path.read_text() for path in LICENCES.glob(files))


@on_debian
def test_every_text_that_a_notice_points_to_is_there():
    notices = "".join(path.read_text() for path in LICENCES.glob("*/copyright"))
    named = set(re.findall(r"common-licenses/[\w.-]*\w", notices))
    assert "common-licenses/LGPL-3" in named
    assert [name for name in named if not (LICENCES / name).is_file()] == []


def refusal(build, libs):
    command = [sys.executable, ROOT / "scripts/wheel_licences.py", build, libs]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert not (libs / "licences").exists()
    return done.stderr


@on_debian
def test_a_library_that_is_not_the_one_in_a_package_is_refused(tmp_path):
    [mpfr] = LIBS.glob("libmpfr-*")
    name = re.sub("-[0-9a-f]{8}", "-00000000", mpfr.name)
    (tmp_path / name).touch()
    assert f"No Debian package has the library {name}" in refusal(tmp_path, tmp_path)


@on_debian
def test_a_header_from_no_package_is_refused(tmp_path):
    (tmp_path / "libs").mkdir()
    (tmp_path / "stray.h").touch()
    (tmp_path / "build.ninja").write_text(
        "rule compile\n"
        "  command = c++ -x c++ -c stray.h -MD -MF a.d -o a.o\n"
        "  depfile = a.d\n"
        "  deps = gcc\n"
        "build a.o: compile\n"
    )
    subprocess.run(["ninja", "-C", tmp_path], check=True)
    assert re.match(r"No package has \S+/stray\.h", refusal(tmp_path, tmp_path / "libs"))


def test_the_manual_shows_the_ci_recipe_as_it_ships():
    assert (ROOT / "examples/ci/github-actions.yml").read_text() in (ROOT / "docs/install.md").read_text()
