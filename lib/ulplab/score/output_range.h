#pragma once

#include "ulplab/score/watcher.h"

namespace ulplab::score {

// The outputs that leave a range.
struct Strays {
  uint64_t count = 0;
  Input first{};  // in the order of the sweep
  Bits got = 0;
};

// Finds the outputs outside "LO:HI". A NaN is not one of them: where it is wrong, it is a fault.
class OutputRangeWatcher : public Watcher {
 public:
  // Throws if the range is malformed, or holds no value of the result's type.
  OutputRangeWatcher(const Scoring& scoring, std::string_view range);

  std::unique_ptr<Watcher> fresh() const override;
  void see(const Chunk& chunk, std::span<const Bits> got) override;
  void append(const Watcher& next) override;

  const Strays& strays() const { return strays_; }

 private:
  const Scoring* scoring_;
  Axis allowed_;
  Strays strays_;
};

}  // namespace ulplab::score
