#include "ulplab/ascendc/operator.h"

#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "ulplab/ascendc/core/followed_program.h"
#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/launch/probe.h"
#include "ulplab/base/mix.h"
#include "ulplab/exec/machine.h"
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
  std::vector<Bits> got(plan_.outputs);
  Worker worker(plan_);
  Outcome outcome = worker.run(x.view(), got, Watch::timing);
  require_key(plan_, outcome);
  require_dtype(plan_, outcome.uses);
  timing_ = outcome.timing;
  uses_ = outcome.uses;
  const auto scale = [&](int64_t& cycles) {
    cycles = std::llround(static_cast<double>(cycles) * setup_.time_scale);
  };
  scale(timing_.total_cycles);
  std::ranges::for_each(timing_.busy_cycles, scale);
  outcome.findings.insert(outcome.findings.end(), setup_.findings.begin(), setup_.findings.end());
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
  if (plan_.outputs != plan_.length)
    return fmt::format("it has {} for {} inputs", count_text(plan_.outputs, "output"),
                       with_commas(plan_.length));
  // One round of a long launch moves more inputs than four of a usual one.
  const uint64_t rounds = plan_.length > 1 << 20 ? 1 : 4;
  const Format format = format_of(plan_.out_dtype);
  Worker worker(plan_);
  const InputArrays first = ordinary_inputs(plan_, inputs().size(), 0);
  std::vector<Bits> got(plan_.outputs);
  take_in(worker.run(first.view(), got));
  std::vector<size_t> source(got.size());
  std::iota(source.begin(), source.end(), 0);
  std::vector<Bits> again(got.size());
  for (uint64_t round = 1; round <= rounds; ++round) {
    for (size_t i = source.size(); i > 1; --i) std::swap(source[i - 1], source[mix(round << 32U | i) % i]);
    const auto kept = [&](size_t i) { return round < rounds || i % 2 == 0; };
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
  Words scalars;
  for (size_t i = 0; i < uses_.size(); ++i) {
    const Argument& argument = plan_.arguments[i];
    if (is_swept(argument.role) && uses_[i].read > 0 && uses_[i].read <= device::kBlockBytes &&
        uses_[i].read < argument.bytes)
      scalars.push_back(argument.name);
  }
  if (!scalars.empty() && scalars.size() < inputs().size())
    fail("{}: {} reads only the start of {}, so give a function of its other inputs, and a value, as in {}",
         plan_.place(), printable(setup_.entry), printable(join(scalars, " and ")), ones_for(scalars));
  if (plan_.half > 0)
    fail(
        "{}: x and y are taken as the halves of each {} inputs of {}, but {}; give the input's shape, as in "
        "{}",
        plan_.place(), with_commas(2 * plan_.half), printable(setup_.entry), dependence_,
        option_text("length", "64x256"));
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

// Slices of the first dimension are taken to be apart, if the output keeps that dimension.
std::optional<std::vector<uint64_t>> Operator::output_shape(std::span<const uint64_t> shape) const {
  if (!reshapes() || plan_.is_arranged()) return std::nullopt;
  std::vector<uint64_t> outputs(plan_.output_shape.begin(), plan_.output_shape.end());
  const std::vector<int64_t>& launched = setup_.shape;
  const int64_t slices =
      !plan_.multiplies && launched.size() > 1 && launched[0] == plan_.output_shape[0] ? launched[0] : 1;
  const auto count = std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
  if (count % (plan_.length / slices) != 0)
    fail("{} turns each {} inputs into {}, and is given {}; give the input's shape with {}",
         printable(setup_.entry), with_commas(plan_.length / slices),
         count_text(plan_.outputs / slices, "output"), with_commas(count), option_text("length"));
  outputs[0] = outputs[0] * count / plan_.length;
  return outputs;
}

// An operator over rows takes their length from the launch's shape, which the shape of its input does not
// set.
void Operator::warn_of_shape(std::span<const uint64_t> shape) const {
  if (warn_ && setup_.simulated_length < setup_.length && !launch_.row && !dependence().empty())
    warn_(
        fmt::format("warning: the operator's outputs depend on their position, and it is launched on {} "
                    "elements at a time",
                    with_commas(setup_.simulated_length)));
  if (!warn_ || launch_.length || launch_.row || plan_.multiplies || shape.size() < 2) return;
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
  if (plan_.half > 0) return {"the first half of " + names[0], "the second"};
  return names;
}

std::optional<lower::Cost> Operator::cost() const {
  return lower::Cost{
      timing_.tile_elements, timing_.tile_cycles[kVectorPipeline] + timing_.tile_cycles[kMatrixPipeline],
      timing_.buffer_bytes, lower::fits_buffer(*plan_.target, timing_.buffer_bytes), timing_.provenance};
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

const std::optional<lower::Lowered>& Operator::followed(ir::AssumedRounding rounding) const {
  auto& [sought, program] = followed_.at(static_cast<size_t>(rounding));
  std::call_once(sought, [&, &found = program] { found = followed_program(plan_, rounding); });
  return program;
}

score::Runner Operator::runner(ir::AssumedRounding rounding, bool mpfr_only) const {
  // There are too few 16-bit inputs for a proof to pay.
  if (mpfr_only || width_of(plan_.dtype) * inputs().size() <= 16 || !followed(rounding))
    return launcher(rounding, mpfr_only);
  // An operator that keeps state from one launch to the next could still differ, so some inputs go both ways.
  constexpr uint64_t kLaunchedOneIn = 512;
  return [self = shared_from_this(), launch = launcher(rounding, mpfr_only),
          machine = std::optional(exec::Machine(*followed(rounding))),
          calls = uint64_t{0}](const Columns& inputs, std::span<Bits> got) mutable {
    if (!machine) return launch(inputs, got);
    machine->run(inputs, got);
    if (calls++ % kLaunchedOneIn != 0) return;
    const AlignedVector<Bits> computed(got.begin(), got.end());
    launch(inputs, got);
    if (std::ranges::equal(computed, got)) return;
    machine.reset();
    if (calls > 1)
      fail("{}: the calls of {} change from one launch to the next; {} launches it for every input",
           self->plan_.place(), printable(self->setup_.entry), option_text("oracle", "mpfr"));
  };
}

score::Runner Operator::launcher(ir::AssumedRounding rounding, bool mpfr_only) const {
  return [self = shared_from_this(), worker = std::make_shared<Worker>(plan_, rounding, mpfr_only)](
             const Columns& inputs, auto got) {
    const auto outputs = [&](size_t count) { return self->plan_.outputs_for(static_cast<int64_t>(count)); };
    for (size_t at = 0; at < inputs[0].size(); at += worker->capacity()) {
      const size_t count = std::min(worker->capacity(), inputs[0].size() - at);
      self->take_in(worker->run(slice_of(inputs, at, count), got.subspan(outputs(at), outputs(count))));
    }
  };
}

std::vector<Event> Operator::every_call() const {
  const InputArrays x = ordinary_inputs(plan_, inputs().size(), 0);
  std::vector<Bits> got(plan_.outputs);
  return Worker(plan_).run(x.view(), got, Watch::timeline).events;
}

}  // namespace ulplab::ascendc
