"""Times exported exp, log and tanh beside glibc's libmvec, on a processor with AVX-512."""

import ctypes
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import SkipTest

from chips import ULPLAB, X86, needs, needs_avx512

# Every input is on libmvec's fast path.
RANGES = {"exp": (-20, 20), "log": (0.01, 100), "tanh": (-5, 5)}
ROUNDS = 101

LIBMVEC = """
__m512 _ZGVeN16v_{0}f(__m512);
void {0}_0(const float* x, float* y, size_t n) {{
  for (size_t i = 0; i < n; i += 16) _mm512_storeu_ps(y + i, _ZGVeN16v_{0}f(_mm512_loadu_ps(x + i)));
}}
float {0}_of_one(float x) {{ return _mm512_cvtss_f32(_ZGVeN16v_{0}f(_mm512_set1_ps(x))); }}
"""

TIMER = """
#include <time.h>
double nanoseconds_an_element(void (*function)(const float*, float*, size_t), float lo, float hi) {
  enum { kCount = 2048, kRepeats = 2000 };
  _Alignas(64) static float x[kCount], y[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = lo + (hi - lo) * (i * 1237 % kCount) / kCount;
  struct timespec start, end;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  for (int i = 0; i < kRepeats; ++i) function(x, y, kCount);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / kCount / kRepeats;
}
"""


def max_ulp(kernel, *options):
    command = [ULPLAB, "measure", kernel, "--sample", "20000000", "--format", "json", *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["ulp"]["max"]


def fast_path_cycles(function):
    """What llvm-mca gives a loaded function's instructions, up to its first return."""
    code = " ".join(map(hex, ctypes.string_at(ctypes.cast(function, ctypes.c_void_p), 1024)))
    text = subprocess.run(
        ["llvm-mc-19", "--disassemble"], input=code, capture_output=True, text=True, check=False
    )
    # Without a load, each call would seem to wait for the result of the one before.
    lines = ["vmovups (%rdi), %zmm0", *text.stdout.split("\tret")[0].splitlines(), "vmovups %zmm0, (%rsi)"]
    return X86.mca_cycles(lines)


def main(folder):
    needs_avx512()
    needs("llvm-mc-19")
    optimized = Path(__file__).parents[2] / "experiments" / "chips"
    kernels = {name: [name, str(optimized / f"{name}_x86.ulp")] for name in RANGES}
    exported = {
        (name, i): X86.exported(kernel, "fp32", f"{name}_{i}")
        for name in RANGES
        for i, kernel in enumerate(kernels[name], 1)
    }
    source = [it["source"] for it in exported.values()] + [LIBMVEC.format(name) for name in RANGES] + [TIMER]
    (folder / "all.c").write_text("".join(source))
    X86.compile("-shared", "-fPIC", folder / "all.c", "-o", folder / "all.so", "-lmvec", "-lm")
    library = ctypes.CDLL(folder / "all.so")
    timer = library.nanoseconds_an_element
    timer.argtypes, timer.restype = [ctypes.c_void_p, ctypes.c_float, ctypes.c_float], ctypes.c_double

    print("| Function | Kernel | Max ULP, sampled | ns an element | Time over libmvec's | Predicted |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    for name, ends in RANGES.items():
        rounds = [[timer(library[f"{name}_{i}"], *ends) for i in range(3)] for _ in range(ROUNDS)]
        errors = [max_ulp(f"{folder}/all.so#{name}_of_one", "--function", name)]
        errors += [max_ulp(kernel, "--target", X86.target) for kernel in kernels[name]]
        cycles = [fast_path_cycles(library[f"_ZGVeN16v_{name}f"])]
        cycles += [exported[name, i]["cycles"]["per_iteration"] for i in (1, 2)]
        for i, kernel in enumerate(("libmvec", "default", "optimized")):
            time = statistics.median(times[i] for times in rounds)
            ratio = statistics.median(times[i] / times[0] for times in rounds)
            predicted = cycles[i] / cycles[0]
            print(f"| {name} | {kernel} | {errors[i]:.2f} | {time:.3f} | {ratio:.2f} | {predicted:.2f} |")


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
    except SkipTest as missing:
        sys.exit(f"Skipped: {missing}")
