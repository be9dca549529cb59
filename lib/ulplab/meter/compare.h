#pragma once

#include "ulplab/dump/dump_set.h"
#include "ulplab/meter/dump_subject.h"
#include "ulplab/meter/result.h"
#include "ulplab/score/execution.h"

namespace ulplab::meter {

// Of the outputs that differ from the model, the first this many are kept.
inline constexpr size_t kMostMismatches = 8;

struct Mismatch {
  uint64_t index = 0;  // in C order, from 0
  score::Input input{};
  Bits got = 0;
  Bits model = 0;
};

struct Comparison {
  Result result;  // the device's accuracy; its candidate is the model if there is one, and otherwise the dump
  DumpFiles files{};
  uint64_t elements = 0;                       // in the files, whether they are scored or not
  std::optional<uint64_t> model_mismatches{};  // empty without a model
  std::vector<Mismatch> first_mismatches{};
  std::vector<std::string> warnings{};
};

// Scores what a device returned against the candidate's function. With `is_model` it also counts the outputs
// that differ from the candidate's. The ranges leave out other elements, and a dump has no sample, bounds or
// survey. The result does not depend on `execution`.
Comparison compare(const DumpFiles& files, dump::DumpSet& dumps, const Candidate& candidate, bool is_model,
                   const Coverage& coverage, const score::Execution& execution);

// The part of compare() for a function of rows. Where that has one output a row, `dumps` holds the inputs
// alone.
void compare_rows(Comparison& comparison, dump::DumpSet& dumps, const score::Execution& execution);

}  // namespace ulplab::meter
