#include "ulplab/kernels/polynomial.h"

namespace ulplab::kernels {

ir::Operand by_horner(Value x, std::span<const double> c) {
  ir::Operand sum = c.back();
  for (size_t k = c.size() - 1; k-- > 0;) sum = mad(sum, x, c[k]);
  return sum;
}

ir::Operand polynomial(Setting& setting, Value x, std::span<const double> c) {
  if (setting.word("scheme", "horner") == "horner") return by_horner(x, c);
  std::vector<ir::Operand> terms(c.begin(), c.end());
  // Estrin: pair the terms, square x, and repeat.
  for (; terms.size() > 1; x = x * x) {
    std::vector<ir::Operand> pairs;
    for (size_t k = 0; k < terms.size(); k += 2)
      pairs.push_back(k + 1 < terms.size() ? mad(terms[k + 1], x, terms[k]) : terms[k]);
    terms = pairs;
  }
  return terms[0];
}

Value add_terms(Setting& setting, Value sum, Value factor, Value x, std::span<const double> c) {
  return c.empty() ? sum : mad(polynomial(setting, x, c), factor, sum);
}

std::optional<Value> small_terms(Setting& setting, std::optional<Value> tail, Value factor, Value x,
                                 std::span<const double> c) {
  if (tail) return add_terms(setting, *tail, factor, x, c);
  if (c.empty()) return std::nullopt;
  return polynomial(setting, x, c) * factor;
}

Value odd_series(Setting& setting, const std::string& function, Value x, double reach) {
  const Value x2 = x * x;
  return add_terms(setting, x, x2 * x, x2, fitted(setting, {function, 0, reach, {0, 1, 0}, 2}));
}

}  // namespace ulplab::kernels
