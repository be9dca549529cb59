#include "ulplab/lower/listing.h"

#include "ulplab/number/value_text.h"

namespace ulplab::lower {
namespace {

std::string mnemonic(const Step& step) {
  std::string name = step.mnemonic.empty() ? step.instruction : step.mnemonic;
  if (step.op == Op::cast || step.op == Op::integral)
    return name.find('.') == std::string::npos ? fmt::format("{}.{}", name, name_of(step.mode)) : name;
  if (is_comparison(step.op)) return fmt::format("{}.{}", name.substr(0, name.find('.')), info(step.op).name);
  if (step.op == Op::row_variance) return fmt::format("Welford.{}", name_of(step.order));
  if (step.order != ir::SumOrder::target) return fmt::format("{}.{}", name, name_of(step.order));
  if (step.table && !step.dump && !step.segments) return fmt::format("{}.{}", name, name_of(step.table));
  return name;
}

std::string type_text(const Step& step) {
  if (step.op == Op::cast || step.op == Op::dot)
    return fmt::format("{}>{}", name_of(step.operand_type), name_of(step.type));
  // A logical shift is the unsigned one.
  if (step.op == Op::shl || step.op == Op::shr) return fmt::format("u{}", width_of(step.type));
  return std::string(name_of(is_comparison(step.op) ? step.operand_type : step.type));
}

}  // namespace

std::string constant_text(Type type, Bits bits) {
  return is_float(type) ? value_text(format_of(type), bits) : bits_text(type, bits);
}

std::vector<Line> listing_of(const Lowered& program, const std::vector<std::string>& inputs) {
  std::vector<Line> lines;
  std::vector<std::string> names;
  for (const Step& step : program.steps) {
    if (step.instruction.empty()) {
      names.push_back(step.op == Op::input ? std::string(inputs.at(step.immediate))
                      : step.op == Op::constant
                          ? fmt::format("[{}]", constant_text(step.type, step.immediate))
                          : std::string(names[step.operands[0]]));
      continue;
    }
    Line line{static_cast<int>(names.size()),
              fmt::format("v{}", lines.size() + 1),
              mnemonic(step),
              type_text(step),
              {}};
    for (int k = 0; k < 3 && step.operands.at(k) >= 0; ++k) {
      const Step& operand = program.steps[step.operands.at(k)];
      const bool scalar = k == step.scalar_operand && operand.op == Op::constant;
      const bool minus = (step.negate_product && k == std::max(step.scalar_operand, 0)) ||
                         (step.negate_addend && k == 2) || (step.op == Op::sub && k == step.scalar_operand);
      line.operands.push_back(
          scalar ? constant_text(operand.type,
                                 operand.immediate ^ (minus ? format_of(operand.type).sign_bit() : 0))
                 : fmt::format("{}{}", minus ? "-" : "", names[step.operands.at(k)]));
    }
    if (is_shift(step.op)) line.operands.push_back(std::to_string(step.immediate));
    // The scaling of a table's index to byte offsets is costed, but the simulated lookup reads the index.
    if (step.op == Op::bitcast && step.instruction != "Copy" && step.instruction != "Duplicate") {
      const int bytes = width_of(program.steps[names.size() + 1].type) / 8;
      line.operands.push_back(std::to_string(step.instruction == "Muls" ? bytes : bytes / 2));
    }
    if (!step.entries.empty()) line.operands.push_back(fmt::format("[{} entries]", step.entries.size()));
    names.push_back(line.result);
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace ulplab::lower
