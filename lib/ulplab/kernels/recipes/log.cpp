// log x = n ln 2 + log(1 + f), with x = 2^n (1 + f) and 1 + f between sqrt(1/2) and sqrt(2).

#include <numbers>

#include "ulplab/kernels/logarithm.h"
#include "ulplab/kernels/reduction.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

Value log_of_positive(Setting& setting, Value x) {
  const LogArgument reduced = reduce_for_log(setting, x);
  const Sum fraction = log_one_plus(setting, reduced);
  if (!reduced.n) return fraction.total();
  const Value n = *reduced.n;
  const auto split = split_ln2(setting);
  if (!split || !fraction.rest) return mad(n, std::numbers::ln2, fraction.total());

  // n*hi + head is split exactly into sum + lost, so that only the last addition rounds a large term.
  const Value whole = n * split->hi;
  const Value sum = whole + fraction.head;
  const Value lost = fraction.head - (sum - whole);
  return sum + (mad(n, split->lo, lost) + *fraction.rest);
}

Value build_log(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("native")) return native_log(setting, x, 1);
  return with_log_specials(setting, x, log_of_positive(setting, x));
}

}  // namespace

Recipe log_recipe() { return {"log", 1, build_log, by_polynomial({"table", "linear"})}; }

}  // namespace ulplab::kernels
