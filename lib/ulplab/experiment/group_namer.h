#pragma once

#include "ulplab/experiment/words.h"
#include "ulplab/report/result_row.h"

namespace ulplab::experiment {

using report::ResultRow;
using report::Rows;

// With more names than this, the answer gives only their count, and the table has the names.
inline constexpr size_t kMostNames = 6;

// Names some of a question's groups in few words: "fp16", where that is all the fp16 groups and no other.
class GroupNamer {
 public:
  // One row stands for each group.
  GroupNamer(const Words& per, Rows groups);

  bool is_wordy(const Rows& some) const;

  // " for fp16 and bf16", or nothing if it is every group. `last` says that all the others are named before.
  std::string for_text(const Rows& some, bool last = false) const;

 private:
  // Empty if it takes too many words.
  Words names(const Rows& some) const;
  Words keys_in(unsigned mask) const;

  Rows groups_;
  Words keys_;
};

}  // namespace ulplab::experiment
