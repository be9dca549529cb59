#pragma once

#include "ulplab/experiment/answer.h"

namespace ulplab::experiment {

// A question of a report's JSON, with its results. Sentences, grids and plots are all made from it.
struct Answered {
  explicit Answered(const Json& question);
  // Its rows point into `results`, which a move keeps in place and a copy would not.
  Answered(Answered&&) = default;

  bool is_claim() const { return !verdict.empty(); }

  // The rows that the answer rests on: with `least` each group's winner or closest result, or else all that
  // are judged.
  Rows deciding() const;

  // The groups whose row meets these conditions.
  std::vector<const Group*> groups_in(const std::vector<Condition>& focus) const;

  std::string ask;
  std::string note;
  std::string verdict;  // of a claim: holds, fails or mixed
  std::vector<Condition> want;
  std::string least;
  std::string compared;  // see compared_field()
  Words per;
  Words show;
  Words plots;
  Words caveats;
  size_t left_out;
  std::optional<double> versus{};

  std::vector<ResultRow> results;
  Rows judged{};
  Rows baselines{};
  std::set<const ResultRow*> meeting{};
  Words telling{};  // the fields that tell the rows of a group apart
  std::vector<Group> groups{};
};

// The rows that meet every condition.
Rows those_meeting(const Rows& rows, const std::vector<Condition>& conditions);

}  // namespace ulplab::experiment
