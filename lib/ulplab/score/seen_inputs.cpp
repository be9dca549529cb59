#include "ulplab/score/seen_inputs.h"

#include <algorithm>

namespace ulplab {
namespace {

constexpr uint64_t kPageInputs = uint64_t{1} << 16U;
constexpr size_t kMostOpenPages = 4096;

}  // namespace

SeenInputs::SeenInputs(std::vector<Axis> axes, std::optional<uint64_t> elements) : axes_(std::move(axes)) {
  for (const Axis& axis : axes_) {
    if (axis.size() > kMostInputs / combinations_) return;
    combinations_ *= axis.size();
  }
  if (elements.value_or(combinations_) >= combinations_)
    pages_.resize((combinations_ + kPageInputs - 1) / kPageInputs);
}

void SeenInputs::see(const Chunk& chunk) {
  for (size_t i = 0; i < chunk.x.size() && full_pages_ < pages_.size(); ++i) {
    const uint64_t row = axes_[0].index_of(chunk.x[i]).value_or(0);
    see_position(axes_.size() == 1 ? row : row * axes_[1].size() + axes_[1].index_of(chunk.y[i]).value_or(0));
  }
}

void SeenInputs::see_position(uint64_t position) {
  Page& page = pages_[position / kPageInputs];
  if (page.count == 0) {
    if (++open_pages_ > kMostOpenPages) return pages_.clear();
    page.seen.resize(std::min(kPageInputs, combinations_ - position / kPageInputs * kPageInputs));
  }
  if (page.seen.empty() || page.seen[position % kPageInputs]) return;
  page.seen[position % kPageInputs] = true;
  if (++page.count < page.seen.size()) return;
  page.seen = std::vector<bool>();
  --open_pages_;
  ++full_pages_;
}

}  // namespace ulplab
