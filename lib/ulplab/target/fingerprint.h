#pragma once

#include "ulplab/target/target.h"

namespace ulplab::target {

// A digest of the value of every field. Names, marks and sources are left out. So is a field at its default
// and a type that the target does not name, so adding a field or a type to ulplab changes no fingerprint.
uint64_t fingerprint(const Target& target);

// The digest that ulplab 0.1.0 wrote into baselines, which covers fewer fields. It must never change.
uint64_t released_fingerprint(const Target& target);

}  // namespace ulplab::target
