#include "ulplab/ir/library_functions.h"

#include <bit>
#include <cmath>

#include "ulplab/base/text.h"
#include "ulplab/exact/functions.h"

namespace ulplab::ir {
namespace {

// The immediate counts through the functions of one operand, then those of two, and then fmod.
const exact::RealFunction* of_one_operand(Bits number) {
  return number < exact::real_functions().size() ? &exact::real_functions()[number] : nullptr;
}

exact::RealFunction2 of_two_operands(Bits number) {
  const size_t index = number - exact::real_functions().size();
  return index < exact::real_functions2().size() ? exact::real_functions2()[index]
                                                 : exact::RealFunction2{"fmod", mpfr_fmod, std::fmod};
}

// Whether an error of 2^-40 could change how this rounds to the nearest fp32.
bool is_near_a_tie(double value) {
  constexpr int64_t kTie = int64_t{1} << 28;
  const auto below = static_cast<int64_t>(std::bit_cast<uint64_t>(value) % (2 * kTie));
  const double size = std::abs(value);
  return std::abs(below - kTie) < 4096 || (size < 0x1p-126 && size > 0x1p-151);
}

}  // namespace

Bits library_function(std::string_view name) {
  const auto position_in = [&](const auto& functions) {
    const auto* found = find_named(functions, name);
    return found != nullptr ? static_cast<size_t>(found - functions.data()) : functions.size();
  };
  const size_t first = position_in(exact::real_functions());
  return first + (of_one_operand(first) != nullptr ? 0 : position_in(exact::real_functions2()));
}

double library_value(Operands<double> v) {
  const exact::RealFunction* unary = of_one_operand(v.s.immediate);
  if (unary == nullptr || unary->in_doubles != nullptr) {
    const double value =
        unary != nullptr ? unary->in_doubles(v.a) : of_two_operands(v.s.immediate).in_doubles(v.a, v.b);
    if (!is_near_a_tie(value)) return value;
  }
  const BigFloat a(v.a);
  const BigFloat b(v.b);
  return library_ideal({v.s, a, b, b}).odd_double();
}

BigFloat library_ideal(Operands<const BigFloat&> v) {
  const exact::RealFunction* unary = of_one_operand(v.s.immediate);
  return unary != nullptr ? ideally(unary->mpfr, v.a)
                          : ideally(of_two_operands(v.s.immediate).mpfr, v.a, v.b);
}

}  // namespace ulplab::ir
