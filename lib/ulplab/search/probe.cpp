#include "ulplab/search/probe.h"

#include "ulplab/base/stop.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/score/tolerance.h"

namespace ulplab::search {
namespace {

constexpr uint64_t kFirstSample = uint64_t{1} << 13U;
constexpr uint64_t kProbeSample = uint64_t{1} << 16U;

// The screen's bounds are used if they are this many ULP apart at most.
constexpr double kWidestReference = 2e-7;

}  // namespace

std::vector<score::Input> Evidence::inputs() const {
  std::vector<score::Input> all;
  for (const score::Metric metric : score::kMetrics) {
    if (error.at(metric) >= 0) all.push_back(worst.at(metric));
  }
  for (const auto& input : {faulty, over_budget, undecided}) {
    if (input) all.push_back(*input);
  }
  return all;
}

void Evidence::take(const score::Accuracy& accuracy, std::span<const score::Fault> allow) {
  for (const score::Metric metric : score::kMetrics) {
    const score::Peak& peak = accuracy.peaks.at(metric);
    if (peak.error <= error.at(metric)) continue;
    error.at(metric) = peak.error;
    worst.at(metric) = peak.input;
  }
  if (!faulty) faulty = accuracy.first_fault(allow);
  if (accuracy.undecided > 0) undecided = accuracy.undecided_intervals.at(0).first;
  if (faulty) faults = std::max<uint64_t>(faults, 1);
  for (const auto& input : accuracy.over_budget) {
    if (input) over_budget = input;
  }
}

std::vector<ir::AssumedRounding> roundings_of(const Candidate& candidate) {
  if (candidate.assumed().empty()) return {ir::AssumedRounding::nearest};
  return {ir::AssumedRounding::nearest, ir::AssumedRounding::toward_zero,
          ir::AssumedRounding::away_from_zero};
}

Probe::Probe(const Candidate& example, const meter::Coverage& coverage, std::vector<score::Fault> allow)
    : function_(example.kernel.function),
      input_(format_of(example.options.dtype)),
      format_(format_of(example.options.result_type())),
      arity_(example.arity),
      coverage_(coverage),
      allow_(std::move(allow)),
      screen_(function_) {
  const auto list = coverage.values.empty() ? std::nullopt : std::optional(inputs_for(example, coverage));
  for (const uint64_t sample : {kFirstSample, kProbeSample}) {
    first_look_ = size();
    const score::InputSet inputs =
        list ? list->thinned(sample) : inputs_for(example, {coverage.ranges, sample});
    for (const score::Input& input : inputs.listed()) add(input);
  }
}

Probe::Reference Probe::reference_at(score::Input input) {
  const exact::Point point = exact::point_of(input_, input);
  exact::Interval<double> f = coverage_.mpfr_only ? exact::Interval<double>::unknown() : screen_.at(point);
  const exact::Interval<double> screened = f;
  std::optional<exact::Want> want = score::wanted_within(format_, f);
  if (want && !want->has_error()) return {.want = want->bits, .kind = want->kind};
  if (want && want->replaces_f()) f = exact::Interval<double>::point(format_.to_double(want->bits));
  int binade = std::max(exponent_of(f.magnitude().lo), format_.emin());
  if (!want || f.magnitude().hi > power_of_two(binade + 1) ||
      f.hi - f.lo > kWidestReference * power_of_two(format_.ulp_exponent(binade))) {
    const auto decided = try_to_decide(function_, format_, point, exact::kFirstPrecision, &patience_);
    if (!decided) return {.undecided = true};
    const exact::Exact& exact = *decided;
    if (!exact.has_error()) return {.want = exact.want, .kind = exact.kind};
    want = {exact.want, exact.kind};
    f = {exact.f.lo.to_double(MPFR_RNDD), exact.f.hi.to_double(MPFR_RNDU)};
    binade = exact.binade;
  }
  const score::Errors unit = {power_of_two(-format_.ulp_exponent(binade)),
                              format_.is_normal(want->bits) ? 1 / f.magnitude().hi : -1, 1};
  return {want->bits, f, unit, false, want->kind, screened};
}

void Probe::add(score::Input input) {
  throw_if_stopped();
  const Reference reference = reference_at(input);
  const bool subnormal = std::ranges::any_of(input, [&](Bits x) { return input_.is_subnormal(x); }) ||
                         format_.is_subnormal(reference.want);
  if ((subnormal && coverage_.ignore_subnormals) || reference.kind == exact::Want::Kind::none) return;
  // With a tolerance, only a sweep shows whether an undecided input is excused.
  if (reference.undecided && !undecided_ && !coverage_.atol) undecided_ = input;
  inputs_.push_back(input, arity_);
  references_.push_back(reference);
}

template <class Visit>
void Probe::run(const Candidate& candidate, ir::AssumedRounding rounding, size_t first, size_t end,
                Visit visit) const {
  AlignedVector<Bits> got(end - first);
  candidate.runners(rounding, coverage_.mpfr_only)()(slice_of(inputs_.view(), first, got.size()), got);
  for (size_t i = 0; i < got.size(); ++i) {
    const Reference& reference = references_[first + i];
    if (reference.undecided) continue;
    const bool finite = reference.unit[score::kUlp] > 0;
    const bool plain = finite && format_.is_finite(got[i]) && !format_.is_zero(got[i]);
    const score::Fault fault = plain ? score::Fault::none : score::fault_of(format_, got[i], reference.want);
    const double value = format_.to_double(got[i]);
    const double gap =
        std::max({reference.f.lo - value, value - reference.f.hi, 0.0}) * (2 - score::kBoundPadding);
    if (finite && gap <= coverage_.atol.value_or(-1)) continue;
    if (reference.kind == exact::Want::Kind::saturated && got[i] == reference.want) continue;
    if (reference.kind == exact::Want::Kind::truth && coverage_.atol &&
        score::within_atol(value, reference.unreplaced, *coverage_.atol).value_or(true))
      continue;
    if (fault != score::Fault::none) {
      if (!has_item(allow_, fault)) visit(first + i, true, score::kNoErrors);
    } else if (finite) {
      const score::Errors& unit = reference.unit;
      visit(first + i, false,
            score::Errors{gap * unit[score::kUlp],
                          unit[score::kRelative] < 0 ? -1 : gap * unit[score::kRelative], gap});
    }
  }
}

void Probe::test(const Candidate& candidate, size_t first, size_t end, Evidence& evidence) const {
  if (!evidence.undecided) evidence.undecided = undecided_;
  if (first == end) return;
  for (const ir::AssumedRounding rounding : roundings_of(candidate)) {
    uint64_t faults = 0;
    uint64_t misses = 0;
    run(candidate, rounding, first, end, [&](size_t index, bool fault, const score::Errors& errors) {
      if (fault && faults++ == 0 && !evidence.faulty) evidence.faulty = input(index);
      const auto over = [&](const score::Budget& budget) { return errors[budget.metric] > budget.limit; };
      if (first == 0 && (fault || std::ranges::any_of(coverage_.budgets, over))) ++misses;
      for (const score::Metric metric : score::kMetrics) {
        if (errors[metric] <= evidence.error[metric]) continue;
        evidence.error[metric] = errors[metric];
        evidence.worst[metric] = input(index);
      }
    });
    evidence.faults = std::max(evidence.faults, first == 0 ? faults : std::min<uint64_t>(faults, 1));
    evidence.misses = std::max(evidence.misses, misses);
    // Prefer an input that fails even when assumed instructions round to nearest.
    for (const score::Budget& budget : coverage_.budgets) {
      if (!evidence.over_budget && evidence.error.at(budget.metric) > budget.limit)
        evidence.over_budget = evidence.worst.at(budget.metric);
    }
  }
}

std::vector<double> Probe::errors(const Candidate& candidate, score::Metric metric) const {
  std::vector<double> all(size(), -1);
  for (const ir::AssumedRounding rounding : roundings_of(candidate)) {
    run(candidate, rounding, 0, size(), [&](size_t index, bool, const score::Errors& errors) {
      all[index] = std::max(all[index], errors.at(metric));
    });
  }
  return all;
}

}  // namespace ulplab::search
