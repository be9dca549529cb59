#include "ulplab/ascendc/core/lanes.h"

namespace ulplab::ascendc {

using device::kBlockBytes;

void Lanes::apply_mask(Parts& parts, const Call& call) {
  if (extent_.mask_count > static_cast<uint64_t>(per_repeat_)) {
    parts.findings.warn(Mistake::out_of_bounds, call, [&] {
      return fmt::format("the mask of {} is {}, and a repeat has only {} elements of this type", call.name,
                         extent_.mask_count, per_repeat_);
    });
  }
  const uint64_t low = per_repeat_ < 64 ? extent_.mask[0] % (uint64_t{1} << per_repeat_) : extent_.mask[0];
  const uint64_t high = per_repeat_ > 64 ? extent_.mask[1] : 0;
  const int top = high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(low);
  const int set = std::popcount(low) + std::popcount(high);
  end_ = extent_.repeats <= 0 || top == 0 ? 0 : (extent_.repeats - 1) * per_repeat_ + top;
  dense_ = set == top && (top == per_repeat_ || extent_.repeats == 1);
}

int64_t Lanes::offset(const device::Operand& operand, int64_t lane) const {
  if (extent_.packed) return lane * size_of(operand.type);
  const int64_t within = (lane & (per_repeat_ - 1)) * size_of(operand.type);
  const int64_t blocks =
      lane / per_repeat_ * operand.repeat_stride + within / kBlockBytes * operand.block_stride;
  return blocks * kBlockBytes + within % kBlockBytes;
}

int64_t Lanes::strided_bytes(const device::Operand& operand) const {
  // With a stride of 0, or a last repeat that is short, the last lane is not the furthest.
  int64_t furthest = 0;
  for (int64_t lane = std::max<int64_t>(end_ - 2 * per_repeat_, 0); lane < end_; ++lane) {
    if (active(lane)) furthest = std::max(furthest, offset(operand, lane));
  }
  return furthest + size_of(operand.type);
}

std::vector<Range> Placed::pieces() const {
  std::vector<Range> pieces;
  if (packed_ && lanes_.dense()) return pieces;
  for (int64_t lane = 0; lane < lanes_.end(); ++lane) {
    if (!lanes_.active(lane)) continue;
    const int64_t begin = operand_.at.offset + lanes_.offset(operand_, lane);
    if (pieces.empty() || pieces.back().end != begin) pieces.push_back({range().argument, begin, begin});
    pieces.back().end += size_;
  }
  return pieces;
}

void Placed::load(int64_t first, int64_t count, Bits* values) const {
  const uint8_t* bytes = at(first).bytes;
  if (!is_tensor()) {
    std::fill_n(values, count, scalar_);
  } else if (size_ == 4) {
    std::memcpy(values, bytes, count * sizeof(Bits));
  } else if (size_ == 2) {
    for (int64_t i = 0; i < count; ++i) {
      uint16_t value = 0;
      std::memcpy(&value, bytes + 2 * i, sizeof value);
      values[i] = value;
    }
  } else {
    std::copy_n(bytes, count, values);
  }
}

void Placed::store(int64_t first, int64_t count, const Bits* values) const {
  uint8_t* bytes = at(first).bytes;
  if (size_ == 4) {
    std::memcpy(bytes, values, count * sizeof(Bits));
  } else if (size_ == 2) {
    for (int64_t i = 0; i < count; ++i) {
      const auto value = static_cast<uint16_t>(values[i]);
      std::memcpy(bytes + 2 * i, &value, sizeof value);
    }
  } else {
    std::copy_n(values, count, bytes);
  }
}

void check_overlap(Parts& parts, const Call& call, const Lanes& lanes, const Placed& dst,
                   const Placed& source) {
  const device::Operand& to = dst.operand();
  const device::Operand& from = source.operand();
  // A Cast may narrow in place, and the vendor's own code spreads one block over the repeat that holds it.
  if (!source.is_tensor() || !dst.range().meets(source.range()) || dst.size() != source.size() ||
      from.block_stride == 0 || (to.at.offset == from.at.offset && dst.packed() && source.packed()))
    return;
  std::vector<int64_t> written;
  std::vector<int64_t> read;
  for (int64_t first = 0; first < lanes.end(); first += lanes.per_repeat()) {
    written.clear();
    read.clear();
    for (int64_t lane = first; lane < std::min<int64_t>(first + lanes.per_repeat(), lanes.end()); ++lane) {
      if (!lanes.active(lane)) continue;
      written.push_back(to.at.offset + lanes.offset(to, lane));
      read.push_back(from.at.offset + lanes.offset(from, lane));
    }
    const auto is_read = [&](int64_t offset) { return std::ranges::binary_search(read, offset); };
    if (written == read || std::ranges::none_of(written, is_read)) continue;
    return parts.findings.add(Mistake::overlap, call, [&] {
      return fmt::format(
          "a source of {} partly overlaps its destination within a repeat; they must be the same elements, "
          "or apart",
          call.name);
    });
  }
}

Action vector_action(const Parts& parts, const Call& call, const Meaning& meaning, const Lanes& lanes,
                     std::initializer_list<const Placed*> sources) {
  Action action{call, Pipe::vector, parts.instructions.cycles_of(meaning, lanes.end()), lanes.end()};
  action.in_step = true;
  action.computation = {true, meaning.key};
  auto* operand = action.computation.operands.begin();
  for (const Placed* source : sources) {
    OperandRead& read = *operand++;
    if (source == nullptr) continue;
    if (source->is_tensor() || source->operand().is_scalar)
      read = {source->is_tensor() ? static_cast<int>(action.reads.size()) : OperandRead::kScalar,
              source->first()};
    if (source->is_tensor()) action.reads.push_back(source->range());
    if (source->is_tensor() && parts.timeline->follows_row()) action.read_pieces.push_back(source->pieces());
    if (source->operand().is_scalar)
      action.scalar = decode(source->operand().type, first_bytes(source->at(0), source->size()));
    action.in_step = action.in_step && source->packed();
  }
  return action;
}

void finish(Parts& parts, Action action, const Placed& dst) {
  action.write = dst.range();
  if (parts.timeline->keeps()) action.pieces = dst.pieces();
  action.in_step = action.in_step && dst.packed();
  action.type = dst.operand().type;
  action.result = first_bytes(dst.at(0), action.write.end - action.write.begin);
  parts.timeline->add(std::move(action));
}

}  // namespace ulplab::ascendc
