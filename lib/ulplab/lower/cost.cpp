#include "ulplab/lower/cost.h"

#include <cmath>
#include <set>

namespace ulplab::lower {
namespace {

constexpr int64_t kAlignment = 32;

// The bytes of `count` elements in the buffer.
int64_t bytes_of(Type type, int64_t count) {
  return (count * width_of(type) + 8 * kAlignment - 1) / (8 * kAlignment) * kAlignment;
}

size_t storage_of(const Lowered& program, size_t index) {
  const Step& step = program.steps[index];
  return step.op == Op::bitcast && step.instruction.empty() ? storage_of(program, step.operands[0]) : index;
}

// The most bytes that values hold at once, where a result may overwrite an operand of its own width that
// is not used again, plus the constant vectors and tables.
int64_t peak_bytes(const Lowered& program, int64_t tile) {
  const size_t size = program.steps.size();
  std::vector<size_t> last_use(size);
  int64_t constants = 0;
  int64_t live = 0;
  for (size_t i = 0; i < size; ++i) {
    const Step& step = program.steps[i];
    if (step.op == Op::input) live += bytes_of(step.type, tile);
    constants += bytes_of(step.type, std::ssize(step.entries));
    for (int k = 0; k < 3; ++k) {
      if (step.operands.at(k) >= 0 && k != step.scalar_operand)
        last_use[storage_of(program, step.operands.at(k))] = i;
    }
  }
  last_use[storage_of(program, program.result)] = size;
  std::set<std::pair<int, Bits>> vectors;
  std::vector<std::vector<size_t>> dying(size + 1);
  for (size_t i = 0; i < size; ++i) {
    if (last_use[i] == 0) continue;
    const Step& step = program.steps[i];
    if (step.op != Op::constant) {
      dying[last_use[i]].push_back(i);
    } else if (vectors.emplace(width_of(step.type), step.immediate).second) {
      constants += bytes_of(step.type, tile);
    }
  }
  int64_t peak = live;
  for (size_t i = 0; i < size; ++i) {
    if (program.steps[i].instruction.empty()) continue;
    const int64_t bytes = bytes_of(program.steps[i].type, tile);
    int64_t freed = 0;
    bool in_place = false;
    for (const size_t value : dying[i]) {
      freed += bytes_of(program.steps[value].type, tile);
      in_place = in_place || width_of(program.steps[value].type) == width_of(program.steps[i].type);
    }
    peak = std::max(peak, live + (in_place ? 0 : bytes));
    live += bytes - freed;
  }
  return peak + constants;
}

// Where values stay in registers, the buffer holds the inputs, the result and the tables.
int64_t edge_bytes(const Lowered& program, int64_t tile) {
  int64_t bytes = bytes_of(program.steps[program.result].type, tile);
  for (const Step& step : program.steps)
    bytes += bytes_of(step.type, step.op == Op::input ? tile : std::ssize(step.entries));
  return bytes;
}

}  // namespace

int64_t cycles_of(const Step& step, const Target& target, int64_t tile) {
  if (step.instruction.empty()) return 0;
  const int width = step.op == Op::lookup ? width_of(step.type)
                                          : std::max(width_of(step.type), width_of(step.operand_type));
  const double repeats = std::ceil(static_cast<double>(tile * width) / (8 * target.repeat_bytes.value));
  // A decimal rate such as 12.8 is not exact in binary; that must not cost a cycle.
  return static_cast<int64_t>(std::ceil(step.fixed + step.per_repeat * repeats - 1e-6));
}

bool fits_buffer(const Target& target, int64_t bytes) {
  return target.buffer_bytes.value == 0 || static_cast<double>(bytes) <= target.buffer_bytes.value;
}

Cost cost_of(const Lowered& program, const Target& target, int64_t tile) {
  if (tile < 1 || tile > kLargestTile)
    fail("{} takes 1 to {} elements, not {}", option_text("tile"), kLargestTile, tile);
  Cost cost{tile, static_cast<int64_t>(target.kernel_cycles.value)};
  if (cost.cycles > 0) cost.provenance = target.kernel_cycles.provenance;
  bool selects = false;
  for (const Step& step : program.steps) {
    cost.cycles += cycles_of(step, target, tile);
    if (!step.instruction.empty()) cost.provenance = std::max(cost.provenance, step.cost_provenance);
    selects = selects || step.op == Op::select;
  }
  cost.buffer_bytes =
      target.values_in_registers.value ? edge_bytes(program, tile) : peak_bytes(program, tile);
  if (selects) cost.buffer_bytes += static_cast<int64_t>(target.select_scratch_bytes.value);
  cost.fits = fits_buffer(target, cost.buffer_bytes);
  return cost;
}

}  // namespace ulplab::lower
