// Each kind of loss in words. The advice is what the experiment did, as a kernel can do it.

#include "ulplab/report/diagnosis.h"

namespace ulplab::report {
namespace {

using explain::Mishap;

constexpr std::string_view kPastTheLimit =
    "If the input is past the limit of sin or cos, widen the kernel's domain. Otherwise";

class LossWriter {
 public:
  LossWriter(const explain::Explanation& explanation, const explain::Loss& loss, const Sites& sites)
      : explanation_(explanation), loss_(loss), sites_(sites) {}

  // A step's kind of loss may be told for an earlier step than the one that is blamed.
  LossText text(Mishap kind, int index) const {
    const std::string_view type = name_of(step(index).type);
    const std::string it = formula(index);
    const double exact = traced(index).exact;
    switch (kind) {
      case Mishap::nan: return nan();
      case Mishap::overflow:
        if (traced(index).mishap != Mishap::overflow)
          return {fmt::format("an overflow: one of its constants is infinite in {}.", type),
                  format_of(step(index).type).has_infinity
                      ? more_range(index, "down")
                      : fmt::format("Hold the value between -{0} and {0} before it is converted.",
                                    format_of(step(index).type).largest())};
        return {fmt::format("an overflow: {} is {}beyond the range of {}.", it,
                            std::isfinite(exact) ? fmt::format("{:.6g}, ", exact) : "", type),
                format_of(step(index).type).has_infinity
                    ? more_range(index, "down")
                    : fmt::format("Hold the value between -{0} and {0} before it is converted.",
                                  format_of(step(index).type).largest())};
      case Mishap::pole: return {fmt::format("a pole: {} is infinite.", it), "Guard this input with select."};
      case Mishap::underflow:
        return {fmt::format("an underflow: {} is {:.6g}, below the normal range of {}, and becomes {}.", it,
                            exact, type, value(index)),
                more_range(index, "up")};
      case Mishap::flush:
        return {fmt::format("a flush: {} is subnormal, and is flushed to zero.", flushed(index)),
                more_range(index, "up")};
      case Mishap::saturation:
        return {fmt::format("saturation: {} becomes {} under {}.", it, value(index), option_text("saturate")),
                std::isfinite(exact) ? more_range(index, "down") : ""};
      case Mishap::cancellation:
        return {fmt::format(
                    "a cancellation: {} loses {} leading bits, which magnifies the {} error of {}.", it,
                    loss_.amount < format_of(step(index).type).precision ? fmt::format("{:.0f}", loss_.amount)
                                                                         : "all its",
                    loss_.cause.kind == explain::Change::Kind::table ? "table" : "rounding",
                    sites_(kind == loss_.kind ? loss_.after : loss_.also).name()),
                "Work out its operands in more bits, or use a formula that does not subtract near-equal "
                "values here."};
      case Mishap::rounding:
        if (traced(index).terms > 0) return long_sum(index, false);
        return {
            fmt::format("a rounding: {}{}.", rounding(index),
                        loss_.amount > 2 && loss_.amount < 1e15 && kind == loss_.kind
                            ? fmt::format(", and what follows magnifies that relative error {:.0f} times",
                                          loss_.amount)
                            : ""),
            is_alone() ? "Keep this value in more bits." : "Keep the values of those steps in more bits."};
      case Mishap::absorption:
        if (traced(index).terms > 0) return long_sum(index, true);
        return {fmt::format("an absorbed addend: {} gives {} in {}, so the smaller term is lost whole{}.", it,
                            value(index), type,
                            loss_.amount > 1
                                ? fmt::format(". The same happens in {:.0f} later sums", loss_.amount - 1)
                                : ""),
                loss_.amount > 1
                    ? "Keep the sum in more bits."
                    : fmt::format("Keep {} in more bits, or use a formula that does not form this sum.",
                                  is_alone() ? "the sum" : "the values of those steps")};
      case Mishap::estimate:
        return {
            fmt::format("an estimate: the {} is off by {:.3g} of the value, and {}.",
                        step(index).table ? "table" : "seed", loss_.amount,
                        loss_.also < 0
                            ? "too much of that reaches the result"
                            : fmt::format("a cancellation in {} magnifies that", sites_(loss_.also).name())),
            loss_.newton_steps == 0
                ? "Compute this value exactly, as with Div."
                : fmt::format("Add {} after {}.",
                              loss_.newton_steps == 1 ? "a Newton step"
                                                      : fmt::format("{} Newton steps", loss_.newton_steps),
                              is_alone() ? "it" : "each estimate")};
      case Mishap::literal: return literal();
      case Mishap::constant: return constant();
      case Mishap::branch:
        if (const std::optional<LossText> rule = by_the_chips_rule(index)) return *rule;
        if (writes_nan(index))
          return {"a guard: the kernel selects NaN for this input.",
                  fmt::format("{} mend the condition.", kPastTheLimit)};
        if (!is_comparison(step(index).op))
          return {fmt::format("a clamp that cuts in: {} is {}, and this input needs more room.", it,
                              value(index)),
                  "Move the bound."};
        return {fmt::format("a wrong branch: {} is {}, and the other side is right for this input.", it,
                            value(index)),
                "Move the threshold, or mend the side that it picks."};
      case Mishap::wrap:
        if (step(index).op == ir::Op::bit_and)
          return {
              fmt::format("an exponent that wraps: the mask cuts the field {:.0f} to {:.0f}.", loss_.amount,
                          loss_.cause.value),
              "Clamp the exponent before it is masked, and give the inputs past the range their own result."};
        return {fmt::format("an exponent that wraps: its field would be {:.0f}, which no normal number has, "
                            "so the bits read as another value.",
                            loss_.amount),
                "Clamp the input, and scale in two steps where the result is near the end of the range."};
      case Mishap::exponent_field: return exponent_field();
      case Mishap::rounding_constant: return rounding_constant();
      case Mishap::zero_sign:
        return {fmt::format("the sign of a zero: {} is {}.", it, value(index)),
                "Copy the sign from the input, or select the result at zero."};
      case Mishap::lost_nan:
      case Mishap::none: break;
    }
    const bool compares_patterns = std::ranges::any_of(explanation_.program.steps, &lower::Step::has_own_nan);
    return {fmt::format("a lost NaN: {} is {}.", it, value(index)),
            compares_patterns ? "Pass NaN on with select(bits(copysign(x, 0)) > 0x7f800000, x, result)."
                              : "Pass NaN on with select(x == x, result, x)."};
  }

 private:
  // Where a comparison is not that of the values: the chip orders patterns, or tests their difference.
  std::optional<LossText> by_the_chips_rule(int index) const {
    const lower::Step& test = step(index);
    if (!is_comparison(test.op)) return std::nullopt;
    const std::string start = fmt::format("a wrong branch: {} is {}", formula(index), value(index));
    const int a = test.operands[0];
    const int b = test.operands[1];
    if (test.nan_rule == ir::NanRule::ordered && number(a) == 0 && number(b) == 0 &&
        traced(a).bits != traced(b).bits)
      return LossText{start + ", since the chip compares bit patterns, and puts -0 below 0.",
                      "Compare x + 0, which turns -0 into 0."};
    for (const int tested : {a, b}) {
      const lower::Step& it = step(tested);
      if (it.origin != test.origin || (it.op != ir::Op::add && it.op != ir::Op::sub)) continue;
      const double exact = number(it.operands[0]) + (it.op == ir::Op::add ? 1 : -1) * number(it.operands[1]);
      if ((exact <=> 0.0) == (number(tested) <=> 0.0) && !std::isnan(exact)) continue;
      return LossText{fmt::format("{}. The chip compares by a difference, and {} gives {}.", start,
                                  formula(tested), value(tested)),
                      is_integer(it.type)
                          ? "Keep the two within 2^31 of each other, as by clearing a sign bit first."
                          : "Compare the values' bits, or guard this input with select."};
    }
    return std::nullopt;
  }

  // Whether this step is the condition of a select that takes a constant NaN.
  bool writes_nan(int index) const {
    for (int i = index; i < std::ssize(explanation_.steps); ++i) {
      if (step(i).op != ir::Op::select || step(i).operands[0] != index) continue;
      const int taken = step(i).operands.at(traced(step(i).operands[0]).bits != 0 ? 1 : 2);
      if (step(taken).op == ir::Op::constant && std::isnan(number(taken))) return true;
    }
    return false;
  }

  const lower::Step& step(int index) const { return explanation_.program.steps[index]; }
  const explain::TracedStep& traced(int index) const { return explanation_.steps[index]; }
  std::string value(int index) const { return step_value_text(step(index).type, traced(index).bits); }
  double number(int index) const { return ir::value_of(step(index).type, traced(index).bits); }

  // The step, with the values of its operands.
  std::string formula(int index) const {
    const lower::Step& it = step(index);
    const auto operand = [&](size_t k) { return value(it.operands.at(k)); };
    const ir::Op op = it.op;
    if (traced(index).terms > 0)
      return fmt::format("the {} of {}", op == ir::Op::row_variance ? "variance" : "sum",
                         count_text(traced(index).terms, op == ir::Op::dot ? "product" : "term"));
    if (op == ir::Op::add && operand(1).starts_with('-'))
      return fmt::format("{} - {}", operand(0), operand(1).substr(1));
    if (op == ir::Op::add || op == ir::Op::sub || op == ir::Op::mul || op == ir::Op::div || is_comparison(op))
      return fmt::format("{} {} {}", operand(0), info(op).spellings[0], operand(1));
    if (op == ir::Op::mad)
      return fmt::format("{}{} {} {} * {}", it.negate_addend ? "0 - " : "", operand(2),
                         it.negate_product ? '-' : '+', operand(0), operand(1));
    if (op == ir::Op::flip_sign) return fmt::format("-({})", operand(0));
    if (op == ir::Op::newton) return fmt::format("2 - {} * {}", operand(0), operand(1));
    std::string call =
        fmt::format("{}({}", op == ir::Op::cast ? name_of(it.type) : info(op).name, operand(0));
    for (int k = 1; k < info(op).operands; ++k) call += ", " + operand(k);
    return call + ")";
  }

  // Whether the experiment changes one step only.
  bool is_alone() const { return !loss_.experiment || loss_.experiment->changes.size() == 1; }

  // Both numbers get as many digits as it takes to tell them apart.
  std::string rounding(int index) const {
    const lower::Step& it = step(index);
    std::string subject;
    double exact = traced(index).exact;
    double held = number(index);
    if (it.op == ir::Op::mad && it.has_own_nan() && std::abs(traced(index).rounding) > 1)
      return fmt::format(
          "the multiply-add is only partly fused, and keeps 27 or 28 bits of its product. So {} gives {}, "
          "where {:.9g} is exact",
          formula(index), value(index), exact);
    if (it.op == ir::Op::mad && !it.fused && std::abs(traced(index).rounding) > 1) {
      subject =
          fmt::format("before the sum, the product {} * {} = ", value(it.operands[0]), value(it.operands[1]));
      exact = number(it.operands[0]) * number(it.operands[1]);
      held = ir::value_of(it.type, round_result(it, exact));
    }
    if (exact == held)
      return fmt::format("{} is rounded to {} in {}, which drops {:.3g} ULP", formula(index), value(index),
                         name_of(it.type), std::abs(traced(index).rounding));
    const double agreeing = std::ceil(std::log10(std::abs(exact / (exact - held))));
    const int digits = static_cast<int>(std::isfinite(agreeing) ? std::clamp(agreeing + 2, 9.0, 17.0) : 9);
    return fmt::format("{}{:.{}g} is rounded to {:.{}g} in {}", subject, exact, digits, held, digits,
                       name_of(it.type));
  }

  LossText long_sum(int index, bool absorbs) const {
    const lower::Step& it = step(index);
    const std::string evidence = fmt::format("{} is {:.9g}, and comes to {} in {}", formula(index),
                                             traced(index).exact, value(index), name_of(it.type));
    const std::string advice =
        fmt::format("Keep the sum{} in more bits{}.", is_alone() ? "" : " and those steps",
                    it.op != ir::Op::dot && it.group == 1 ? ", or add in a tree" : "");
    if (absorbs)
      return {
          fmt::format("absorbed addends: {}. Once the sum has reached {}, {} of the terms are lost whole.",
                      evidence, constant_text(it.type, loss_.cause.value),
                      with_commas(static_cast<int64_t>(loss_.amount))),
          advice};
    if (it.op != ir::Op::dot) return {fmt::format("roundings that add up: {}.", evidence), advice};
    return {fmt::format("the matrix unit's accumulation: {}, as it is rounded after every {}.", evidence,
                        count_text(it.group, "product")),
            "Split the row, and add the parts in a tree or in more bits."};
  }

  std::string more_range(int index, std::string_view direction) const {
    // Scaling the operand of an exponential does not scale its result.
    return fmt::format("{}{}.",
                       step(index).op == ir::Op::exp
                           ? "Use a formula whose exponential stays in range here"
                           : fmt::format("Scale the operands {}, and the result back", direction),
                       format_of(step(index).type).emax < kFp32.emax ? ", or compute in fp32" : "");
  }

  LossText nan() const {
    if (step(loss_.step).op == ir::Op::lookup)
      return {fmt::format("the first NaN: the table has no entry {}.", value(step(loss_.step).operands[0])),
              "Clamp the index."};
    const std::string start = fmt::format("the first NaN: {}.", formula(loss_.step));
    if (loss_.after < 0) return {start, "Guard this input with select."};
    const Mishap earlier = traced(loss_.after).mishap;
    const LossText behind = text(loss_.also >= 0                                     ? Mishap::cancellation
                                 : earlier == Mishap::none || earlier == Mishap::nan ? Mishap::rounding
                                                                                     : earlier,
                                 loss_.after);
    return {fmt::format("{} Behind it, at {}, is {}", start, sites_(loss_.after).name(), behind.what),
            loss_.cause.step == loss_.after ? behind.advice : "Guard this input with select."};
  }

  std::string flushed(int index) const {
    const lower::Step& it = step(index);
    const Format format = format_of(it.operand_type);
    for (const int operand : it.operands) {
      if (operand >= 0 && traced(index).terms == 0 && format.is_subnormal(traced(operand).bits))
        return "its operand " + value(operand);
    }
    const double product = it.op == ir::Op::mad && (!it.fused || it.has_own_nan())
                               ? number(it.operands[0]) * number(it.operands[1])
                               : 1;
    if (std::abs(product) < power_of_two(format.emin()))
      return fmt::format("the product {} * {} = {:.6g}", value(it.operands[0]), value(it.operands[1]),
                         product);
    return fmt::format("{} = {:.6g}", formula(index), traced(index).exact);
  }

  int changed_operand() const { return step(loss_.step).operands.at(loss_.cause.operand); }

  // Lowering writes x - c as x + -c, so the text drops a sign that both values have.
  std::pair<std::string, std::string> held_and_right() const {
    const Type type = step(changed_operand()).type;
    const double held = number(changed_operand());
    const double sign = loss_.kind == Mishap::literal && loss_.cause.value < 0 ? -1 : 1;
    return {constant_text(type, sign * held), constant_text(type, sign * loss_.cause.value)};
  }

  LossText literal() const {
    const auto [held, right] = held_and_right();
    const Type type = step(changed_operand()).type;
    if (!format_of(type).is_normal(traced(changed_operand()).bits))
      return {fmt::format("a constant that underflows: {} becomes {} in {}.", right, held, name_of(type)),
              fmt::format("Scale the computation so that its constants are normal numbers{}.",
                          format_of(type).emax < kFp32.emax ? ", or compute in fp32" : "")};
    return {fmt::format("a rounded constant: {} is held as {} in {}.", right, held, name_of(type)),
            fmt::format("Split it into a high and a low part{}.",
                        type != Type::fp32 ? ", or compute in fp32" : "")};
  }

  LossText constant() const {
    const auto [held, right] = held_and_right();
    const std::string also = loss_.also < 0 ? ""
                                            : fmt::format(" A change to the constant of {} would do as well.",
                                                          sites_(loss_.also).name());
    if (step(loss_.step).op == ir::Op::select)
      return {fmt::format("a wrong constant: the select writes {}, where {} is right.{}", held, right, also),
              std::isnan(number(changed_operand())) ? fmt::format("{} write {} there.", kPastTheLimit, right)
                                                    : fmt::format("Write {} there.", right)};
    return {fmt::format("a wrong constant: {} has {}, where {} would be right.{}", formula(loss_.step), held,
                        right, also),
            "Check that constant."};
  }

  LossText exponent_field() const {
    const int read = step(loss_.cause.step).operands[0];
    if (!std::isfinite(loss_.amount))
      return {fmt::format("an exponent field: it reads that of {}, which has no exponent, as if that were a "
                          "normal number.",
                          value(read)),
              "Guard this input with select."};
    return {fmt::format("an exponent field: {} is subnormal, so its field reads 0 where {:.0f} is meant, and "
                        "its fraction has no hidden bit.",
                        value(read), loss_.amount),
            "Scale subnormal values up before their bits are read, and take the scale off the exponent."};
  }

  LossText rounding_constant() const {
    const double binade = power_of_two(exponent_of(loss_.amount));
    const auto bound = [&](double end) {
      const double limit = (end - std::abs(loss_.amount)) * (loss_.amount < 0 ? -1 : 1);
      const bool is_power = std::abs(limit) == power_of_two(exponent_of(limit));
      return is_power ? fmt::format("{}2^{}", limit < 0 ? "-" : "", exponent_of(limit))
                      : fmt::format("{}", limit + 0.0);
    };
    return {fmt::format("a rounding constant past its range: adding {} rounds to an integer only from {} to "
                        "{}, and here it is {}.",
                        loss_.amount, bound(loss_.amount < 0 ? 2 * binade : binade),
                        bound(loss_.amount < 0 ? binade : 2 * binade), formula(loss_.step)),
            "Clamp the value first, or round it with a conversion."};
  }

  const explain::Explanation& explanation_;
  const explain::Loss& loss_;
  const Sites& sites_;
};

}  // namespace

LossText loss_text(const explain::Explanation& explanation, const explain::Loss& loss, const Sites& sites) {
  LossText text = LossWriter(explanation, loss, sites).text(loss.kind, loss.step);
  // A select at the end mends any one input, so that advice needs no experiment.
  const bool selects = loss.kind == Mishap::nan || loss.kind == Mishap::pole ||
                       loss.kind == Mishap::lost_nan || loss.kind == Mishap::zero_sign;
  if (!selects && !(loss.experiment && loss.experiment->confirms)) text.advice.clear();
  return text;
}

}  // namespace ulplab::report
