"""Exported kernels give the simulator's bits: Arm's under QEMU, and x86's on this processor.

No flag turns contraction off here, so the exported file has to.
"""

import subprocess

import ml_dtypes
import numpy as np
import pytest

import ulplab
from chips import ARM, FUNCTIONS, X86

DTYPES = {"fp32": np.float32, "fp16": np.float16, "bf16": ml_dtypes.bfloat16, "int32": np.int32}
METHODS = (
    *("exp:method=table", "log:method=table", "tanh:method=linear", "sinh:method=lean", "gelu:scheme=estrin"),
    *("rsqrt:form=classic", "recip:form=classic", "sqrt:seed=magic"),
    *("div:method=native", "sqrt:method=native"),
)
# Each is a result of x and y. Together they have every instruction of the chip.
ON_BOTH = (
    *("x * y + x", "x * y - y", "mad(-x, y, x)", "mad(x, y, -x)", "mad(-x, y, -y)", "x / y", "-x"),
    *("copysign(x, y)", "min(x, y)", "max(x, y)", "max(0, x)", "rec(x)", "rsq(x)"),
    *("rint(x)", "floor(x)", "rint(x, ceil)", "rint(x, trunc)"),
    *(f"select(x {test} y, x, 3)" for test in ("<", "<=", "==", "!=")),
    *(f"select(bits(x) {test} bits(y), -inf, y)" for test in ("<", "<=", "==", "!=")),
    *(f"from_bits(bits(x) {operator} bits(y))" for operator in "+-*&|^"),
    *("from_bits(min(bits(x), bits(y)) >> 3)", "from_bits(shr(max(bits(x), -5), 2) << 1)"),
    *(f"fp32(i32(x, {mode}))" for mode in ("rint", "floor", "ceil", "trunc")),
    *("fp32(bf16(fp32(x)))", "fp32(fp16(fp32(x)))", "lookup(i32(x), 1.5, -2, 7)"),
)
OWN = {
    ARM: (
        *("fmin(x, y)", "fmax(x, y)", "newton(x, y)", "newton_rsq(x, y)", "fexpa(bits(x))"),
        *("ldexp(x, bits(y))", "ldexp(x, bits(y) >> 10)", "rint(x, round)", "fp32(i32(x, round))"),
        "fp32(fp16(i32(i16(fp16(x)))))",
    ),
    X86: (
        *("scalef(x, y)", "scalef(x, getexp(y))", "getmant(x)", "fp32(fp16(x, floor))"),
        *("fp32(bits(x), ceil)", "fp32(lookup(i32(x), i32(4), 5, 6) & 7)"),
    ),
}

# It runs function number argv[1] on argv[2] elements of each input, which follow one another on stdin. The
# arrays end at a page that cannot be touched.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
static void* array_of(size_t bytes) {
  const size_t pages = (bytes + 65535) / 65536 * 65536;
  char* start = mmap(0, pages + 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + pages, 65536, PROT_NONE);
  return start + pages - bytes;
}
static void* read_array(size_t bytes) {
  void* array = array_of(bytes);
  if (fread(array, 1, bytes, stdin) != bytes) exit(3);
  return array;
}
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const size_t n = atol(argv[2]);
  switch (atoi(argv[1])) { CASES }
}
"""


def inputs_for(dtype, count):
    """Every pair of edges, and then seeded patterns: some anywhere, and some of ordinary sizes."""
    kind = DTYPES[dtype]
    info = ml_dtypes.finfo(kind)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2.5, 4, 89, info.max, np.inf, np.nan]
    edges = np.array([sign * float(size) for size in sizes for sign in (1, -1)]).astype(kind)
    random = np.random.default_rng(16)
    columns = []
    for grid in np.meshgrid(edges, edges):
        anywhere = np.frombuffer(random.bytes(count * edges.itemsize), kind)
        ordinary = (random.normal(size=count) * 2.0 ** random.integers(-4, 7, count)).astype(kind)
        columns.append(np.concatenate([grid.ravel(), anywhere, ordinary]))
    return columns


class Batch:
    """Kernels that are compiled into one program."""

    def __init__(self, chip, kernels, dtype, folder, out_dtype=None):
        chip.check_can_run()
        self.chip, self.kernels, self.dtype, self.out_dtype = chip, kernels, dtype, out_dtype or dtype
        self.program = folder / "program"
        sources = [
            chip.exported(it, dtype, f"f{i}", "--out-dtype", self.out_dtype)["source"]
            for i, it in enumerate(kernels)
        ]
        self.arities = [2 if "* x1" in source else 1 for source in sources]
        size, out_size = (np.dtype(DTYPES[it]).itemsize for it in (dtype, self.out_dtype))
        cases = "".join(
            f"case {i}: {{ void* x0 = read_array({size} * n);"
            f" {f'void* x1 = read_array({size} * n);' * (arity - 1)}"
            f" void* y = array_of({out_size} * n); f{i}(x0, {'x1, ' * (arity - 1)}y, n);"
            f" return fwrite(y, {out_size}, n, stdout) != n; }}\n"
            for i, arity in enumerate(self.arities)
        )
        (folder / "all.c").write_text("".join(sources) + DRIVER.replace("CASES", cases))
        chip.compile(folder / "all.c", "-o", self.program)

    def assert_simulated(self, inputs, emulator=None):
        for i, kernel in enumerate(self.kernels):
            columns = inputs[: self.arities[i]]
            command = [*(emulator or self.chip.emulator), self.program, str(i), str(len(columns[0]))]
            given = b"".join(column.tobytes() for column in columns)
            output = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
            got = np.frombuffer(output, DTYPES[self.out_dtype])
            want = ulplab.run(kernel, *columns, target=self.chip.target, out_dtype=self.out_dtype)
            unsigned = f"u{got.itemsize}"
            with np.errstate(invalid="ignore"):
                differ = (got.view(unsigned) != want.view(unsigned)) & ~(np.isnan(got) & np.isnan(want))
            assert not differ.any(), (kernel, [column[differ][:3] for column in (*columns, got, want)])


def files_of(values, folder):
    paths = [folder / f"k{i}.ulp" for i in range(len(values))]
    for path, value in zip(paths, values, strict=True):
        path.write_text(f"kernel k(x, y) ~ x\nreturn {value}\n")
    return [str(path) for path in paths]


@pytest.fixture(params=[ARM, X86], ids=lambda chip: chip.target)
def chip(request):
    return request.param


@pytest.mark.parametrize("dtype", ["fp32", "fp16", "bf16"])
def test_every_built_in(chip, dtype, tmp_path):
    inputs = inputs_for(dtype, 10_000)
    if dtype != "fp32" and chip is X86:
        every = np.arange(65536, dtype=np.uint16).view(DTYPES[dtype])
        inputs = [np.concatenate([column, np.roll(every, 12345 * k)]) for k, column in enumerate(inputs)]
    Batch(chip, FUNCTIONS + METHODS, dtype, tmp_path).assert_simulated(inputs)


def test_built_ins_that_compute_in_fp16(tmp_path):
    kernels = [f"{name}:compute=fp16" for name in FUNCTIONS]
    Batch(ARM, kernels, "fp16", tmp_path).assert_simulated(inputs_for("fp16", 5000))


@pytest.mark.parametrize(
    ("chip", "dtype"), [(ARM, "fp32"), (ARM, "fp16"), (X86, "fp32")], ids=["arm", "arm-fp16", "x86"]
)
def test_every_instruction(chip, dtype, tmp_path):
    Batch(chip, files_of(ON_BOTH + OWN[chip], tmp_path), dtype, tmp_path).assert_simulated(
        inputs_for(dtype, 5000)
    )


@pytest.mark.parametrize(("dtype", "out_dtype"), [("fp32", "bf16"), ("fp16", "fp32"), ("fp32", "int32")])
def test_any_length_and_another_result_type(chip, dtype, out_dtype, tmp_path):
    batch = Batch(chip, ["exp2"], dtype, tmp_path, out_dtype)
    for length in (0, 1, 15, 16, 17, 100):
        batch.assert_simulated([np.linspace(-3, 9, length).astype(DTYPES[dtype])])


def test_any_vector_length(tmp_path):
    batch = Batch(ARM, ["tanh"], "bf16", tmp_path)
    for length in (16, 48, 256):
        batch.assert_simulated(
            inputs_for("bf16", 101), ("qemu-aarch64", "-cpu", f"max,sve-default-vector-length={length}")
        )
