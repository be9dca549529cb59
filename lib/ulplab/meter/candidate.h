#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ulplab/score/launch_options.h"
#include "ulplab/base/warning_sink.h"
#include "ulplab/kernels/kernel.h"
#include "ulplab/language/source.h"
#include "ulplab/score/subject.h"
#include "ulplab/lower/cost.h"

namespace ulplab {

namespace ascendc {
class Operator;
}

// What a kernel string is built for.
struct KernelOptions {
  Type dtype = Type::fp32;
  std::shared_ptr<const Target> target;
  std::optional<std::string> function{};  // in place of the kernel's own
  Modes modes{};
  int64_t tile = kDefaultTile;
  std::filesystem::path folder{};  // that the relative path of a kernel file or a library starts from

  // For an Ascend C operator, which has a dtype of its own and may name its target and its function.
  LaunchOptions launch{};
  bool dtype_is_default = false;
  bool target_is_default = false;
  bool needs_function = true;  // false where outputs are not scored
  WarningSink warn{};                 // is given each mistake in an operator as it is found
};

// One variant of a kernel, in one dtype on one target, ready to run.
struct Candidate {
  Kernel kernel;  // a compiled function or an operator has no program
  KernelOptions options;
  int arity = 1;
  std::optional<Lowered> lowered{};
  std::optional<Cost> cost{};
  Subject outside{};                       // where there is no program
  std::shared_ptr<const Source> source{};  // of a kernel file
  std::vector<std::string> warnings{};     // for the user, each a line that starts with its place
  std::shared_ptr<const ascendc::Operator> op{};

  // A C function, or a dump: no target has a part in it.
  bool is_on_host() const { return !lowered && !op; }

  Subject subject(AssumedRounding rounding = AssumedRounding::nearest, bool mpfr_only = false) const;
  std::vector<std::string> assumed() const;
};

// Whether the string names an Ascend C file or folder. A built-in's name never does.
bool is_operator(std::string_view kernel_string, const std::filesystem::path& folder = {});

// The candidates that a kernel string names. Every mistake in it is found here, before any sweep.
std::vector<Candidate> prepare(std::string_view kernel_string, const KernelOptions& options);

// The same for a kernel that is already built.
Candidate prepare(Kernel kernel, const KernelOptions& options);

// Throws if the candidate has no program.
void require_instructions(const Candidate& candidate);

// Its program as a .ulp file that gives the same bits and cycles in the same build.
Source written_out(const Candidate& candidate);

}  // namespace ulplab
