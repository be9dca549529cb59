#include "ulplab/report/cells.h"

#include "ulplab/number/value_text.h"

namespace ulplab::report {

std::string iteration_cell(const Candidate& candidate, bool with_length) {
  if (!is_scheduled(candidate)) return "-";
  const lower::Iteration it = *candidate.cost()->iteration;
  return fmt::format("{}{}{}", it.cycles, with_length ? fmt::format(" for {}", it.elements) : "",
                     it.spills ? " (spills)" : "");
}

std::string ulp_text(double error) {
  return error < 0 ? "-" : error < 1e7 ? fmt::format("{:.4f}", error) : fmt::format("{:.4e}", error);
}

std::string scientific_text(double error) { return error < 0 ? "-" : fmt::format("{:.4e}", error); }

std::string error_text(score::Metric metric, double error) {
  return metric == score::kUlp ? ulp_text(error) : scientific_text(error);
}

std::string input_text(const Candidate& candidate, score::Input input) {
  return input_text(candidate.options.dtype, candidate.arity, input);
}

std::string input_text(Type dtype, int arity, score::Input input) {
  return join(mapped(std::span(input).first(arity), [&](Bits x) { return value_text(format_of(dtype), x); }),
              ",");
}

std::string input_bits_text(const Candidate& candidate, score::Input input) {
  return join(mapped(std::span(input).first(candidate.arity),
                     [&](Bits x) { return bits_text(candidate.options.dtype, x); }),
              ",");
}

std::string input_cell(const Candidate& candidate, score::Input input) {
  return join(split(input_bits_text(candidate, input), ","), " ");
}

std::string input_and_bits(const Candidate& candidate, score::Input input) {
  return fmt::format("{} ({})", input_text(candidate, input), input_bits_text(candidate, input));
}

std::string fault_name(const score::Verdict& verdict) {
  return std::string(verdict.fault == score::Fault::none ? "" : name_of(verdict.fault));
}

std::string value_and_bits(Type dtype, Bits bits) {
  return fmt::format("{} ({})", value_text(format_of(dtype), bits), bits_text(dtype, bits));
}

std::string faults_text(const score::Accuracy& accuracy) { return faults_text(accuracy.faults); }

std::string faults_text(const std::array<uint64_t, score::kFaults.size()>& faults) {
  std::vector<std::string> parts;
  for (const score::Fault fault : score::kFaults) {
    const uint64_t count = faults.at(static_cast<size_t>(fault));
    if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), name_of(fault)));
  }
  return parts.empty() ? "0" : join(parts, ", ");
}

std::vector<score::FaultInterval> examples_of(const std::vector<score::FaultInterval>& intervals) {
  constexpr ptrdiff_t kOfEachClass = 3;
  std::vector<score::FaultInterval> examples;
  for (score::FaultInterval interval : intervals) {
    if (std::ranges::count(examples, interval.fault, &score::FaultInterval::fault) == kOfEachClass) continue;
    interval.last = interval.first;
    interval.count = 1;
    examples.push_back(interval);
  }
  std::ranges::stable_sort(examples, {}, &score::FaultInterval::fault);
  return examples;
}

std::string correct_share_text(const score::Accuracy& accuracy) {
  const uint64_t judged = accuracy.inputs() - accuracy.undecided - accuracy.excused;
  if (judged == 0) return "-";
  if (accuracy.distance[0] == judged) return "100%";
  const uint64_t hundredths = accuracy.distance[0] * 10000 / judged;
  return fmt::format("{}.{:02}%", hundredths / 100, hundredths % 100);
}

std::string undecided_text(uint64_t count) {
  return count > 0 ? fmt::format(" ({} undecided)", with_commas(count)) : "";
}

std::string inputs_text(const Result& result) {
  const score::Accuracy& accuracy = result.accuracy;
  const std::string count = result.coverage.values.empty()
                                ? (result.exhaustive ? "all " : "sampled ") + with_commas(accuracy.inputs())
                                : count_text(accuracy.inputs(), "value");
  return count + undecided_text(accuracy.undecided) +
         (result.coverage.atol ? fmt::format(" ({} excused)", with_commas(accuracy.excused)) : "");
}

std::string reversal_text(const Candidate& candidate, const score::Reversal& reversal) {
  const Type dtype = candidate.options.dtype;
  const Format result = format_of(candidate.options.result_type());
  return fmt::format("the output turns back at {}: it is {}, and {} at {}",
                     value_and_bits(dtype, reversal.input[1]), value_text(result, reversal.got[1]),
                     value_text(result, reversal.got[0]), value_text(format_of(dtype), reversal.input[0]));
}

std::string cycles_text(const Candidate& candidate) {
  return candidate.cost() ? std::to_string(candidate.cost()->cycles) : "-";
}

bool is_scheduled(const Candidate& candidate) { return candidate.cost() && candidate.cost()->iteration; }

std::string cycles_with_unit(const Candidate& candidate) {
  return cycles_text(candidate) + " cycles" +
         (is_scheduled(candidate) ? fmt::format(" ({} an iteration)", iteration_cell(candidate)) : "");
}

std::string mistakes_text(const Candidate& candidate) {
  if (!candidate.subject->description().launch) return "-";
  std::set<std::string> kinds;
  for (const score::Finding& finding : candidate.subject->findings()) {
    if (!finding.warning) kinds.insert(finding.kind);
  }
  return kinds.empty() ? "none" : join({kinds.begin(), kinds.end()}, ", ");
}

std::string target_name(const Candidate& candidate) {
  return candidate.options.target ? candidate.options.target->name : "-";
}

std::string worst_input_text(const Result& result) {
  const score::Peak& peak = result.accuracy.peaks[score::kUlp];
  return peak ? input_text(result.candidate, peak.input) : "-";
}

std::string assumed_mark(const Candidate& candidate) { return candidate.assumed().empty() ? "" : "*"; }

std::string with_mark(const std::string& text, const Candidate& candidate) {
  return candidate.assumed().empty() ? text : text + " *";
}

std::string marked_name(const Result& result) {
  return with_mark(result.candidate.kernel.name(), result.candidate);
}

std::string assumed_text(const Candidate& candidate) {
  return assumed_mark(candidate) + " " + join(candidate.assumed(), ", ");
}

std::string ranges_text(std::string_view word, const meter::Coverage& coverage) {
  return (coverage.values.empty() ? "" : " from " + printable(join(coverage.values, " and "))) +
         (coverage.ranges.empty() ? "" : fmt::format(" {} {}", word, join(coverage.ranges, " and ")));
}

std::string heading(const Candidate& candidate) {
  return with_mark(fmt::format("{} in {}{}", candidate.kernel.name(), candidate.options.types_text(),
                               candidate.options.target ? " on " + target_name(candidate) : ""),
                   candidate);
}

std::optional<double> correct_bits(const score::Accuracy& accuracy) {
  const double error = accuracy.peaks[score::kRelative].error;
  return error > 0 ? std::optional(0.0 - std::log2(error)) : std::nullopt;
}

std::string_view name_of(ir::AssumedRounding rounding) {
  return rounding == ir::AssumedRounding::nearest       ? "nearest"
         : rounding == ir::AssumedRounding::toward_zero ? "toward_zero"
                                                        : "away_from_zero";
}

}  // namespace ulplab::report
