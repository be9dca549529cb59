"""The order of the modules, which the build enforces."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULES = re.findall(r"^ulplab_module\((\w+)\b[^/]", (ROOT / "CMakeLists.txt").read_text(), re.M)


def can_include(module, header):
    """Whether the release build's command for the module finds the header."""
    commands = json.loads((ROOT / "build/compile_commands.json").read_text())
    words = shlex.split(next(c["command"] for c in commands if f"/ulplab_{module}.dir/" in c["command"]))
    flags = words[: words.index("-o")]
    text = f'#if !__has_include("ulplab/{header}")\n#error\n#endif\n'
    done = subprocess.run([*flags, "-E", "-x", "c++", "-"], input=text, capture_output=True, text=True)
    return done.returncode == 0


def a_header_of(module):
    return f"{module}/{min((ROOT / 'lib/ulplab' / module).glob('*.h')).name}"


def test_each_folder_is_a_module_with_a_namespace_and_a_row_in_the_manual():
    assert sorted(MODULES) == sorted(path.name for path in (ROOT / "lib/ulplab").iterdir() if path.is_dir())
    rows = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert rows[: len(MODULES)] == MODULES
    for module in MODULES:
        opening = rf"^namespace ulplab::(inline )?{module}(::HWY_NAMESPACE)? {{"
        for header in (ROOT / "lib/ulplab" / module).glob("*.h"):
            assert re.search(opening, header.read_text(), re.M), header


@pytest.mark.parametrize("module", MODULES)
def test_a_module_finds_its_own_headers_and_none_of_a_later_one(module):
    assert can_include(module, a_header_of(module))
    assert [
        later for later in MODULES[MODULES.index(module) + 1 :] if can_include(module, a_header_of(later))
    ] == []


def test_only_request_finds_the_headers_of_ascendc():
    for header in ("ascendc/operator.h", "ascendc/core/plan.h"):
        assert [module for module in MODULES if can_include(module, header)] == ["ascendc", "request"]


def test_the_simulator_finds_no_recipe():
    assert not any(can_include(module, "kernels/registry.h") for module in ("lower", "exec", "score"))
