#include "ulplab/ascendc/operator.h"

#include <fmt/ranges.h>

#include <cstring>
#include <numeric>

#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/launch/probe.h"
#include "ulplab/base/mix.h"
#include "ulplab/number/value_text.h"

namespace ulplab::ascendc {
namespace {

struct InputArrays : std::array<std::vector<Bits>, kMostOperands> {
  Columns view() const { return {at(0), at(1), at(2), at(3)}; }
};

// Seeded values of 2^-4 to 2^3, a quarter of them negative.
InputArrays ordinary_inputs(const Plan& plan, size_t arity, uint64_t seed) {
  InputArrays columns;
  const Format format = format_of(plan.dtype);
  const int64_t least = format.ordinal(round_to(format, 0x1p-4));
  const auto count = static_cast<uint64_t>(format.ordinal(round_to(format, 0x1p3)) - least);
  for (size_t k = 0; k < arity; ++k) {
    columns[k].resize(plan.length);
    for (size_t i = 0; i < columns[k].size(); ++i) {
      const uint64_t random = mix(seed << 40U | k << 32U | i);
      const int64_t size = least + static_cast<int64_t>((random >> 8U) % count);
      columns[k][i] = format.from_ordinal(random % 4 == 0 ? -size : size);
    }
  }
  return columns;
}

// These leave some outputs wrong and others right.
bool spoils_some_outputs(const Finding& finding) {
  return !finding.warning && finding.kind != Mistake::never_freed && finding.kind != Mistake::misaligned &&
         finding.kind != Mistake::unsupported && finding.kind != Mistake::buffer_overflow;
}

}  // namespace

Operator::Operator(const Request& request, WarningSink warn, bool names_from_folder)
    : launch_(request.launch), warn_(std::move(warn)) {
  if (names_from_folder) names_from_ = std::filesystem::absolute(request.folder / ".").lexically_normal();
  Planned planned = plan_launch(request, warn_);
  plan_ = std::move(planned.plan);
  setup_ = std::move(planned.setup);
  survey();
}

void Operator::survey() {
  const InputArrays x = ordinary_inputs(plan_, inputs().size(), 0);
  std::vector<Bits> got(plan_.outputs());
  Worker worker(plan_);
  Outcome outcome = worker.run(x.view(), got, Watch::timing);
  require_key(plan_, outcome);
  require_dtype(plan_, outcome.uses);
  timing_ = outcome.timing;
  plan_.plain_writes = outcome.plain_writes;
  // What the scalar unit does with unwritten memory is not followed, so try other contents in it.
  if (!outcome.tainted_reads.empty()) {
    constexpr uint8_t kOtherFill = 0x45;
    std::vector<Bits> other(got.size());
    worker.run(x.view(), other, Watch::nothing, kOtherFill);
    const auto differs = std::ranges::mismatch(got, other).in1;
    const auto reached = [](const Finding& one) { return one.kind == Mistake::unwritten && !one.warning; };
    if (differs != got.end() && std::ranges::none_of(outcome.findings, reached)) {
      for (Finding& finding : outcome.findings) {
        if (finding.kind != Mistake::unwritten ||
            !has_item(outcome.tainted_reads, host::file_and_line(finding.file, finding.line)))
          continue;
        finding.warning = false;
        finding.message = fmt::format(
            "this reads memory that was never written, and element {} of the output changes with what is "
            "there",
            differs - got.begin());
      }
    }
  }
  take_in(outcome);
}

// The same inputs in other places, and then among other neighbours, must give the same outputs.
std::string Operator::find_dependence() const {
  constexpr uint64_t kRounds = 4;
  const Format format = format_of(plan_.out_dtype);
  Worker worker(plan_);
  const InputArrays first = ordinary_inputs(plan_, inputs().size(), 0);
  std::vector<Bits> got(plan_.outputs());
  take_in(worker.run(first.view(), got));
  std::vector<size_t> source(got.size());
  std::iota(source.begin(), source.end(), 0);
  std::vector<Bits> again(got.size());
  for (uint64_t round = 1; round <= kRounds; ++round) {
    for (size_t i = source.size(); i > 1; --i) std::swap(source[i - 1], source[mix(round << 32U | i) % i]);
    const auto kept = [&](size_t i) { return round < kRounds || i % 2 == 0; };
    InputArrays x = ordinary_inputs(plan_, inputs().size(), round);
    for (size_t k = 0; k < x.size(); ++k) {
      for (size_t i = 0; i < x[k].size(); ++i) x[k][i] = kept(i) ? first[k][source[i]] : x[k][i];
    }
    take_in(worker.run(x.view(), again));
    for (size_t i = 0; i < again.size(); ++i) {
      if (!kept(i) || format.same_or_both_nan(again[i], got[source[i]])) continue;
      Words input;
      for (size_t k = 0; k < inputs().size(); ++k)
        input.push_back(value_text(format_of(plan_.dtype), x[k][i]));
      return fmt::format("the input {} gives {} at element {}, and {} at element {} of another launch",
                         join(input, ","), value_text(format, got[source[i]]), source[i],
                         value_text(format, again[i]), i);
    }
  }
  return "";
}

const std::string& Operator::dependence() const {
  std::call_once(dependence_sought_, [&] { dependence_ = find_dependence(); });
  return dependence_;
}

void Operator::require_elementwise() const {
  if (dependence().empty() || std::ranges::any_of(sorted_findings(), spoils_some_outputs)) return;
  fail(
      "{}: the output of {} depends on its position or on other elements, so it has no one value for an "
      "input: {}; use run, or for rows, {} with {}",
      plan_.place(), printable(setup_.entry), dependence_, option_text("function", "layernorm"),
      option_text("row"));
}

std::vector<double> Operator::affine(Affine part) const {
  std::vector<double> values;
  for (const Argument& argument : plan_.arguments) {
    const std::optional<Type> type = dtype_of(argument.type);
    if (argument.role != Role::bound || !type) continue;
    const std::optional<Affine> named = affine_named(argument.name);
    const auto is = [&](const char* value) { return argument.contents == encode(argument.type, value); };
    const std::string option = option_text("bind", printable(argument.name));
    if (!named && !is("0") && !is("1"))
      fail("{}: the name does not say whether it is gamma or beta, so it may only be 1 or 0", option);
    if (named != part) continue;
    values.resize(plan_.row);
    const size_t size = size_of(argument.type);
    const size_t count = argument.contents.size() / size;
    if (count != 1 && count != values.size())
      fail("{}: the file has {} elements, and a row has {}", option, count, values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      Bits bits = 0;
      std::memcpy(&bits, &argument.contents[i % count * size], size);
      values[i] = format_of(*type).to_double(bits);
    }
  }
  return values;
}

// An operator over rows takes their length from the launch's shape, which the shape of its input does not
// set.
void Operator::warn_of_shape(std::span<const uint64_t> shape) const {
  if (!warn_ || launch_.length || launch_.row || shape.size() < 2) return;
  const std::vector<int64_t>& launched = setup_.shape;
  if (std::cmp_equal(shape.back(), launched.back()) || dependence().empty()) return;
  warn_(fmt::format(
      "warning: the operator's outputs depend on their position, and it is launched with the shape {}, "
      "not the input's; pass {}",
      fmt::join(launched, "x"), option_text("length", fmt::to_string(fmt::join(shape, "x")))));
}

void Operator::take_in(const Outcome& outcome) const {
  if (outcome.findings.empty() && outcome.assumed.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (const std::string& name : outcome.assumed) {
    if (!std::ranges::binary_search(assumed_, name))
      assumed_.insert(std::ranges::lower_bound(assumed_, name), name);
  }
  for (const Finding& finding : outcome.findings) {
    if (add_finding(findings_, finding) && warn_) warn_(finding.text());
  }
}

std::vector<std::string> Operator::inputs() const {
  std::vector<std::string> names;
  for (const Argument& argument : plan_.arguments) {
    if (is_swept(argument.role)) names.push_back(argument.name);
  }
  return names;
}

std::optional<lower::Cost> Operator::cost() const {
  return lower::Cost{timing_.tile_elements, timing_.tile_cycles[kVectorPipeline], timing_.buffer_bytes,
                     lower::fits_buffer(*plan_.target, timing_.buffer_bytes), timing_.provenance};
}

std::vector<Finding> Operator::sorted_findings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Finding> sorted = findings_;
  std::ranges::sort(sorted, {},
                    [](const Finding& one) { return std::tie(one.warning, one.file, one.line, one.kind); });
  return sorted;
}

std::vector<std::string> Operator::assumed() const {
  const std::scoped_lock lock(mutex_);
  return assumed_;
}

score::Runner Operator::runner(ir::AssumedRounding rounding, bool mpfr_only) const {
  return [self = shared_from_this(), worker = std::make_shared<Worker>(plan_, rounding, mpfr_only)](
             const Columns& inputs, auto got) {
    const size_t each = self->plan_.inputs_for(1);
    for (size_t at = 0; at < got.size(); at += worker->capacity() / each) {
      const size_t count = std::min(worker->capacity() / each, got.size() - at);
      self->take_in(worker->run(slice_of(inputs, at * each, count * each), got.subspan(at, count)));
    }
  };
}

std::vector<Event> Operator::every_call() const {
  const InputArrays x = ordinary_inputs(plan_, inputs().size(), 0);
  std::vector<Bits> got(plan_.outputs());
  return Worker(plan_).run(x.view(), got, Watch::timeline).events;
}

}  // namespace ulplab::ascendc
