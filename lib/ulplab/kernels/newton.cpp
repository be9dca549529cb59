#include "ulplab/kernels/newton.h"

#include <cmath>

#include "ulplab/fit/memo.h"
#include "ulplab/ir/seed_table.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/special_values.h"

namespace ulplab::kernels {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A float's pattern is close to (log2 x + bias) * 2^m, so subtracting it, or half of it, from a constant
// negates or halves the logarithm. `offset` lowers the constant until the largest errors on either side
// are equal; for the reciprocal it is 5 - 2 sqrt(6).
struct Magic {
  double biases;
  double offset;
  double error;
};

constexpr Magic kReciprocalMagic{2, 0.101021, 0.0506};
constexpr Magic kRsqrtMagic{1.5, 0.067255, 0.0343};

// Where there is no shift, the integer goes through floating point.
Value halved(const target::Target& target, Value i, Type type) {
  if (target.has(ir::Op::shr, i.type())) return shr(i, 1);
  return convert(target, convert(target, i, type) * 0.5, i.type());
}

// The coefficients of e, e^2 and so on in 1/sqrt(1 - e).
std::vector<double> root_series(int terms) {
  std::vector<double> c = {0.5};
  for (int k = 2; k <= terms; ++k) c.push_back(c.back() * (k - 0.5) / k);
  return c;
}

Seed magic_seed(const target::Target& target, ir::Op op, Value x, bool specials) {
  const Format format = x.format();
  const Magic& magic = op == ir::Op::rec ? kReciprocalMagic : kRsqrtMagic;
  const double constant = std::round((magic.biases * format.bias - magic.offset) * format.min_normal());
  Value y = from_bits(constant - (op == ir::Op::rec ? bits(x) : halved(target, bits(x), x.type())), x.type());
  if (specials) {
    // Doubling changes no zero or infinity, but flushes a subnormal where everything else does.
    const Value swapped = swap_zero_and_infinity(x * 2);
    const Value special = select(op == ir::Op::rec ? equal(x, x) : x >= 0, swapped, kNan);
    y = select(is_positive_finite(target, op == ir::Op::rec ? abs(x) : x), y, special);
  }
  return {y, magic.error};
}

// A search builds thousands of kernels, and a table can have 2^17 cells.
double table_error(ir::Op op, ir::TableShape shape, const std::shared_ptr<const ir::Segments>& segments) {
  static fit::Memo<std::tuple<ir::Op, ir::TableShape, ir::Segments>, double> memo;
  return memo
      .find({op, shape, segments ? *segments : ir::Segments{}},
            [=] { return estimate_error(op, shape, segments.get()); })
      .get();
}

// Whether a classic step is one of Arm's instructions, which take 0 * inf as the step from an exact estimate.
bool has_step_instructions(Setting& setting, Type type) {
  return setting.target().has(ir::Op::newton_rsq, type) && setting.target().has(ir::Op::newton, type) &&
         setting.word("form", "residual") == "classic";
}

}  // namespace

Seed seed(Setting& setting, ir::Op op, Value x, bool specials) {
  const target::InstructionSpec* spec = setting.target().find(info(op).instruction, x.type());
  const std::string kind = setting.word("seed", spec != nullptr ? "table" : "magic");
  if (kind == "magic") return magic_seed(setting.target(), op, x, specials);
  const ir::TableShape what_if = kind == "table" ? ir::TableShape{} : ir::parse_table_shape(kind);
  const ir::TableShape shape = what_if || spec == nullptr || spec->expand.value ? what_if : spec->table.value;
  // A unit with no table divides, to within a step or two.
  const double error = shape ? table_error(op, shape, what_if ? nullptr : spec->segment_table())
                             : power_of_two(2 - x.format().precision);
  return {op == ir::Op::rec ? rec(x, what_if) : rsq(x, what_if), error};
}

int step_count(Setting& setting, ir::Op op, const Seed& seed) {
  const int order = step_order(setting);
  return setting.integer("steps", [&] {
    // A step leaves the first term that its series omits. For the root, e is twice the error.
    const double factor = op == ir::Op::rec ? 1 : root_series(order).back() * power_of_two(order);
    int steps = 0;
    for (double error = seed.error; error > setting.goal(); ++steps) error = factor * std::pow(error, order);
    return steps;
  });
}

int step_order(Setting& setting) {
  const std::string form = setting.word("form", "residual");
  return form == "quartic" ? 4 : form == "cubic" ? 3 : 2;
}

Value refined(Setting& setting, ir::Op op, Value x, Value y) {
  if (has_step_instructions(setting, x.type()))
    return y * (op == ir::Op::rec ? newton(x, y) : call(ir::Op::newton_rsq, {x, y * y}));
  const int order = step_order(setting);
  if (order == 2)
    return newton_step(op, setting.word("form", "") == "classic" ? ir::Form::classic : ir::Form::residual, x,
                       y);
  if (op == ir::Op::rsq) return over_root_of_one_minus(y, mad(-(x * y), y, 1), order);
  // 1/x = y/(1 - e) = y + y (e + e^2 + ...)
  const Value e = mad(-x, y, 1);
  Value sum = e;
  for (int k = 2; k < order; ++k) sum = mad(sum, e, e);
  return mad(y, sum, y);
}

Value over_root_of_one_minus(Value v, Value e, int order) {
  const ir::Operand series = by_horner(e, root_series(order - 1));
  return mad(v * e, series, v);
}

Value iterate(Setting& setting, ir::Op op, Value x, bool specials) {
  const Seed first = seed(setting, op, x, specials);
  const int steps = step_count(setting, op, first);
  Value y = first.y;
  for (int i = 0; i < steps; ++i) y = refined(setting, op, x, y);
  // At a zero or an infinity a step meets 0 * inf.
  const bool takes_that = has_step_instructions(setting, x.type()) &&
                          setting.target().find("RsqrtStep", x.type())->dialect.value == ir::Dialect::arm;
  return specials && steps > 0 && !takes_that ? by_nan(setting.target(), y, first.y, y) : y;
}

Value from_above(const Setting& setting, Value y) {
  const bool may_flush = setting.widened() && setting.target().partly_fuses(y.type());
  return may_flush ? mad(y, short_constant(setting.target(), 0.75 * setting.goal()), y) : y;
}

Value reciprocal(Setting& setting, Value d) {
  return setting.by("native") ? 1 / d : iterate(setting, ir::Op::rec, d, false);
}

// The last step corrects the quotient itself. n - q is exact, so it also makes up for the rounding of 1 + e.
Value over_one_plus(Setting& setting, Value n, Value e) {
  const Value d = 1 + e;
  if (setting.by("native")) return n / d;
  if (setting.word("form", "residual") == "classic") return n * reciprocal(setting, d);
  const Seed first = seed(setting, ir::Op::rec, d, false);
  const int steps = step_count(setting, ir::Op::rec, first);
  Value y = first.y;
  for (int i = 1; i < steps; ++i) y = newton_step(ir::Op::rec, ir::Form::residual, d, y);
  const Value q = n * y;
  return steps == 0 ? q : mad(mad(-q, e, n - q), y, q);
}

double share_beside_division(const Setting& setting) { return setting.widened() ? 0.125 : 1; }

}  // namespace ulplab::kernels
