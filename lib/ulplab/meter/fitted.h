#pragma once

#include "ulplab/fit/fit.h"
#include "ulplab/meter/candidate.h"

namespace ulplab::meter {

// A fitted polynomial or rational function as a kernel.

// Its expression in the .ulp language, such as poly(x, c0, c1, ...) or x * poly(x * x, c1, c3, ...).
// A rational function has poly(...) / poly(...) in place of the one polynomial.
std::string source_of(const fit::FitProblem& problem, const fit::Fit& fit);

// The program of that expression. Its arithmetic is in the dtype, or in fp32 where the target lacks some in
// the dtype or the coefficients are of another type.
Candidate candidate_of(const fit::FitProblem& problem, const fit::Fit& fit, const KernelOptions& options);

// The problem's range as the option `range` takes it.
std::string range_of(const fit::FitProblem& problem, Type dtype);

}  // namespace ulplab::meter
