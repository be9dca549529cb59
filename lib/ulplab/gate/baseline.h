#pragma once

#include <span>

#include "ulplab/gate/check.h"

namespace ulplab::gate {

// What a baseline keeps of one check. docs/check.md gives the file's format.
struct Record {
  // Which check it is.
  std::string name;
  std::string kernel;
  std::string function;
  std::string dtype;
  std::string target;
  std::string inputs;  // the range, the sample, and all else that makes figures incomparable

  score::Errors errors = score::kNoErrors;  // at bounds, where the check is judged there
  std::array<uint64_t, score::kFaults.size()> faults{};
  std::optional<int64_t> cycles{};
  std::string digest{};        // of the output bits
  std::string target_model{};  // a digest of the target's figures
  std::string out_dtype{};     // empty if it is the dtype
  Words instructions{};        // a baseline of ulplab 0.1.0 has none

  std::string types_text() const { return out_dtype.empty() ? dtype : dtype + " to " + out_dtype; }
};

Record record_of(const Checked& checked);

std::vector<Record> read_baseline(const std::filesystem::path& path);
std::string baseline_text(std::span<const Checked> all);

// One check, before and after. A new one has no `before`, and one that is gone no `after`.
struct Change {
  std::optional<Record> before{};
  std::optional<Record> after{};
  // The figures that rose, by their keys or classes of fault: beyond the tolerance, and within it.
  Words rose{};
  Words tolerated{};
  Words diff{};  // of the instructions
  bool better = false;
  bool bits_changed = false;
  bool target_changed = false;
};

// One change for each check, in order, and then the records that match none. A check that has got worse is
// given a breach. The items of `tolerance` override those of a check's own.
std::vector<Change> compare_with_baseline(std::span<Checked> all, const std::vector<Record>& baseline,
                                          const Words& tolerance);

}  // namespace ulplab::gate
