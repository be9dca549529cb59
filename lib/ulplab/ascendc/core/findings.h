#pragma once

#include <string>
#include <vector>

#include "ulplab/ascendc/core/finding.h"
#include "ulplab/ascendc/sdk/ulplab_device/abi.h"
#include "ulplab/host/forked.h"

namespace ulplab::ascendc {

using device::Call;

// "FILE:LINE"
std::string place_of(const Call& call);

// The mistakes of a run, each class once for each line, and each call there that the chip lacks. A message is
// made only the first time.
class Findings {
 public:
  explicit Findings(const host::Guard& guard) : guard_(guard) {}

  template <class Describe>
  void add(Mistake kind, const Call& call, Describe describe) {
    if (is_new({kind, false, call})) keep(kind, false, call, describe());
  }

  template <class Describe>
  void warn(Mistake kind, const Call& call, Describe describe) {
    if (is_new({kind, true, call})) keep(kind, true, call, describe());
  }

  // Where the run cannot go on. The mistakes so far are told too, as they may be the cause.
  [[noreturn]] void stop(Mistake kind, const Call& call, const std::string& cause) const;
  [[noreturn]] void stop(const Call& call, const std::string& cause) const;

  bool has_mistake(Mistake kind) const;

  // Those since the last time.
  std::vector<Finding> take();
  bool any_fresh() const { return !fresh_.empty(); }

 private:
  struct Key {
    Mistake kind;
    bool warning;
    Call call;
  };

  bool is_new(const Key& key);
  void keep(Mistake kind, bool warning, const Call& call, std::string message);

  const host::Guard& guard_;
  std::vector<Key> seen_;
  std::vector<Finding> fresh_;
};

}  // namespace ulplab::ascendc
