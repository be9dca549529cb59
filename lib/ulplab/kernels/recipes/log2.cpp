// log2 x = n + log2(e) log(1 + f), with x = 2^n (1 + f) and 1 + f between sqrt(1/2) and sqrt(2).

#include <numbers>

#include "ulplab/kernels/logarithm.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

using std::numbers::log2e;

Value log2_of_positive(Setting& setting, Value x) {
  const LogArgument reduced = reduce_for_log(setting, x);
  const auto [head, rest] = log_one_plus(setting, reduced);
  if (!rest) return reduced.n ? mad(head, log2e, *reduced.n) : head * log2e;
  // log2(e) = 1 + 0.44..., and the product with 1 is exact.
  const Value fraction = head + mad(head, log2e - 1, *rest * log2e);
  return reduced.n ? *reduced.n + fraction : fraction;
}

Value build_log2(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("vendor")) return ln(x) * log2e;
  if (setting.by("native")) return native_log(setting, x, log2e);
  return with_log_specials(setting, x, log2_of_positive(setting, x));
}

}  // namespace

Recipe log2_recipe() { return {"log2", 1, build_log2, by_polynomial({"table", "linear", "vendor"})}; }

}  // namespace ulplab::kernels
