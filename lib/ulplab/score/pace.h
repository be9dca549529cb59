#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

namespace ulplab::score {

// How far each thread of a sweep has come, and what it is doing. A front end reads it from another thread, so
// that it knows how long a sweep will take even while one chunk of it takes minutes.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  enum class Work : uint8_t {
    running,  // the subject
    scoring,
    one_by_one,  // the screen at single inputs
    mpfr,        // the oracle, and models that take MPFR's arithmetic
  };

  // One thread's current task. Only that thread writes to it.
  struct Task {
    std::atomic<Clock::time_point> start{};
    std::atomic<uint64_t> inputs = 0;
    std::atomic<uint64_t> done = 0;      // in whole chunks
    std::atomic<uint64_t> position = 0;  // in the next chunk, as far as it is known
    std::atomic<Work> work = Work::running;
    std::atomic<double> x = 0;  // the first input at that position

    void begin(uint64_t count);
    void turn_to(Work next) { work.store(next, std::memory_order_relaxed); }
    void reach(uint64_t index, double value, Work next) {
      if (index > position.load(std::memory_order_relaxed)) position.store(index, std::memory_order_relaxed);
      x.store(value, std::memory_order_relaxed);
      turn_to(next);
    }
    void finish_chunk(uint64_t count) {
      done += count;
      position = 0;
    }
  };

  struct Glimpse {
    Work work;
    double x;
    uint64_t inputs_left;  // of the task
    double seconds_left;   // at its speed so far; 0 if it has only just begun
  };

  // The task counts for as long as it lives.
  std::shared_ptr<Task> add();
  std::vector<Glimpse> glimpse() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const Task>> tasks_;
};

}  // namespace ulplab::score
