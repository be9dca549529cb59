#pragma once

#include <set>
#include <string>
#include <vector>

#include "ulplab/experiment/experiment.h"

namespace ulplab::experiment {

// The results that agree in the fields of `per`.
struct Group {
  Rows rows;
  bool met = false;
  // With `least`, this is the winner or else the closest result. For a claim it is the worst result.
  const ResultRow* row = nullptr;
  std::string text{};  // its own answer, as the JSON has it
};

// Judges each group of `rows`. `meeting` are the rows that meet every condition. A question with neither
// `want` nor `least` has no groups.
std::vector<Group> judge(const Question& question, const Rows& rows,
                         const std::set<const ResultRow*>& meeting);

// The field that decides. An operator's cycles are for a tile of its own, so unlike tiles are compared per
// element.
std::string compared_field(const std::string& least, const std::vector<Rows>& groups);

// The fields that the conditions name, each once.
Words fields_in(const std::vector<Condition>& conditions);

// Whether it is a kernel's parameter, whose value is an answer by itself. A figure needs the kernel that has
// it.
inline bool is_parameter(std::string_view field) { return find_named(report::fields(), field) == nullptr; }

}  // namespace ulplab::experiment
