#include "python/arrays.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <mutex>
#include <numeric>

#include "ulplab/exact/oracle.h"
#include "ulplab/exact/screen.h"
#include "ulplab/meter/output_runner.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"
#include "ulplab/score/row_scorer.h"
#include "ulplab/score/tolerance.h"

namespace ulplab::python {
namespace {

// Short enough that Ctrl-C is felt at once even if every element goes to MPFR.
constexpr size_t kJudgedAtOnce = 2048;

// An output that this many bits cannot tell from f differs from it by less than any double.
constexpr mpfr_prec_t kLastPrecisionOfSigns = 2048;

size_t threads_for(const score::Execution& execution) {
  const int cores = tbb::this_task_arena::max_concurrency();
  return execution.threads > 0 ? std::min(execution.threads, cores) : cores;
}

// Calls `work` with the first element and the length of each piece.
void in_pieces(size_t size, size_t piece, const score::Execution& execution,
               const std::function<void(size_t, size_t)>& work) {
  std::mutex progress_mutex;
  tbb::task_arena(static_cast<int>(threads_for(execution))).execute([&] {
    tbb::parallel_for(size_t{0}, size, piece, [&](size_t first) {
      const DefaultFloatEnvironment environment;
      const size_t count = std::min(piece, size - first);
      work(first, count);
      const std::scoped_lock lock(progress_mutex);
      execution.progress(count);
    });
  });
}

// Calls `work` with each element's position, the screen's bounds on its exact value, and the scratch space of
// its piece.
template <class Work>
void screen_each(const TypedFunction& typed, const Columns& inputs, std::optional<double> atol,
                 const score::Execution& execution, const Work& work) {
  in_pieces(inputs[0].size(), kJudgedAtOnce, execution, [&](size_t first, size_t count) {
    exact::Screen screen(typed.function);
    exact::Patience patience;
    std::optional<score::Tolerance> tolerance;
    if (atol) tolerance.emplace(*atol, screen, typed.input, typed.result);
    for (size_t i = first; i < first + count; ++i) {
      work(i, screen.at(exact::point_of(typed.input, operands_at(inputs, i))), patience, tolerance);
    }
  });
}

exact::RowFunction row_function_of(const TypedFunction& typed) {
  return {typed.function, parse_real(kFp32, typed.rows.value().eps)};
}

// Calls `work` with the first row and the number of rows of each piece.
void in_rows(const TypedFunction& typed, const Columns& inputs, const score::Execution& execution,
             const std::function<void(size_t, size_t)>& work) {
  const size_t length = typed.rows.value().length;
  in_pieces(inputs[0].size() / length, std::max<size_t>(kJudgedAtOnce / length, 1), execution, work);
}

// Calls `take` with the position of each output of a function of rows, and the verdict on it. Without `got`,
// only the verdict's want means anything.
void judge_rows(const TypedFunction& typed, const Columns& inputs, std::span<const Bits> got,
                std::optional<double> atol, const score::Execution& execution,
                const std::function<void(size_t, const score::Verdict&)>& take) {
  const score::Scoring scoring{
      .dtype = typed.dtype, .function = typed.function, .atol = atol, .out_dtype = typed.out_dtype};
  const size_t length = typed.rows.value().length;
  const size_t outputs = typed.rows->outputs();
  in_rows(typed, inputs, execution, [&](size_t first, size_t count) {
    score::RowScorer scorer(scoring, row_function_of(typed));
    for (size_t row = first; row < first + count; ++row) {
      scorer.set_row(slice_of(inputs, row * length, length), outputs);
      for (size_t i = 0, at = row * outputs; i < outputs; ++i, ++at)
        take(at, scorer.judge(i, got.empty() ? typed.result.quiet_nan() : got[at]));
    }
  });
}

void record(const score::Verdict& verdict, size_t at, const Judgements& judgements) {
  judgements.want[at] = verdict.want;
  judgements.ulp[at] = verdict.undecided && !verdict.excused ? std::numeric_limits<double>::quiet_NaN()
                       : verdict.fault == score::Fault::none ? std::max(verdict.error[score::kUlp], 0.0)
                                                             : exact::kInfinity;
  judgements.fault[at] = verdict.skipped ? kSkipped : static_cast<uint8_t>(verdict.fault);
}

// Whether the value is below every f within the bounds, if they tell.
template <class T>
std::optional<bool> is_below(double value, const exact::Interval<T>& f) {
  if (f.is_unknown() || (f.lo < value && f.hi > value)) return std::nullopt;
  return f.hi > value;
}

bool is_below_function(const TypedFunction& typed, const exact::Point& point,
                       exact::Interval<double> screened, double value) {
  std::optional<bool> below = is_below(value, screened);
  for (mpfr_prec_t precision = exact::kFirstPrecision; !below && precision <= kLastPrecisionOfSigns;) {
    const std::optional<exact::Exact> decided = try_to_decide(typed.function, typed.result, point, precision);
    if (!decided) break;
    below = is_below(value, decided->f);
    precision = 2 * decided->precision;
  }
  return below.value_or(false);
}

// Negates the error of an output that is below f. An output that is not want lies on the same side of both,
// with -0 below +0, so `is_below_f` is asked only about want itself. A NaN is below nothing.
template <class IsBelow>
void give_sign(Format format, Bits got, size_t at, const Judgements& judgements, const IsBelow& is_below_f) {
  const Bits want = judgements.want[at];
  if (!(judgements.ulp[at] > 0) || format.is_nan(got) || format.is_nan(want)) return;
  const double value = format.to_double(got);
  const bool is_zero_sign = judgements.fault[at] == static_cast<uint8_t>(score::Fault::zero_sign);
  const double wanted = format.to_double(want);
  if (is_zero_sign ? std::signbit(value) : value == wanted ? is_below_f(value) : value < wanted)
    judgements.ulp[at] = -judgements.ulp[at];
}

void sign_rows(const TypedFunction& typed, const Columns& inputs, std::span<const Bits> got,
               const Judgements& judgements, const score::Execution& execution) {
  const size_t length = typed.rows.value().length;
  const size_t outputs = typed.rows->outputs();
  in_rows(typed, inputs, execution, [&](size_t first, size_t count) {
    exact::RowReference reference(row_function_of(typed), typed.input);
    for (size_t row = first; row < first + count; ++row) {
      const Columns columns = slice_of(inputs, row * length, length);
      reference.set_row(columns);
      for (size_t i = 0, at = row * outputs; i < outputs; ++i, ++at) {
        give_sign(typed.result, got[at], at, judgements, [&](double value) {
          std::optional<bool> below;
          for (int level = 0; !below && level < exact::RowReference::kLevels; ++level)
            below = is_below(value, reference.at(i, level));
          return below.value_or(false);
        });
      }
    }
  });
}

}  // namespace

void run_on(const meter::Candidate& candidate, const meter::Coverage& coverage, const Columns& inputs,
            std::span<Bits> got, const score::Execution& execution) {
  const size_t launch = candidate.launch_length();
  const size_t piece = std::max<size_t>(score::kChunkInputs / launch, 1) * launch;
  const size_t pieces = (inputs[0].size() + piece - 1) / piece;
  if (pieces == 0) return;
  const size_t common = std::gcd(inputs[0].size(), got.size());
  const auto outputs = [&](size_t count) {
    return count / (inputs[0].size() / common) * (got.size() / common);
  };
  std::vector<score::Runner> runners(std::min(threads_for(execution), pieces));
  std::ranges::generate(runners, [&] { return output_runner(candidate, coverage); });
  in_pieces(inputs[0].size(), piece, {static_cast<int>(runners.size()), execution.progress},
            [&](size_t first, size_t count) {
              runners.at(tbb::this_task_arena::current_thread_index())(
                  slice_of(inputs, first, count), got.subspan(outputs(first), outputs(count)));
            });
}

void round_correctly(const TypedFunction& typed, const Columns& inputs, std::span<Bits> want,
                     const score::Execution& execution) {
  if (typed.rows)
    return judge_rows(typed, inputs, {}, std::nullopt, execution,
                      [&](size_t at, const score::Verdict& verdict) {
                        if (verdict.undecided)
                          fail("the correctly rounded value of {} is undecided at output {}. {}",
                               in_quotes(typed.function.text), at, exact::undecided_advice());
                        want[at] = verdict.want;
                      });
  screen_each(typed, inputs, std::nullopt, execution,
              [&](size_t i, exact::Interval<double> f, exact::Patience& /*patience*/, auto& /*tolerance*/) {
                const std::optional<Bits> screened = score::want_within(typed.result, f);
                want[i] = screened ? *screened
                                   : decide(typed.function, typed.result,
                                            exact::point_of(typed.input, operands_at(inputs, i)))
                                         .want;
              });
}

void judge(const TypedFunction& typed, const Columns& inputs, std::span<const Bits> got,
           const Criteria& criteria, Judgements judgements, const score::Execution& execution) {
  const double max_ulp = criteria.max_ulp;
  if (typed.rows && cancels(row_function_of(typed)))
    fail(
        "{} has outputs near 0, so it is not scored in ULP; compare got with reference() at an absolute "
        "tolerance",
        in_quotes(typed.function.text));
  if (typed.rows) {
    judge_rows(typed, inputs, got, criteria.atol, execution, [&](size_t at, const score::Verdict& verdict) {
      record(verdict, at, judgements);
      judgements.over[at] = verdict.error[score::kUlp] > max_ulp;
    });
    if (criteria.is_signed) sign_rows(typed, inputs, got, judgements, execution);
    return;
  }
  screen_each(typed, inputs, criteria.atol, execution,
              [&](size_t i, exact::Interval<double> f, exact::Patience& patience,
                  std::optional<score::Tolerance>& tolerance) {
                const std::optional<score::Verdict> screened = score::judge_within(typed.result, f, got[i]);
                score::Verdict verdict =
                    screened ? *screened
                             : score::judge_exactly(typed.function, typed.result,
                                                    exact::point_of(typed.input, operands_at(inputs, i)),
                                                    got[i], &patience);
                if (tolerance) tolerance->excuse(verdict, operands_at(inputs, i), got[i], f, &patience);
                const double error = verdict.error[score::kUlp];
                record(verdict, i, judgements);
                if (criteria.is_signed)
                  give_sign(typed.result, got[i], i, judgements, [&](double value) {
                    return is_below_function(typed, exact::point_of(typed.input, operands_at(inputs, i)), f,
                                             value);
                  });
                // Only an error next to the limit needs a closer look.
                const double margin = 2 * score::kWidestBounds * std::max(1.0, error);
                judgements.over[i] =
                    error >= 0 && error + margin >= max_ulp &&
                    (error - margin > max_ulp ||
                     score::exceeds({score::kUlp, max_ulp}, typed.function, typed.result,
                                    exact::point_of(typed.input, operands_at(inputs, i)), got[i], f));
              });
}

}  // namespace ulplab::python
