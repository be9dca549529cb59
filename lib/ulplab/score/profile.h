#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "ulplab/score/sweep.h"

namespace ulplab {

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
  bool linear = false;             // bins are equally wide in value, and otherwise in representable values
  std::vector<ProfileBin> bins{};  // by rising value
  ProfileBin nan{};                // the inputs that are NaN

  // Keeps in each bin the worse of its figures and those of another sweep of the same inputs.
  void take_worse(const Profile& other);
};

class ProfileWatcher : public Watcher {
 public:
  ProfileWatcher(const Scoring& scoring, const Axis& axis);

  std::unique_ptr<Watcher> fresh() const override;
  void see(const Chunk& chunk, std::span<const Bits> got) override;
  void append(const Watcher& next) override;

  // With the sweep's own peak in its bin, so that the two name the same input.
  Profile result(const Peak& peak) const;

 private:
  struct Layout;

  std::shared_ptr<Layout> layout_;
  std::map<size_t, ProfileBin> seen_;
};

}  // namespace ulplab
