#include "ulplab/gate/tolerance.h"

#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/base/option_names.h"
#include "ulplab/request/options.h"

namespace ulplab::gate {

Tolerance::Tolerance(const Words& texts) {
  Words figures(request::kLimitKeys.begin(), request::kLimitKeys.end());
  figures.emplace_back("cycles");
  for (const std::string& item : texts.empty() ? Words() : split(join(texts, ","), ",")) {
    const Words sides = split(item, "=");
    Rise rise{0, sides.back().ends_with('%')};
    const std::string number(trim(sides.back().substr(0, sides.back().size() - (rise.is_percent ? 1 : 0))));
    char* stop = nullptr;
    rise.amount = std::strtod(number.c_str(), &stop);
    if (sides.size() > 2 || number.empty() || *stop != '\0' || !std::isfinite(rise.amount) || rise.amount < 0)
      fail("{} takes rises from 0 up, such as 2% or cycles=5%,max_ulp=0.01, not {}", option_text("tolerance"),
           in_quotes(item));
    if (sides.size() == 1 && !rise.is_percent && rise.amount > 0)
      fail("{0} {1} does not say what may rise; write {1}% for every figure, or max_ulp={1} or cycles={1}",
           option_text("tolerance"), number);
    const std::string figure = join(split(sides[0], "-"), "_");
    if (sides.size() == 2 && !has_item(figures, figure))
      fail("{}: {}", option_text("tolerance"), unknown_name("figure", sides[0], figures));
    for (const std::string& name : sides.size() == 2 ? Words{figure} : figures) rises_[name] = rise;
  }
}

bool Tolerance::allows(std::string_view figure, double before, double after) const {
  const auto found = rises_.find(figure);
  if (found == rises_.end()) return false;
  const auto [amount, is_percent] = found->second;
  return is_percent ? (after - before) * 100 <= before * amount : after - before <= amount;
}

}  // namespace ulplab::gate
