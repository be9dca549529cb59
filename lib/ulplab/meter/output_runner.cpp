#include "ulplab/meter/output_runner.h"

#include "ulplab/score/row_scorer.h"

namespace ulplab::meter {
namespace {

bool is_worse_verdict(const score::Verdict& a, const score::Verdict& b) {
  const auto badness = [](const score::Verdict& verdict) {
    return std::tuple(verdict.fault != score::Fault::none, verdict.error[score::kUlp],
                      verdict.error[score::kAbsolute]);
  };
  return badness(a) > badness(b);
}

// Whether two errors are so close that the screen's bounds could put them in the wrong order.
bool is_close_call(const score::Verdict& a, const score::Verdict& b) {
  const auto [less, more] = std::minmax(a.error[score::kUlp], b.error[score::kUlp]);
  return less >= 0 && more - less <= 4 * score::kWidestBounds * std::max(1.0, more);
}

// These two replace each output in `got` with the one in `other`, where that is worse.

void take_worse_elements(const Candidate& candidate, bool mpfr_only, const Columns& inputs,
                         std::span<const Bits> other, std::span<Bits> got) {
  const exact::Expression& function = candidate.kernel.function;
  const Format result = format_of(candidate.options.result_type());
  exact::Screen screen(function);
  for (size_t i = 0; i < got.size(); ++i) {
    if (other[i] == got[i]) continue;
    const exact::Point point = exact::point_of(format_of(candidate.options.dtype), operands_at(inputs, i));
    const exact::Interval<double> f = mpfr_only ? exact::Interval<double>::unknown() : screen.at(point);
    std::optional<score::Verdict> theirs = score::judge_within(result, f, other[i]);
    std::optional<score::Verdict> ours = score::judge_within(result, f, got[i]);
    if (!theirs || !ours || is_close_call(*theirs, *ours)) {
      theirs = score::judge_exactly(function, result, point, other[i]);
      ours = score::judge_exactly(function, result, point, got[i]);
    }
    if (is_worse_verdict(*theirs, *ours)) got[i] = other[i];
  }
}

void take_worse_of_rows(const Candidate& candidate, bool mpfr_only, const Columns& inputs,
                        std::span<const Bits> other, std::span<Bits> got) {
  const size_t length = candidate.rows.value().length;
  const size_t outputs = candidate.rows->outputs();
  const score::Scoring scoring = candidate.scoring({.mpfr_only = mpfr_only});
  score::RowScorer scorer(scoring, candidate.row_function());
  for (size_t row = 0; row < got.size() / outputs; ++row) {
    scorer.set_row(slice_of(inputs, row * length, length), outputs);
    for (size_t i = 0, at = row * outputs; i < outputs; ++i, ++at) {
      if (other[at] != got[at] && is_worse_verdict(scorer.judge(i, other[at]), scorer.judge(i, got[at])))
        got[at] = other[at];
    }
  }
}

}  // namespace

score::Runner output_runner(const Candidate& candidate, const Coverage& coverage) {
  const bool mpfr_only = coverage.mpfr_only;
  const auto runner = [&](ir::AssumedRounding rounding) {
    return candidate.subject->runner(rounding, mpfr_only);
  };
  if (!coverage.at_bounds || candidate.assumed().empty()) return runner(ir::AssumedRounding::nearest);
  if (!candidate.rows) candidate.subject->require_elementwise();
  const std::array bounds = {runner(ir::AssumedRounding::toward_zero),
                             runner(ir::AssumedRounding::away_from_zero)};
  return [=, nearest = runner(ir::AssumedRounding::nearest)](const Columns& inputs, std::span<Bits> got) {
    nearest(inputs, got);
    std::vector<Bits> other(got.size());
    for (const score::Runner& bound : bounds) {
      bound(inputs, other);
      (candidate.rows ? take_worse_of_rows : take_worse_elements)(candidate, mpfr_only, inputs, other, got);
    }
  };
}

}  // namespace ulplab::meter
