#include "ulplab/codegen/saturation.h"

#include "ulplab/exec/machine.h"
#include "ulplab/meter/measure.h"

namespace ulplab::codegen {

meter::Candidate safe_when_saturating(const meter::Candidate& candidate) {
  constexpr uint64_t kSample = uint64_t{1} << 20U;
  const Type dtype = candidate.options.dtype;
  meter::KernelOptions options = candidate.options;
  options.modes.saturate = true;
  options.function.reset();
  meter::Candidate saturating = prepare(candidate.kernel, options, candidate.source);
  saturating.options.function = candidate.options.function;

  lower::Lowered listing = candidate.lowered();
  for (lower::Step& step : listing.steps) step.saturate = is_arithmetic(step.op);
  exec::Machine listed(listing);
  exec::Machine written(saturating.lowered());
  // The function plays no part here, so the edges are those of the identity.
  const score::InputSet inputs = meter::inputs_for(dtype, score::parse_axes(dtype, candidate.arity, {}),
                                                   exact::parse_expression("x"), {.sample = kSample});
  const auto same = [&](Bits a, Bits b) { return format_of(options.result_type()).same_or_both_nan(a, b); };
  score::Chunk chunk;
  for (size_t index = 0; index < inputs.chunks(); ++index) {
    inputs.fill(index, chunk);
    AlignedVector<Bits> a(chunk.size());
    AlignedVector<Bits> b(chunk.size());
    listed.run(chunk.view(), a);
    written.run(chunk.view(), b);
    if (!std::ranges::equal(a, b, same)) return saturating;
  }
  return candidate;
}

}  // namespace ulplab::codegen
