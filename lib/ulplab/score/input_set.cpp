#include "ulplab/score/input_set.h"

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/mix.h"
#include "ulplab/score/blocks.h"

namespace ulplab::score {
namespace {

size_t chunks_in(const Axis::Run& run) { return run.last / kChunkInputs - run.first / kChunkInputs + 1; }

void resize(Chunk& chunk, size_t arity, size_t count) {
  for (size_t k = 0; k < chunk.columns.size(); ++k) chunk.columns[k].resize(k < arity ? count : 0);
}

std::vector<Axis> axes_around(Format format, const InputList& list) {
  std::vector<Axis> axes;
  for (int k = 0; k < list.arity(); ++k) {
    int64_t least = format.ordinal(list[0][k]);
    int64_t most = least;
    bool has_nan = false;
    for (size_t i = 0; i < list.size(); ++i) {
      const Bits x = list[i][k];
      least = std::min(least, format.ordinal(x));
      most = std::max(most, format.ordinal(x));
      has_nan = has_nan || format.is_nan(x);
    }
    axes.push_back(has_nan ? every_pattern(format) : axis_between(format, least, most));
  }
  return axes;
}

// The 2^128 combinations of four fp32 inputs overflow the type by one. So the last, of four NaNs, is left
// out.
Position all_combinations(std::span<const Axis> axes) {
  Position count = 1;
  for (const Axis& axis : axes) count *= axis.size();
  return count == 0 ? ~Position{0} : count;
}

// Equal parts of the combinations, with one seeded position in each. Baselines hold the figures of these
// samples, so the positions must never change.
class Strata {
 public:
  Strata(const std::vector<Axis>& axes, uint64_t parts)
      : wide_(axes.size() > 2),
        parts_(parts),
        count_(wide_ ? all_combinations(axes) : count_combinations(axes)),
        stride_((wide_ ? count_ : count_ << 32U) / std::max<uint64_t>(parts, 1)),
        rest_(static_cast<uint64_t>(count_ % std::max<uint64_t>(parts, 1))) {}

  Position start_of(uint64_t part) const {
    if (part == 0 || part == parts_) return part == 0 ? 0 : count_;
    return wide_ ? stride_ * part + rest_ * part / parts_ : stride_ * part >> 32U;
  }

  Position drawn_in(uint64_t part) const {
    const Position start = start_of(part);
    const Position size = start_of(part + 1) - start;
    return start + (wide_ ? (Position{mix(part)} << 64U | mix(~part)) % size : mix(part) * size >> 64U);
  }

 private:
  bool wide_;
  uint64_t parts_;
  Position count_;
  Position stride_;  // with 32 bits of fraction, unless the positions are wide
  uint64_t rest_;
};

}  // namespace

Chunk chunk_of(std::span<const Input> inputs, size_t arity) {
  Chunk chunk;
  for (const Input& input : inputs) chunk.push_back(input, arity);
  return chunk;
}

uint64_t count_combinations(std::span<const Axis> axes) {
  return static_cast<uint64_t>(
      std::min<Position>(all_combinations(axes), std::numeric_limits<uint64_t>::max()));
}

double about_combinations(std::span<const Axis> axes) { return static_cast<double>(all_combinations(axes)); }

std::optional<Position> position_among(const std::vector<Axis>& axes, Input input) {
  Position position = 0;
  for (size_t k = 0; k < axes.size(); ++k) {
    const auto index = axes[k].index_of(input[k]);
    if (!index) return std::nullopt;
    position = position * axes[k].size() + *index;
  }
  return position;
}

InputSet::InputSet(std::vector<Axis> axes) : axes_(std::move(axes)), sizes_(mapped(axes_, &Axis::size)) {
  if (count_combinations(axes_) > kMostInputs)
    fail("{} takes at most 2^32 inputs, and these are {:.3g} {} with {}, or use {}",
         option_text("exhaustive"), about_combinations(axes_),
         axes_.size() == 2 ? "pairs; narrow both" : "combinations; narrow each input", option_text("range"),
         option_text("sample"));
}

InputSet::InputSet(std::vector<Axis> axes, uint64_t sample, std::vector<Input> edges)
    : axes_(std::move(axes)),
      sizes_(mapped(axes_, &Axis::size)),
      exhaustive_(sample >= count_combinations(axes_)),
      sample_(sample) {
  if (sample > kMostInputs)
    fail("{} takes at most {} inputs", option_text("sample"), with_commas(kMostInputs));
  sort_unique(edges);
  for (const Input& edge : edges) {
    if (const auto position = position_among(axes_, edge)) {
      edge_inputs_.push_back(edge);
      edges_.push_back(*position);
    }
  }
}

InputSet::InputSet(Format format, InputList list)
    : axes_(axes_around(format, list)), exhaustive_(false), sample_(list.size()) {
  list.sort();
  list_ = std::make_shared<const InputList>(std::move(list));
}

uint64_t InputSet::list_digest() const { return list_->digest(); }

InputSet InputSet::thinned(uint64_t most) const {
  const InputList& all = *list_;
  const auto is_new = [&](size_t i) { return i == 0 || all[i] != all[i - 1]; };
  uint64_t distinct = 0;
  for (size_t i = 0; i < all.size(); ++i) distinct += is_new(i) ? 1 : 0;
  const uint64_t stride = (distinct + most - 1) / most;
  InputList kept(all.arity());
  for (size_t i = 0, seen = 0; i < all.size(); ++i) {
    if (is_new(i) && seen++ % stride == 0) kept.push_back(all[i]);
  }
  InputSet thin = *this;
  thin.sample_ = kept.size();
  thin.list_ = std::make_shared<const InputList>(std::move(kept));
  return thin;
}

bool InputSet::covers(Input input) const {
  return list_ ? list_->contains(input) : position_among(axes_, input).has_value();
}

size_t InputSet::chunks() const {
  if (!exhaustive_ || axes_.size() > 1)
    return std::max<uint64_t>(1, ((exhaustive_ ? about() : sample_) + kChunkInputs - 1) / kChunkInputs);
  size_t count = 0;
  for (const Axis::Run& run : axes_[0].runs) count += chunks_in(run);
  return count;
}

std::vector<Input> InputSet::listed() const {
  std::vector<Input> all;
  Chunk chunk;
  for (size_t i = 0; i < chunks(); ++i) {
    fill(i, chunk);
    for (size_t k = 0; k < chunk.size(); ++k) all.push_back(chunk.input(k));
  }
  return all;
}

void InputSet::fill(size_t index, Chunk& chunk) const {
  chunk.consecutive = exhaustive_ && axes_.size() == 1;
  chunk.may_repeat = is_list();
  if (!chunk.consecutive) return exhaustive_ ? fill_grid(index, chunk) : fill_sample(index, chunk);
  const Axis::Run* run = axes_[0].runs.data();
  for (; index >= chunks_in(*run); ++run) index -= chunks_in(*run);
  const uint64_t start = (run->first / kChunkInputs + index) * kChunkInputs;
  const uint64_t first = std::max<uint64_t>(start, run->first);
  resize(chunk, 1, std::min<uint64_t>(start + kChunkInputs - 1, run->last) - first + 1);
  count_up(static_cast<Bits>(first), chunk.columns[0]);
}

void InputSet::push(Position position, Chunk& chunk) const {
  for (size_t k = axes_.size() - 1; k > 0; --k) {
    // A division of 64 bits is much the quicker.
    const Position rest =
        position >> 64U == 0 ? static_cast<uint64_t>(position) / sizes_[k] : position / sizes_[k];
    chunk.columns[k].push_back(axes_[k].at(static_cast<uint64_t>(position - rest * sizes_[k])));
    position = rest;
  }
  chunk.columns[0].push_back(axes_[0].at(static_cast<uint64_t>(position)));
}

void InputSet::fill_grid(size_t index, Chunk& chunk) const {
  const uint64_t first = index * kChunkInputs;
  const size_t count = std::min<uint64_t>(kChunkInputs, about() - first);
  resize(chunk, axes_.size(), count);
  uint64_t repeats = 1;  // how many inputs in a row have each value of the axis
  for (size_t k = axes_.size(); k-- > 0; repeats *= sizes_[k]) {
    for (uint64_t done = 0; done < count;) {
      const uint64_t place = (first + done) / repeats % sizes_[k];
      const Bits value = axes_[k].at(place);
      const std::span<Bits> rest = std::span(chunk.columns[k]).subspan(done);
      const Bits last = std::ranges::lower_bound(axes_[k].runs, value, {}, &Axis::Run::last)->last;
      const uint64_t length = repeats > 1 ? repeats - (first + done) % repeats : uint64_t{last} - value + 1;
      const std::span<Bits> part = rest.first(std::min<uint64_t>(length, rest.size()));
      if (repeats > 1) std::ranges::fill(part, value);
      if (repeats == 1) count_up(value, part);
      done += part.size();
    }
  }
}

void InputSet::fill_sample(size_t index, Chunk& chunk) const {
  chunk.clear();
  const uint64_t first = index * kChunkInputs;
  const uint64_t end = std::min<uint64_t>(first + kChunkInputs, sample_);
  if (list_) {
    for (uint64_t i = first; i < end; ++i) chunk.push_back((*list_)[i], axes_.size());
    return;
  }
  const Strata strata(axes_, sample_);
  auto edge = std::ranges::lower_bound(edges_, strata.start_of(first));
  const auto last_edge =
      end == sample_ ? edges_.end() : std::ranges::lower_bound(edges_, strata.start_of(end));
  for (uint64_t part = first; part < end; ++part) {
    const Position drawn = strata.drawn_in(part);
    for (; edge != last_edge && *edge <= drawn; ++edge) {
      if (*edge != drawn) push(*edge, chunk);
    }
    push(drawn, chunk);
  }
  for (; edge != last_edge; ++edge) push(*edge, chunk);
}

}  // namespace ulplab::score
