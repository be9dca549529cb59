#include "ulplab/optimizer/writer.h"

namespace ulplab::optimizer {
namespace {

// The same instructions, with each value that is used twice before the expression that uses it.
ir::Program shared_values_first(const ir::Program& program) {
  const std::vector<int> uses = program.use_counts();
  ir::Program ordered;
  std::vector<int> moved(uses.size(), -1);
  const auto place = [&](const auto& self, int index) -> int {
    if (moved[index] >= 0) return moved[index];
    ir::Instruction instruction = program.instructions[index];
    for (int& operand : instruction.operands) operand = operand >= 0 ? self(self, operand) : -1;
    ordered.instructions.push_back(std::move(instruction));
    return moved[index] = static_cast<int>(ordered.instructions.size()) - 1;
  };
  for (int i = 0; i < std::ssize(uses); ++i) {
    const ir::Instruction& it = program.instructions[i];
    const bool widens_input =
        it.op == ir::Op::cast && program.instructions[it.operands[0]].op == ir::Op::input;
    if (it.op == ir::Op::input || uses[i] > 1 || widens_input) place(place, i);
  }
  ordered.result = place(place, program.result);
  return ordered;
}

std::vector<std::string> short_names(const ir::Program& program, const std::vector<std::string>& inputs) {
  static const std::map<ir::Op, std::string> letters = {
      {ir::Op::abs, "a"}, {ir::Op::exp, "e"},      {ir::Op::min, "c"}, {ir::Op::max, "c"}, {ir::Op::div, "q"},
      {ir::Op::rec, "r"}, {ir::Op::integral, "n"}, {ir::Op::rsq, "r"}, {ir::Op::ln, "g"}};
  const std::vector<int> uses = program.use_counts();
  std::vector<std::string> names(uses.size());
  for (size_t i = 0; i < uses.size(); ++i) {
    const ir::Instruction& it = program.instructions[i];
    const int first = it.operands[0];
    if (first < 0) continue;
    const ir::Instruction& source = program.instructions[first];
    if (it.op == ir::Op::cast && source.op == ir::Op::input) {
      if (uses[first] > 1) names[i] = fmt::format("{}{}", inputs.at(source.immediate), width_of(it.type));
    } else if (uses[i] > 1) {
      const ir::Op op = it.op == ir::Op::cast ? source.op : it.op;
      names[i] = op == ir::Op::mul && first == it.operands[1] ? "s"
                 : letters.contains(op)                       ? letters.at(op)
                                                              : "t";
    }
  }
  return names;
}

}  // namespace

meter::Candidate candidate_of(const evolve::Sketch& sketch, const evolve::Palette& palette,
                              const Brief& brief) {
  const meter::Candidate& example = brief.example;
  const bool has_own_inputs = example.source && !example.options.function;
  language::Source names{
      "", {}, has_own_inputs ? example.source->inputs : std::vector<std::string>{"x", "y"}};
  std::vector<int> origins;
  ir::Program program = palette.program_of(sketch, &origins);
  if (std::ranges::all_of(origins, [](int origin) { return origin < 0; })) {
    // The order decides which operands an instruction may overwrite, and so it can cost cycles or buffer.
    const auto cost = [&](const ir::Program& it) {
      const lower::Cost estimate =
          cost_of(palette.lowered(it), *example.options.target, example.options.tile);
      return std::pair(!estimate.fits, estimate.cycles);
    };
    program = without_dead_code(program);
    if (ir::Program ordered = shared_values_first(program); cost(ordered) <= cost(program))
      program = std::move(ordered);
    names.names = short_names(program, names.inputs);
  } else if (example.source) {
    names.names =
        mapped(origins, [&](int origin) { return origin >= 0 ? example.source->names.at(origin) : ""; });
  }
  return prepare({example.kernel.source, {}, std::move(program), example.kernel.function}, example.options,
                 std::make_shared<language::Source>(std::move(names)));
}

std::string text_of(const meter::Candidate& candidate) {
  const language::Source source = written_out(candidate);
  std::string text;
  for (const std::string& line : *source.lines) text += line.starts_with('#') ? "" : line + "\n";
  return text;
}

}  // namespace ulplab::optimizer
