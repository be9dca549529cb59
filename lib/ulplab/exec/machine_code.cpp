#include "ulplab/exec/machine_code.h"

#include "ulplab/exec/lane_graph.h"

namespace ulplab::exec {
namespace {

using Kind = LaneNode::Kind;

// The code that gives the same result when the accumulator holds the operand at `position` (1 or 2), and
// the operands in their new order.
bool bring_to_front(LaneNode& node, size_t position) {
  static const std::map<Code, Code> swapped = {
      {Code::mul_add, Code::mul_add}, {Code::neg_mul_add, Code::neg_mul_add},
      {Code::add, Code::add},         {Code::mul, Code::mul},
      {Code::sub, Code::sub_from},    {Code::sub_from, Code::sub},
      {Code::div, Code::div_into},    {Code::min, Code::min},
      {Code::max, Code::max},         {Code::mad, Code::mad},
      {Code::neg_mad, Code::neg_mad}, {Code::int_add, Code::int_add},
      {Code::int_mul, Code::int_mul}, {Code::int_sub, Code::int_sub_from},
      {Code::int_min, Code::int_min}, {Code::int_max, Code::int_max},
      {Code::bit_and, Code::bit_and}, {Code::bit_or, Code::bit_or},
      {Code::lt, Code::gt},           {Code::gt, Code::lt},
      {Code::le, Code::ge},           {Code::eq, Code::eq},
      {Code::int_lt, Code::int_gt},   {Code::int_gt, Code::int_lt},
      {Code::int_eq, Code::int_eq},   {Code::select, Code::select_if}};
  static const std::map<Code, Code> rotated = {{Code::mul_add, Code::mul_add_onto},
                                               {Code::neg_mul_add, Code::neg_mul_add_onto},
                                               {Code::mad, Code::mad_onto},
                                               {Code::neg_mad, Code::neg_mad_onto},
                                               {Code::select, Code::select_unless}};
  const std::map<Code, Code>& codes = position == 1 ? swapped : rotated;
  const auto found = codes.find(node.code);
  if (found == codes.end()) return false;
  node.code = found->second;
  std::rotate(node.operands.begin(), node.operands.begin() + position, node.operands.begin() + position + 1);
  return true;
}

// Makes one micro-op of a product and the sum that is its only use. Both still round, but the product is
// never stored, and there is one dispatch less.
void join_chains(LaneGraph& graph) {
  std::vector<int> uses(graph.nodes.size());
  uses[graph.result] = 1;
  for (size_t i = uses.size(); i-- > 0;) {
    for (const int operand : graph.nodes[i].operands) {
      if (operand >= 0 && uses[i] > 0) ++uses[operand];
    }
  }
  for (LaneNode& node : graph.nodes) {
    if (node.kind != Kind::micro_op || (node.code != Code::add && node.code != Code::sub)) continue;
    for (const size_t side : {1, 0}) {
      const LaneNode& product = graph.nodes[node.operands.at(side)];
      if (product.kind != Kind::micro_op || product.code != Code::mul || uses[node.operands.at(side)] != 1)
        continue;
      if (node.code == Code::sub && side == 0) continue;
      node.code = node.code == Code::add ? Code::mul_add : Code::neg_mul_add;
      node.operands = {product.operands[0], product.operands[1], node.operands.at(1 - side)};
      break;
    }
  }
  for (LaneNode& node : graph.nodes) {
    if (node.kind != Kind::micro_op || node.code != Code::mul || node.operands[0] != node.operands[1])
      continue;
    node.code = Code::square;
    node.operands[1] = -1;
  }
}

// Appends a micro-op, or makes one of it and the last if they are two steps of Horner's rule.
void append(std::vector<MicroOp>& micro_ops, const MicroOp& op) {
  const auto is_step = [&](const MicroOp& one) {
    return one.code == op.code && one.p.slot >= 0 && one.p.slot == op.p.slot && one.q.slot < 0;
  };
  if (micro_ops.empty() || (op.code != Code::mad && op.code != Code::mul_add) || op.load >= 0 ||
      micro_ops.back().store >= 0 || !is_step(op) || !is_step(micro_ops.back()))
    return micro_ops.push_back(op);
  micro_ops.back().code = op.code == Code::mad ? Code::mad_twice : Code::mul_add_twice;
  micro_ops.back().r = op.q.constant;
}

class Scheduler {
 public:
  explicit Scheduler(LaneGraph graph) : nodes_(std::move(graph.nodes)), slot_(nodes_.size() + 1, -1) {
    // The result is always written by a micro-op, so an input or a constant gets one that loads it.
    if (nodes_[graph.result].kind != Kind::micro_op) {
      nodes_.push_back({Kind::micro_op, Code::load, {graph.result, -1, -1}});
      graph.result = static_cast<int>(nodes_.size()) - 1;
    }
    result_ = graph.result;
  }

  MachineCode run() {
    const std::vector<int> order = schedule();
    // Which operand the accumulator already holds, and when each value is last read from its slot.
    std::vector<bool> chained(order.size());
    std::vector<size_t> last_read(nodes_.size());
    for (size_t i = 0; i < order.size(); ++i) {
      LaneNode& node = nodes_[order[i]];
      const bool follows_micro_op =
          i > 0 && node.kind == Kind::micro_op && nodes_[order[i - 1]].kind == Kind::micro_op;
      chained[i] = follows_micro_op && put_first(node, order[i - 1]);
      if (!chained[i] && node.kind == Kind::micro_op && is_constant(node.operands[0]))
        bring_to_front(node, 1);
      for (size_t k = chained[i] ? 1 : 0; k < 3; ++k) {
        if (node.operands.at(k) >= 0) last_read[node.operands.at(k)] = i;
      }
    }
    code_.stages.emplace_back();
    for (size_t i = 0; i < order.size(); ++i) emit(order[i], chained[i], last_read, i);
    return std::move(code_);
  }

 private:
  bool is_constant(int node) const { return nodes_[node].kind == Kind::constant; }
  bool is_work(int node) const {
    return node >= 0 && (nodes_[node].kind == Kind::micro_op || nodes_[node].kind == Kind::block_op);
  }

  // Depth first from the result, the longest chain first: each value is then made just before it is used,
  // and is most often still in the accumulator.
  std::vector<int> schedule() const {
    std::vector<int> depth(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      for (const int operand : nodes_[i].operands) {
        if (operand >= 0) depth[i] = std::max(depth[i], depth[operand] + 1);
      }
    }
    std::vector<int> order;
    std::vector<bool> done(nodes_.size());
    for (std::vector<int> stack = {result_}; !stack.empty();) {
      const int top = stack.back();
      int next = -1;
      for (const int operand : nodes_[top].operands) {
        if (is_work(operand) && !done[operand] && (next < 0 || depth[operand] > depth[next])) next = operand;
      }
      if (next >= 0) {
        stack.push_back(next);
        continue;
      }
      done[top] = true;
      order.push_back(top);
      stack.pop_back();
    }
    return order;
  }

  static bool put_first(LaneNode& node, int value) {
    if (node.operands[0] == value) return true;
    return (node.operands[1] == value && bring_to_front(node, 1)) ||
           (node.operands[2] == value && bring_to_front(node, 2));
  }

  int slot_of(int node) {
    if (node < 0) return -1;
    if (nodes_[node].kind == Kind::input) return static_cast<int>(nodes_[node].constant);
    if (slot_[node] < 0) {
      slot_[node] = code_.slots++;
      code_.filled.emplace_back(slot_[node], nodes_[node].constant);
    }
    return slot_[node];
  }

  Argument argument(int node) {
    return node >= 0 && is_constant(node) ? Argument{-1, nodes_[node].constant} : Argument{slot_of(node)};
  }

  int take_slot() {
    if (free_.empty()) return code_.slots++;
    const int slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void emit(int index, bool chained, const std::vector<size_t>& last_read, size_t position) {
    LaneNode& node = nodes_[index];
    const auto [a, p, q] = node.operands;
    if (node.kind == Kind::block_op) {
      Stage& stage = code_.stages.back();
      stage.operands = {slot_of(a), slot_of(p), slot_of(q)};
      stage.result = slot_[index] = take_slot();
      stage.block_op = node.block_op;
      code_.stages.emplace_back();
    } else {
      append(code_.stages.back().micro_ops,
             {node.code, chained ? -1 : slot_of(a), -1, argument(p), argument(q)});
    }
    for (const int operand : node.operands) {
      if (!is_work(operand) || last_read[operand] != position || slot_[operand] < 0) continue;
      free_.push_back(std::exchange(slot_[operand], -1));
    }
    if (node.kind == Kind::micro_op && (index == result_ || last_read[index] > position))
      code_.stages.back().micro_ops.back().store = slot_[index] =
          index == result_ ? MachineCode::kResultSlot : take_slot();
  }

  std::vector<LaneNode> nodes_;
  std::vector<int> slot_;
  std::vector<int> free_;
  int result_ = -1;
  MachineCode code_;
};

}  // namespace

MachineCode machine_code_of(LaneGraph graph) {
  join_chains(graph);
  return Scheduler(std::move(graph)).run();
}

}  // namespace ulplab::exec
