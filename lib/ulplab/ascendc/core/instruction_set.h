#pragma once

#include <array>
#include <map>
#include <optional>

#include "ulplab/ascendc/core/findings.h"
#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/core/plan.h"
#include "ulplab/exec/machine.h"

namespace ulplab::ascendc {

using device::Opcode;

// An API call's meaning and cost on one target.
struct Meaning {
  lower::Lowered program;  // of a, b and the old dst; empty for a call that only moves bits
  std::optional<exec::Machine> machine{};
  std::vector<lower::Step> costed{};
  std::string objection{};  // where the chip lacks its mode
  CallKey key{};
};

// Throws if the chip has no such instruction. `name` is the call's, for the message.
Meaning meaning_of(const Plan& plan, const char* name, const CallKey& key);

// A program as the instructions that lowering gives.
Meaning lowered_meaning(const ir::Program& program, const target::Target& target, lower::Modes modes);

// The rounding of a Cast to this type that has this mode.
Rounding rounding_of(int mode, Type to);

// The type that the simulator holds an element in, if it has one. An unsigned word is held as a signed one.
std::optional<Type> lane_type(Element type);

// Gives each call the semantics and the cost of the target's instruction.
class InstructionSet {
 public:
  InstructionSet(const Plan& plan, ir::AssumedRounding rounding, bool mpfr_only, Findings& findings)
      : plan_(plan), rounding_(rounding), mpfr_only_(mpfr_only), findings_(findings) {}

  // Stops the run if the chip has no such instruction in these types.
  Meaning& find(const Call& call, Opcode opcode, int mode, Element to, Element from) {
    return find(call, {opcode, static_cast<uint8_t>(mode), to, from});
  }
  Meaning& find(const Call& call, const CallKey& key) {
    const Recent& recent = recent_for(call);
    return recent.meaning != nullptr && recent.key == key ? *recent.meaning : look_up(call, key);
  }

  ir::AssumedRounding rounding() const { return rounding_; }

  // For this many elements.
  int64_t cycles_of(const Meaning& meaning, int64_t elements) const;

  // Of all that have been found: those whose bits are not known, and the least sure of their costs.
  std::vector<std::string> assumed() const;
  target::Provenance provenance() const;
  size_t size() const { return found_.size(); }

 private:
  struct Recent {
    CallKey key{};
    Meaning* meaning = nullptr;
  };

  // A line mostly makes the same call each time.
  Recent& recent_for(const Call& call) {
    return recent_[static_cast<size_t>(call.site.line) % recent_.size()];
  }
  Meaning& look_up(const Call& call, const CallKey& key);

  const Plan& plan_;
  ir::AssumedRounding rounding_;
  bool mpfr_only_;
  Findings& findings_;
  std::map<CallKey, Meaning> found_;
  std::array<Recent, 256> recent_{};
};

constexpr bool is_logic(Opcode opcode) {
  return opcode == Opcode::bit_and || opcode == Opcode::bit_or || opcode == Opcode::bit_not;
}

// Whether dst is read too.
constexpr bool accumulates(Opcode opcode) {
  return opcode == Opcode::axpy || opcode == Opcode::mul_add_dst || opcode == Opcode::fused_mul_add ||
         opcode == Opcode::fused_mul_add_relu;
}

}  // namespace ulplab::ascendc
