#include "ulplab/gate/instruction_diff.h"

#include "ulplab/lower/listing.h"

namespace ulplab::gate {
namespace {

// The search for the shortest diff takes memory for each pair of lines.
constexpr size_t kMostPairs = size_t{1} << 24U;
constexpr size_t kContextLines = 1;

// Every line of both lists, with its sign.
Words merged(std::span<const std::string> before, std::span<const std::string> after) {
  const bool searches = before.size() * after.size() <= kMostPairs;
  // The most lines that the two lists have in common from these places on.
  std::vector<std::vector<uint16_t>> common(searches ? before.size() + 1 : 0,
                                            std::vector<uint16_t>(searches ? after.size() + 1 : 0));
  for (size_t i = searches ? before.size() : 0; i-- > 0;) {
    for (size_t k = after.size(); k-- > 0;)
      common[i][k] =
          before[i] == after[k] ? common[i + 1][k + 1] + 1 : std::max(common[i + 1][k], common[i][k + 1]);
  }
  Words lines;
  for (size_t i = 0, k = 0; i < before.size() || k < after.size();) {
    const bool both = i < before.size() && k < after.size();
    if (both && before[i] == after[k]) {
      lines.push_back("  " + before[i++]);
      ++k;
    } else if (both ? !searches || common[i + 1][k] >= common[i][k + 1] : i < before.size()) {
      lines.push_back("- " + before[i++]);
    } else {
      lines.push_back("+ " + after[k++]);
    }
  }
  return lines;
}

}  // namespace

Words instructions_of(const meter::Result& result) {
  const meter::Candidate& candidate = result.candidate;
  const auto line = [](const std::string& name, const std::string& type, int64_t cycles) {
    return fmt::format("{} {} ({})", name, type, count_text(cycles, "cycle"));
  };
  if (const lower::Lowered* program = candidate.subject->program()) {
    return mapped(listing_of(*program, Words(candidate.arity)), [&](const lower::Line& one) {
      return line(
          one.instruction, one.type,
          cycles_in(*program, program->steps[one.step], *candidate.options.target, candidate.options.tile));
    });
  }
  // The sweep has run this input already, so it shows no new mistake.
  const score::Peak& worst = result.accuracy.peaks[score::kUlp];
  if (candidate.rows || !worst) return {};
  const auto trace =
      candidate.subject->calls(std::span(worst.input).first(candidate.arity), ir::AssumedRounding::nearest);
  if (!trace) return {};
  return mapped(trace->calls,
                [&](const score::TracedCall& call) { return line(call.name, call.type, call.cycles); });
}

Words diff_of(const Words& before, const Words& after) {
  if (before == after) return {};
  const Words all = merged(before, after);
  Words lines;
  for (size_t i = 0; i < all.size(); ++i) {
    const size_t first = i - std::min(i, kContextLines);
    const auto near = std::span(all).subspan(first, std::min(i + kContextLines + 1, all.size()) - first);
    if (std::ranges::any_of(near, [](const std::string& line) { return line[0] != ' '; })) {
      lines.push_back(all[i]);
    } else if (lines.empty() || lines.back() != "...") {
      lines.emplace_back("...");
    }
  }
  return lines;
}

}  // namespace ulplab::gate
