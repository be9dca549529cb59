"""The installed packages, as a user's project meets them."""

import importlib.metadata
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, status=0):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    assert done.returncode == status, done.stdout
    return done.stdout


def configure_consumer(folder, *options):
    shutil.copytree(Path(__file__).parent / "consumer", folder, dirs_exist_ok=True)
    run("cmake", "-S", folder, "-B", folder / "build", "-GNinja", *options)
    return folder / "build"


def test_a_project_outside_the_tree_builds_and_runs(prefix, tmp_path):
    # A user needs none of the header-only libraries that ulplab was built with.
    unused = [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "Eigen3", "CLI11", "nlohmann_json")
    ]
    build = configure_consumer(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", *unused)
    run("cmake", "--build", build)
    run("ctest", "--test-dir", build, "--no-tests=error")
    call = (
        "import ctypes as c, sys; f = c.CDLL(sys.argv[1]).max_ulp_after; f.restype = c.c_double; print(f(1))"
    )
    # The independent model's figure.
    assert float(run(sys.executable, "-c", call, build / "libconsumer.so")) == pytest.approx(1.6675, abs=1e-4)


def test_add_subdirectory_gives_the_same_targets_and_no_tests_or_installs(tmp_path):
    build = configure_consumer(tmp_path, f"-DCHECKOUT={ROOT}", "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON")
    # The library itself is the one that the other tests link.
    compile_consumer = run(
        "ninja", "-C", build, "-t", "commands", "-s", "CMakeFiles/consumer.dir/consumer.cpp.o"
    )
    run("env", "--chdir", build, *shlex.split(compile_consumer))
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_the_installed_headers_are_those_documented_and_stand_alone(prefix):
    headers = {f"ulplab/{path.name}": path for path in (prefix / "include/ulplab").glob("*.h")}
    assert set(headers) == set(re.findall(r"^\| `(ulplab/\w+\.h)`", (ROOT / "docs/api.md").read_text(), re.M))
    assert [path.name for path in (prefix / "include/ulplab").iterdir() if path.is_dir()] == ["ascendc"]
    for path in headers.values():
        included = re.findall(r"#include [<\"](.*)[>\"]", path.read_text())
        assert {name for name in included if "." in name} <= {*headers, "gmock/gmock.h"}
        run("c++", "-std=c++20", "-fsyntax-only", "-w", "-I", prefix / "include", "-x", "c++", path)


def test_nothing_installed_names_the_checkout(prefix):
    from_pip = [file.locate() for file in importlib.metadata.files("ulplab")]
    # pip itself records where it put things.
    from_pip = [path for path in from_pip if path.suffix != ".pyc" and path.parent.suffix != ".dist-info"]
    files = [path for path in (*prefix.rglob("*"), *from_pip) if path.is_file()]
    # It also writes the path of Python into the first line of the launcher.
    files = [path for path in files if path.name != "ulplab" or not path.read_bytes().startswith(b"#!")]
    assert [path.name for path in files].count("ulplab") == 2
    assert [path for path in files if f"{ROOT}/".encode() in path.read_bytes()] == []


def test_missing_libraries_are_named_as_debian_packages(tmp_path):
    missing = ["-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"]
    printed = run("cmake", "-S", ROOT, "-B", tmp_path, "-GNinja", *missing, status=1)
    assert "apt-get install libhwy-dev libfmt-dev\n" in printed
