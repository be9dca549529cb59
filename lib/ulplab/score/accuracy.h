#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ulplab/score/verdict.h"

namespace ulplab::score {

// The buckets of distances: each one's name and the greatest distance in it.
inline constexpr std::array<std::string_view, 6> kBucketNames = {"0", "1", "2", "3-10", "11-100", ">100"};
inline constexpr std::array<int, 5> kBucketEnds = {0, 1, 2, 10, 100};

// Only the first this many intervals of each class of fault, and of undecided inputs, are kept.
inline constexpr size_t kMostFaultIntervals = 16;

// Successive inputs of a sweep with one class of fault, or with none if they are undecided.
struct FaultInterval {
  Fault fault = Fault::none;
  Input first{};
  Input last{};
  uint64_t position = 0;  // of `first` in the sweep
  uint64_t count = 0;
  // At `first`. They are set only for a subject of several inputs, whose faults are shown as examples.
  Bits got = 0;
  Bits want = 0;
};

// The input with the largest error in one metric.
struct Peak {
  double error = -1;
  Input input{};
  Bits got = 0;
  Bits want = 0;

  explicit operator bool() const { return error >= 0; }

  // Becomes `other` if that has a larger error, or an equal error at a lower bit pattern.
  void consider(const Peak& other);
};

// What a sweep, or a part of one, finds.
struct Accuracy {
  uint64_t skipped = 0;
  uint64_t undecided = 0;  // inputs whose want is not known; they are in no other count
  uint64_t excused = 0;    // outputs within the absolute tolerance; they are in no other count
  uint64_t with_ulp = 0;
  double ulp_sum = 0;
  std::array<uint64_t, kBucketNames.size()> distance{};
  std::array<uint64_t, kFaults.size()> faults{};
  std::array<Peak, kMetrics.size()> peaks{};
  std::vector<FaultInterval> fault_intervals;  // in the order of the sweep
  bool more_fault_intervals = false;
  std::vector<FaultInterval> undecided_intervals;
  // For each budget of the sweep: an input that is over it, if any is.
  std::vector<std::optional<Input>> over_budget;

  uint64_t inputs() const;
  uint64_t fault_count() const;
  uint64_t misrounded() const;
  std::optional<double> mean_ulp() const;

  // The first input with a fault of a class that is not allowed.
  std::optional<Input> first_fault(std::span<const Fault> allowed = {}) const;

  // Counts one output that has no fault.
  void count(const Verdict& verdict);

  // Counts an interval of faults or of undecided inputs, which must come after all inputs counted so far.
  void count(const FaultInterval& interval);

  // Adds the part of the sweep that follows this one.
  void append(const Accuracy& next);

  uint64_t positions() const { return inputs() + skipped; }

 private:
  void record(const FaultInterval& interval);

  std::array<size_t, kFaults.size() + 1> intervals_kept_{};
};

}  // namespace ulplab::score
