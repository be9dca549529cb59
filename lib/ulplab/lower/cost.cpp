#include "ulplab/lower/cost.h"

#include <cmath>
#include <set>

#include "ulplab/lower/passes.h"

namespace ulplab::lower {
namespace {

constexpr int64_t kAlignment = 32;

// The bytes of `count` elements in the buffer.
int64_t bytes_of(Type type, int64_t count) {
  return (count * width_of(type) + 8 * kAlignment - 1) / (8 * kAlignment) * kAlignment;
}

// The most bytes that values hold at once, where a result may overwrite an operand of its own width that
// is not used again, plus the constant vectors and tables.
int64_t peak_bytes(const Lowered& program, int64_t tile) {
  const size_t size = program.steps.size();
  const auto bytes_at = [&](size_t i) {
    return bytes_of(program.steps[i].type, program.steps[i].per_row ? 1 : tile);
  };
  std::vector<size_t> last_use(size);
  int64_t constants = 0;
  int64_t live = 0;
  for (size_t i = 0; i < size; ++i) {
    const Step& step = program.steps[i];
    if (step.op == Op::input) live += bytes_of(step.type, tile);
    constants += bytes_of(step.type, std::ssize(step.entries));
    for (int k = 0; k < 3; ++k) {
      // A step on one value a row needs no vector of a constant.
      if (step.operands.at(k) >= 0 && k != step.scalar_operand && (!step.per_row || is_reduction(step.op)))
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
    const int64_t bytes = bytes_at(i);
    int64_t freed = 0;
    bool in_place = false;
    for (const size_t value : dying[i]) {
      freed += bytes_at(value);
      in_place = in_place || (width_of(program.steps[value].type) == width_of(program.steps[i].type) &&
                              bytes_at(value) == bytes);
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

double iterations_for(const Lowered& program, const Target& target, int64_t tile) {
  return std::ceil(static_cast<double>(tile) / static_cast<double>(elements_in_iteration(program, target)));
}

Iteration iteration_of(const Lowered& program, const Target& target) {
  const bool in_order = target.cost_model.value == target::CostModel::in_order;
  Iteration iteration = (in_order ? schedule_in_order : schedule_on_ports)(program, target);
  iteration.elements = elements_in_iteration(program, target);
  iteration.spills = target.registers.value > 0 && iteration.registers > target.registers.value;
  double rest = iteration.cycles;
  for (const Step& step : program.steps) rest -= issue_cycles(step, target);
  for (const Iteration::Overhead& overhead : iteration.overheads) rest -= overhead.cycles;
  iteration.overheads.push_back({rest > 0   ? (in_order ? "repeated tests" : "waiting")
                                 : in_order ? "saved by predication"
                                            : "saved by overlap",
                                 rest});
  std::erase_if(iteration.overheads, [](const Iteration::Overhead& it) { return it.cycles == 0; });
  return iteration;
}

// A row is longer than the registers, so each reduction ends a pass over it. A pass loads the values that it
// does not make, and stores those that a later one reads.
int64_t transfer_cycles(const Lowered& program, const Target& target) {
  std::vector<int> pass(program.steps.size());
  std::set<std::pair<int, int>> loads;  // a value, and the pass that loads it
  std::set<int> stores = {storage_of(program, program.result)};
  for (size_t i = 0; i < pass.size(); ++i) {
    const Step& step = program.steps[i];
    for (const int operand : step.operands) pass[i] = std::max(pass[i], operand < 0 ? 0 : pass[operand]);
    for (const int operand : step.operands) {
      if (operand < 0 || step.instruction.empty() || program.steps[operand].per_row) continue;
      const int value = storage_of(program, operand);
      const bool is_input = program.steps[value].op == Op::input;
      if (is_input || pass[value] < pass[i]) loads.emplace(value, pass[i]);
      if (!is_input && pass[value] < pass[i]) stores.insert(value);
    }
    if (is_reduction(step.op)) ++pass[i];
  }
  const double iterations = iterations_for(program, target, program.row);
  double cycles = static_cast<double>(loads.size()) * (move_cycles(target, "Load") * iterations);
  for (const int value : stores)
    cycles += move_cycles(target, "Store") * (program.steps[value].per_row ? 1 : iterations);
  return static_cast<int64_t>(std::ceil(cycles));
}

}  // namespace

int64_t cycles_of(const Step& step, const Target& target, int64_t tile) {
  if (step.instruction.empty()) return 0;
  const int width = step.op == Op::lookup ? width_of(step.type)
                    : step.op == Op::dot  ? width_of(step.operand_type)
                                          : std::max(width_of(step.type), width_of(step.operand_type));
  const bool has_wide_lanes = target.cost_model.value == target::CostModel::in_order;
  const double repeats =
      std::ceil(static_cast<double>(tile * (has_wide_lanes ? 32 : width)) / (8 * target.repeat_bytes.value));
  // A decimal rate such as 12.8 is not exact in binary; that must not cost a cycle.
  return static_cast<int64_t>(std::ceil(step.fixed + issue_cycles(step, target) * repeats - 1e-6));
}

int64_t cycles_in(const Lowered& program, const Step& step, const Target& target, int64_t tile) {
  if (program.row == 0 && target.is_scheduled())
    return static_cast<int64_t>(
        std::ceil(issue_cycles(step, target) * iterations_for(program, target, tile)));
  if (program.row == 0) return cycles_of(step, target, tile);
  const auto over = [&](int64_t count) {
    return count / tile * cycles_of(step, target, tile) +
           (count % tile > 0 ? cycles_of(step, target, count % tile) : 0);
  };
  if (!is_reduction(step.op)) return over(step.per_row ? 1 : program.row);
  if (step.order == ir::SumOrder::serial) return program.row * over(1);
  int64_t cycles = over(program.row);
  // A tree goes on with the results of the repeats, until one is left.
  const int64_t repeat = std::max<int64_t>(elements_in_repeat(target, step.type), 2);
  for (int64_t left = program.row; step.op != Op::dot && step.group >= program.row && left > repeat;) {
    left = (left + repeat - 1) / repeat;
    cycles += over(left);
  }
  return cycles;
}

std::string iteration_text(const Iteration& iteration) {
  return fmt::format("{} cycles an iteration of {} elements", iteration.cycles, iteration.elements);
}

bool fits_buffer(const Target& target, int64_t bytes) {
  return target.buffer_bytes.value == 0 || static_cast<double>(bytes) <= target.buffer_bytes.value;
}

Cost cost_of(const Lowered& program, const Target& target, int64_t tile) {
  if (tile < 1 || tile > kLargestTile)
    fail("{} takes 1 to {} elements, not {}", option_text("tile"), kLargestTile, tile);
  if (program.row > 0) tile = std::min(tile, program.row);
  Cost cost{program.row > 0 ? program.row : tile, static_cast<int64_t>(target.kernel_cycles.value)};
  if (cost.cycles > 0) cost.provenance = target.kernel_cycles.provenance;
  bool selects = false;
  for (const Step& step : program.steps) {
    cost.cycles += cycles_in(program, step, target, tile);
    if (!step.instruction.empty()) cost.provenance = std::max(cost.provenance, step.cost_provenance);
    selects = selects || step.op == Op::select;
  }
  cost.buffer_bytes =
      target.values_in_registers.value ? edge_bytes(program, tile) : peak_bytes(program, tile);
  if (selects) cost.buffer_bytes += static_cast<int64_t>(target.select_scratch_bytes.value);
  if (target.is_scheduled() && program.row == 0) {
    cost.iteration = iteration_of(program, target);
    cost.cycles = static_cast<int64_t>(std::ceil(
        target.kernel_cycles.value + cost.iteration->cycles * iterations_for(program, target, tile)));
  }
  if (program.row > 0 && target.cost_model.value == target::CostModel::in_order)
    cost.transfers = transfer_cycles(program, target);
  cost.cycles += cost.transfers;
  cost.fits = fits_buffer(target, cost.buffer_bytes) && !cost.spills();
  return cost;
}

}  // namespace ulplab::lower
