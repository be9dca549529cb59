#pragma once

#include <deque>
#include <set>

#include "ulplab/ascendc/core/global_memory.h"
#include "ulplab/ascendc/core/instruction_set.h"
#include "ulplab/ascendc/core/local_memory.h"
#include "ulplab/ascendc/core/timeline.h"

namespace ulplab::ascendc {

// What the units of a core share.
struct Parts {
  Parts(const Plan& launch, ir::AssumedRounding rounding, bool mpfr_only, const host::Guard& guard)
      : plan(launch),
        findings(guard),
        memories(local_memories(*launch.target, findings)),
        buffer(memories.front()),
        global(launch, findings, readers),
        instructions(launch, rounding, mpfr_only, findings) {}

  LocalMemory& memory(device::Space space) { return memories[static_cast<size_t>(space)]; }

  // See LocalMemory::access.
  Cells access(const Call& call, const Local& at, int64_t count, const char* operand,
               int alignment = device::kBlockBytes) {
    return memory(at.space).access(call, at, count, operand, alignment);
  }

  // Calls a member of the Follower, if the launch has one.
  template <class Member, class... Arguments>
  void follow(Member member, const Arguments&... arguments) const {
    if (readers.follower != nullptr) (readers.follower->*member)(arguments...);
  }

  // See device::Core::has.
  bool has(const Call& call, std::string_view what, device::Need need = device::Need::listed);

  const Plan& plan;
  Findings findings;
  Readers readers;
  std::deque<LocalMemory> memories;  // by device::Space
  LocalMemory& buffer;               // the Unified Buffer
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

// wide_casts.cpp
bool is_wide_cast(const device::Vector& vector);
void wide_cast(Parts& parts, const Call& call, const device::Vector& vector);

// matrix_unit.cpp
void multiply(Parts& parts, const Call& call, const device::Product& product);

// reductions.cpp
void reduce(Parts& parts, const Call& call, const device::Reduction& reduction);

// copies.cpp
void copy_in(Parts& parts, const Call& call, const Local& dst, const void* src,
             const device::Transfer& transfer);
void copy_out(Parts& parts, const Call& call, void* dst, const Local& src, const device::Transfer& transfer);
void copy_local(Parts& parts, const Call& call, const Local& dst, const Local& src,
                const device::Transfer& transfer);
void move(Parts& parts, const Call& call, const device::Move& move);

// scalar_unit.cpp
void get_local(Parts& parts, const Call& call, const Local& at, Element type, void* value);
void set_local(Parts& parts, const Call& call, const Local& at, Element type, const void* value);
void get_global(Parts& parts, const Call& call, const void* at, Element type, void* value);
void set_global(Parts& parts, const Call& call, void* at, Element type, const void* value);
void* expose(Parts& parts, const Call& call, const Local& at, int64_t bytes);

}  // namespace ulplab::ascendc
