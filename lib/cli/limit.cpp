#include "cli/limit.h"

#include <cmath>
#include <cstdlib>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab::cli {

double error_limit(std::string_view option, const std::string& text) {
  const std::string number(trim(text));
  char* stop = nullptr;
  const double limit = std::strtod(number.c_str(), &stop);
  if (number.empty() || *stop != '\0' || !std::isfinite(limit) || limit < 0)
    fail("{} takes a number from 0 up, such as 1, 0.52 or 1e-3, not {}", option, in_quotes(text));
  return limit;
}

}  // namespace ulplab::cli
