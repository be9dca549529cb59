"""The cycles of the model against those that llvm-mca 19 gives the compiled loop."""

import functools

import pytest

from chips import ARM, FUNCTIONS, X86, longest_loop

# llvm-mca lets the estimate and the conversion wait until both of their ports are free at once.
KNOWN_MISS = (X86, "fp16", "recip")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    @functools.cache
    def build(chip, dtype):
        exported = {name: chip.exported(name, dtype, f"f_{name}") for name in FUNCTIONS}
        source = tmp_path_factory.mktemp("c") / "all.c"
        source.write_text("".join(it["source"] for it in exported.values()))
        chip.compile("-S", source, "-o", source.with_suffix(".s"))
        return exported, source.with_suffix(".s").read_text()

    return build


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", ["fp32", "fp16", "bf16"])
@pytest.mark.parametrize("chip", [ARM, X86], ids=lambda chip: chip.target)
def test_the_model_is_within_15_percent(chip, dtype, name, compiled, request):
    if (chip, dtype, name) == KNOWN_MISS:
        request.applymarker(pytest.mark.xfail(reason="the model is 17% below llvm-mca", strict=True))
    exported, assembly = compiled(chip, dtype)
    cycles = chip.mca_cycles(longest_loop(assembly, f"f_{name}"))
    assert exported[name]["cycles"]["per_iteration"] == pytest.approx(cycles, rel=0.15)
