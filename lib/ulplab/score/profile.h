#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "ulplab/score/accuracy.h"
#include "ulplab/score/watcher.h"

namespace ulplab::score {

// The inputs whose first operand lies from `first` to `last` in value.
struct ProfileBin {
  Bits first = 0;
  Bits last = 0;
  uint64_t inputs = 0;
  Peak peak{};  // in ULP
  std::array<uint64_t, kFaults.size()> faults{};
  Input first_fault{};  // in the order of the sweep

  uint64_t fault_count() const;
};

// The largest error and the faults along the first input. Every input of the sweep is in one bin.
struct Profile {
  bool linear = false;             // whether bins are equal in width, and not in their number of values
  std::vector<ProfileBin> bins{};  // by rising value
  ProfileBin nan{};                // the inputs that are NaN

  // Merges another sweep of the same inputs, and keeps the worse figures in each bin.
  void take_worse(const Profile& other);
};

class ProfileWatcher : public Watcher {
 public:
  ProfileWatcher(const Scoring& scoring, const Axis& axis);

  std::unique_ptr<Watcher> fresh() const override;
  void see(const Chunk& chunk, std::span<const Bits> got) override;
  void append(const Watcher& next) override;

  // Puts the sweep's own `peak` into its bin, so that the profile and the sweep name the same worst input.
  Profile result(const Peak& peak) const;

 private:
  struct Layout;

  std::shared_ptr<Layout> layout_;
  std::map<size_t, ProfileBin> seen_;
};

}  // namespace ulplab::score
