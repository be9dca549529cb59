#include "ulplab/gate/baseline.h"

#include "ulplab/gate/instruction_diff.h"
#include "ulplab/gate/tolerance.h"
#include "ulplab/target/fingerprint.h"

namespace ulplab::gate {
namespace {

// A maximum is known to one part in a million, so a smaller change is ignored.
constexpr double kNoise = 2e-6;

std::string hex_digest(uint64_t digest) { return fmt::format("{:016x}", digest); }

// The range, and each other option without which figures cannot be compared. Baselines store this text.
std::string inputs_of(const Checked& checked, const std::optional<score::LaunchSummary>& launch) {
  const meter::Candidate& candidate = checked.result.candidate;
  request::Request swept{.coverage = checked.result.coverage};
  std::vector<std::string> parts = std::exchange(swept.coverage.ranges, {});
  if (parts.empty()) parts.emplace_back("all");
  if (checked.check.dump) parts.emplace_back("dump");
  // One input is swept in full without being asked, and an operator chooses its own tile.
  if (candidate.arity == 1) swept.coverage.exhaustive = false;
  request::Request built{.kernel = candidate.options};
  if (launch) built.kernel.tile = lower::kDefaultTile;
  for (const request::Request& request : {swept, built}) {
    for (const auto& [option, text] : values_in(request, request::Option::Changes::inputs))
      parts.push_back(std::string(option->name) +
                      (option->kind == request::Option::Kind::flag ? "" : "=" + text));
  }
  if (!swept.coverage.values.empty()) parts.push_back("data=" + hex_digest(checked.result.values_digest));
  if (launch) parts.push_back(fmt::format("length={}", candidate.subject->launch_length()));
  return join(parts, " ");
}

// Pairs each check with at most one record, and tries the strictest rule first. The looser rules keep a check
// paired after its parameters, its kernel's file name or its target have been edited.
std::vector<std::optional<size_t>> pair_up(const std::vector<Record>& now,
                                           const std::vector<Record>& before) {
  using Same = std::function<bool(const Record&, const Record&)>;
  const auto source = [](const Record& record) { return split(record.kernel, ":")[0]; };
  const std::array<Same, 6> stages = {
      [](auto& a, auto& b) {
        return a.name == b.name && a.kernel == b.kernel && a.target == b.target && a.function == b.function;
      },
      [](auto& a, auto& b) { return !a.name.empty() && a.name == b.name && a.target == b.target; },
      [](auto& a, auto& b) { return a.kernel == b.kernel && a.target == b.target; },
      [&](auto& a, auto& b) { return source(a) == source(b) && a.target == b.target; },
      [](auto& a, auto& b) { return a.kernel == b.kernel; },
      [](auto& a, auto& b) { return a.function == b.function && a.target == b.target; },
  };
  std::vector<std::optional<size_t>> partner(now.size());
  std::vector<bool> taken(before.size());
  for (const Same& same : stages) {
    for (size_t i = 0; i < now.size(); ++i) {
      for (size_t k = 0; k < before.size() && !partner[i]; ++k) {
        if (taken[k] || now[i].types_text() != before[k].types_text() || now[i].inputs != before[k].inputs ||
            !same(now[i], before[k]))
          continue;
        partner[i] = k;
        taken[k] = true;
      }
    }
  }
  return partner;
}

Change change_in(Checked& checked, const Record& before, const Record& after, const Tolerance& tolerance) {
  Change change{before, after};
  const score::Accuracy& worst = checked.result.worst();
  // `what` is the figure as a message names it. A change within `noise` is none.
  const auto note = [&](std::string_view figure, const std::string& what, auto from, auto to, double noise,
                        std::optional<score::Input> input) {
    const auto was = static_cast<double>(from);
    const auto is = static_cast<double>(to);
    change.better = change.better || is < was - noise;
    if (is <= was + noise) return;
    if (tolerance.allows(figure, was, is - noise)) return change.tolerated.push_back(std::string(figure));
    change.rose.emplace_back(figure);
    const auto text = [](auto number) {
      return std::is_integral_v<decltype(number)> ? std::to_string(number)
                                                  : fmt::format("{:.7g}", static_cast<double>(number));
    };
    checked.breaches.push_back(
        {"baseline", what + " rose",
         fmt::format("{} rose from {} to {} since the baseline", what, text(from), text(to)), input});
  };
  for (const score::Metric metric : score::kMetrics) {
    const std::vector<score::Budget>& budgets = checked.result.coverage.budgets;
    if (metric != score::kUlp && std::ranges::count(budgets, metric, &score::Budget::metric) == 0) continue;
    const std::string key(request::kLimitKeys.at(metric));
    const double from = std::max(before.errors.at(metric), 0.0);
    note(key, key, from, std::max(after.errors.at(metric), 0.0),
         kNoise * std::max(from, metric == score::kUlp ? 1.0 : 0.0), worst.peaks.at(metric).input);
  }
  for (const score::Fault fault : score::kFaults) {
    const auto first = std::ranges::find(worst.fault_intervals, fault, &score::FaultInterval::fault);
    note(name_of(fault), fmt::format("{} faults", name_of(fault)),
         before.faults.at(static_cast<size_t>(fault)), after.faults.at(static_cast<size_t>(fault)), 0,
         first != worst.fault_intervals.end() ? std::optional(first->first) : std::nullopt);
  }
  if (before.cycles && after.cycles) note("cycles", "cycles", *before.cycles, *after.cycles, 0, std::nullopt);
  if (!before.instructions.empty() && !after.instructions.empty())
    change.diff = diff_of(before.instructions, after.instructions);
  change.bits_changed = before.digest != after.digest;
  // A baseline that ulplab 0.1.0 wrote has the digest of fewer fields.
  change.target_changed =
      before.target_model != after.target_model &&
      (after.target_model.empty() ||
       before.target_model != hex_digest(released_fingerprint(*checked.result.candidate.options.target)));
  return change;
}

}  // namespace

Record record_of(const Checked& checked) {
  const meter::Result& result = checked.result;
  const meter::Candidate& candidate = result.candidate;
  const bool simulated = candidate.is_simulated() && !checked.check.dump;
  const auto launch = simulated ? candidate.subject->description().launch : std::nullopt;
  Record record{checked.check.name,
                checked.check.label,
                candidate.kernel.function.text,
                std::string(name_of(candidate.options.dtype)),
                simulated ? candidate.options.target->name : "",
                inputs_of(checked, launch)};
  for (const score::Metric metric : score::kMetrics)
    record.errors.at(metric) = result.worst().peaks.at(metric).error;
  if (const Type type = candidate.options.result_type(); type != candidate.options.dtype)
    record.out_dtype = dtype_name(type);
  record.faults = result.worst().faults;
  record.instructions = checked.instructions;
  record.digest = hex_digest(result.digest);
  if (simulated) {
    // An operator chooses its own tile, so only its whole launch can be compared.
    record.cycles = launch ? launch->cycles : candidate.cost()->cycles;
    record.target_model = hex_digest(fingerprint(*candidate.options.target));
  }
  return record;
}

std::vector<Change> compare_with_baseline(std::span<Checked> all, const std::vector<Record>& baseline,
                                          const Words& tolerance) {
  const std::vector<Record> now = mapped(all, record_of);
  const std::vector<std::optional<size_t>> partner = pair_up(now, baseline);
  std::vector<Change> changes;
  for (size_t i = 0; i < all.size(); ++i) {
    Words items = all[i].check.request.texts("tolerance");
    items.insert(items.end(), tolerance.begin(), tolerance.end());
    changes.push_back(partner[i] ? change_in(all[i], baseline[*partner[i]], now[i], Tolerance(items))
                                 : Change{std::nullopt, now[i]});
  }
  for (size_t k = 0; k < baseline.size(); ++k) {
    if (!has_item(partner, std::optional(k))) changes.push_back({baseline[k]});
  }
  return changes;
}

}  // namespace ulplab::gate
