#include "ulplab/ascendc/outcome.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ulplab::ascendc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, warning, file, line, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, tile_elements, tile_cycles, busy_cycles, total_cycles, cores,
                                   buffer_bytes, touched_bytes, provenance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, name, file, line, pipeline, block, core, start, cycles, elements,
                                   type, result, scalar, sources)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, offset, type, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layout, argument, defaults, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Use, read, written, declared, parted, types, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, findings, assumed, layouts, uses, keys_asked, tainted_reads,
                                   plain_writes, timing, events)

std::string_view Timing::bottleneck() const {
  const auto* const busiest = std::ranges::max_element(busy_cycles);
  return *busiest == 0 ? "none" : kPipelineNames.at(busiest - busy_cycles.begin());
}

// CBOR carries strings of any bytes, which JSON text does not.
std::string to_bytes(const Outcome& outcome) {
  std::string bytes;
  nlohmann::json::to_cbor(outcome, bytes);
  return bytes;
}

Outcome outcome_from(std::string_view bytes) {
  return bytes.empty() ? Outcome() : nlohmann::json::from_cbor(bytes).get<Outcome>();
}

}  // namespace ulplab::ascendc
