#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "ulplab/ascendc/core/action.h"
#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/core/plan.h"

namespace ulplab::ascendc {

inline constexpr size_t kPipes = static_cast<size_t>(Pipe::all);

// When each call runs. A pipeline takes its calls in order, and each waits for its data, for the readers of
// what it overwrites, and for whatever queues and flags have made that pipeline wait for.
class Timeline {
 public:
  static constexpr size_t kMostKept = 500000;

  // With `keeps`, every action is kept, to a limit. With `follows_row`, actions also say where each lane is.
  Timeline(const Plan& plan, bool keeps, bool follows_row);

  // Blocks are dealt to the cores in turn.
  void begin_block(int64_t block);
  void end_block();

  void add(Action action);

  // See device::Core::divert.
  void divert(Pipe pipe) { diverted_ = pipe; }

  // When all that the pipeline has been given so far ends.
  int64_t end_of(Pipe pipe) const;
  void hold(Pipe pipe, int64_t until);

  // Of one core, if the others leave it enough of the bandwidth that they share.
  int64_t copy_cycles(Pipe pipe, int64_t bytes) const;

  // All but the buffer's figures and the mark.
  Timing timing() const;

  const std::vector<Action>& actions() const { return actions_; }
  bool keeps() const { return keeps_; }
  bool kept_all() const { return kept_all_; }

  bool follows_row() const { return follows_row_; }
  bool has_first_row() const { return first_row_written_ >= plan_.first_row_bytes(); }
  // The calls up to the last that writes an output of the first row. There are none if those are too many.
  std::vector<Event> first_row_events() const;

 private:
  struct CoreTime {
    int64_t end = 0;
    ByPipeline busy{};
  };

  struct BlockTimes {
    int64_t written = 0;
    int64_t read = 0;
  };

  std::span<BlockTimes> times_of(const Range& range);
  int64_t take_bus(int64_t start, int64_t bytes);
  Role role_of(const Range& range) const;
  void count_pass(const Action& action);

  const Plan& plan_;
  bool keeps_;
  bool follows_row_;
  bool kept_all_ = true;
  int64_t first_row_written_ = 0;  // in bytes
  size_t first_row_actions_ = 0;
  std::vector<Action> actions_;
  std::vector<CoreTime> cores_;
  // For each 32 bytes of each memory. Registers and scratch space are each used by one pipeline at a time.
  std::array<std::vector<BlockTimes>, static_cast<size_t>(device::Space::registers)> memories_;
  std::array<int64_t, kPipes> free_{};
  std::map<int64_t, int64_t> bus_;  // from when to when the core's share of the bandwidth is taken
  Pipe diverted_ = Pipe::all;
  int64_t block_ = 0;

  // A pass runs from one write of the output to the next. What comes before a block's first input is set-up.
  bool set_up_ = false;
  bool computing_ = false;
  ByPipeline pass_{};
  int64_t tile_elements_ = 0;
  int64_t tile_passes_ = 0;
  ByPipeline tile_sum_{};
};

Event event_of(const Action& action);

// The actions that these bytes come from, in order.
std::vector<Event> history_of(const Range& bytes, std::span<const Action> actions);

}  // namespace ulplab::ascendc
