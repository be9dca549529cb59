#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "ulplab/base/option_names.h"
#include "ulplab/report/cells.h"

namespace ulplab::report {
namespace {

// The values that the launches use: one sentence for each set of values.
std::vector<std::string> launch_notes(std::span<const Candidate> candidates) {
  std::map<std::string, std::set<std::string>> entries;
  std::map<std::string, std::set<std::string>> variants;
  std::set<std::string> all_variants;
  std::set<std::string> scalar_only;
  for (const Candidate& candidate : candidates) {
    const auto launch = candidate.subject->description().launch;
    if (!launch) continue;
    const std::string variant =
        fmt::format("{} on {}", candidate.options.types_text(), candidate.options.target->name);
    entries[launch->settings].insert(launch->entry);
    variants[launch->settings].insert(variant);
    all_variants.insert(variant);
    if (launch->scalar_only) scalar_only.insert(launch->entry);
  }
  std::vector<std::string> notes;
  notes.reserve(entries.size());
  for (const auto& [text, names] : entries) {
    const std::string when =
        variants[text] == all_variants ? "" : fmt::format(", in {},", fmt::join(variants[text], " and "));
    notes.push_back(fmt::format("Launch{} of {}{}", when, fmt::join(names, ", "), text));
  }
  if (!scalar_only.empty())
    notes.push_back(
        fmt::format("There is no vector call in {}. Scalar code runs on this machine's processor and C "
                    "library, and adds no cycles.",
                    fmt::join(scalar_only, ", ")));
  return notes;
}

}  // namespace

std::vector<std::string> caveats(std::span<const Candidate> candidates) {
  std::set<std::string> assumed;
  std::set<std::string> notes;
  for (const Candidate& candidate : candidates) {
    for (const std::string& name : candidate.assumed()) assumed.insert(name);
    if (candidate.options.modes.ftz)
      notes.insert(fmt::format("Subnormals are flushed to zero ({}).", option_text("ftz")));
    if (candidate.options.modes.saturate)
      notes.insert(fmt::format("{} results saturate ({}).",
                               is_byte(candidate.options.result_type()) ? "8-bit and 16-bit" : "16-bit",
                               option_text("saturate")));
    const auto& target = candidate.options.target;
    if (candidate.subject->program() != nullptr && target->partly_fuses(Type::fp32))
      notes.insert(fmt::format("{} flushes subnormals to zero.", target->name));
    if (candidate.subject->program() != nullptr && candidate.rows && target->is_scheduled())
      notes.insert(fmt::format("A row's cycles on {} leave out stalls and constant loads.", target->name));
    if (candidate.cost() && candidate.cost()->provenance == target::Provenance::borrowed) {
      notes.insert(fmt::format("{} has no published cycle table: its cycles are borrowed from another chip.",
                               target->name));
    } else if (candidate.cost() && candidate.cost()->provenance == target::Provenance::illustrative) {
      notes.insert(
          fmt::format("The cycles on {} are illustrative, and belong to no real chip.", target->name));
    }
  }
  std::vector<std::string> lines = launch_notes(candidates);
  lines.insert(lines.end(), notes.begin(), notes.end());
  if (assumed.erase("ReduceSum") > 0)
    lines.emplace_back(
        "* Assumed: ReduceSum adds in the order that the API reference gives, which no device has "
        "confirmed.");
  if (assumed.erase("Mmad") > 0)
    lines.emplace_back(
        "* Assumed: how Mmad accumulates is not published, so it is simulated as the target file says.");
  if (!assumed.empty())
    lines.push_back(
        fmt::format("* Assumed: the bits of {} are not known, so they are simulated as correctly rounded.",
                    joined_with_and({assumed.begin(), assumed.end()})));
  return lines;
}

std::vector<std::string> caveats(std::span<const Result> results, bool only_at_bounds) {
  const std::vector<Candidate> candidates = mapped(results, &Result::candidate);
  std::vector<std::string> lines = caveats(candidates);
  const auto any = [&](auto test) { return std::ranges::any_of(results, test); };
  if (any([](const Result& r) { return r.at_bounds.has_value(); }))
    lines.push_back(
        !any([](const Result& r) { return !r.candidate.assumed().empty(); })
            ? "At bounds: no instruction here is assumed, so the figures at bounds are the same."
            : fmt::format("At bounds: {} the worst of three rounding directions for the assumed instructions "
                          "(an estimate).",
                          only_at_bounds ? "rows marked * show" : "this is"));
  if (any([](const Result& r) { return !r.exhaustive && r.coverage.values.empty(); }))
    lines.push_back(
        fmt::format("Sampled: only {} were tried, so the true maximum may be higher.",
                    results.front().candidate.rows ? "seeded rows" : "edge cases and seeded random inputs"));
  std::set<std::string> notes;
  for (const Result& result : results) {
    const meter::Coverage& coverage = result.coverage;
    if (!coverage.values.empty())
      notes.insert(fmt::format("Only the values of {} were tried ({}). Other inputs may do worse.",
                               printable(join(coverage.values, " and ")), option_text("values")));
    if (const Type type = result.candidate.options.result_type();
        is_integer(type) && result.accuracy.skipped > 0)
      notes.insert(fmt::format("Inputs at which the function is NaN are skipped, since {} has no NaN.",
                               number::dtype_name(type)));
    if (coverage.atol)
      notes.insert(fmt::format(
          "Excused: outputs within {} of the exact value are left out of the errors and faults ({}).",
          *coverage.atol, option_text("atol")));
  }
  lines.insert(lines.end(), notes.begin(), notes.end());
  if (any([](const Result& r) { return r.accuracy.undecided > 0; }))
    lines.push_back(
        "Undecided: at some inputs, ulplab cannot tell how the exact value rounds. The figures leave those "
        "inputs out, and no limit or standard is met while there are any. " +
        exact::undecided_advice());
  if (any([](const Result& r) { return r.coverage.ignore_subnormals; }))
    lines.emplace_back(
        fmt::format("Subnormal inputs and results are skipped ({}).", option_text("ignore_subnormals")));
  if (const auto costed =
          std::ranges::find_if(candidates, [](const Candidate& c) { return c.cost().has_value(); });
      costed != candidates.end()) {
    const int64_t tile = costed->cost()->tile_elements;
    const bool one_tile = std::ranges::all_of(
        candidates, [&](const Candidate& c) { return !c.cost() || c.cost()->tile_elements == tile; });
    const std::string_view unit = costed->rows && costed->subject->program() != nullptr ? "row" : "tile";
    lines.push_back(
        one_tile ? fmt::format("Cycles are a model's estimate, for a {} of {} elements.", unit, tile)
                 : fmt::format("Cycles are a model's estimate, and the kernels' {}s differ in size.", unit));
  }
  return lines;
}

}  // namespace ulplab::report
