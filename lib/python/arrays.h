#pragma once

#include <span>

#include "ulplab/meter/candidate.h"
#include "ulplab/score/sweep.h"

namespace ulplab::python {

// Every span of outputs is as long as the inputs, unless a row has only one output.

void run_on(const meter::Candidate& candidate, const meter::Coverage& coverage, const Columns& inputs,
            std::span<Bits> got, const score::Execution& execution);

// A function, with the types of its inputs and of its result.
struct TypedFunction {
  exact::Expression function;
  Type dtype;
  Type out_dtype;
  std::optional<meter::RowSetting> rows;
  Format input = format_of(dtype);
  Format result = format_of(out_dtype);
};

// Where the result has no NaN, an input whose value is NaN gives what a cast of NaN does.
void round_correctly(const TypedFunction& typed, const Columns& inputs, std::span<Bits> want,
                     const score::Execution& execution);

// Stands in place of the fault of an input that is not judged, because an integer cannot be NaN.
inline constexpr uint8_t kSkipped = 0xff;

struct Judgements {
  std::span<Bits> want;
  std::span<double> ulp;     // infinite for a fault, 0 for a right NaN or infinity, and NaN if undecided
  std::span<uint8_t> fault;  // a Fault
  std::span<bool> over;      // exactly whether it has a ULP error above the limit
};

struct Criteria {
  double max_ulp;
  std::optional<double> atol;  // an output that it excuses is judged as if it were exact
  bool is_signed;              // whether the error of an output below the exact value is negative
};

void judge(const TypedFunction& typed, const Columns& inputs, std::span<const Bits> got,
           const Criteria& criteria, Judgements judgements, const score::Execution& execution);

}  // namespace ulplab::python
