#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ulplab/dump/dump_set.h"
#include "ulplab/meter/measure.h"

namespace ulplab {

// Of the outputs that differ from the model, this many are kept: the first.
inline constexpr size_t kMostMismatches = 8;

struct CompareRequest {
  std::vector<DumpName> inputs;  // see parse_dump_name()
  DumpName got;
  std::optional<Type> dtype{};          // by default, that of a .npy header
  std::optional<std::string> kernel{};  // a kernel string: what the device ran
  // For the kernel, with the dump's dtype in place of its own. Without a kernel only `function` is used, and
  // it is needed.
  KernelOptions options{};
  // Its ranges leave out the other elements. A dump has no sample, bounds, survey or digest.
  Coverage coverage{};
};

struct Mismatch {
  uint64_t index = 0;  // in C order, from 0
  Input input{};
  Bits got = 0;
  Bits model = 0;
};

struct Comparison {
  // The device's accuracy. The candidate is the kernel, or else has no program and is named for the file.
  Result result;
  std::vector<DumpName> inputs{};
  DumpName got{};
  uint64_t elements = 0;                       // in the files, whether scored or not
  std::optional<uint64_t> model_mismatches{};  // with a kernel
  std::vector<Mismatch> first_mismatches{};
  std::vector<std::string> warnings{};
};

// Scores what a device returned. The result does not depend on `execution`.
Comparison compare(const CompareRequest& request, const Execution& execution = {},
                   std::span<Watcher* const> watchers = {});

// The same in two steps, for a caller that needs the dtype or the length first.
DumpSet open_dumps(const CompareRequest& request);
Comparison compare(const CompareRequest& request, DumpSet& dumps, const Execution& execution = {},
                   std::span<Watcher* const> watchers = {});

// The one kernel that the string names, which must take as many inputs as there are files.
Candidate prepare_for_dumps(std::string_view kernel, const KernelOptions& options, size_t input_files);

// An operator's own dtype, where none is given and no file's header has one.
std::optional<Type> dtype_for_dumps(std::string_view kernel, const KernelOptions& options,
                                    const std::vector<DumpName>& files);

}  // namespace ulplab
