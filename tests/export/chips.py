"""Compiles and runs what `ulplab show --as c` writes."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from unittest import SkipTest

ULPLAB = Path(__file__).parents[2] / "build" / "ulplab"
FUNCTIONS = (
    *("recip", "rsqrt", "sqrt", "div", "exp", "exp2", "expm1", "log", "log2"),
    *("sinh", "cosh", "tanh", "sigmoid", "silu", "erf", "gelu", "sin", "cos"),
)


def needs(*programs):
    for program in programs:
        if shutil.which(program) is None:
            raise SkipTest(f"{program} is not installed; scripts/install-packages --test installs it")


def needs_avx512():
    if "avx512f" not in Path("/proc/cpuinfo").read_text().split():
        raise SkipTest("this processor has no AVX-512")


@dataclass(frozen=True)
class Chip:
    target: str
    compiler: tuple[str, ...]
    mca: tuple[str, ...]
    emulator: tuple[str, ...] = ()

    def compile(self, *arguments):
        needs(self.compiler[0])
        subprocess.run([*self.compiler, "-O2", "-Wall", "-Wextra", "-Werror", *arguments], check=True)

    def check_can_run(self):
        needs(*self.emulator[:1]) if self.emulator else needs_avx512()

    def exported(self, kernel, dtype, name, *options):
        """The JSON of `show`, which has the C text under "source"."""
        command = [ULPLAB, "show", kernel, "--dtype", dtype, "--target", self.target, *options]
        command += ["--as", "c", "--name", name, "--format", "json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def mca_cycles(self, lines):
        needs("llvm-mca-19")
        command = ["llvm-mca-19", "-iterations=200", *self.mca]
        text = "\n".join(line for line in lines if not line.startswith("\t."))
        report = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
        return int(re.search(r"Total Cycles:\s+(\d+)", report)[1]) / 200


def longest_loop(assembly, function):
    lines = assembly.split(f"\n{function}:\n")[1].split(".cfi_endproc")[0].splitlines()
    loops = [
        lines[lines.index(branch[1] + ":") : end + 1]
        for end, line in enumerate(lines)
        if (branch := re.fullmatch(r"\t(?!jmp|b\t)[bj][\w.]+\t(\.L\d+)", line))
    ]
    return max((loop for loop in loops if not any("\tret" in line for line in loop)), key=len)


ARM = Chip(
    "arm-neoverse-v2",
    ("aarch64-linux-gnu-gcc", "-march=armv8.6-a+sve", "-static"),
    ("-mtriple=aarch64", "-mcpu=neoverse-v2"),
    ("qemu-aarch64", "-cpu", "max"),
)
X86 = Chip("x86-avx512", ("x86_64-linux-gnu-gcc", "-mavx512f"), ("-mtriple=x86_64", "-mcpu=skylake-avx512"))
