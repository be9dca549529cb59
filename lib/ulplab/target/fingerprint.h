#pragma once

#include "ulplab/target/target.h"

namespace ulplab {

// A digest of every figure that bits or cycles depend on. Names, marks and sources are left out. Baselines
// store it, so a new figure may enter it only where a target sets that figure.
uint64_t fingerprint(const Target& target);

}  // namespace ulplab
