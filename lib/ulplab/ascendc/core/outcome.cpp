#include "ulplab/ascendc/core/outcome.h"

#include <algorithm>
#include <tuple>
#include <type_traits>

#include "ulplab/base/error.h"

namespace ulplab::ascendc {
namespace {

// A structured binding must name every member, so the compiler refuses a struct that has outgrown its row.
#define ULPLAB_MEMBERS(Struct, ...)                            \
  auto members_of(std::add_lvalue_reference_t<Struct> whole) { \
    auto& [__VA_ARGS__] = whole;                               \
    return std::tie(__VA_ARGS__);                              \
  }
ULPLAB_MEMBERS(Finding, kind, warning, file, line, message)
ULPLAB_MEMBERS(Event, name, file, line, pipeline, block, core, start, cycles, elements, type, result, scalar,
               sources, read_as, argument, computation, table, touched, terms, group, lanes)
ULPLAB_MEMBERS(Field, name, offset, type, count)
ULPLAB_MEMBERS(Layout, argument, defaults, fields)
ULPLAB_MEMBERS(Use, read, written, moved, declared, parted, types, place)
ULPLAB_MEMBERS(Outcome, findings, assumed, layouts, uses, keys_asked, tainted_reads, plain_writes, timing,
               events, followed)
#undef ULPLAB_MEMBERS

// Calls copy(bytes, count) on each plain part of the value, to write it or to read it. The size of a string
// or a vector comes before its items. Both processes run the same program, so they agree on every layout.
template <class T, class Copy>
void for_each_part(T& value, const Copy& copy) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (requires { value.size(); }) {
    size_t size = value.size();
    for_each_part(size, copy);
    // A damaged size cannot exhaust memory, because reading fails where the bytes end.
    for (size_t i = 0; i < size; ++i) {
      if (i == value.size()) value.push_back({});
      for_each_part(value[i], copy);
    }
  } else {
    std::apply([&](auto&... members) { (for_each_part(members, copy), ...); }, members_of(value));
  }
}

}  // namespace

std::string_view Timing::bottleneck() const {
  const auto* const busiest = std::ranges::max_element(busy_cycles);
  return *busiest == 0 ? "none" : kPipelineNames.at(busiest - busy_cycles.begin());
}

std::string to_bytes(Outcome outcome) {
  std::string bytes;
  for_each_part(outcome, [&](const char* part, size_t count) { bytes.append(part, count); });
  return bytes;
}

Outcome outcome_from(std::string_view bytes) {
  Outcome outcome;
  if (bytes.empty()) return outcome;
  for_each_part(outcome, [&](char* part, size_t count) {
    if (bytes.copy(part, count) < count) fail("the operator's process sent a damaged reply");
    bytes.remove_prefix(count);
  });
  return outcome;
}

}  // namespace ulplab::ascendc
