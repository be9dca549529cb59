#include "ulplab/report/cells.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/meter/rows.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/operator_report.h"

namespace ulplab {

std::string ulp_text(double error) {
  return error < 0 ? "-" : error < 1e7 ? fmt::format("{:.4f}", error) : fmt::format("{:.4e}", error);
}

std::string scientific_text(double error) { return error < 0 ? "-" : fmt::format("{:.4e}", error); }

std::string input_text(const Candidate& candidate, Input input) {
  return input_text(candidate.options.dtype, candidate.arity, input);
}

std::string input_text(Type dtype, int arity, Input input) {
  const Format format = format_of(dtype);
  if (arity == 1) return value_text(format, input[0]);
  return fmt::format("{},{}", value_text(format, input[0]), value_text(format, input[1]));
}

std::string input_bits_text(const Candidate& candidate, Input input) {
  const Type dtype = candidate.options.dtype;
  if (candidate.arity == 1) return bits_text(dtype, input[0]);
  return fmt::format("{},{}", bits_text(dtype, input[0]), bits_text(dtype, input[1]));
}

std::string value_and_bits(Type dtype, Bits bits) {
  return fmt::format("{} ({})", value_text(format_of(dtype), bits), bits_text(dtype, bits));
}

std::string faults_text(const Accuracy& accuracy) { return faults_text(accuracy.faults); }

std::string faults_text(const std::array<uint64_t, kFaults.size()>& faults) {
  std::vector<std::string> parts;
  for (const Fault fault : kFaults) {
    const uint64_t count = faults.at(static_cast<size_t>(fault));
    if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), name_of(fault)));
  }
  return parts.empty() ? "0" : join(parts, ", ");
}

std::string correct_share_text(const Accuracy& accuracy) {
  if (accuracy.inputs() == 0) return "-";
  if (accuracy.distance[0] == accuracy.inputs()) return "100%";
  const uint64_t hundredths = accuracy.distance[0] * 10000 / accuracy.inputs();
  return fmt::format("{}.{:02}%", hundredths / 100, hundredths % 100);
}

std::string inputs_text(const Result& result) {
  return fmt::format("{} {}", result.exhaustive ? "all" : "sampled", with_commas(result.accuracy.inputs()));
}

std::string reversal_text(const Candidate& candidate, const Reversal& reversal) {
  const Type dtype = candidate.options.dtype;
  return fmt::format("the output turns back at {}: it is {}, and {} at {}",
                     value_and_bits(dtype, reversal.input[1]), value_text(format_of(dtype), reversal.got[1]),
                     value_text(format_of(dtype), reversal.got[0]),
                     value_text(format_of(dtype), reversal.input[0]));
}

std::string cycles_text(const Candidate& candidate) {
  return candidate.cost ? std::to_string(candidate.cost->cycles) : "-";
}

std::string target_name(const Candidate& candidate) {
  return candidate.options.target ? candidate.options.target->name : "-";
}

std::string worst_input_text(const Result& result) {
  const Peak& peak = result.accuracy.peaks[kUlp];
  return peak ? input_text(result.candidate, peak.input) : "-";
}

std::string assumed_mark(const Candidate& candidate) { return candidate.assumed().empty() ? "" : "*"; }

std::string heading(const Candidate& candidate) {
  return fmt::format("{} in {}{}{}", candidate.kernel.name(), name_of(candidate.options.dtype),
                     candidate.options.target ? " on " + target_name(candidate) : "",
                     candidate.assumed().empty() ? "" : " *");
}

std::optional<double> correct_bits(const Accuracy& accuracy) {
  const double error = accuracy.peaks[kRelative].error;
  return error > 0 ? std::optional(0.0 - std::log2(error)) : std::nullopt;
}

std::string_view name_of(AssumedRounding rounding) {
  return rounding == AssumedRounding::nearest ? "nearest" : rounding == AssumedRounding::toward_zero ? "toward_zero" : "away_from_zero";
}

std::vector<std::string> caveats(std::span<const Candidate> candidates) {
  std::set<std::string> assumed;
  std::set<std::string> notes;
  for (const Candidate& candidate : candidates) {
    for (const std::string& name : candidate.assumed()) assumed.insert(name);
    if (candidate.options.modes.ftz) notes.insert("Subnormals are flushed to zero (--ftz).");
    if (candidate.options.modes.saturate) notes.insert("16-bit results saturate (--saturate).");
    const auto& target = candidate.options.target;
    if (candidate.cost && candidate.cost->provenance == Provenance::borrowed) {
      notes.insert(fmt::format("{} has no published cycle table: its cycles are borrowed from another chip.",
                               target->name));
    } else if (candidate.cost && candidate.cost->provenance == Provenance::illustrative) {
      notes.insert(fmt::format("{} is illustrative, and no real chip.", target->name));
    }
  }
  std::vector<std::string> lines = launch_notes(candidates);
  lines.insert(lines.end(), notes.begin(), notes.end());
  if (assumed.erase("ReduceSum") > 0)
    lines.insert(lines.begin(),
                 "* Assumed: the order of summation in ReduceSum is the API reference's, and no device has "
                 "confirmed it.");
  if (!assumed.empty()) {
    lines.insert(
        lines.begin(),
        fmt::format("* Assumed: the bits of {} are not known, and are simulated as correctly rounded.",
                    join({assumed.begin(), assumed.end()}, ", ")));
  }
  return lines;
}

std::vector<std::string> caveats(std::span<const Result> results) {
  std::vector<Candidate> candidates;
  for (const Result& result : results) candidates.push_back(result.candidate);
  std::vector<std::string> lines = caveats(candidates);
  const auto any = [&](auto test) { return std::ranges::any_of(results, test); };
  if (any([](const Result& r) { return r.at_bounds.has_value(); })) {
    lines.emplace_back(
        "At bounds is an estimate: the worst with assumed instructions rounding to nearest, toward zero and "
        "away.");
  }
  if (any([](const Result& r) { return !r.exhaustive; })) {
    lines.emplace_back(
        scores_rows(results.front().candidate)
            ? "Sampled: seeded rows. The true maximum may be higher."
            : "Sampled: edges and a seeded sample, not every input. The true maximum may be higher.");
  }
  if (any([](const Result& r) { return r.coverage.ignore_subnormals; })) {
    lines.emplace_back("Subnormal inputs and results are skipped (--ignore-subnormals).");
  }
  if (const auto costed =
          std::ranges::find_if(candidates, [](const Candidate& c) { return c.cost.has_value(); });
      costed != candidates.end()) {
    const bool one_tile = std::ranges::all_of(
        candidates, [&](const Candidate& c) { return !c.cost || c.options.tile == costed->options.tile; });
    lines.push_back(one_tile ? fmt::format("Cycles are a model's estimate, for a tile of {} elements.",
                                           costed->options.tile)
                             : "Cycles are a model's estimate, each for its own tile.");
  }
  return lines;
}

}  // namespace ulplab
