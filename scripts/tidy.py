"""Runs clang-tidy over every C++ source and test file, with the flags of the release build.

Most of its time goes into headers, so it reads many files together. They are joined into one file
and not included, since the analyser and the checks for unused code look only at the main file.
"""

import bisect
import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import nanobind  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
RELEASED = ROOT / "tests/released/files"  # users' files, which must stay as they are


@dataclass
class Unit:
    sources: list[Path]
    flags: list[str]


def compiled_units() -> dict[str, Unit]:
    """What the release build compiles, by object file, less the sources that it generates."""
    found = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        words = shlex.split(entry["command"])
        included = re.findall(r'^#include "(.*\.cpp)"', file.read_text(), re.MULTILINE)
        sources = [Path(name) for name in included] if file.parent.name == "Unity" else [file]
        output = words.index("-o")
        found[words[output + 1]] = Unit([s for s in sources if not s.is_relative_to(BUILD)], words[1:output])
    return found


def units() -> list[Unit]:
    compiled = compiled_units()
    # This target includes every header, so its flags suit any source of the library.
    flags = next(unit.flags for name, unit in compiled.items() if "all_headers" in name)
    modules = [
        unit for name, unit in compiled.items() if name.startswith("CMakeFiles/") and "/Unity/" in name
    ]
    tests = [unit for name, unit in compiled.items() if "/ulplab_tests.dir/" in name]
    split = len(modules) * 2 // 3
    found = [
        Unit([source for unit in group for source in unit.sources], its_flags)
        for group, its_flags in (
            (modules[:split], flags),
            (modules[split:], flags),
            (tests, max((unit.flags for unit in tests), key=len)),
        )
    ]
    joined = {source for unit in found for source in unit.sources}
    found += [unit for unit in compiled.values() if not joined.issuperset(unit.sources)]

    # The release build leaves out the Python module and the project that tests the installed package.
    python = ["-isystem", nanobind.include_dir(), "-isystem", sysconfig.get_path("include")]
    for folder in ("lib/python", "tests/package/consumer"):
        found.append(Unit(sorted((ROOT / folder).glob("*.cpp")), flags + python))
    return found


def findings(number: int, unit: Unit) -> str:
    """What clang-tidy prints for a unit, with each place given in the file that it comes from."""
    joined = BUILD / f"tidy/{number}.cpp"
    texts = [source.read_text() for source in unit.sources]
    joined.write_text("".join(texts))
    starts = [sum(text.count("\n") for text in texts[:index]) for index in range(len(texts))]

    def place(match: re.Match[str]) -> str:
        index = bisect.bisect_left(starts, int(match[1])) - 1
        return f"{unit.sources[index]}:{int(match[1]) - starts[index]}"

    file = joined if len(texts) > 1 else unit.sources[0]
    command = ["clang-tidy", "--quiet", str(file), "--", *unit.flags]
    done = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return ""
    return re.sub(re.escape(str(joined)) + r":(\d+)", place, done.stdout or done.stderr) or f"{file} failed\n"


def main() -> int:
    (BUILD / "tidy").mkdir(exist_ok=True)
    # The longest go first, so that the cores finish together.
    work = sorted(units(), key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    ours = {file for folder in ("lib", "tests") for file in (ROOT / folder).rglob("*.cpp")}
    missed = ours - {source for unit in work for source in unit.sources}
    problems = [
        f"{file} is in no target, so it cannot be linted\n"
        for file in sorted(missed)
        if not file.is_relative_to(RELEASED)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems += pool.map(findings, range(len(work)), work)
    print("".join(problems), end="")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
