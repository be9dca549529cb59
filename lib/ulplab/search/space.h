#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ulplab/meter/candidate.h"

namespace ulplab::search {

using meter::Candidate;

// A whole-number parameter that the search climbs, such as a degree.
struct Ladder {
  std::string name;
  int least = 0;
  int most = 0;
  int usual = 0;  // the recipe's default
};

// The variants that differ only in their ladders.
struct Family {
  std::vector<Ladder> ladders;
  // Takes a value for each ladder. It gives nothing where the target cannot run that variant.
  std::function<std::optional<Candidate>(const std::vector<int>&)> build;
};

// Every variant that a kernel string leaves open.
struct SearchSpace {
  Candidate example;
  std::vector<Family> families;
};

// `ranges` are tried as a built-in's domain. Throws if the string names no variant that the target can run.
SearchSpace search_space(std::string_view kernel_string, const meter::KernelOptions& options,
                         const std::vector<std::string>& ranges);

}  // namespace ulplab::search
