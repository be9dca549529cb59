#include "ulplab/score/output_range.h"

namespace ulplab::score {

OutputRangeWatcher::OutputRangeWatcher(const Scoring& scoring, std::string_view range)
    : scoring_(&scoring), allowed_(parse_range(scoring.result_type(), range)) {}

std::unique_ptr<Watcher> OutputRangeWatcher::fresh() const {
  auto watcher = std::make_unique<OutputRangeWatcher>(*this);
  watcher->strays_ = {};
  return watcher;
}

void OutputRangeWatcher::see(const Chunk& chunk, std::span<const Bits> got) {
  const Format format = format_of(scoring_->result_type());
  const Axis::Run a = allowed_.runs.front();
  const Axis::Run b = allowed_.runs.back();
  // A quick test, which is exact unless the type has more than two runs in the range.
  const auto leaves = [=](Bits y) {
    return y - a.first > a.last - a.first && y - b.first > b.last - b.first && !format.is_nan(y);
  };
  const auto strays = [&](Bits y) { return leaves(y) && !allowed_.index_of(y); };
  if (std::ranges::count_if(got, leaves) == 0) return;
  exact::Screen screen(scoring_->function);
  exact::Patience patience;
  const auto is_skipped = [&](Input input) {
    if (!scoring_->ignore_subnormals && !format.is_whole()) return false;
    return scoring_->skips(input) ||
           scoring_->skips(
               want_at(screen, format, scoring_->point(input), &patience).value_or(exact::Want{}));
  };
  for (size_t i = 0; i < got.size(); ++i) {
    if (!strays(got[i]) || is_skipped(chunk.input(i))) continue;
    if (strays_.count++ == 0) strays_ = {1, chunk.input(i), got[i]};
  }
}

void OutputRangeWatcher::append(const Watcher& next) {
  const Strays& later = dynamic_cast<const OutputRangeWatcher&>(next).strays_;
  if (strays_.count == 0) {
    strays_ = later;
  } else {
    strays_.count += later.count;
  }
}

}  // namespace ulplab::score
