#pragma once

#include "ulplab/explain/exact_machine.h"
#include "ulplab/explain/explain.h"
#include "ulplab/score/row_graph.h"

namespace ulplab::explain {

// A row's graph as the target runs it, and again with some of its steps put right. A row is too long for
// MPFR, so exact here means in doubles, with sums that keep their rounding errors.
class RowRuns {
 public:
  // By step. An integer or a mask is held as its pattern. A step has no lanes where it is as on the target,
  // and only one where no other is needed.
  using Values = std::vector<std::vector<double>>;

  // What a step's own roundings do, over the lanes that the output needs.
  struct Survey {
    bool rounds = false;
    Mishap mishap = Mishap::none;  // the gravest
    int64_t lane = 0;              // one that has it
    int64_t count = 0;             // of those that do
    bool mishap_leads = false;     // it makes most of the step's error
  };

  // Throws if the row is too long for so many steps.
  RowRuns(const score::RowGraph& graph, const Columns& row, int64_t element);

  const score::RowGraph& graph() const { return graph_; }
  const lower::Step& step(int index) const { return graph_.program.steps[index]; }
  const score::RowNode& node(int index) const { return graph_.nodes[index]; }

  // The steps that the output comes from, in order.
  const std::vector<int>& live() const { return live_; }
  const Survey& survey(int index) const { return surveys_[index]; }

  // The lane that is shown for a step: the one that the output comes from, or else that of its element.
  int64_t lane(int index) const { return lanes_[index]; }
  // 2 if the output comes from that lane, 1 if the lane is the element's, and otherwise 0.
  int nearness(int index) const { return nearness_[index]; }
  // The element of the row that a lane stands for, if it stands for one.
  std::optional<int64_t> element_at(int index, int64_t lane) const;

  Bits bits(int index, int64_t lane) const { return real_[index][lane % node(index).lanes]; }
  TracedStep traced(int index, int64_t lane) const;

  // A change holds for every step of the same site, and a constant's for every equal constant. The sites
  // that `exact` marks are exact too.
  Values run(std::span<const Change> changes, std::vector<bool> exact = {}) const;
  double value(const Values& values, int index, int64_t lane) const;
  double shown(const Values& values, int index) const { return value(values, index, lane(index)); }
  double result(const Values& values) const { return shown(values, graph_.program.result); }

  // The addends that a sum loses whole, as it adds its groups in order.
  struct Absorbed {
    int64_t count = 0;
    double total = 0;
    Bits from = 0;  // the sum when it loses the first
  };
  Absorbed absorbed(int index) const;

 private:
  void find_needs(int64_t element);
  void run_as_target(int index, const Columns& row);
  void take_survey(int index);
  std::pair<int, int64_t> source_of(int index, int64_t lane) const;
  std::vector<Bits> terms_of(int index, size_t operand, int64_t lane) const;
  int64_t terms_in(int index, int64_t lane) const;
  double exact_lane(const Values& values, int index, int64_t lane) const;
  double rounded_lane(const Values& values, int index, int64_t lane) const;
  double rounded_reduction(const Values& values, int index, int64_t lane) const;
  Mishap mishap_at(int index, int64_t lane, double exact) const;

  const score::RowGraph& graph_;
  int64_t row_;
  ExactMachine machine_;
  std::vector<int> live_;
  std::vector<bool> whole_;  // whether the output needs more than the lane that is shown
  std::vector<int64_t> lanes_;
  std::vector<int> nearness_;
  std::vector<int64_t> first_elements_;       // negative where lanes are not elements
  std::vector<std::vector<int64_t>> starts_;  // the first lane of each piece
  std::vector<std::vector<Bits>> real_;
  std::vector<Survey> surveys_;
};

}  // namespace ulplab::explain
