// Each formula has the order of operations of the vendor's own, so it has its bits and its faults.

#include "ulplab/ascendc/core/library.h"

#include <numbers>

#include "ulplab/ir/builder.h"
#include "ulplab/ir/library_functions.h"
#include "ulplab/kernels/kernel.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/lower/passes.h"

namespace ulplab::ascendc {
namespace {

using ir::Value;

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr double kGeluScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kGeluCubic = 0.044715;

// A call's operands, in the type that its formula computes in. One that the call lacks is x.
struct Terms {
  Value x;
  Value y;
  Value z;
  int mode;
  const target::Target& target;

  bool on_950() const { return target.is_like_950(); }

  // The 310P rounds through an integer.
  Value whole(Value a, Rounding rounding) const {
    return target.converts(Type::fp32, Type::fp32, rounding) ? integral(a, rounding)
                                                             : cast(cast(a, Type::i32, rounding), a.type());
  }

  Value quotient(Value a, Value b) const {
    return (mode & device::kHighPerformance) != 0 && !on_950() ? a * rec(b) : a / b;
  }
};

Value inverse_sinh(const Terms& v) {
  const Value size = ln(sqrt(v.x * v.x + 1) + abs(v.x));
  if (v.on_950()) return select(v.x < 0, -size, size);
  const Value scaled = v.x * 0x1p62;
  return size * (scaled / (abs(scaled) + 0x1p-62));
}

Value inverse_cosh(const Terms& v) {
  const Value sum = v.x + sqrt(v.x * v.x - 1);
  // NOLINTNEXTLINE(misc-redundant-expression): the quotient is NaN where the sum is 0 or infinite
  return ln(v.on_950() ? sum : sum * (sum / sum));
}

Value power(const Terms& v) {
  const Value size = exp(v.y * ln(abs(v.x)));
  const Value count = abs(v.y);
  const Value parity = count - v.whole(count * 0.5, Rounding::floor) * 2;
  const Value with_sign = select(equal(parity, 1), copysign(size, v.x), size);
  // A finite negative base has no fractional power. An infinite exponent leaves the fraction NaN.
  const Value fraction = count - v.whole(count, Rounding::floor);
  const Value of_negative =
      select(fraction > 0, select(equal(v.x, -kEndless), size, std::nan("")), with_sign);
  const Value of_minus_one = select(equal(count, kEndless), 1, of_negative);
  const Value result = select(equal(v.x, -1), of_minus_one, select(v.x < 0, of_negative, with_sign));
  return select(equal(v.x, 1), 1, select(equal(count, 0), 1, result));
}

Value remainder_of(const Terms& v) {
  const Value times = v.whole(v.x / v.y, Rounding::trunc);
  if (!v.on_950()) return v.x - times * v.y;
  const Value rest = select(equal(abs(v.y), kEndless), select(abs(v.x) < kEndless, v.x, std::nan("")),
                            mad(times, -v.y, v.x));
  return select(equal(v.x, 0), select(abs(v.y) > 0, v.x, rest), rest);
}

// The mode is the number of Taylor terms after the 1.
Value taylor_exp(const Terms& v) {
  const Value whole = v.whole(v.x, Rounding::floor);
  const Value fraction = v.x - whole;
  Value term = fraction;
  Value sum = fraction + 1;
  for (int i = 2; i <= v.mode; ++i) {
    term = term * fraction * (1.0 / i);
    sum = sum + term;
  }
  const Value result = sum * exp(whole);
  return v.on_950() ? select(equal(v.x, kEndless), v.x, select(equal(v.x, -kEndless), 0, result)) : result;
}

// y is minus beta.
Value swish(const Terms& v) { return v.x / (exp(v.x * v.y) + 1); }

Value gelu(const Terms& v) {
  const Value y = (v.x + v.x * v.x * v.x * kGeluCubic) * kGeluScale;
  return v.quotient(v.x, exp(-abs(y)) + 1) * exp(min(y, 0));
}

Value faster_gelu_v2(const Terms& v) {
  const Value gap = min(abs(v.x * 0.7071), 1.769) - 1.769;
  const Value nudged = v.x + 1e-12;
  return v.x * ((gap * gap * -0.1444 + 0.5) * v.quotient(nudged, abs(nudged)) + 0.5);
}

Value gated_gelu(const Terms& v) {
  return v.x * (v.y / (exp((v.y * v.y + 1 / kGeluCubic) * v.y * (-kGeluScale * kGeluCubic)) + 1));
}

// When a formula computes 16-bit floats in fp32.
enum class Widens : uint8_t { always, never, on_950, if_asked };

struct Formula {
  std::string_view name;
  Value (*value)(const Terms&) = nullptr;
  Widens widens = Widens::always;
  device::Need need = device::Need::listed;
  std::string_view
      function{};  // with no `value`: a built-in's method=vendor, or with `calls` the exact function
  int calls = 0;   // about how many the vendor's own makes
};

constexpr Formula as_built_in(std::string_view name, std::string_view recipe) {
  return {.name = name, .function = recipe};
}

// Only the vendor's own coefficients would give the bits of these.
constexpr Formula as_exact(std::string_view name, std::string_view function, int calls,
                           device::Need need = device::Need::listed) {
  return {.name = name, .need = need, .function = function, .calls = calls};
}

#define ULPLAB_FORMULA(expression) [](const Terms& v) -> Value { return expression; }
constexpr auto kFormulas = std::to_array<Formula>({
    as_built_in("Sinh", "sinh"),
    as_built_in("Cosh", "cosh"),
    as_built_in("Tanh", "tanh"),
    as_built_in("Sigmoid", "sigmoid"),
    as_built_in("Log2", "log2"),
    {"Log10", ULPLAB_FORMULA(ln(v.x) * std::numbers::log10e), Widens::on_950},
    {"Floor", ULPLAB_FORMULA(v.whole(v.x, Rounding::floor))},
    {"Ceil", ULPLAB_FORMULA(v.whole(v.x, Rounding::ceil))},
    {"Trunc", ULPLAB_FORMULA(v.whole(v.x, Rounding::trunc))},
    {"Round", ULPLAB_FORMULA(v.whole(v.x, Rounding::rint))},
    {"Rint", ULPLAB_FORMULA(v.whole(v.x, Rounding::rint)), Widens::always, device::Need::newer},
    {"Frac", ULPLAB_FORMULA(v.x - v.whole(v.x, Rounding::trunc))},
    {"Sign", ULPLAB_FORMULA(select(v.x < 0, -1, select(v.x > 0, constant_like(v.x, 1), 0))), Widens::never},
    {"Xor", ULPLAB_FORMULA(v.x ^ v.y), Widens::never},
    {"Asinh", inverse_sinh},
    {"Acosh", inverse_cosh},
    {"Atanh", ULPLAB_FORMULA(ln((v.x + 1) / (1 - v.x)) * 0.5)},
    {"Power", power},
    {"Fmod", remainder_of},
    {"Exp(taylorExpandLevel)", taylor_exp},
    {"Axpy(sharedTmpBuffer)", ULPLAB_FORMULA(v.x* v.y + v.z)},
    {"Fma", ULPLAB_FORMULA(mad(v.x, v.y, v.z)), Widens::never, device::Need::newer},
    {"Swish", swish, Widens::never},
    {"Silu", swish, Widens::never},
    {"Gelu", gelu, Widens::if_asked},
    {"FasterGelu", ULPLAB_FORMULA(v.quotient(v.x, exp(v.x * -1.702) + 1)), Widens::if_asked},
    {"FasterGeluV2", faster_gelu_v2, Widens::if_asked},
    {"GeGLU", gated_gelu},
    {"ReGlu", ULPLAB_FORMULA(v.x* max(v.y, 0))},
    {"SwiGLU", ULPLAB_FORMULA(v.x*(v.y / (exp(v.y * v.z) + 1)))},  // z is minus beta
    as_exact("Erf", "erf", 27),
    as_exact("Erfc", "erfc", 42),
    as_exact("Sin", "sin", 27),
    as_exact("Cos", "cos", 34),
    as_exact("Tan", "tan", 34),
    as_exact("Asin", "asin", 50),
    as_exact("Acos", "acos", 50),
    as_exact("Atan", "atan", 70),
    as_exact("Lgamma", "lgamma", 100),
    as_exact("Digamma", "digamma", 100),
    as_exact("Tanh(SUBSECTION_COMPENSATION)", "tanh", 25, device::Need::newer),
    as_exact("Hypot", "hypot", 30, device::Need::newer),
    as_exact("Power(DOUBLE_FLOAT_TECH)", "pow", 100, device::Need::newer),
    as_exact("Fmod(ITERATION_COMPENSATION)", "fmod", 80, device::Need::newer),
});
#undef ULPLAB_FORMULA

bool computes_in_fp32(const Formula& formula, const target::Target& target, int mode) {
  switch (formula.widens) {
    case Widens::always: return true;
    case Widens::never: return false;
    case Widens::on_950: return target.is_like_950();
    case Widens::if_asked: return (mode & device::kHighPrecision) != 0;
  }
  return true;
}

// The exact function between two conversions, at the cost of so many calls of Mul.
Meaning exact_meaning(const Formula& formula, const ir::Program& program, const target::Target& target,
                      lower::Modes modes) {
  Meaning meaning;
  for (const ir::Instruction& part : program.instructions) {
    const bool is_function = part.op == ir::Op::library;
    const std::string_view name = is_function ? "Mul" : "Cast";
    if (target.any(name) == nullptr) fail("{} has no {}", printable(target.name), formula.name);
    lower::Step& step = meaning.program.steps.emplace_back(
        step_on(target, formula.name, *target.any(name), part, Type::fp32, modes));
    step.operands = part.operands;
    if (part.op == ir::Op::input) continue;
    if (is_function) {
      step.assumed = true;
      step.slack = static_cast<int>(target.library_slack.value);
      step.fixed *= formula.calls;
      step.per_repeat *= formula.calls;
      step.cost_provenance = std::max(step.cost_provenance, target::Provenance::inferred);
    }
    meaning.costed.push_back(step);
  }
  meaning.program.result = program.result;
  return meaning;
}

}  // namespace

uint8_t formula_named(std::string_view name) { return find_named(kFormulas, name) - kFormulas.data(); }

device::Need need_of_formula(uint8_t formula) { return kFormulas.at(formula).need; }

Meaning library_meaning(const target::Target& target, lower::Modes modes, const CallKey& key) {
  const Formula& formula = kFormulas.at(key.formula);
  const Type from = lane_type(key.from).value();
  const Type to = lane_type(key.to).value();
  const bool is_of_floats = formula.name != "Xor";
  const bool takes_bf16 = formula.name == "ReGlu" || target.register_calls.value;
  if (formula.name != "Sign" &&
      (is_float(from) != is_of_floats || is_byte(from) || (from == Type::bf16 && !takes_bf16)))
    fail("{} has no {} for {}; it takes {}", printable(target.name), formula.name, name_of(key.from),
         is_of_floats ? "half, float" : "int16_t, uint16_t");
  if (formula.value == nullptr && formula.calls == 0)
    return lowered_meaning(
        build_recipe(*find_named(kernels::recipes(), formula.function), {{"method", "vendor"}}, target, to)
            .program,
        target, modes);

  ir::Program program;
  std::array given = {input(program, from), input(program, from),
                      input(program, lane_type(key.third).value_or(from))};
  const Type type = computes_in_fp32(formula, target, key.mode) ? Type::fp32 : from;
  const Value x = cast(given[0], type);
  const Terms terms{x, key.second != Element::other ? cast(given[1], type) : x,
                    key.third != Element::other ? cast(given[2], type) : x, key.mode, target};
  if (formula.value != nullptr) {
    program.result = cast(formula.value(terms), to).index;
    return lowered_meaning(program, target, modes);
  }
  const ir::Operation exact{ir::Op::library, type, type, ir::library_function(formula.function)};
  program.result = cast(append(exact, std::array<ir::Operand, 2>{terms.x, terms.y}), to).index;
  return exact_meaning(formula, program, target, modes);
}

}  // namespace ulplab::ascendc
