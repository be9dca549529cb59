#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ulplab/base/warning_sink.h"
#include "ulplab/request/dumps.h"
#include "ulplab/request/options.h"

namespace ulplab::gate {

// One variant of an entry's kernel in one dtype on one target, or one dump.
struct Check {
  std::string name;   // the entry's, if it has one
  std::string place;  // FILE:LINE
  std::string label;  // the kernel as the entry gives it, with one value for each alternative; or the dump
  request::Request request;                     // the entry's options
  uint64_t work = 0;                            // about how many inputs
  std::optional<meter::Candidate> candidate{};  // one of these two
  std::optional<request::CompareRequest> dump{};
};

struct CheckFile {
  std::filesystem::path path;
  std::vector<Check> checks{};
  std::optional<std::string> format{};
};

// Builds every kernel and opens every dump, so that a mistake is found before any sweep starts.
// `warn` is given each of a subject's findings.
CheckFile read_check_file(const std::filesystem::path& path, const WarningSink& warn = {});

}  // namespace ulplab::gate
