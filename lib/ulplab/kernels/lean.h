#pragma once

#include <functional>
#include <string>

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// What the lean methods share. Each is a short formula on the target's Exp, Ln and Div, whose guards are
// switched one by one and placed where the dtype needs them.

// The input before it was widened, if `guard_type` is narrow and the target has this operation in the dtype.
// Otherwise it is x, which is the input in the compute type.
Value narrow_for(Setting& setting, Value x, ir::Op op);

// x in the compute type.
Value in_compute(const Setting& setting, Value x);

// Whether the target's Div is Newton's iteration, which fails where 1/d is a zero or an infinity.
bool divides_in_software(const Setting& setting);

// n/d, where d is positive or zero, and may be infinite.
Value over_any(const Setting& setting, ir::Operand n, Value d);

// The least positive number of eight bits at which a rising function reaches `level`.
double point_where(const std::string& function, double level);

// Likewise, where a function that rises toward 1 begins to round to 1 in the dtype.
double saturation_point(const Setting& setting, const std::string& function);

// The `degree` parameter, by default the least whose relative error is within half a ULP. The result is lower
// where a lower degree is already as exact as the dtype or the kernel's `rounding` error can show.
int useful_degree(Setting& setting, const std::function<double(int)>& error, double rounding);

// A function that is about x near zero, where its formula cancels.
struct Cancelling {
  std::string function;
  bool odd = true;
};

// `formula`, or near zero what the `near_zero` parameter asks for. The threshold is where the two are about
// equally wrong. The result is in the dtype if the selection is.
Value with_near_zero(Setting& setting, const Cancelling& near, Value x, Value formula);

// An odd function that rises toward 1, as one quotient of polynomials.
Value saturating_quotient(Setting& setting, const std::string& function, Value x);

}  // namespace ulplab::kernels
