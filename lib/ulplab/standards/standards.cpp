#include "ulplab/standards/standards.h"

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/exact/double_numbers.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/standards/tally.h"

namespace ulplab::standards {
namespace {

constexpr auto kStandards = std::to_array<StandardInfo>({
    {Standard::ascend_sample, "ascend-sample",
     "Huawei's sample scripts: at most 0.1% of elements over 1e-3, in absolute or else in relative error"},
    {Standard::cann, "cann",
     "CANN's main rule: mean relative error below T and max below 10 T (2^-10 fp16, 2^-7 bf16, 2^-13 fp32)"},
    {Standard::torch, "torch",
     "torch.testing.assert_close: error within 1e-5 + rtol * |want| (1e-3 fp16, 1.6e-2 bf16, 1.3e-6 fp32)"},
    {Standard::opencl, "opencl",
     "OpenCL's max ULP for division, roots, exponentials, logarithms, sinh, cosh, tanh and erf, in fp16 and "
     "fp32"},
});

constexpr double kSampleShare = 1e-3;
constexpr double kCannMaxOverMean = 10;

struct OpenClBound {
  std::string_view name;
  double fp16;
  double fp32;
};

constexpr auto kOpenClBounds = std::to_array<OpenClBound>({
    {"div", 1, 2.5},
    {"recip", 1, 2.5},
    {"rsqrt", 1, 2},
    {"sqrt", 1.5, 3},
    {"exp", 2, 3},
    {"exp2", 2, 3},
    {"expm1", 2, 3},
    {"log", 2, 3},
    {"log2", 2, 3},
    {"log10", 2, 3},
    {"sinh", 2, 4},
    {"cosh", 2, 4},
    {"tanh", 2, 5},
    {"erf", 4, 16},
});

// "recip", "1/x" and "1.0 / x" are one function.
bool same_function(const exact::Expression& a, const exact::Expression& b) {
  return std::ranges::equal(a.nodes, b.nodes,
                            [](const exact::Expression::Node& p, const exact::Expression::Node& q) {
                              if (p.kind != exact::Expression::Kind::literal || q.kind != p.kind)
                                return p == q;
                              const exact::Interval<double> first = exact::DoubleNumbers::literal(p.literal);
                              const exact::Interval<double> second = exact::DoubleNumbers::literal(q.literal);
                              return first.lo == second.lo && first.hi == second.hi;
                            });
}

double opencl_bound(Type dtype, const exact::Expression& function) {
  if (dtype != Type::fp16 && dtype != Type::fp32)
    fail("the opencl standard gives no bound in {}, only in fp16 and fp32; choose another standard",
         name_of(dtype));
  for (const OpenClBound& bound : kOpenClBounds) {
    if (same_function(function, exact::parse_expression(bound.name)))
      return dtype == Type::fp16 ? bound.fp16 : bound.fp32;
  }
  fail("the opencl standard gives no bound for {}, only for {}; choose another standard",
       in_quotes(function.text), join(names_of(kOpenClBounds), ", "));
}

double tolerance_of(Standard standard, Type dtype, const exact::Expression& function) {
  if (is_integer(dtype))
    fail("the {} standard judges floats, and the result is {}; limit the error in ULP instead",
         name_of(standard), dtype_name(dtype));
  const auto by_dtype = [&](double fp16, double bf16, double fp32) {
    if (dtype == Type::fp16 || dtype == Type::bf16) return dtype == Type::fp16 ? fp16 : bf16;
    if (dtype == Type::fp32) return fp32;
    fail("the standard gives no tolerance in {}; choose another standard", name_of(dtype));
  };
  switch (standard) {
    case Standard::ascend_sample: return 1e-3;
    case Standard::cann: return by_dtype(0x1p-10, 0x1p-7, 0x1p-13);
    case Standard::torch: return by_dtype(1e-3, 1.6e-2, 1.3e-6);
    case Standard::opencl: break;
  }
  return opencl_bound(dtype, function);
}

StandardTask task_for(Standard standard, const score::Scoring& scoring) {
  const double tolerance = tolerance_of(standard, scoring.result_type(), scoring.function);
  return {{standard, format_of(scoring.result_type()), tolerance},
          scoring,
          standard == Standard::cann ? kCannMaxOverMean * tolerance : tolerance};
}

StandardFigure at_most(std::string_view name, std::optional<double> value, double limit) {
  return {name, value, limit, !value || *value <= limit};
}

StandardFigure below(std::string_view name, std::optional<double> value, double limit) {
  return {name, value, limit, !value || *value < limit};
}

class Judge final : public StandardWatcher {
 public:
  explicit Judge(std::shared_ptr<const StandardTask> task) : task_(std::move(task)) {}

  std::unique_ptr<score::Watcher> fresh() const override { return std::make_unique<Judge>(task_); }

  void see(const score::Chunk& chunk, std::span<const Bits> got) override {
    tally_.append(tally_chunk(*task_, chunk, got));
  }

  void append(const score::Watcher& next) override { tally_.append(dynamic_cast<const Judge&>(next).tally_); }

  StandardVerdict verdict() const override {
    const DefaultFloatEnvironment environment;
    StandardVerdict verdict{task_->rule.standard, true, task_->weights.has_value(), figures(), tally_.faults};
    const bool within = verdict.standard == Standard::ascend_sample
                            ? std::ranges::any_of(verdict.figures, &StandardFigure::met)
                            : std::ranges::all_of(verdict.figures, &StandardFigure::met);
    verdict.passed = within && tally_.faults == 0;
    if (!verdict.passed) verdict.failing_input = tally_.first_fault.value_or(tally_.worst.input);
    return verdict;
  }

 private:
  std::optional<double> mean_of(size_t term) const {
    return tally_.weight > 0 ? std::optional(tally_.terms.at(term) / tally_.weight) : std::nullopt;
  }

  // The worst input's score, computed again with MPFR.
  std::optional<double> worst_score() const {
    if (!tally_.worst) return std::nullopt;
    StandardTask exact{task_->rule, task_->scoring, task_->score_limit};
    exact.scoring.mpfr_only = true;
    const score::Chunk chunk = score::chunk_of({&tally_.worst.input, 1}, kMostOperands);
    return tally_chunk(exact, chunk, {&tally_.worst.got, 1}).worst.error;
  }

  std::vector<StandardFigure> figures() const {
    switch (task_->rule.standard) {
      case Standard::ascend_sample:
        return {at_most("share_over_abs", mean_of(0), kSampleShare),
                at_most("share_over_rel", mean_of(1), kSampleShare)};
      case Standard::cann:
        return {below("mean_rel", mean_of(0), task_->rule.tolerance),
                below("max_rel", worst_score(), task_->score_limit)};
      case Standard::torch: return {at_most("max_over_tolerance", worst_score(), 1)};
      case Standard::opencl: break;
    }
    return {at_most("max_ulp", worst_score(), task_->score_limit)};
  }

  std::shared_ptr<const StandardTask> task_;
  StandardTally tally_;
};

}  // namespace

std::span<const StandardInfo> standards() { return kStandards; }

std::string_view name_of(Standard standard) { return kStandards.at(static_cast<size_t>(standard)).name; }

Standard parse_standard(std::string_view name) {
  if (const StandardInfo* found = find_named(kStandards, lower_case(trim(name)))) return found->standard;
  throw Error(unknown_name("standard", name, names_of(kStandards)));
}

void check_standard_applies(Standard standard, Type dtype, const exact::Expression& function) {
  tolerance_of(standard, dtype, function);
}

std::unique_ptr<StandardWatcher> watch_dump(Standard standard, const score::Scoring& scoring) {
  return std::make_unique<Judge>(std::make_shared<StandardTask>(task_for(standard, scoring)));
}

std::unique_ptr<StandardWatcher> watch_sweep(Standard standard, const score::Scoring& scoring,
                                             const score::InputSet& inputs) {
  const DefaultFloatEnvironment environment;
  const auto task = std::make_shared<StandardTask>(task_for(standard, scoring));
  // A list already has each input as often as it occurs.
  if (!inputs.is_list()) task->weights.emplace(format_of(scoring.dtype), inputs);
  return std::make_unique<Judge>(task);
}

}  // namespace ulplab::standards
