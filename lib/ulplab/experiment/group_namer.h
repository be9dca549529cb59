#pragma once

#include "ulplab/experiment/answered.h"

namespace ulplab::experiment {

// The fields of `per` that tell these rows apart. One that follows from those before it is left out.
Words varying_fields(const Words& per, const Rows& rows);

// Names some of a question's groups in few words: "fp16", where that is all the fp16 groups and no other.
class GroupNamer {
 public:
  explicit GroupNamer(const Answered& question);

  // "for recip and rsqrt in fp16 on textbook". It is empty if the groups take too many words to name. Each is
  // given by the row that stands for it.
  std::string name(const Rows& some) const;

  // "in 2 of 6 cases" or "in all 6 cases". It is empty if the question has one group.
  std::string count(const Rows& some) const;

  // "in the other 4 cases"
  static std::string count_rest(const Rows& rest);

 private:
  std::string box_name(const Rows& some) const;

  Rows groups_;
  Words keys_;
};

}  // namespace ulplab::experiment
