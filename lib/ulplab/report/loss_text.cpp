#include "ulplab/report/explain_report.h"

#include "ulplab/number/value_text.h"

namespace ulplab::report {
namespace {

class LossWriter {
 public:
  LossWriter(const lower::Lowered& program, const explain::Explanation& explanation,
             const std::function<std::string(int)>& name)
      : program_(program),
        traced_(explanation.steps),
        loss_(*explanation.loss),
        step_(program.steps[loss_.step]),
        name_(name) {}

  std::string text() const {
    const std::string_view type = name_of(step_.type);
    const explain::TracedStep& traced = traced_[loss_.step];
    switch (loss_.kind) {
      case explain::Mishap::nan: return nan();
      case explain::Mishap::overflow:
        if (traced.mishap != explain::Mishap::overflow)
          return fmt::format(
              "an overflow: one of its constants is infinite in {}. Compute in fp32, or scale it.", type);
        return fmt::format("an overflow: {} is {}beyond the range of {}. Scale or clamp before this step.",
                           formula(),
                           std::isfinite(traced.exact) ? fmt::format("{:.6g}, ", traced.exact) : "", type);
      case explain::Mishap::pole:
        return fmt::format("a pole: {} is infinite. Guard this input with select.", formula());
      case explain::Mishap::underflow:
        return fmt::format(
            "an underflow: {} is {:.6g}, below the normal range of {}, and becomes {}. Scale the operands "
            "up.",
            formula(), traced.exact, type, value(loss_.step));
      case explain::Mishap::flush:
        return fmt::format(
            "a flush: {} is subnormal, and is flushed to zero. Scale the operands up, and the result back.",
            flushed());
      case explain::Mishap::saturation:
        return fmt::format("saturation: {} becomes {} under {}.", formula(), value(loss_.step),
                           option_text("saturate"));
      case explain::Mishap::cancellation:
        return fmt::format(
            "a cancellation: {} loses {} leading bits, which magnifies the {} error of {}. Use a formula "
            "that does not subtract near-equal values here.",
            formula(),
            loss_.amount < format_of(step_.type).precision ? fmt::format("{:.0f}", loss_.amount) : "all its",
            program_.steps[loss_.after].table ? "table" : "rounding", name_(loss_.after));
      case explain::Mishap::rounding: return rounding();
      case explain::Mishap::wrap:
        return fmt::format(
            "an exponent that wraps: its field would be {:.0f}, which no normal number has, so the bits read "
            "as another value. Clamp the input, or scale in two steps.",
            loss_.amount);
      case explain::Mishap::estimate:
        return fmt::format(
            "an estimate: the table is off by {:.3g} of the value, and too much of that reaches the result. "
            "Add a Newton step.",
            loss_.amount);
      case explain::Mishap::zero_sign:
        return fmt::format(
            "the sign of a zero: {} is {}. Copy the sign from the input, or select the input at zero.",
            formula(), value(loss_.step));
      case explain::Mishap::lost_nan:
      case explain::Mishap::none: break;
    }
    return fmt::format("a lost NaN: {} is {}. Pass NaN on with select(x == x, result, x).", formula(),
                       value(loss_.step));
  }

 private:
  std::string value(int step) const { return step_value_text(program_.steps[step].type, traced_[step].bits); }
  double number(size_t k) const {
    return ir::value_of(step_.operand_type, traced_[step_.operands.at(k)].bits);
  }

  // The step, with the values of its operands.
  std::string formula() const {
    const auto operand = [&](size_t k) { return value(step_.operands.at(k)); };
    const ir::Op op = step_.op;
    if (op == ir::Op::add && operand(1).starts_with('-'))
      return fmt::format("{} - {}", operand(0), operand(1).substr(1));
    if (op == ir::Op::add || op == ir::Op::sub || op == ir::Op::mul || op == ir::Op::div)
      return fmt::format("{} {} {}", operand(0), info(op).spellings[0], operand(1));
    if (op == ir::Op::mad)
      return fmt::format("{}{} {} {} * {}", step_.negate_addend ? "0 - " : "", operand(2),
                         step_.negate_product ? '-' : '+', operand(0), operand(1));
    if (op == ir::Op::newton) return fmt::format("2 - {} * {}", operand(0), operand(1));
    std::string call =
        fmt::format("{}({}", op == ir::Op::cast ? name_of(step_.type) : info(op).name, operand(0));
    for (int k = 1; k < info(op).operands; ++k) call += ", " + operand(k);
    return call + ")";
  }

  std::string nan() const {
    if (step_.op == ir::Op::lookup)
      return fmt::format("the first NaN: the table has no entry {}. Clamp the index.",
                         value(step_.operands[0]));
    const std::string start = fmt::format("the first NaN: {}", formula());
    if (loss_.after < 0) return start + ". Guard this input with select.";
    const explain::Mishap earlier = traced_[loss_.after].mishap;
    return fmt::format("{}, after the {} in {}. Mend that step, or guard this input with select.", start,
                       name_of(earlier == explain::Mishap::none ? explain::Mishap::rounding : earlier),
                       name_(loss_.after));
  }

  std::string flushed() const {
    const Format format = format_of(step_.operand_type);
    for (const int operand : step_.operands) {
      if (operand >= 0 && format.is_subnormal(traced_[operand].bits)) return "its operand " + value(operand);
    }
    if (step_.op == ir::Op::mad && !step_.fused &&
        std::abs(number(0) * number(1)) < power_of_two(format.emin())) {
      return fmt::format("the product {} * {} = {:.6g}", value(step_.operands[0]), value(step_.operands[1]),
                         number(0) * number(1));
    }
    return fmt::format("{} = {:.6g}", formula(), traced_[loss_.step].exact);
  }

  std::string rounding() const {
    const std::string magnified =
        loss_.amount > 2 && loss_.amount < 1e15
            ? fmt::format(", and what follows magnifies that relative error {:.0f} times", loss_.amount)
            : "";
    return fmt::format("a rounding: {:.9g} is rounded to {} in {}{}. Keep this value in more bits.",
                       traced_[loss_.step].exact, value(loss_.step), name_of(step_.type), magnified);
  }

  const lower::Lowered& program_;
  const std::vector<explain::TracedStep>& traced_;
  const explain::Loss& loss_;
  const lower::Step& step_;
  const std::function<std::string(int)>& name_;
};

}  // namespace

std::string loss_text(const lower::Lowered& program, const explain::Explanation& explanation,
                      const std::function<std::string(int)>& name) {
  return LossWriter(program, explanation, name).text();
}

std::string no_loss_text(const explain::Explanation& explanation) {
  if (!explain::is_lost(explanation.evaluation.verdict)) return "No step loses the result.";
  if (explanation.evaluation.verdict.fault == score::Fault::zero_sign)
    return "No single step loses the result: the formula gives a zero of the other sign at this input.";
  if (std::abs(explanation.rounding) >= std::abs(explanation.method))
    return "No single step loses the result: ordinary roundings add up.";
  return "No single step loses the result: the method is off at this input, even in exact arithmetic.";
}

std::string step_value_text(Type type, Bits bits) {
  if (type == Type::mask) return bits != 0 ? "true" : "false";
  return is_float(type) ? value_text(format_of(type), bits) : fmt::format("{:.0f}", ir::value_of(type, bits));
}

}  // namespace ulplab::report
