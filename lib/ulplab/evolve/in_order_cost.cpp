#include "ulplab/evolve/in_order_cost.h"

#include <numeric>

#include "ulplab/lower/schedule.h"

namespace ulplab::evolve {
namespace {

Bits pattern_of(const Node& constant) {
  return is_float(constant.type) ? std::bit_cast<Bits>(static_cast<float>(constant.value))
                                 : ir::wrap_to(constant.type, static_cast<int64_t>(constant.value));
}

// Whether the constant is a part of the instruction that reads it.
bool is_immediate(const Node& user, size_t k, const Node& constant) {
  const bool is_sum = user.op == Op::add || (is_comparison(user.op) && is_float(constant.type));
  if (is_sum || user.op == Op::mul)
    return is_float(constant.type) ? pattern_of(constant) % 0x10000 == 0 : std::abs(constant.value) < 2048;
  return k == 1 && (user.op == Op::copysign || info(user.op).meaning.rule == ir::TypeRule::scaling);
}

}  // namespace

bool is_cheap_constant(const Node& constant) { return lower::load_cycles(pattern_of(constant)) < 2; }

int cycles_in_order(const Sketch& tight, const Palette& palette, const target::Target& target) {
  std::array<int, kMostNodes> ready;
  std::vector<Bits> loaded;
  std::vector<int> negated;
  int issued = 1;
  for (int i = 0; i < tight.size(); ++i) {
    const Node& node = tight[i];
    ready[i] = node.op == Op::input ? ++issued - 1 : 0;
    if (node.form < 0) continue;
    unsigned constants = 0;
    for (unsigned k = 0; k < 3 && node.operands[k] >= 0; ++k) {
      const Node& operand = tight[node.operands[k]];
      ready[i] = std::max(ready[i], ready[node.operands[k]]);
      if (operand.op != Op::constant) continue;
      constants |= 1U << k;
      if (!is_immediate(node, k, operand) && !has_item(loaded, pattern_of(operand)))
        loaded.push_back(pattern_of(operand));
    }
    for (const int k :
         {node.negate_product && constants % 4 == 0 ? 0 : -1, node.negate_addend && constants < 4 ? 2 : -1}) {
      if (k >= 0 && !target.negates_for_free.value && !has_item(negated, node.operands[k]))
        negated.push_back(node.operands[k]);
    }
    const int cycles = palette[node].cycles[constants] / palette.unit();
    issued += cycles;
    ready[i] += std::max(cycles, palette[node].latency);
  }
  std::vector<int> loads = mapped(loaded, lower::load_cycles);
  std::ranges::sort(loads);
  loads.resize(loads.size() - std::min(loads.size(), static_cast<size_t>(target.constant_registers.value)));
  issued += static_cast<int>(negated.size()) + std::accumulate(loads.begin(), loads.end(), 0);
  return std::max(issued, ready[tight.result] + 1);
}

}  // namespace ulplab::evolve
