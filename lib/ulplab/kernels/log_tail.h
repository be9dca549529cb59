#pragma once

#include <vector>

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// ln Phi(-a) = P(a) + weight * g(a + shift), where Phi is the normal distribution function, and g is the
// logarithm or the reciprocal. g stands in for the many powers that a polynomial alone would need.
struct LogTail {
  std::vector<double> powers{};  // of P, lowest first
  double weight = 0;
  double shift = 0;
  double error = 0;
};

// The minimax fit for a from 0 to `reach`, in ULP of a Phi(-a) in the dtype. P has the powers up to `degree`,
// except that with degree 1 its one power is a^2.
LogTail fit_log_tail(const Setting& setting, bool logarithm, int degree, double reach);

}  // namespace ulplab::kernels
