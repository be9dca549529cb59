#pragma once

#include "ulplab/meter/candidate.h"

namespace ulplab::codegen {

// The candidate whose instructions an export is written from. One operator runs in every mode of the unit,
// but a listing may fold a negation or an integer subtraction in a way that changes bits when the unit
// saturates. If it does so for any 16-bit input, or for the edges and a sample of other inputs, this returns
// the kernel lowered for saturation, which has the same bits in every mode.
meter::Candidate safe_when_saturating(const meter::Candidate& candidate);

}  // namespace ulplab::codegen
