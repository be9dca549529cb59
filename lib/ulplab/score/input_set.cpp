#include "ulplab/score/input_set.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

#include "ulplab/base/error.h"
#include "ulplab/base/mix.h"
#include "ulplab/score/blocks.h"

namespace ulplab::score {
namespace {

__extension__ using Wide = unsigned __int128;

size_t chunks_in(const Axis::Run& run) { return run.last / kChunkInputs - run.first / kChunkInputs + 1; }

uint64_t as_one_word(Input input) { return uint64_t{input[0]} << 32U | input[1]; }

std::vector<Axis> axes_around(Format format, int arity, const std::vector<Input>& list) {
  std::vector<Axis> axes;
  for (int i = 0; i < arity; ++i) {
    const auto ordinal = [&](const Input& input) { return format.ordinal(input.at(i)); };
    const auto [least, most] = std::ranges::minmax(list, {}, ordinal);
    const bool has_nan = format.is_nan(least.at(i)) || format.is_nan(most.at(i));
    axes.push_back(has_nan ? every_pattern(format) : axis_between(format, ordinal(least), ordinal(most)));
  }
  return axes;
}

}  // namespace

Chunk chunk_of(std::span<const Input> inputs, size_t arity) {
  Chunk chunk;
  for (const Input& input : inputs) chunk.push_back(input, arity);
  return chunk;
}

uint64_t count_combinations(const std::vector<Axis>& axes) {
  Wide count = 1;
  for (const Axis& axis : axes) count *= axis.size();
  return static_cast<uint64_t>(std::min<Wide>(count, std::numeric_limits<uint64_t>::max()));
}

std::optional<uint64_t> position_among(const std::vector<Axis>& axes, Input input) {
  const auto row = axes[0].index_of(input[0]);
  if (!row || axes.size() == 1) return row;
  const auto column = axes[1].index_of(input[1]);
  return column ? std::optional(*row * axes[1].size() + *column) : std::nullopt;
}

InputSet::InputSet(std::vector<Axis> axes)
    : axes_(std::move(axes)), combinations_(count_combinations(axes_)) {
  if (combinations_ > kMostInputs)
    fail("{} takes at most 2^32 inputs, and these are {:.3g} pairs; narrow both with {}, or use {}",
         option_text("exhaustive"), static_cast<double>(combinations_), option_text("range"),
         option_text("sample"));
}

InputSet::InputSet(std::vector<Axis> axes, uint64_t sample, std::vector<Input> edges)
    : axes_(std::move(axes)),
      combinations_(count_combinations(axes_)),
      exhaustive_(sample >= combinations_),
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

InputSet::InputSet(Format format, int arity, std::vector<Input> list)
    : axes_(axes_around(format, arity, list)),
      combinations_(count_combinations(axes_)),
      exhaustive_(false),
      sample_(list.size()) {
  boost::sort::spreadsort::integer_sort(
      list.begin(), list.end(), [](Input input, unsigned shift) { return as_one_word(input) >> shift; },
      [](Input a, Input b) { return as_one_word(a) < as_one_word(b); });
  list_ = std::make_shared<const std::vector<Input>>(std::move(list));
}

uint64_t InputSet::list_digest() const {
  uint64_t digest = 0;
  for (const Input& input : *list_) digest = mix(digest ^ as_one_word(input));
  return digest;
}

InputSet InputSet::thinned(uint64_t most) const {
  const std::vector<Input>& all = *list_;
  const auto is_new = [&](size_t i) { return i == 0 || all[i] != all[i - 1]; };
  uint64_t distinct = 0;
  for (size_t i = 0; i < all.size(); ++i) distinct += is_new(i) ? 1 : 0;
  const uint64_t stride = (distinct + most - 1) / most;
  std::vector<Input> kept;
  for (size_t i = 0, seen = 0; i < all.size(); ++i) {
    if (is_new(i) && seen++ % stride == 0) kept.push_back(all[i]);
  }
  InputSet thin = *this;
  thin.sample_ = kept.size();
  thin.list_ = std::make_shared<const std::vector<Input>>(std::move(kept));
  return thin;
}

bool InputSet::covers(Input input) const {
  return list_ ? std::ranges::binary_search(*list_, input) : position_among(axes_, input).has_value();
}

size_t InputSet::chunks() const {
  if (!exhaustive_ || axes_.size() > 1)
    return std::max<uint64_t>(1, ((exhaustive_ ? combinations_ : sample_) + kChunkInputs - 1) / kChunkInputs);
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
  if (!chunk.consecutive) return exhaustive_ ? fill_pairs(index, chunk) : fill_sample(index, chunk);
  const std::vector<Axis::Run>& runs = axes_[0].runs;
  const bool second = index >= chunks_in(runs[0]);
  const Axis::Run& run = runs[second ? 1 : 0];
  const uint64_t start =
      (run.first / kChunkInputs + index - (second ? chunks_in(runs[0]) : 0)) * kChunkInputs;
  const uint64_t first = std::max<uint64_t>(start, run.first);
  chunk.columns[0].resize(std::min<uint64_t>(start + kChunkInputs - 1, run.last) - first + 1);
  chunk.columns[1].clear();
  count_up(static_cast<Bits>(first), chunk.columns[0]);
}

void InputSet::push(uint64_t position, Chunk& chunk) const {
  if (axes_.size() == 1) return chunk.columns[0].push_back(axes_[0].at(position));
  chunk.columns[0].push_back(axes_[0].at(position / axes_[1].size()));
  chunk.columns[1].push_back(axes_[1].at(position % axes_[1].size()));
}

void InputSet::fill_pairs(size_t index, Chunk& chunk) const {
  const uint64_t first = index * kChunkInputs;
  const size_t count = std::min<uint64_t>(kChunkInputs, combinations_ - first);
  chunk.columns[0].resize(count);
  chunk.columns[1].resize(count);
  const uint64_t columns = axes_[1].size();
  uint64_t row = first / columns;
  uint64_t column = first % columns;
  for (size_t i = 0; i < count; ++i) {
    chunk.columns[0][i] = axes_[0].at(row);
    chunk.columns[1][i] = axes_[1].at(column);
    if (++column == columns) {
      column = 0;
      ++row;
    }
  }
}

void InputSet::fill_sample(size_t index, Chunk& chunk) const {
  chunk.clear();
  const uint64_t first = index * kChunkInputs;
  const uint64_t end = std::min<uint64_t>(first + kChunkInputs, sample_);
  if (list_) {
    for (const Input& input : std::span(*list_).subspan(first, end - first))
      chunk.push_back(input, axes_.size());
    return;
  }
  const Wide stride = (Wide{combinations_} << 32U) / std::max<uint64_t>(sample_, 1);
  const auto start_of = [&](uint64_t part) {
    return part == sample_ && part > 0 ? combinations_ : static_cast<uint64_t>(stride * part >> 32U);
  };
  auto edge = std::ranges::lower_bound(edges_, start_of(first));
  const auto last_edge = end == sample_ ? edges_.end() : std::ranges::lower_bound(edges_, start_of(end));
  for (uint64_t part = first; part < end; ++part) {
    const uint64_t start = start_of(part);
    const uint64_t drawn =
        start + static_cast<uint64_t>(Wide{mix(part)} * (start_of(part + 1) - start) >> 64U);
    for (; edge != last_edge && *edge <= drawn; ++edge) {
      if (*edge != drawn) push(*edge, chunk);
    }
    push(drawn, chunk);
  }
  for (; edge != last_edge; ++edge) push(*edge, chunk);
}

}  // namespace ulplab::score
