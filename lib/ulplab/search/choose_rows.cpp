// Variants are tried from the cheapest up. Each first meets the rows that were worst for those before it, and
// is swept in full only if it may win, or may be clearly the most accurate so far.

#include "ulplab/search/choose_rows.h"

#include "ulplab/base/stop.h"
#include "ulplab/meter/rows.h"

namespace ulplab::search {
namespace {

constexpr double kClearGain = 0.9;
constexpr size_t kMostHardRows = 8;

// A ladder is climbed to one rung above its default.
std::vector<Candidate> variants_by_cost(const SearchSpace& space) {
  std::vector<Candidate> variants;
  std::set<std::vector<std::pair<ir::Operation, std::array<int, 3>>>> programs;
  for (const Family& family : space.families) {
    for (int rung = 0;; ++rung) {
      throw_if_stopped();
      const auto value = [&](const Ladder& ladder) {
        return std::min({ladder.least + rung, ladder.usual + 1, ladder.most});
      };
      const auto identity = [](const lower::Step& step) {
        return std::pair<ir::Operation, std::array<int, 3>>(step, step.operands);
      };
      std::optional<Candidate> variant = family.build(mapped(family.ladders, value));
      if (variant && programs.insert(mapped(variant->lowered().steps, identity)).second)
        variants.push_back(std::move(*variant));
      if (std::ranges::all_of(family.ladders,
                              [&](const Ladder& ladder) { return value(ladder) < ladder.least + rung; }))
        break;
    }
  }
  std::ranges::stable_sort(variants, {}, [](const Candidate& one) { return one.cost()->cycles; });
  return variants;
}

class RowSearch {
 public:
  RowSearch(const Candidate& example, const Constraints& constraints, const SearchExecution& execution)
      : constraints_(constraints),
        coverage_(constraints.coverage),
        execution_{execution.threads,
                   [stop = thread_stop_token()](uint64_t /*inputs*/) { throw_if_stopped(stop); }},
        rows_(example, coverage_),
        metric_(!coverage_.budgets.empty()        ? coverage_.budgets[0].metric
                : cancels(example.row_function()) ? score::kRelative
                                                  : score::kUlp) {
    coverage_.at_bounds = true;
  }

  Choice run(const std::vector<Candidate>& variants, const meter::KernelOptions& options) {
    Choice choice{options};
    const bool budgeted = !coverage_.budgets.empty();
    for (const Candidate& variant : variants) {
      const int64_t cycles = variant.cost()->cycles;
      const bool affordable = !constraints_.most_cycles || cycles <= *constraints_.most_cycles;
      if (choice.variants > 0 &&
          (!affordable || (budgeted && choice.best && cycles > cycles_of(*choice.best))))
        break;
      ++choice.variants;
      if (!choice.front.empty() && !is_promising(variant, choice.front.back())) continue;
      const meter::Result result = swept(variant);
      const bool wins =
          affordable && meets(result) && (!choice.best || error_of(result) < error_of(*choice.best));
      if (wins) choice.best = result;
      if (wins ||
          (!choice.best && (choice.front.empty() || standing(result) < standing(choice.front.back()))))
        add_to_front(result, choice.front);
    }
    if (!choice.best) choice.closest = choice.front.back();
    if (choice.best && budgeted && choice.front.size() > 1)
      choice.next_cheaper = failure_of(choice.front.end()[-2]);
    return choice;
  }

 private:
  static int64_t cycles_of(const meter::Result& result) { return result.candidate.cost()->cycles; }
  double error_of(const meter::Result& result) const { return result.worst().peaks.at(metric_).error; }

  score::RowPlace fault_in(const meter::Result& result) const {
    for (const meter::FamilyResult& family : result.families) {
      if (const score::RowPlace& place = family.worst.first_fault(constraints_.allow)) return place;
    }
    return {};
  }

  // The less, the better.
  std::pair<bool, double> standing(const meter::Result& result) const {
    return {static_cast<bool>(fault_in(result)), error_of(result)};
  }

  bool meets(const meter::Result& result) const {
    return !fault_in(result) &&
           std::ranges::none_of(result.worst().over_budget, [](auto over) { return over.has_value(); });
  }

  bool is_promising(const Candidate& variant, const meter::Result& leader) const {
    return std::ranges::all_of(hard_, [&](const meter::RowSet::Part& row) {
      const meter::Result look =
          measure_rows(variant, rows_.only({row}), coverage_, {1, execution_.progress});
      return !fault_in(look) && ((!coverage_.budgets.empty() && meets(look)) || fault_in(leader) ||
                                 error_of(look) < kClearGain * error_of(leader));
    });
  }

  meter::Result swept(const Candidate& variant) {
    meter::Result result = measure_rows(variant, rows_, coverage_, execution_);
    std::vector<score::RowPlace> places = {result.row_places.peaks.at(metric_), fault_in(result)};
    for (const score::Budget& budget : coverage_.budgets)
      places.push_back(result.row_places.peaks.at(budget.metric));
    for (const score::RowPlace& place : places) {
      const std::optional<meter::RowSet::Part> row = place ? rows_.find(place.row) : std::nullopt;
      if (row && !has_item(hard_, *row)) hard_.insert(hard_.begin(), *row);
    }
    hard_.resize(std::min(hard_.size(), kMostHardRows));
    return result;
  }

  // Variants with faults stand on the front only until one has none.
  void add_to_front(const meter::Result& result, std::vector<meter::Result>& front) const {
    std::erase_if(front, [&](const meter::Result& point) {
      return cycles_of(point) == cycles_of(result) || (fault_in(point) && !fault_in(result));
    });
    front.push_back(result);
  }

  Failure failure_of(const meter::Result& result) const {
    score::RowPlace place = fault_in(result);
    for (size_t i = 0; !place && i < coverage_.budgets.size(); ++i) {
      if (result.worst().over_budget[i]) place = result.row_places.peaks.at(coverage_.budgets[i].metric);
    }
    meter::NamedRow row{place, true};
    rows_.fill(rows_.find(place.row).value(), row.inputs);
    return {result, evaluate_row(result.candidate, row, coverage_.atol).outputs.at(place.element),
            place.rounding, place};
  }

  const Constraints& constraints_;
  meter::Coverage coverage_;
  score::Execution execution_;
  meter::RowSet rows_;
  score::Metric metric_;
  std::vector<meter::RowSet::Part> hard_;
};

}  // namespace

Choice choose_over_rows(const SearchSpace& space, const meter::KernelOptions& options,
                        const Constraints& constraints, const SearchExecution& execution) {
  return RowSearch(space.example, constraints, execution).run(variants_by_cost(space), options);
}

}  // namespace ulplab::search
