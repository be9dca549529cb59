// Casts to and from int64_t and int4b_t, which no lane of the simulator holds.

#include <cmath>

#include "ulplab/ascendc/core/lanes.h"
#include "ulplab/number/rounding.h"

namespace ulplab::ascendc {
namespace {

bool is_wide(Element type) { return type == Element::i64 || type == Element::i4; }

// The only type that goes to and from int4b_t is half. Those of int64_t are float and int32_t.
bool is_known_pair(Element wide, Element other) {
  return wide == Element::i4 ? other == Element::fp16 : other == Element::fp32 || other == Element::i32;
}

// The number itself, or past 2^53 one that rounds to fp32 as it does.
double odd_double_of(int64_t number) {
  constexpr int64_t kSticky = 1 << 11;
  const bool is_large = number > (int64_t{1} << 53) || number < -(int64_t{1} << 53);
  return static_cast<double>(is_large && number % kSticky != 0 ? (number & -kSticky) | kSticky : number);
}

// It saturates, and NaN gives 0.
int64_t whole_number_of(double value, Rounding rounding, int width) {
  const double whole = round_to_integral(value, rounding);
  const double limit = power_of_two(width - 1);
  const int64_t most = INT64_MAX >> (64 - width);
  return std::isnan(whole) ? 0 : whole >= limit ? most : static_cast<int64_t>(std::max(whole, -limit));
}

}  // namespace

bool is_wide_cast(const device::Vector& vector) {
  return vector.opcode == Opcode::cast && (is_wide(vector.dst.type) || is_wide(vector.a.type));
}

void wide_cast(Parts& parts, const Call& call, const device::Vector& vector) {
  const bool widens = is_wide(vector.dst.type);
  const device::Operand& wide = widens ? vector.dst : vector.a;
  const device::Operand& other = widens ? vector.a : vector.dst;
  if (!is_known_pair(wide.type, other.type))
    parts.findings.stop(Mistake::unsupported, call,
                        fmt::format("{} has no Cast from {} to {}", printable(parts.plan.target->name),
                                    name_of(vector.a.type), name_of(vector.dst.type)));
  const bool nibbles = wide.type == Element::i4;
  parts.has(call, !nibbles ? "Cast(int64_t)" : widens ? "Cast(to int4b_t)" : "Cast(from int4b_t)");
  const Lanes lanes(parts, call, vector.extent, std::max(size_of(wide.type), size_of(other.type)));
  if (lanes.end() == 0) return;
  const Placed narrow(parts, call, lanes, other, widens ? "source" : "destination");
  const auto offset_of = [&](int64_t lane) {
    if (!nibbles) return lanes.offset(wide, lane);
    const int64_t repeat_start = lane - lane % lanes.per_repeat();
    return vector.extent.packed ? lane / 2 : lanes.offset(wide, repeat_start + (lane - repeat_start) / 2);
  };
  const int size = size_of(wide.type);
  const int64_t bytes = offset_of(lanes.end() - 1) + size;
  const Cells cells = parts.access(call, wide.at, bytes, widens ? "destination" : "source");

  const Type type = lane_type(other.type).value();
  const Rounding rounding = rounding_of(vector.mode, type);
  // The destination may be the source, so every lane is read first.
  std::vector<std::pair<int64_t, uint8_t>> results(lanes.end());
  for (int64_t lane = 0; lane < lanes.end(); ++lane) {
    if (!lanes.active(lane)) continue;
    const Cells from = widens ? narrow.at(lane) : cells + offset_of(lane);
    int64_t number = 0;
    std::memcpy(&number, from.bytes, size_of(vector.a.type));
    if (nibbles && !widens) number = static_cast<int8_t>(number << (lane % 2 == 0 ? 4 : 0)) >> 4;
    results[lane] = {widens ? whole_number_of(ir::value_of(type, number), rounding, nibbles ? 4 : 64)
                            : round_to(format_of(type), odd_double_of(number), rounding),
                     parts.readers.origin_of(from, size_of(vector.a.type), call)};
  }
  for (int64_t lane = 0; lane < lanes.end(); ++lane) {
    if (!lanes.active(lane)) continue;
    auto [number, origin] = results[lane];
    const Cells to = widens ? cells + offset_of(lane) : narrow.at(lane);
    if (nibbles && widens) number = lane % 2 == 0 ? number & 0xf : (*to.bytes & 0xf) | (number & 0xf) << 4;
    std::memcpy(to.bytes, &number, size_of(vector.dst.type));
    mark(to, size_of(vector.dst.type), origin);
  }
  if (parts.timeline == nullptr) return;
  // It is costed as a conversion of as many repeats between half and float.
  const Meaning& like = parts.instructions.find(call, Opcode::cast, 0, Element::fp32, Element::fp16);
  const Range wide_range = local_range(wide.at, bytes);
  parts.timeline->add({call,
                       Pipe::vector,
                       parts.instructions.cycles_of(like, lanes.end() * 64 / lanes.per_repeat()),
                       lanes.end(),
                       {widens ? narrow.range() : wide_range},
                       widens ? wide_range : narrow.range(),
                       true,
                       vector.dst.type,
                       first_bytes(widens ? cells : narrow.at(0), size_of(vector.dst.type))});
}

}  // namespace ulplab::ascendc
