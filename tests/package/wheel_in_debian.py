"""The wheel in a fresh Debian root, beside the build outside. `scripts/wheel --test` runs this, as root."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

from debian_root import NOBODY, fresh_root, in_root, output_of

ROOT = Path(__file__).parents[2]
STAGE = Path(sys.prefix).parent / "stage"
SITE = f"/home/user/venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
INSTALL = "pip install --quiet --no-index --find-links /wheels"

# Each must print the same and write the same files as the release build.
SCRIPTS = [
    "ulplab",
    "ulplab --version",
    "ulplab overview --format json",
    "ulplab table --format json",
    "ulplab list",
    "ulplab measure exp gelu --dtype fp16,bf16 --target ascend-910b,chip.toml --format json",
    "ulplab measure examples/recip.ulp --range 1:2 --plot plot.svg --html page.html",
    "ulplab measure sin --dtype fp16 --oracle mpfr --format json",
    "ulplab measure softmax --row 64 --dtype bf16 --format json",
    "ulplab measure 'libm.so.6#sqrtf' --function sqrt --dtype fp16 --format json",
    "ulplab eval sinh:method=native 0 -89 1e-4",
    "ulplab explain examples/sinh_naive.ulp 89",
    "ulplab show exp --dtype fp16 && ulplab show exp --dtype fp16 --as ulp",
    "ulplab show exp --dtype fp16 --as ascendc && ulplab show exp --target x86-avx512 --as c",
    "ulplab choose rsqrt --dtype fp16 --max-ulp 1 --format json",
    "ulplab optimize 1/x --dtype bf16 --max-ulp 1 --effort 1 --output found.ulp",
    "ulplab fit exp --range -0.25:0.25 --degree 2/2 --format json",
    "ulplab inputs --dtype fp16 --output in.npy && ulplab run tanh --input in.npy --output out.npy",
    "ulplab compare --input x.npy --got y.safetensors --function exp --standard cann --format json",
    "ulplab run exp --input six_deflated.npz:x --output out.txt",
    "ulplab check checks.toml --baseline baseline.toml --update-baseline new.toml --format json",
    "ulplab report experiment.toml --out out",
    "python tour.py",
]


def with_samples(folder):
    shutil.copytree(ROOT / "tests/released/files", folder)
    shutil.copytree(ROOT / "tests/dump/files", folder, dirs_exist_ok=True)
    shutil.copy(Path(__file__).with_name("tour.py"), folder)
    return folder


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def bash(before, script, status=0):
    command = [*before, "bash", "-e", "-o", "pipefail", "-c", script]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def root():
    with fresh_root(ROOT / "build-debian-root") as root:
        shutil.copytree(STAGE / "wheels", root / "wheels")
        (root / "home/user").mkdir()
        os.chown(root / "home/user", NOBODY, NOBODY)
        bash(in_root(root, "/home/user"), f"python3 -m venv venv && {INSTALL} /wheels/ulplab-*.whl")
        yield root


@pytest.fixture
def folder(root, tmp_path):
    """A folder in the root with the samples, and with the examples that the wheel installed."""
    folder = with_samples(root / "home/user" / tmp_path.name)
    shutil.copytree(root / "home/user/venv/share/ulplab/examples", folder / "examples")
    output_of("chown", "--recursive", f"{NOBODY}:{NOBODY}", folder)
    return folder


@pytest.fixture
def inside(root, folder):
    return lambda script, status=0: bash(in_root(root, f"/{folder.relative_to(root)}"), script, status)


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """Variables that select the release build, and the package with this machine's own libraries."""
    site = tmp_path_factory.mktemp("site")
    [unbundled] = STAGE.glob("unbundled/*.whl")
    options = ["--no-index", "--no-compile", "--find-links", STAGE / "wheels", "--target", site]
    output_of(sys.executable, "-m", "pip", "install", *options, unbundled)
    return [
        f"PATH={ROOT}/build:{sys.prefix}/bin:/usr/bin",
        f"PYTHONPATH={site}",
        f"ULPLAB_CACHE={site}/cache",
    ]


def test_the_root_has_no_compiler_and_none_of_the_packages_of_the_build(inside):
    assert inside("compgen -c | grep -E '^(cc|c\\+\\+|gcc|g\\+\\+|clang|as$|ld$)'", status=1).stdout == ""
    packages = inside("dpkg-query --show --showformat='${Package}\\n'").stdout.split()
    assert "python3-venv" in packages
    assert [name for name in packages if re.search("-dev$|^lib(mpfr|hwy|tbb|toml|fmt|zip)", name)] == []


@pytest.mark.parametrize("binary", ["ulplab.scripts/ulplab", "ulplab/_core.*.so"])
def test_only_the_libraries_of_every_linux_come_from_outside_the_wheel(inside, binary):
    # Debian's base system has GMP, bzip2 and OpenSSL, so running the wheel would not show that it lacks one.
    loaded = dict(re.findall(r"(\S+)\.so\S* => (\S+)", inside(f"ldd {SITE}/{binary}").stdout))
    foreign = {name for name, path in loaded.items() if not path.startswith(SITE)}
    assert {"libc", "libstdc++"} <= foreign <= {"libc", "libstdc++", "libm", "libgcc_s", "libz"}


def test_every_command_is_tried(inside):
    listed = re.search(r"(?i)commands:\n((?:  .*\n)+)", inside("ulplab --help").stdout)[1]
    tried = re.findall(r"ulplab ([a-z]+)", "\n".join(SCRIPTS))
    assert set(tried) == set(re.findall(r"^  (\w+)", listed, re.M))


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_results_are_those_of_the_build_outside(script, inside, folder, outside, tmp_path):
    twin = with_samples(tmp_path / "twin")
    shutil.copytree(ROOT / "examples", twin / "examples")
    samples = files_in(twin)
    want = bash(["env", f"--chdir={twin}", *outside], script).stdout
    assert want or files_in(twin) != samples
    assert inside(script).stdout == want
    assert files_in(folder) == files_in(twin)


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("ulplab measure examples/ascendc/SinhCustom --function sinh", 2),
        ("ulplab eval exported_sinh.cpp 1", 2),
        ("ulplab explain exported_sinh.cpp 1", 2),
        ("ulplab run examples/ascendc/SinhCustom --input x.npy --output out.npy", 2),
        ("""printf '[[check]]\\nkernel="exported_sinh.cpp"\\nmax_ulp=1' >a.toml; ulplab check a.toml""", 2),
        ("""python -c 'import ulplab; ulplab.measure("exported_sinh.cpp")'""", 1),
    ],
)
def test_an_ascend_c_operator_asks_for_a_compiler(inside, script, status):
    last_line = inside(script, status).stderr.splitlines()[-1]
    assert re.match(r"ulplab(\.Error)?: .*(Sinh|sinh).* needs a C\+\+ compiler.*install g\+\+", last_line)


@pytest.mark.parametrize(
    ("options", "command"),
    [
        ("--user", "/tmp/home/.local/bin/ulplab"),
        ("--target 'a b'", "PYTHONPATH='a b' 'a b/bin/ulplab'"),
    ],
)
def test_the_command_works_outside_a_virtual_environment(inside, options, command):
    # Debian's own Python has no pip, so it runs the one that venv would install.
    pip = "/usr/bin/python3 /usr/share/python-wheels/pip-*.whl"
    install = f"$(echo {pip})/{INSTALL} --break-system-packages --no-deps {options} /wheels/ulplab-*.whl"
    printed = inside(f"export HOME=/tmp/home; {install}; {command} --version").stdout
    assert printed == output_of(ROOT / "build/ulplab", "--version")


def test_a_closed_pipe_ends_the_command_quietly(inside):
    done = inside("ulplab inputs --dtype fp16 --output /dev/stdout | true", status=141)
    assert done.stderr == ""


def test_a_processor_with_only_sse2_gives_the_same_results(root):
    arguments = ["measure", "exp", "recip", "--dtype", "fp16,bf16", "--at-bounds", "--format", "json"]
    oldest = ["qemu-x86_64", "-cpu", "qemu64,-sse3,-cx16,-lahf-lm"]
    emulated = output_of(*oldest, f"{root}{SITE}/ulplab.scripts/ulplab", *arguments)
    assert json.loads(emulated) == json.loads(output_of(ROOT / "build/ulplab", *arguments))


def test_the_ci_recipe_passes_a_right_kernel_and_fails_a_worse_one(inside, folder):
    recipe = (folder / "examples/ci/github-actions.yml").read_text()
    step = "GITHUB_STEP_SUMMARY=summary.md\n" + textwrap.dedent(
        re.search(r"run: \|\n((?: {10}.*\n)+)", recipe)[1]
    )
    (folder / "checks.toml").write_text('[[check]]\nkernel = "my.ulp"\ndtype = "fp16"\nmax_ulp = 1\n')
    inside("ulplab show sinh --dtype fp16 --as ulp >my.ulp")
    inside("ulplab check checks.toml --update-baseline baseline.toml")
    for kernel, failures in (("sinh", 0), ("sinh:method=native,compute=fp16", 1)):
        inside(
            f"rm -f summary.md; ulplab show {kernel} --dtype fp16 --as ulp >my.ulp; {step}", status=failures
        )
        assert len(ElementTree.parse(folder / "ulplab.xml").findall(".//testcase[failure]")) == failures
        assert re.search(r"^\|.*my\.ulp", (folder / "summary.md").read_text(), re.M)
