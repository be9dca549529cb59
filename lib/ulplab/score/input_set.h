#pragma once

#include <memory>
#include <vector>

#include "ulplab/base/aligned.h"
#include "ulplab/score/axis.h"
#include "ulplab/score/input_list.h"
#include "ulplab/score/verdict.h"

namespace ulplab::score {

inline constexpr size_t kChunkInputs = size_t{1} << 16U;
inline constexpr uint64_t kMostInputs = uint64_t{1} << 32U;

// A part of a sweep that is run and scored at once.
struct Chunk {
  std::array<AlignedVector<Bits>, kMostOperands> columns{};  // empty where there is no such input
  bool consecutive =
      false;                // the one input counts up by one, within one aligned run of kChunkInputs patterns
  bool may_repeat = false;  // its inputs are data, so the same one may come many times

  const AlignedVector<Bits>& x() const { return columns[0]; }
  size_t size() const { return x().size(); }
  Columns view() const {
    Columns all{columns[0], columns[1], columns[2], columns[3]};
    all.consecutive = consecutive;
    return all;
  }
  Input input(size_t i) const { return operands_at(view(), i); }

  void push_back(const Input& input, size_t arity) {
    for (size_t k = 0; k < arity; ++k) columns[k].push_back(input[k]);
  }
  void clear() {
    for (AlignedVector<Bits>& column : columns) column.clear();
  }
};

// A chunk of these inputs of a subject.
Chunk chunk_of(std::span<const Input> inputs, size_t arity);

// Among the combinations of up to four axes.
__extension__ using Position = unsigned __int128;

// The number of combinations of the axes' values, or 2^64 - 1 if there are more.
uint64_t count_combinations(std::span<const Axis> axes);
// The same number rounded, however large it is.
double about_combinations(std::span<const Axis> axes);

// The position of an input among those combinations, if it is one of them.
std::optional<Position> position_among(const std::vector<Axis>& axes, Input input);

// The inputs of a sweep, in the order of their bit patterns, made a chunk at a time. Only a list repeats any.
class InputSet {
 public:
  // Every combination of the axes' values. Throws if there are more than kMostInputs.
  explicit InputSet(std::vector<Axis> axes);

  // A sample: the edges, and one seeded input from each of `sample` equal parts of the combinations. If there
  // are at most `sample` combinations, the set holds all of them.
  InputSet(std::vector<Axis> axes, uint64_t sample, std::vector<Input> edges);

  // A list, which must not be empty. Each input counts as often as it is given. An axis spans the values of
  // its input, or has every pattern if one of them is NaN.
  InputSet(Format format, InputList list);

  bool is_list() const { return list_ != nullptr; }
  // Both are for a list only. The second takes at most `most` of its distinct inputs, evenly spread.
  uint64_t list_digest() const;
  InputSet thinned(uint64_t most) const;

  // Whether the input is in the list, or for any other set, on the axes.
  bool covers(Input input) const;

  bool exhaustive() const { return exhaustive_; }
  const std::vector<Axis>& axes() const { return axes_; }
  size_t chunks() const;

  // The number of inputs, except that an edge which the sample also draws is counted twice.
  uint64_t about() const { return exhaustive_ ? count_combinations(axes_) : sample_ + edges_.size(); }

  // The edges that are on the axes, sorted.
  const std::vector<Input>& edges() const { return edge_inputs_; }

  void fill(size_t index, Chunk& chunk) const;
  // Every input at once, for a set that is small.
  std::vector<Input> listed() const;

 private:
  void push(Position position, Chunk& chunk) const;
  void fill_sample(size_t index, Chunk& chunk) const;
  void fill_grid(size_t index, Chunk& chunk) const;

  std::vector<Axis> axes_;
  std::vector<uint64_t> sizes_;  // of the axes
  bool exhaustive_ = true;
  uint64_t sample_ = 0;
  std::vector<Input> edge_inputs_;
  std::vector<Position> edges_;  // their positions among the combinations
  std::shared_ptr<const InputList> list_;
};

}  // namespace ulplab::score
