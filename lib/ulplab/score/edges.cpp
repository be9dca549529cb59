#include "ulplab/score/edges.h"

#include <algorithm>

#include "ulplab/base/lists.h"
#include "ulplab/number/rounding.h"

namespace ulplab::score {
namespace {

void add_around(std::vector<Bits>& values, Format format, Bits magnitude, int reach) {
  for (int64_t m = int64_t{magnitude} - reach; m <= int64_t{magnitude} + reach; ++m) {
    if (m < 0 || m >= format.sign_bit()) continue;
    values.insert(values.end(), {static_cast<Bits>(m), format.sign_bit() | static_cast<Bits>(m)});
  }
}

std::vector<Bits> edge_values(Format format, const Axis& axis, const std::vector<int>& exponents) {
  std::vector<Bits> values;
  for (const Bits special : {Bits{0}, format.infinity(), format.quiet_nan()})
    add_around(values, format, special, 2);
  for (const int exponent : exponents)
    add_around(values, format, round_to(format, power_of_two(exponent)), 1);
  for (const Axis::Run& run : axis.runs) {
    for (const Bits end : {run.first, run.last}) add_around(values, format, format.magnitude(end), 1);
  }
  std::erase_if(values, [&](Bits value) { return !axis.index_of(value); });
  sort_unique(values);
  return values;
}

// Finds by bisection where the result changes sign or class: zero, subnormal, normal, overflowed or NaN.
void add_thresholds(std::vector<Bits>& values, Format format, Format result,
                    const exact::Expression& function) {
  exact::Screen screen(function);
  exact::Patience patience;
  const auto kind = [&](Bits x) {
    const exact::Want want = want_at(screen, result, {format.to_double(x)}, &patience)
                                 .value_or(exact::want_of(result, std::numeric_limits<double>::quiet_NaN()));
    return std::tuple{result.sign(want.bits), result.is_zero(want.bits), result.is_subnormal(want.bits),
                      result.is_nan(want.bits), want.kind};
  };
  const std::vector<Bits> edges = values;
  for (size_t i = 1; i < edges.size(); ++i) {
    if (format.sign(edges[i - 1]) != format.sign(edges[i])) continue;
    for (Bits lo = edges[i - 1]; lo != edges[i] && kind(lo) != kind(edges[i]);) {
      Bits hi = edges[i];
      for (const auto start = kind(lo); hi - lo > 1;) {
        const Bits middle = lo + (hi - lo) / 2;
        (kind(middle) == start ? lo : hi) = middle;
      }
      add_around(values, format, format.magnitude(hi), 8);
      // An oscillating function has countless thresholds, so their number is limited.
      if (values.size() > 64 * edges.size()) return;
      lo = hi;
    }
  }
}

void add_quotient_edges(std::vector<Input>& inputs, Format format) {
  const int least = format.ulp_exponent(format.emin());
  constexpr std::array kSignificands = {1.0, 1.0625, 1.25, 4.0 / 3, 1.5, 1.7, 1.9, 2 - 0x1p-30};
  for (const int threshold : {format.emax + 1, format.emin(), least, least - 2}) {
    for (int quotient = threshold - 1; quotient <= threshold; ++quotient) {
      for (int e = std::max(least, least - quotient); e <= format.emax && e + quotient <= format.emax; ++e) {
        for (const double significand : kSignificands) {
          const Bits a = round_to(format, significand * power_of_two(e + quotient), Rounding::trunc);
          const Bits b = round_to(format, significand * power_of_two(e), Rounding::trunc);
          for (const Bits top : {a - 1, a, a + 1})
            inputs.insert(inputs.end(), {{top, b}, {top | format.sign_bit(), b}});
        }
      }
    }
  }
}

// With three or four inputs each can take only about 15 values, or the grid would outgrow the sample.
std::vector<Bits> coarse_values(Format format, const Axis& axis) {
  std::vector<Bits> values = {format.quiet_nan(), round_to(format, power_of_two(format.emin() / 2)),
                              round_to(format, power_of_two(format.emax / 2))};
  for (const Bits size :
       {Bits{0}, Bits{1}, format.min_normal(), format.one(), format.max_finite(), format.infinity()})
    values.insert(values.end(), {size, size | format.sign_bit()});
  const std::vector<Bits> ends = ends_of(format, axis);
  const auto [least, most] = std::ranges::minmax(ends, {}, [&](Bits x) { return format.ordinal(x); });
  values.insert(values.end(), {least, most});
  std::erase_if(values, [&](Bits value) { return !axis.index_of(value); });
  sort_unique(values);
  return values;
}

}  // namespace

std::vector<Input> edge_inputs(Format format, const std::vector<Axis>& axes,
                               const exact::Expression& function, std::optional<Format> result) {
  const int emin = format.emin();
  const int emax = format.emax;
  std::vector<int> exponents;
  if (axes.size() == 1) {
    for (int e = format.ulp_exponent(emin); e <= emax; ++e) exponents.push_back(e);
  } else {
    exponents = {emin - 3, emin - 2, emin - 1, emin,     emin + 1, emin / 2, -1,
                 0,        1,        emax / 2, emax - 2, emax - 1, emax};
    if (result && result != format) exponents.insert(exponents.end(), {result->emin(), result->emax + 1});
  }
  std::vector<Input> inputs(1);
  for (size_t k = 0; k < axes.size(); ++k) {
    std::vector<Bits> values =
        axes.size() > 2 ? coarse_values(format, axes[k]) : edge_values(format, axes[k], exponents);
    if (axes.size() == 1) add_thresholds(values, format, result.value_or(format), function);
    std::vector<Input> longer;
    longer.reserve(inputs.size() * values.size());
    for (const Input& input : inputs) {
      for (const Bits value : values) longer.emplace_back(input).at(k) = value;
    }
    inputs = std::move(longer);
  }
  if (axes.size() == 2) add_quotient_edges(inputs, format);
  return inputs;
}

}  // namespace ulplab::score
