#include "ulplab/gate/check.h"

#include "ulplab/gate/instruction_diff.h"
#include "ulplab/meter/measure.h"
#include "ulplab/meter/rows.h"
#include "ulplab/number/value_text.h"

namespace ulplab::gate {
namespace {

Checked sweep_for(const Check& check, bool digest, const score::Execution& execution) {
  if (std::optional<request::CompareRequest> dump = check.dump) {
    dump->coverage.digest = digest;
    meter::Comparison comparison = compare(*dump, open_dumps(*dump), execution);
    Checked checked{check, std::move(comparison.result), comparison.model_mismatches};
    if (const auto most = check.request.max_mismatches; most && comparison.model_mismatches > most) {
      checked.breaches.push_back(
          {"max_mismatches", fmt::format("mismatches {} > {}", *comparison.model_mismatches, *most),
           fmt::format("the dump differs from the simulation in {}, which is over the limit of {}",
                       count_text(*comparison.model_mismatches, "output"), *most),
           comparison.first_mismatches.at(0).input});
    }
    return checked;
  }
  meter::Coverage coverage = check.request.coverage;
  coverage.digest = digest;
  if (check.request.monotonic) refuse_rows(check.candidate.value());
  Checked checked{check, measure(check.candidate.value(), coverage, execution)};
  if (check.request.monotonic && !checked.result.monotonicity && checked.result.accuracy.undecided == 0)
    fail("{} turns within the range, so monotonic cannot be checked; narrow the range",
         in_quotes(checked.result.candidate.kernel.function.text));
  return checked;
}

// The error with as many digits as it takes to differ from the limit, or nothing if no number of them does.
std::optional<std::string> digits_over(double error, double limit) {
  for (int digits = 5; digits <= 17; ++digits) {
    if (fmt::format("{:.{}g}", error, digits) != fmt::format("{:.{}g}", limit, digits) && error > limit)
      return fmt::format("{:.{}g}", error, digits);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Breach> breaches_of(const meter::Result& result, const std::vector<std::string>& allowed) {
  constexpr std::array<std::string_view, score::kMetrics.size()> kErrorNames = {
      "the ULP error", "the relative error", "the absolute error"};
  const score::Accuracy& worst = result.worst();
  const auto where = [](bool nominal_too) {
    return nominal_too ? "" : ", at the bounds of assumed instructions";
  };
  std::vector<Breach> breaches;
  for (size_t i = 0; i < result.coverage.budgets.size(); ++i) {
    const auto [metric, limit] = result.coverage.budgets[i];
    if (!worst.over_budget[i]) continue;
    const score::Peak& peak = worst.peaks.at(metric);
    const std::string key(request::kLimitKeys.at(metric));
    const std::optional<std::string> error = digits_over(peak.error, limit);
    breaches.push_back({key, fmt::format("{} {} {}", key, error ? *error + " >" : "just over", limit),
                        fmt::format("{} {} over the limit of {}{}", kErrorNames.at(metric),
                                    error ? *error + " is" : "is just", limit,
                                    where(result.accuracy.over_budget[i].has_value())),
                        peak.error > limit ? peak.input : worst.over_budget[i],
                        result.row_places.peaks.at(metric)});
  }
  for (const score::Fault fault : score::kFaults) {
    const uint64_t count = worst.faults.at(static_cast<size_t>(fault));
    if (count == 0 || has_item(allowed, name_of(fault))) continue;
    const auto first = std::ranges::find(worst.fault_intervals, fault, &score::FaultInterval::fault);
    const std::string faults = count_text(count, fmt::format("{} fault", name_of(fault)));
    breaches.push_back({std::string(name_of(fault)), faults,
                        faults + where(result.accuracy.faults.at(static_cast<size_t>(fault)) > 0),
                        first != worst.fault_intervals.end() ? std::optional(first->first) : std::nullopt,
                        result.row_places.faults.at(static_cast<size_t>(fault))});
  }
  if (worst.undecided > 0)
    breaches.push_back(
        {"undecided", count_text(worst.undecided, "undecided input"),
         fmt::format("want is undecided at {}, so no limit is proven", count_text(worst.undecided, "input")),
         worst.undecided_intervals.at(0).first, result.row_places.faults.back()});
  if (const score::Strays& strays = result.strays; strays.count > 0)
    breaches.push_back(
        {"output_range",
         fmt::format("{} outside {}", count_text(strays.count, "output"), *result.coverage.output_range),
         fmt::format("the range {} is left by {}{}, first by {}", *result.coverage.output_range,
                     count_text(strays.count, "output"), where(!result.strays_at_bounds),
                     value_text(format_of(result.candidate.options.result_type()), strays.got)),
         strays.first});
  for (const auto& [kind, warning, text] : result.candidate.subject->findings()) {
    if (!warning && !has_item(allowed, kind))
      breaches.push_back(
          {kind, "mistake: " + kind, fmt::format("{}; allow = [\"{}\"] accepts it", text, kind)});
  }
  if (result.standard && !result.standard->passed)
    breaches.push_back({"standard", fmt::format("fails {}", name_of(result.standard->standard)),
                        fmt::format("it fails the {} standard", name_of(result.standard->standard)),
                        result.standard->failing_input});
  if (result.monotonicity && result.monotonicity->first)
    breaches.push_back({"monotonic", "not monotonic", "the output is not monotonic: it turns back",
                        score::Input{result.monotonicity->first->input[1], 0}});
  return breaches;
}

Checked run_check(const Check& check, bool for_baseline, score::Execution execution) {
  if (execution.threads == 0) execution.threads = check.request.threads;
  try {
    Checked checked = sweep_for(check, for_baseline, execution);
    const meter::Result& result = checked.result;
    if (result.accuracy.inputs() == 0) fail("this entry checks nothing: every input is skipped");
    const std::vector<Breach> breaches = breaches_of(result, check.request.allow);
    checked.breaches.insert(checked.breaches.begin(), breaches.begin(), breaches.end());
    if (const auto cost = result.candidate.cost();
        cost && check.request.max_cycles && cost->cycles > *check.request.max_cycles) {
      checked.breaches.push_back(
          {"max_cycles", fmt::format("cycles {} > {}", cost->cycles, *check.request.max_cycles),
           fmt::format("{} cycles is over the limit of {}", cost->cycles, *check.request.max_cycles)});
    } else if (cost && check.request.max_cycles && cost->spills()) {
      checked.breaches.push_back(
          {"max_cycles", "spills registers",
           fmt::format("it spills: it needs {} registers, and the target has {}", cost->iteration->registers,
                       result.candidate.options.target->registers.value)});
    }
    if (for_baseline && check.candidate) checked.instructions = instructions_of(result);
    return checked;
  } catch (const Error& error) {
    fail("{}: {}", printable(check.place), error.what());
  }
}

}  // namespace ulplab::gate
