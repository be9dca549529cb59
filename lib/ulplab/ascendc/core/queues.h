#pragma once

#include <array>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "ulplab/ascendc/core/timeline.h"

namespace ulplab::ascendc {

// A block's queues and flags: who holds each buffer, and which pipeline waits for which.
class Queues {
 public:
  explicit Queues(Findings& findings) : findings_(findings) {}

  // The timeline may be null.
  void begin_block(Timeline* timeline);
  void end_block();

  int make(const device::QueueShape& shape);
  device::Local allocate(const Call& call, int id);
  void enqueue(const Call& call, int id, const device::Local& tensor);
  device::Local dequeue(const Call& call, int id);
  void release(const device::Local& tensor);
  device::QueueState state(int id) const;

  void set_flag(Pipe from, Pipe to, int event);
  void wait_flag(const Call& call, Pipe from, Pipe to, int event);

 private:
  struct Buffer {
    device::Local at;
    int queue;
    bool taken = false;
    Call taker{};
    int64_t time = 0;  // when it is free, or in a queue, when it is filled
  };

  struct Queue {
    device::QueueShape shape;
    int first;  // of its buffers
    int64_t next = 0;
    std::vector<int> waiting{};
  };

  struct Flag;
  using Stalls = std::set<const Flag*>;  // the waits whose sets are still to come

  // A wait may be issued before its set, as they go to different pipelines.
  struct Flag {
    int64_t unmatched_sets = 0;
    int64_t time = 0;
    Call waiter{};
    Stalls stalls{};  // that hold up its set
  };

  void check_held(const Call& call, const device::QueueShape& shape);
  Queue& queue_for(const Call& call, int queue);
  int64_t end_of(Pipe pipe) const { return timeline_ != nullptr ? timeline_->end_of(pipe) : 0; }
  Stalls& stalls_of(Pipe pipe) { return stalls_.at(static_cast<size_t>(pipe)); }
  void hold(Pipe pipe, int64_t until) const;

  Findings& findings_;
  Timeline* timeline_ = nullptr;
  std::vector<Queue> queues_;
  std::vector<Buffer> buffers_;
  std::map<std::tuple<Pipe, Pipe, int>, Flag> flags_;
  std::array<Stalls, kPipes> stalls_;  // by pipe
};

}  // namespace ulplab::ascendc
