// The steps that the library's functions of rows are made of. As in the vendor's own, one call takes a repeat
// of every row, or else a whole row, whichever makes fewer calls.
#pragma once

#include "library.h"
#include "reductions.h"

namespace ulplab::device {

// An operand that has a value for each element of some rows.
struct Grid {
  Grid(const Operand& start = {}, int64_t row_pitch = 0, bool has_blocks = false)
      : first(start), pitch(row_pitch), spread(has_blocks) {}
  Grid(float value) : Grid(scalar(value)) {}

  bool is_tensor() const { return !first.is_scalar && first.type != Element::other; }
  int size() const { return size_of(first.type); }
  Grid from(int64_t row, int64_t column) const {
    Grid rest = *this;
    rest.first.at = first.at + (row * pitch + (spread ? 0 : column)) * size();
    return rest;
  }

  Operand first;
  int64_t pitch;  // in elements; 0 where all rows share their values
  bool spread;    // a row is one block of equal values
};

// In which order a sum takes a row's repeats: each to one number, or first lane by lane.
enum class Summing { tree, by_lane };

// The call that combines two tensors as this reduction combines two elements.
constexpr Opcode pairwise_of(Opcode reduction) {
  return reduction == Opcode::reduce_sum   ? Opcode::add
         : reduction == Opcode::reduce_max ? Opcode::max
                                           : Opcode::min;
}

class Rows {
 public:
  Rows(const Call& call, int64_t rows, int64_t length) : call_(call), rows_(rows), length_(length) {
    counted(0);
  }

  Grid fresh(Element type = Element::fp32) {
    const int64_t pitch = AscendC::AlignUp(length_, kBlockBytes / size_of(type));
    return {{scratch_.take(rows_ * pitch * size_of(type)), type}, pitch};
  }

  void apply(Opcode opcode, const Grid& dst, const Grid& a, const Grid& b = {}, int mode = 0) const {
    const auto is_dense = [&](const Grid& it) {
      return !it.is_tensor() || (!it.spread && (it.pitch == length_ || rows_ == 1));
    };
    if (is_dense(dst) && is_dense(a) && is_dense(b))
      return core().compute(call_,
                            {opcode, mode, dst.first, a.first, b.first, first_elements(rows_ * length_)});
    const int64_t lanes = kRepeatBytes / max(dst.size(), a.size());
    const bool by_row = rows_ * lanes < length_;
    for (int64_t i = 0; i < (by_row ? rows_ : length_); i += by_row ? 1 : lanes) {
      const auto part = [&](const Grid& it) {
        return by_row ? strided(it.from(i, 0), it.spread ? 0 : lanes) : strided(it.from(0, i), it.pitch);
      };
      core().compute(call_, {opcode, mode, part(dst), part(a), part(b),
                             by_row ? Extent{length_} : in_repeats(min(lanes, length_ - i), rows_)});
    }
  }

  Grid made(Opcode opcode, const Grid& a, const Grid& b = {}) {
    const Grid result = fresh(a.first.type);
    apply(opcode, result, a, b);
    return result;
  }

  void assign(const Grid& dst, const Grid& src, CastMode narrowing = CastMode::none) const {
    const CastMode mode = dst.size() == 4                   ? CastMode::none
                          : dst.first.type == Element::bf16 ? CastMode::rint
                                                            : narrowing;
    if (dst.first.type == src.first.type) return apply(Opcode::copy, dst, src);
    apply(Opcode::cast, dst, src, {}, int(mode));
  }

  Grid in_fp32(const Grid& src) {
    if (src.first.type == Element::fp32) return src;
    const Grid wide = fresh();
    assign(wide, src);
    return wide;
  }

  // One value for each row, one after another.
  Grid total(Opcode opcode, Grid src, Summing summing = Summing::tree) {
    const int64_t lanes = kRepeatBytes / src.size();
    const Grid result({scratch_.take(rows_ * src.size()), src.first.type, 1, 1});
    const bool folds = length_ > lanes && summing == Summing::by_lane;
    if (folds) src = by_lane(pairwise_of(opcode), src);
    if (folds || length_ <= lanes) {
      core().reduce(call_, {opcode, Group::repeat, Order::value, result.first, strided(src, src.pitch),
                            in_repeats(min(lanes, length_), rows_)});
    }
    for (int64_t row = 0; row < rows_ && !folds && length_ > lanes; ++row)
      core().reduce(call_, {opcode, Group::all, Order::value, result.from(0, row).first,
                            strided(src.from(row, 0), lanes), Extent{length_}, scratch_.take(length_ / 4)});
    return {{result.first.at, result.first.type}};
  }

  // Those values, each as its row's.
  Grid spread(const Grid& totals) {
    const int64_t repeats = (rows_ + 7) / 8;
    const Operand blocks{scratch_.take(repeats * kRepeatBytes), totals.first.type};
    core().broadcast(call_, {Opcode::duplicate, 0, blocks, totals.first, {}, in_repeats(128, repeats)});
    return {blocks, kBlockBytes / totals.size(), true};
  }

 private:
  static Extent in_repeats(int64_t lanes, int64_t repeats) {
    const Mask mask(lanes);
    return {-1, false, repeats, {mask.words[0], mask.words[1]}};
  }

  // With this many elements from one repeat to the next.
  static Operand strided(const Grid& it, int64_t step) {
    return !it.is_tensor() ? it.first
                           : Operand{it.first.at, it.first.type, it.spread ? 0U : 1U,
                                     uint32_t(step * it.size() / kBlockBytes)};
  }

  // Combines each row's repeats, in order, into one.
  Grid by_lane(Opcode opcode, const Grid& src) {
    const int64_t lanes = kRepeatBytes / src.size();
    const int64_t whole = length_ / lanes;
    const Grid sums({scratch_.take(rows_ * kRepeatBytes), src.first.type}, lanes);
    Rows(call_, rows_, lanes).apply(Opcode::copy, sums, src);
    const bool by_row = rows_ < whole - 1;
    for (int64_t row = 0; by_row && row < rows_; ++row) {
      const Operand sum = strided(sums.from(row, 0), 0);
      core().compute(
          call_, {opcode, 0, sum, strided(src.from(row, lanes), lanes), sum, in_repeats(lanes, whole - 1)});
    }
    for (int64_t at = by_row ? whole * lanes : lanes; at < length_; at += lanes)
      Rows(call_, rows_, min(lanes, length_ - at)).apply(opcode, sums, src.from(0, at), sums);
    return sums;
  }

  Call call_;
  int64_t rows_;
  int64_t length_;
  Scratch scratch_;
};

}  // namespace ulplab::device
