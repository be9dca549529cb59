#pragma once

#include "ulplab/gate/check_file.h"

namespace ulplab::gate {

// One thing that a result does not meet.
struct Breach {
  std::string limit;  // a check file's key, a class of fault or mistake, "undecided" or "baseline"
  std::string brief;  // a few words for a table
  std::string cause;
  std::optional<score::Input> input{};
  score::RowPlace place{};  // for a function of rows
};

struct Checked {
  Check check;
  meter::Result result;
  std::optional<uint64_t> model_mismatches{};  // of a dump that names its kernel
  std::vector<Breach> breaches{};
  Words instructions{};  // for a baseline
};

// Throws if the check has no input to judge. A baseline needs a digest of the outputs, and the instructions.
Checked run_check(const Check& check, bool for_baseline, score::Execution execution = {});

// What the result does not meet: the budgets, standard, output range and monotonicity that its coverage asks
// for, every fault and mistake whose class is not allowed, and any undecided input.
std::vector<Breach> breaches_of(const meter::Result& result, const std::vector<std::string>& allowed = {});

}  // namespace ulplab::gate
