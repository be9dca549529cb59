#pragma once

#include <set>

#include "ulplab/ascendc/core/global_memory.h"
#include "ulplab/ascendc/core/instruction_set.h"
#include "ulplab/ascendc/core/timeline.h"
#include "ulplab/ascendc/core/unified_buffer.h"

namespace ulplab::ascendc {

// What the units of a core share.
struct Parts {
  Parts(const Plan& launch, ir::AssumedRounding rounding, bool mpfr_only, const host::Guard& guard)
      : plan(launch),
        findings(guard),
        buffer(*launch.target, findings),
        global(launch, findings, readers),
        instructions(launch, rounding, mpfr_only, findings) {}

  const Plan& plan;
  Findings findings;
  Readers readers;
  UnifiedBuffer buffer;
  GlobalMemory global;
  InstructionSet instructions;
  Timeline* timeline = nullptr;     // null where a launch is not timed
  std::set<uint8_t> tainted_reads;  // the readers whose unwritten memory the scalar unit has taken
};

// The first bytes of a result, for an Action.
inline std::string first_bytes(Cells cells, int64_t bytes) {
  return {reinterpret_cast<const char*>(cells.bytes), static_cast<size_t>(std::min<int64_t>(bytes, 8))};
}

// The calls of device::Core.

// vector_unit.cpp
void compute(Parts& parts, const Call& call, const device::Vector& vector);
void compare(Parts& parts, const Call& call, const device::Vector& vector);

// lane_moves.cpp
void duplicate_or_copy(Parts& parts, const Call& call, const device::Vector& vector);
void select(Parts& parts, const Call& call, const device::Vector& vector, const Local& mask);
void gather(Parts& parts, const Call& call, const device::Vector& vector);
void broadcast(Parts& parts, const Call& call, const device::Vector& vector);

// reductions.cpp
void reduce(Parts& parts, const Call& call, const device::Reduction& reduction);

// copies.cpp
void copy_in(Parts& parts, const Call& call, const Local& dst, const void* src,
             const device::Transfer& transfer);
void copy_out(Parts& parts, const Call& call, void* dst, const Local& src, const device::Transfer& transfer);
void copy_local(Parts& parts, const Call& call, const Local& dst, const Local& src,
                const device::Transfer& transfer);

// scalar_unit.cpp
void get_local(Parts& parts, const Call& call, const Local& at, Element type, void* value);
void set_local(Parts& parts, const Call& call, const Local& at, Element type, const void* value);
void get_global(Parts& parts, const Call& call, const void* at, Element type, void* value);
void set_global(Parts& parts, const Call& call, void* at, Element type, const void* value);
void* expose(Parts& parts, const Call& call, const Local& at, int64_t bytes);

}  // namespace ulplab::ascendc
