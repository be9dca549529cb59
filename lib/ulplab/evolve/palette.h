#pragma once

#include <map>

#include "ulplab/evolve/sketch.h"
#include "ulplab/meter/kernel_options.h"

namespace ulplab::evolve {

// One operation in one type, as the target runs it.
struct Form {
  ir::Semantics semantics{};
  bool assumed = false;
  // It has a mode or a table of its own, which only the program that it came from can name.
  bool special = false;
  // The target has no bf16 Abs or Compare, but the same bits read as fp16 have the same order, up to those
  // that are a NaN there.
  bool as_fp16 = false;
  std::array<int, 8> cycles{};  // by the set of operands that are constants, one bit each
  int latency = 0;
};

// The instructions that the search may use. It finds them and their cycles by lowering each one for the
// target, so it knows no chip.
class Palette {
 public:
  explicit Palette(const meter::KernelOptions& options);

  const Form& operator[](const Node& node) const { return forms_[node.form]; }
  // The form of a node's operation and types, or -1 if the target has no instruction for it.
  int find(const Node& node) const { return index_[position(node.op, node.type, node.operand_type)]; }
  bool has(Op op, Type type) const { return find(node_of(op, type)) >= 0; }
  bool is_special(const Node& node) const { return node.form >= 0 && forms_[node.form].special; }
  bool fuses(Type type) const { return has(Op::mad, type); }

  // Whether a constant costs cycles in each iteration, and more if it has many bits.
  bool pays_for_constants() const { return options_.target->cost_model.value == target::CostModel::in_order; }
  // Whether a NaN's sign is the chip's own, which a kernel may rely on.
  bool knows_nan_signs() const { return options_.target->partly_fuses(Type::fp32); }

  // The program that stands in for Exp, Ln or a seed where the target has no circuit for it, as a loose
  // sketch.
  const Sketch* routine(Op op, Type type) const;

  // What cost_of() would give for the tight sketch, without lowering it. Of a schedule it is an estimate.
  int cycles(const Sketch& sketch) const;
  // The cycles of the cheapest arithmetic in fp32: the scale on which costs differ.
  int unit() const { return unit_; }

  // A tight sketch with the program's instructions in their order, or nothing if it has too many.
  std::optional<Sketch> sketch_of(const lower::Lowered& program);

  // `origins` is given the origin of each instruction's node.
  ir::Program program_of(const Sketch& sketch, std::vector<int>* origins = nullptr) const;

  lower::Lowered lowered(const ir::Program& program) const;

 private:
  static size_t position(Op op, Type type, Type operand_type) {
    return (static_cast<size_t>(op) * kTypes.size() + static_cast<size_t>(type)) * kTypes.size() +
           static_cast<size_t>(operand_type);
  }

  void probe(Op op, Type type, Type operand_type);
  std::optional<Form> probed(Node node, Form form);
  int cycles_after(const lower::Lowered& program, int origin) const;

  meter::KernelOptions options_;
  std::vector<Form> forms_;
  std::vector<int16_t> index_;
  std::map<std::pair<Op, Type>, Sketch> routines_;
  // What a Mul and an Add save as one instruction that rounds twice, with a vector or a constant as a factor.
  std::array<std::array<int, 2>, kTypes.size()> merged_{};
  int unit_ = 1;
};

}  // namespace ulplab::evolve
