#include "ulplab/ascendc/core/follower.h"

#include "ulplab/ascendc/core/lanes.h"

namespace ulplab::ascendc {

Follower::Tag& Follower::tag_of(const uint8_t* byte) {
  const auto address = reinterpret_cast<uintptr_t>(byte);
  if (last_page_.first != address / kPage) last_page_ = {address / kPage, pages_[address / kPage].data()};
  return last_page_.second[address % kPage];
}

void Follower::take_input(const uint8_t* bytes, int64_t count, int size) {
  const int value = static_cast<int>(values_.size());
  values_.push_back({.size = size, .is_input = true});
  for (int at = 0; at < count * size; ++at) tag_of(bytes + at) = {value, at};
}

std::vector<FollowedValue> Follower::values_behind(const uint8_t* output, int64_t count, int size) {
  const int value = tag_of(output).value;
  if (gave_up_ || value < 0) return {};
  for (int position = 0; position < count; ++position) {
    const Item item = read(output + int64_t{position} * size, size);
    if (item.value != value || item.position != position) return {};
  }
  return {values_.begin(), values_.begin() + value + 1};
}

void Follower::show_to_scalar_unit(const uint8_t* bytes, int64_t count) {
  for (int64_t i = 0; i < count; ++i) gave_up_ = gave_up_ || tag_of(bytes + i).value != kConstant;
}

void Follower::set_constant(const uint8_t* bytes, int64_t count) {
  for (int64_t i = 0; i < count; ++i) tag_of(bytes + i) = {};
}

void Follower::copy(const uint8_t* to, const uint8_t* from, int64_t count) {
  if (gave_up_) return;
  std::vector<Tag> tags(count);
  for (int64_t i = 0; i < count; ++i) tags[i] = tag_of(from + i);
  for (int64_t i = 0; i < count; ++i) tag_of(to + i) = tags[i];
}

Follower::Item Follower::read(const uint8_t* bytes, int size) {
  const Tag first = tag_of(bytes);
  if (first.value >= 0 && (values_[first.value].size != size || first.at % size != 0)) return {kLost};
  for (int i = 1; i < size; ++i) {
    const Tag next = tag_of(bytes + i);
    if (next.value != first.value || (first.value >= 0 && next.at != first.at + i)) return {kLost};
  }
  Item item{first.value, first.at / size};
  if (first.value == kConstant) std::memcpy(&item.bits, bytes, size);
  return item;
}

Follower::Item Follower::read(const Placed* source, int64_t lane) {
  if (source == nullptr || !source->is_tensor())
    return {.bits = source != nullptr ? source->operand().bits : 0};
  return read(source->at(lane).bytes, source->size());
}

void Follower::write(const uint8_t* bytes, int size, Item item) {
  for (int i = 0; i < size; ++i) tag_of(bytes + i) = {item.value, item.position * size + i};
}

// Equal calls on equal operands are one value, wherever in the launch they are made.
Follower::Item Follower::made_by(const CallKey& key, int size, const std::array<Item, 3>& operands) {
  FollowedValue value{key, size};
  Item result;
  for (size_t k = 0; k < operands.size(); ++k) {
    const Item& item = operands.at(k);
    if (item.value == kLost || (item.value >= 0 && result.value >= 0 && item.position != result.position))
      return {kLost};
    if (item.value >= 0) result = item;
    value.operands.at(k) = item.value;
    value.constants.at(k) = item.bits;
  }
  if (result.value == kConstant) return {};
  const auto [entry, is_new] = numbers_.try_emplace(value, static_cast<int>(values_.size()));
  if (is_new) values_.push_back(value);
  gave_up_ = gave_up_ || values_.size() > kMostValues;
  return {entry->second, result.position};
}

// Every lane is read before any is written, so no repeat may read what an earlier one writes.
template <class Make>
void Follower::each_lane(const Lanes& lanes, const Placed& dst, Make make) {
  std::vector<Item> items(gave_up_ ? 0 : lanes.end());
  for (int64_t lane = 0; lane < std::ssize(items); ++lane)
    items[lane] = lanes.active(lane) ? make(lane) : Item();
  for (int64_t lane = 0; lane < std::ssize(items); ++lane) {
    if (lanes.active(lane)) write(dst.at(lane).bytes, dst.size(), items[lane]);
  }
}

void Follower::compute(const CallKey& key, const Lanes& lanes, const std::array<const Placed*, 3>& sources,
                       const Placed& dst) {
  const Placed& a = *sources[0];
  const Placed& b = sources[1] != nullptr ? *sources[1] : a;
  // The data decides which unwritten bits an And or an Or passes on.
  if (is_logic(key.opcode) && !(a.known() && b.known())) return give_up();
  if (is_logic(key.opcode) && lanes.dense() && a.is_tensor() && b.is_tensor())
    return combine_bits(key, lanes.end() * dst.size(), a, b, dst);
  each_lane(lanes, dst, [&](int64_t lane) {
    return made_by(key, dst.size(), {read(&a, lane), read(sources[1], lane), read(sources[2], lane)});
  });
}

// And, Or and Not take masks and floats as 16-bit integers too, so they go by the elements that the bytes
// hold.
void Follower::combine_bits(const CallKey& key, int64_t bytes, const Placed& a, const Placed& b,
                            const Placed& dst) {
  for (int64_t at = 0; at < bytes && !gave_up_;) {
    const auto byte_of = [&](const Placed& operand) {
      return operand.at(at / dst.size()).bytes + at % dst.size();
    };
    const std::array from = {byte_of(a), byte_of(b)};
    const int value = std::max(tag_of(from[0]).value, tag_of(from[1]).value);
    const int size = value >= 0 ? values_[value].size : 1;
    const int step = size > 0 && at % size == 0 && at + size <= bytes ? size : 1;
    std::array<Item, 3> operands{};
    for (size_t k = 0; k < from.size(); ++k) {
      const Tag tag = tag_of(from.at(k));
      const bool is_mask = size == 0 && tag.value >= 0 && values_[tag.value].size == 0;
      Item& item = operands.at(k) = is_mask ? Item{tag.value, tag.at} : read(from.at(k), step);
      if (size == 0 && !is_mask && (item.value != kConstant || (item.bits != 0 && item.bits != 0xff)))
        item = {kLost};
    }
    write(byte_of(dst), step, made_by({key.opcode, 0, Element::other, Element::other}, size, operands));
    at += step;
  }
}

void Follower::compare(const CallKey& key, const Lanes& lanes, const Placed& a, const Placed& b,
                       const uint8_t* mask) {
  std::vector<Item> items(gave_up_ ? 0 : (lanes.end() + 7) / 8 * 8, {kLost});
  for (int64_t lane = 0; lane < lanes.end() && !gave_up_; ++lane) {
    if (lanes.active(lane)) items[lane] = made_by(key, 0, {read(&a, lane), read(&b, lane)});
  }
  for (size_t first = 0; first < items.size(); first += 8) {
    Item byte = items[first];
    for (int i = 0; i < 8; ++i) {
      const Item& item = items[first + i];
      if (item.value != byte.value || (item.value >= 0 && item.position != byte.position / 8 * 8 + i))
        byte = {kLost};
    }
    tag_of(mask + first / 8) = {byte.value, byte.position / 8};
  }
}

void Follower::select(const Lanes& lanes, const uint8_t* mask, int64_t bits, const Placed& a, const Placed& b,
                      const Placed& dst) {
  each_lane(lanes, dst, [&](int64_t lane) -> Item {
    const auto bit = static_cast<int>(lane % bits);
    const Tag tag = tag_of(mask + bit / 8);
    if (tag.value == kConstant) return read((mask[bit / 8] >> (bit % 8) & 1U) != 0 ? &a : &b, lane);
    if (tag.value == kLost || values_[tag.value].size != 0) return {kLost};
    return made_by({Opcode::select, 0, Element::other, Element::other}, dst.size(),
                   {Item{tag.value, tag.at * 8 + bit % 8}, read(&a, lane), read(&b, lane)});
  });
}

}  // namespace ulplab::ascendc
