#pragma once

#include <map>

#include "ulplab/base/text.h"

namespace ulplab::gate {

// How far each figure may rise above its baseline and still pass. A fault is never tolerated.
class Tolerance {
 public:
  // Each text is a list such as "2%" or "cycles=5%,max_ulp=0.01". A later item overrides an earlier one.
  explicit Tolerance(const Words& texts);

  // `figure` is max_ulp, max_rel, max_abs or cycles.
  bool allows(std::string_view figure, double before, double after) const;

 private:
  struct Rise {
    double amount = 0;
    bool is_percent = false;
  };

  std::map<std::string, Rise, std::less<>> rises_;
};

}  // namespace ulplab::gate
