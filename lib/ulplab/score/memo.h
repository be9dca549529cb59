#pragma once

#include <map>
#include <vector>

#include "ulplab/score/lanes.h"
#include "ulplab/score/watcher.h"

namespace ulplab::score {

// What one thread has worked out for the inputs of a dump or of a list, in which the same ones come again and
// again. Each answer is the one that working it out again would give.
class Memo {
 public:
  // As Screen::at_each(), for a subject of one input.
  void screen(exact::Screen& screen, Format format, std::span<const Bits> x, LaneBounds& f);

  // As judge_exactly(). It remembers nothing unless it is told to.
  Verdict judge(const Scoring& scoring, Input input, Bits got, exact::Patience* patience = nullptr);
  void keep_verdicts(bool keeps) { keeps_verdicts_ = keeps; }

 private:
  static constexpr size_t kSlots = size_t{1} << 17U;

  struct Slot {
    exact::Interval<double> f{};
    Bits x = 0;
    bool filled = false;
  };

  Slot& slot_of(Bits x);

  std::vector<Slot> slots_;
  std::map<std::pair<Input, Bits>, Verdict> verdicts_;
  bool keeps_verdicts_ = false;
};

}  // namespace ulplab::score
