#include "ulplab/score/seen_inputs.h"

#include <algorithm>

namespace ulplab::score {

SeenInputs::SeenInputs(std::vector<Axis> axes, std::optional<uint64_t> elements) : axes_(std::move(axes)) {
  if (combinations_ <= kMostInputs && elements.value_or(combinations_) >= combinations_)
    pages_.resize((combinations_ + kPageInputs - 1) / kPageInputs);
}

void SeenInputs::see(const Chunk& chunk) {
  for (size_t i = 0; i < chunk.size() && full_pages_ < pages_.size(); ++i)
    see_position(static_cast<uint64_t>(position_among(axes_, chunk.input(i)).value_or(0)));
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

}  // namespace ulplab::score
