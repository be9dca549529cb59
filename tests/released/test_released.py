"""Files and programs that were made with ulplab 0.1.0, which every later release must take.

Never edit or regenerate anything in files/. If a test here fails, the change breaks what users have.
"""

import csv
import json
import math
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = Path(__file__).parent / "files"
COMMANDS = [json.loads(line) for line in (FILES / "commands.jsonl").read_text().splitlines()]

# The one stored text that a release may word differently.
REWORDED = {"/results/0/loss/message"}

# The experiment's max ULP and misrounded count. On textbook they come from the independent model's file. That
# model does not know my-chip, so these are what ulplab 0.1.0 printed.
TEXTBOOK_RECIP = ["recip", "textbook", "fp16", "fp16"]
MY_CHIP = {
    ("my-chip", "classic", 0): (11.0075, 909),
    ("my-chip", "classic", 1): (1.2649, 255),
    ("my-chip", "classic", 2): (1.2408, 173),
    ("my-chip", "classic", 3): (1.1940, 166),
    ("my-chip", "residual", 0): (11.0075, 909),
    ("my-chip", "residual", 1): (0.5187, 12),
    ("my-chip", "residual", 2): (0.5002, 1),
    ("my-chip", "residual", 3): (0.5002, 1),
}


@pytest.fixture
def run(tmp_path):
    """Runs a command in a copy of the released files, expects exit status 0, and gives what it printed."""
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout

    return run


@pytest.fixture
def ulplab(run, prefix):
    """Gives the JSON of the installed command."""
    return lambda line: json.loads(run(prefix / "bin/ulplab", *shlex.split(line), "--format", "json"))


def is_same(stored, got, path):
    if path in REWORDED:
        return isinstance(got, str) and got != ""
    # A mean is summed from the screen's values, so its last digits depend on the host's libm.
    if path.endswith("/ulp/mean"):
        return isinstance(got, float) and math.isclose(got, stored, rel_tol=1e-8)
    # As text, 1 differs from 1.0 and from True, and 0.0 from -0.0.
    return repr(got) == repr(stored)


def differences(stored, got, path=""):
    """Yields each place where `got` lacks a stored key or has another value. New keys are allowed."""
    if isinstance(stored, dict) and isinstance(got, dict):
        for key, value in stored.items():
            if key in got:
                yield from differences(value, got[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is missing"
    elif isinstance(stored, list) and isinstance(got, list) and len(stored) == len(got):
        for index, (value, other) in enumerate(zip(stored, got, strict=True)):
            yield from differences(value, other, f"{path}/{index}")
    elif not is_same(stored, got, path):
        yield f"{path} was {stored!r} and is {got!r}"


@pytest.mark.parametrize(
    "got",
    [
        {"b": 0.0},
        {"a": None, "b": 0.0},
        {"a": [], "b": 0.0},
        {"a": [1, 1], "b": 0.0},
        {"a": [True], "b": 0.0},
        {"a": [1], "b": -0.0},
        {"a": [1], "b": 5e-324},
    ],
    ids=json.dumps,
)
def test_the_comparison_finds_any_change_but_a_new_key(got):
    stored = {"a": [1], "b": 0.0}
    assert list(differences(stored, {**stored, "new": 1})) == []
    assert len(list(differences(stored, got))) == 1


@pytest.mark.parametrize("stored", COMMANDS, ids=lambda stored: " ".join(stored["command"].split()[:2]))
def test_a_command_gives_every_stored_key_its_stored_value(ulplab, stored):
    assert list(differences(stored["json"], ulplab(stored["command"]))) == []


def test_the_checks_pass_with_the_bits_and_targets_of_the_baseline(ulplab):
    report = ulplab("check checks.toml --baseline baseline.toml")
    assert report["passed"]
    changes = [(row["change"], row["bits_changed"], row["target_changed"]) for row in report["baseline"]]
    assert changes == [("same", False, False)] * (FILES / "baseline.toml").read_text().count("[[result]]")


def test_the_experiment_gives_its_answers(ulplab, tmp_path):
    ulplab("report experiment.toml --out out")
    [question] = json.loads((tmp_path / "out/experiment.json").read_text())["questions"]
    results = {(r["target"], r["params"]["form"], r["params"]["steps"]): r for r in question["results"]}
    answers = [(group["met"], question["results"][group["result"]]) for group in question["groups"]]
    # On both targets, one residual step is enough, and three classic steps come closest.
    assert answers == [
        (met, results[target, form, steps])
        for target in ("textbook", "my-chip")
        for met, form, steps in ((False, "classic", 3), (True, "residual", 1))
    ]

    expected = dict(MY_CHIP)
    for row in csv.DictReader((ROOT / "data/expected/newton.csv").read_text().splitlines()):
        if [row[key] for key in ("function", "target", "dtype", "compute")] == TEXTBOOK_RECIP:
            key = ("textbook", row["form"], int(row["steps"]))
            expected[key] = (float(row["max_ulp"]), int(row["misrounded"]))
    assert {key: (round(r["ulp"]["max"], 4), r["misrounded"]) for key, r in results.items()} == expected


def test_the_exported_operator_measures_as_the_kernel_it_came_from(ulplab, tmp_path):
    kernel = re.search(r"Exported by ulplab from (\S+)", (FILES / "exported_sinh.cpp").read_text())[1]
    source = ulplab(f"measure {kernel} --dtype fp16")
    exported = ulplab("measure exported_sinh.cpp")
    same = ("function", "dtype", "target", "inputs", "ulp", "distance", "faults", "special_values", "cycles")
    assert {key: exported[key] for key in same} == {key: source[key] for key in same}
    assert exported["operator"]["findings"] == []

    # The digest covers every output bit. The baseline's first sinh is that kernel, in fp16 on ascend-910b.
    (tmp_path / "own.toml").write_text('[[check]]\nkernel = "exported_sinh.cpp"\nmax_ulp = 0.52\n')
    ulplab("check own.toml --update-baseline own_baseline.toml")
    digest = re.compile(r'function = "sinh".*?digest = "(\w+)"', re.DOTALL)
    got = digest.search((tmp_path / "own_baseline.toml").read_text())[1]
    assert got == digest.search((FILES / "baseline.toml").read_text())[1]


def test_the_python_script_runs(run):
    run(sys.executable, "user_script.py")


def test_the_cpp_program_builds_against_the_installed_package_and_runs(run, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\n"
        "project(user CXX)\n"
        "find_package(ulplab 0.1 REQUIRED)\n"
        "add_executable(user_program user_program.cpp)\n"
        "target_link_libraries(user_program PRIVATE ulplab::ulplab)\n"
    )
    run("cmake", "-B", "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    run(tmp_path / "build/user_program")
