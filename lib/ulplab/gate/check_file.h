#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ulplab/base/warning_sink.h"
#include "ulplab/meter/compare.h"
#include "ulplab/meter/measure.h"

namespace ulplab {

// The keys of the error limits, by metric.
inline constexpr std::array<std::string_view, kMetrics.size()> kLimitKeys = {"max_ulp", "max_rel", "max_abs"};

// Throws unless `allow` can name it: a class of fault, or of mistake in an operator.
void check_allowance(std::string_view name);

// One variant of an entry's kernel in one dtype on one target, or one dump.
struct Check {
  std::string name;    // the entry's, if it has one
  std::string place;   // FILE:LINE
  std::string label;   // the kernel as the entry gives it, with one value for each alternative; or the dump
  std::string target;  // as a command line would name it
  Coverage coverage;   // with the error limits as its budgets, and the standard
  std::optional<int64_t> max_cycles{};
  bool monotonic = false;
  std::vector<std::string> allowed{};
  int threads = 0;
  uint64_t work = 0;                     // about how many inputs
  std::optional<Candidate> candidate{};  // one of these two
  std::optional<CompareRequest> dump{};
};

struct CheckFile {
  std::filesystem::path path;
  std::vector<Check> checks{};
  std::optional<std::string> format{};
};

// Builds every kernel and opens every dump, so that a mistake is found before any sweep starts.
// `tell` is as in Build.
CheckFile read_check_file(const std::filesystem::path& path, const WarningSink& warn = {});

}  // namespace ulplab
