// Sums, maxima and minima. Neighbours are combined in a binary tree, by the scalar semantics.

#include <algorithm>
#include <optional>

#include "ulplab/ascendc/core/lanes.h"
#include "ulplab/ir/reductions.h"

namespace ulplab::ascendc {
namespace {

using device::Group;
using device::Order;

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

// Combines the repeats lane by lane, which leaves one.
void fold_repeats(const ir::Semantics& step, std::vector<Slot>& row, int64_t per_repeat) {
  for (int64_t lane = 0; lane < per_repeat; ++lane) {
    std::vector<Slot> column;
    for (int64_t i = lane; i < std::ssize(row); i += per_repeat) column.push_back(row[i]);
    fold(step, column, std::ssize(column));
    row[lane] = column[0];
  }
  row.resize(per_repeat);
}

// What the chip leaves there is not known.
void use_work_tensor(Parts& parts, const Call& call, const Local& work, int64_t bytes) {
  if (work.begin >= 0) {
    parts.memory(work.space)
        .spoil(parts.access(call, work, bytes, "work tensor"), bytes, parts.readers.number_of(call, true));
  } else {
    parts.findings.add(Mistake::out_of_bounds, call,
                       [&] { return std::string("the work tensor of ") + call.name + " has no memory"; });
  }
}

// A chip that lacks the order that is asked for writes the index and the value, if it has that order.
Order order_on_chip(Parts& parts, const Call& call, const device::Reduction& reduction) {
  constexpr std::array kOrderNames = {"ORDER_VALUE_INDEX", "ORDER_INDEX_VALUE", "ORDER_ONLY_VALUE",
                                      "ORDER_ONLY_INDEX"};
  const bool chosen = reduction.group == Group::repeat && reduction.opcode != Opcode::reduce_sum &&
                      reduction.dst.at.space == device::Space::buffer;
  if (!chosen || parts.has(call, kOrderNames.at(static_cast<size_t>(reduction.order))))
    return reduction.order;
  return has_item(parts.plan.target->missing_calls.value, kOrderNames[1]) ? reduction.order
                                                                          : Order::index_value;
}

// The result for a block or a pair that is wholly masked, on a chip that writes one.
Bits empty_result(const target::Target& target, Opcode opcode, Type type) {
  if (opcode == Opcode::reduce_sum) return 0;
  const Format format = format_of(type);
  const bool finite = type == Type::fp16 && target.masked_groups.value == target::MaskedGroups::finite_half;
  const double most = finite ? format.largest() : std::numeric_limits<double>::infinity();
  return round_to(format, opcode == Opcode::reduce_min ? most : -most);
}

}  // namespace

void reduce(Parts& parts, const Call& call, const device::Reduction& reduction) {
  const target::Target& target = *parts.plan.target;
  const Group group = reduction.group;
  const Meaning& meaning = parts.instructions.find(call, reduction.opcode, static_cast<int>(group),
                                                   reduction.dst.type, reduction.src.type);
  const ir::Semantics& step = meaning.program.steps[meaning.program.result];
  const Order order = order_on_chip(parts, call, reduction);
  const int size = size_of(reduction.src.type);
  const Lanes lanes(parts, call, reduction.extent, size);
  if (lanes.end() == 0) return;
  const Placed source(parts, call, lanes, reduction.src, "source");
  const bool fills = group >= Group::block && target.masked_groups.value != target::MaskedGroups::nothing;
  std::vector<Slot> row(fills && reduction.extent.count < 0 ? reduction.extent.repeats * lanes.per_repeat()
                                                            : lanes.end());
  for (int64_t lane = 0; lane < lanes.end(); ++lane) {
    if (!lanes.active(lane)) continue;
    Partial partial{0, lane, parts.readers.origin_of(source.at(lane), size, call)};
    source.load(lane, 1, &partial.value);
    row[lane] = partial;
  }

  const int64_t width = group == Group::pair    ? 2
                        : group == Group::block ? device::kBlockBytes / size
                                                : lanes.per_repeat();
  const bool is_sum = reduction.opcode == Opcode::reduce_sum;
  const bool in_registers = group == Group::all && target.reduces_in_registers.value;
  const bool by_lane = in_registers && is_sum && ir::adds_by_lane(width, lanes.end());
  if (by_lane) fold_repeats(step, row, width);
  fold(step, row, width);
  // The repeats' results go into an accumulator, or else through further instructions.
  const bool in_order = is_sum && reduction.extent.packed && target.sums_repeats_in_order.value;
  // Those keep each repeat's sum, or its extreme and an index, in the work tensor.
  if (group == Group::all && !in_order && (!in_registers || (is_sum && row.size() > 1)))
    use_work_tensor(parts, call, reduction.work,
                    std::max<int64_t>(lanes.end() / width, 1) * (is_sum ? size : 2 * size));
  int64_t further_cycles = 0;
  if (group == Group::all && in_order) {
    for (size_t i = 1; i < row.size(); ++i) row[0] = combined(step, row[0], row[i]);
    row.resize(1);
  }
  while (group == Group::all && row.size() > 1) {
    further_cycles += parts.instructions.cycles_of(meaning, std::ssize(row));
    fold(step, row, width);
  }
  for (Slot& result : row) {
    if (fills && !result) result = Partial{empty_result(target, reduction.opcode, step.type)};
  }

  const int each = bytes_for(order, size);
  const int64_t per_repeat = lanes.per_repeat() / width;
  const auto offset_of = [&](int64_t i) {
    return (i / per_repeat * reduction.dst.repeat_stride * per_repeat + i % per_repeat) * each;
  };
  int64_t bytes = 0;
  for (int64_t i = 0; i < std::ssize(row); ++i) bytes = std::max(bytes, offset_of(i) + each);
  const int alignment = static_cast<int>(std::min<int64_t>(per_repeat * each, device::kBlockBytes));
  const Cells dst = parts.access(call, reduction.dst.at, bytes, "destination", alignment);
  for (int64_t i = 0; i < std::ssize(row); ++i) {
    if (const Slot& result = row[i])
      write(dst + offset_of(i), *result, group == Group::all ? result->lane : result->lane % width, order,
            size);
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
    action.lanes = by_lane ? width : 0;
    for (int64_t i = 0; i < std::ssize(row); ++i) {
      const Local at = reduction.dst.at + offset_of(i) + (order == Order::index_value ? size : 0);
      if (row[i] && (!fills || lanes.active(i * width))) action.pieces.push_back(local_range(at, size));
    }
  }
  parts.timeline->add(std::move(action));
}

}  // namespace ulplab::ascendc
