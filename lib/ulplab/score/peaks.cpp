// The part of the scorer that turns bounds on a chunk's errors into MPFR's value of the largest.

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "ulplab/base/simd.h"
#include "ulplab/base/text.h"
#include "ulplab/number/value_text.h"
#include "ulplab/score/scorer.h"
#include "ulplab/score/within_budget.h"

namespace ulplab::score {
namespace {

// No input's error exceeds the reported one by more than this: in ULP, or relatively for errors above 1 ULP.
constexpr double kTolerance = 9e-7;

// If at least this many blocks share one largest error, the error is taken to be on a plateau.
constexpr size_t kPlateauBlocks = 32;

double tolerance(Metric metric, const Peak& peak, Format format) {
  const Errors one_ulp = {1, power_of_two(-format.precision),
                          power_of_two(format.ulp_exponent(exponent_of(format.to_double(peak.want))))};
  return kTolerance * std::max(peak.error, one_ulp.at(metric));
}

// Visits positions from the largest bound down, and equal bounds in order, while `wanted` accepts the bound.
template <class Wanted, class Visit>
void by_falling_bound(std::span<const double> bounds, Wanted wanted, Visit visit) {
  const auto first = std::ranges::max_element(bounds);
  if (first == bounds.end() || !wanted(*first)) return;
  const size_t top = first - bounds.begin();
  visit(top);
  std::vector<std::pair<double, ptrdiff_t>> heap;
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (i != top && wanted(bounds[i])) heap.emplace_back(bounds[i], -static_cast<ptrdiff_t>(i));
  }
  for (std::ranges::make_heap(heap); !heap.empty() && wanted(heap.front().first); heap.pop_back()) {
    visit(static_cast<size_t>(-heap.front().second));
    std::ranges::pop_heap(heap);
  }
}

}  // namespace

void Records::raise(Metric metric, double error) {
  std::atomic<double>& record = errors_.at(metric);
  for (double seen = record.load(); seen < error && !record.compare_exchange_weak(seen, error);) {
  }
}

std::span<const double> Scorer::lane_bounds(const Block& block, Metric metric) {
  Block again = block;
  Accuracy unused;
  score_by_lanes(again, unused);
  return {scratch_->errors.at(metric).data(), block.count};
}

Peak Scorer::confirm(Metric metric, size_t index) {
  tell(index, Pace::Work::mpfr);
  const Input input = chunk_->input(index);
  const Verdict verdict = memo_.judge(scoring_, input, got_[index]);
  return {verdict.error.at(metric), input, got_[index], verdict.want};
}

// The peak that this finds depends only on the chunk. The records decide only whether to search at all, so a
// sweep's result does not depend on the order in which threads reach its chunks.
void Scorer::find_peak(Metric metric, Accuracy& total) {
  // Where the error is almost 0 ULP, its absolute bound is only the screen's own noise. At a large enough f,
  // that noise exceeds every real error. So such inputs count only if the chunk has no others.
  const auto telling = [](const Block& block) { return block.bound[kUlp] > kTolerance; };
  const bool skips_noise = metric == kAbsolute && std::ranges::any_of(blocks_, telling);
  const Peak& ends = records_.ends.at(metric);
  if (metric == kAbsolute && !skips_noise && ends) return;
  std::vector<double> bounds;
  bounds.reserve(blocks_.size());
  for (const Block& block : blocks_)
    bounds.push_back(skips_noise && !telling(block) ? -1 : block.bound.at(metric));
  if (bounds.empty() || std::ranges::max(bounds) < std::max(records_.at(metric), 0.0)) return;

  // The peak's ULP sets the tolerance only for its neighbours. Scattered inputs get a relative one.
  const bool scattered = skips_noise && !(chunk_->consecutive && input_ == kFp32);
  const auto slack = [&](const Peak& peak) {
    return scattered ? kTolerance * peak.error : tolerance(metric, peak, format_);
  };
  const auto level_with_ends = [&](double bound) { return std::abs(bound - ends.error) <= slack(ends); };
  if (ends && chunk_->consecutive && bounds.size() >= kPlateauBlocks &&
      std::ranges::all_of(bounds, level_with_ends))
    return;

  Peak best;
  int ties_left = ties_;
  const auto wanted = [&](double bound) {
    if (bound < std::max(best.error, 0.0)) return false;
    return !best || ties_left > 0 || bound > best.error + slack(best);
  };
  const auto examine = [&](const Block& block, size_t lane, double bound) {
    const Peak peak = confirm(metric, block.offset + lane);
    if (!peak || peak.error > bound * kBoundPadding)
      throw std::logic_error(
          fmt::format("the screen and MPFR disagree on {} at bits:{}; the mpfr oracle avoids the screen",
                      in_quotes(scoring_.function.text), bits_text(scoring_.dtype, peak.input[0])));
    best.consider(peak);
    --ties_left;
  };
  by_falling_bound(bounds, wanted, [&](size_t i) {
    const std::span<const double> lanes = lane_bounds(blocks_[i], metric);
    // Noisy lanes are dropped only if another lane remains. All may be tighter than the block's bound was.
    const bool has_telling_lane =
        skips_noise && std::ranges::max(std::span(scratch_->errors[kUlp]).first(lanes.size())) > kTolerance;
    for (size_t lane = 0; has_telling_lane && lane < lanes.size(); ++lane) {
      if (scratch_->errors[kUlp][lane] <= kTolerance) scratch_->errors[kAbsolute][lane] = -1;
    }
    by_falling_bound(lanes, wanted, [&](size_t lane) { examine(blocks_[i], lane, lanes[lane]); });
  });

  // The lowest pattern wins a tie. So if MPFR has not seen every tie, it also checks the first possible one.
  for (auto block = blocks_.begin(); ties_left <= 0 && metric == kUlp && block != blocks_.end(); ++block) {
    if (block->bound[kUlp] < best.error) continue;
    const std::span<const double> lanes = lane_bounds(*block, kUlp);
    const auto lane = std::ranges::find_if(lanes, [&](double bound) { return bound >= best.error; });
    if (lane == lanes.end()) continue;
    examine(*block, lane - lanes.begin(), *lane);
    break;
  }
  total.peaks.at(metric).consider(best);
  records_.raise(metric, best.error);
}

void Scorer::check_budget(size_t which, Accuracy& total) {
  const Budget budget = scoring_.budgets[which];
  std::optional<Tolerance>& limit = absolute_budgets_[which];
  // If a confirmed peak is over the limit, take_peaks_as_witnesses() will name its input.
  if (total.over_budget[which] || records_.at(budget.metric) > budget.limit * kBoundPadding) return;
  for (const Block& block : blocks_) {
    if (block.bound.at(budget.metric) * kBoundPadding < budget.limit) continue;
    if (!block.stretch->bounds.is_unknown() && block.count % kWidestVector == 0) {
      const PatternRange got = range_of(got_.subspan(block.offset, block.count));
      const auto within = [&](Bits end) {
        return surely_within(budget, format_, end, block.stretch->bounds);
      };
      const bool ordered =
          format_.is_tapered() ? got.least == got.most : format_.sign(got.least) == format_.sign(got.most);
      if (ordered && within(got.least) && within(got.most)) continue;
    }
    if (limit && chunk_->consecutive && input_ == kFp32 && format_ == kFp32 &&
        along_line(block, *limit).value_or(false))
      continue;
    const std::span<const double> lanes = lane_bounds(block, budget.metric);
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      if (lanes[lane] * kBoundPadding < budget.limit) continue;
      const size_t index = block.offset + lane;
      if (limit && limit->without_mpfr(chunk_->input(index), got_[index]).value_or(false)) continue;
      tell(index, Pace::Work::mpfr);
      const exact::Interval<double> screened =
          scoring_.mpfr_only ? exact::Interval<double>::unknown() : screen_at(index);
      if (exceeds(budget, scoring_.function, format_, scoring_.point(chunk_->input(index)), got_[index],
                  screened)) {
        total.over_budget[which] = chunk_->input(index);
        return;
      }
    }
  }
}

}  // namespace ulplab::score
