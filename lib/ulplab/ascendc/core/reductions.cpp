// Sums, maxima and minima. Neighbours are combined in a binary tree, by the scalar semantics.

#include <algorithm>
#include <optional>

#include "ulplab/ascendc/core/lanes.h"

namespace ulplab::ascendc {
namespace {

using device::Group;
using device::Order;

constexpr int kAicoreOf950 = 310;

// A partial result: with the lane that it came from, if it is one lane's, and its origin, if it is unknown.
struct Partial {
  Bits value = 0;
  int64_t lane = 0;
  uint8_t origin = 0;
};

// Nothing stands for lanes that are masked out.
using Slot = std::optional<Partial>;

Slot combined(const ir::Semantics& step, const Slot& a, const Slot& b) {
  if (!a || !b) return a ? a : b;
  const Bits value = apply(step, a->value, b->value);
  return Partial{value, value == a->value ? a->lane : b->lane, a->origin != 0 ? a->origin : b->origin};
}

// Halves the row until each slot stands for `width` of them.
void fold(const ir::Semantics& step, std::vector<Slot>& row, int64_t width) {
  for (; width > 1 && row.size() > 1; width = (width + 1) / 2) {
    for (size_t i = 0; i < row.size(); i += 2)
      row[i / 2] = combined(step, row[i], i + 1 < row.size() ? row[i + 1] : Slot());
    row.resize((row.size() + 1) / 2);
  }
}

// A result's bytes. An index is a whole number as wide as the value, or 32 bits if it stands alone.
int bytes_for(Order order, int size) {
  return order == Order::value ? size : order == Order::index ? 4 : 2 * size;
}

void write(Cells to, const Partial& result, int64_t index, Order order, int size) {
  if (order == Order::index) std::memcpy(to.bytes, &index, 4);
  if (order != Order::index)
    std::memcpy(to.bytes + (order == Order::index_value ? size : 0), &result.value, size);
  if (order == Order::value_index || order == Order::index_value)
    std::memcpy(to.bytes + (order == Order::value_index ? size : 0), &index, size);
  mark(to, bytes_for(order, size), result.origin);
}

// Nothing is stored there.
void check_work_tensor(Parts& parts, const Call& call, const Local& work, int64_t bytes) {
  if (work.begin >= 0) {
    parts.buffer.access(call, work, bytes, "work tensor");
  } else {
    parts.findings.add(Mistake::out_of_bounds, call,
                       [&] { return std::string("the work tensor of ") + call.name + " has no memory"; });
  }
}

}  // namespace

void reduce(Parts& parts, const Call& call, const device::Reduction& reduction) {
  const Meaning& meaning =
      parts.instructions.find(call, reduction.opcode, 0, reduction.dst.type, reduction.src.type);
  const ir::Semantics& step = meaning.program.steps[meaning.program.result];
  const int size = size_of(reduction.src.type);
  const Lanes lanes(parts, call, reduction.extent, size);
  if (lanes.end() == 0) return;
  const Placed source(parts, call, lanes, reduction.src, "source");
  std::vector<Slot> row(lanes.end());
  for (int64_t lane = 0; lane < lanes.end(); ++lane) {
    if (!lanes.active(lane)) continue;
    Partial partial{0, lane, parts.readers.origin_of(source.at(lane), size, call)};
    source.load(lane, 1, &partial.value);
    row[lane] = partial;
  }

  const Group group = reduction.group;
  const int64_t width = group == Group::pair    ? 2
                        : group == Group::block ? device::kBlockBytes / size
                                                : lanes.per_repeat();
  fold(step, row, width);
  // The repeats' results go into an accumulator, or else through further instructions.
  const bool in_order = reduction.opcode == Opcode::reduce_sum && reduction.extent.packed &&
                        parts.plan.target->sums_repeats_in_order.value;
  // Those keep each repeat's sum, or its extreme and an index, in the work tensor. The 950 needs none.
  if (group == Group::all && !in_order && parts.plan.target->aicore.value != kAicoreOf950) {
    const int kept = reduction.opcode == Opcode::reduce_sum ? size : 2 * size;
    check_work_tensor(parts, call, reduction.work, std::max<int64_t>(lanes.end() / width, 1) * kept);
  }
  int64_t further_cycles = 0;
  if (group == Group::all && in_order) {
    for (size_t i = 1; i < row.size(); ++i) row[0] = combined(step, row[0], row[i]);
    row.resize(1);
  }
  while (group == Group::all && row.size() > 1) {
    further_cycles += parts.instructions.cycles_of(meaning, std::ssize(row));
    fold(step, row, width);
  }

  const int each = bytes_for(reduction.order, size);
  const int64_t per_repeat = lanes.per_repeat() / width;
  const auto offset_of = [&](int64_t i) {
    return (i / per_repeat * reduction.dst.repeat_stride * per_repeat + i % per_repeat) * each;
  };
  int64_t bytes = 0;
  for (int64_t i = 0; i < std::ssize(row); ++i) bytes = std::max(bytes, offset_of(i) + each);
  const int alignment = static_cast<int>(std::min<int64_t>(per_repeat * each, device::kBlockBytes));
  const Cells dst = parts.buffer.access(call, reduction.dst.at, bytes, "destination", alignment);
  for (int64_t i = 0; i < std::ssize(row); ++i) {
    if (const Slot& result = row[i])
      write(dst + offset_of(i), *result, group == Group::all ? result->lane : result->lane % width,
            reduction.order, size);
  }
  if (parts.timeline == nullptr) return;
  Action action = vector_action(parts, call, meaning, lanes, {&source});
  action.cycles += further_cycles;
  action.in_step = false;
  action.write = local_range(reduction.dst.at, bytes);
  action.type = reduction.dst.type;
  action.result = first_bytes(dst, size);
  if (parts.timeline->follows_row()) {
    for (int64_t lane = 0; lane < std::min(lanes.end(), group == Group::all ? lanes.end() : width); ++lane)
      action.terms += lanes.active(lane) ? 1 : 0;
    action.group = group == Group::all && in_order ? width : action.terms;
    for (int64_t i = 0; i < std::ssize(row); ++i) {
      const int64_t at =
          reduction.dst.at.offset + offset_of(i) + (reduction.order == Order::index_value ? size : 0);
      if (row[i]) action.pieces.push_back({kInBuffer, at, at + size});
    }
  }
  parts.timeline->add(std::move(action));
}

}  // namespace ulplab::ascendc
