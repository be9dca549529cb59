#pragma once

#include "ulplab/ascendc/core/plan.h"
#include "ulplab/ascendc/source/files.h"
#include "ulplab/base/warning_sink.h"
#include "ulplab/score/launch_options.h"

namespace ulplab::ascendc {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// What the launch of an operator over rows needs to know of its function.
struct RowForm {
  int arity = 1;
  bool one_output = false;
  bool is_norm = true;  // so gamma and beta scale and shift its result
};

struct Request {
  OperatorFiles files;
  score::LaunchOptions launch;
  std::shared_ptr<const target::Target> target;
  lower::Modes modes{};
  std::optional<Type> dtype{};      // if empty, the operator's own
  std::filesystem::path folder{};   // that relative paths start from
  WarningSink warn{};               // is given doubts about bound files
  std::optional<Type> out_dtype{};  // if empty, that of the operator's output
  RowForm rows{};
};

// The values that a launch uses, and where they come from.
struct Setup {
  std::string entry;
  std::string host_file{};  // empty where there is none
  std::vector<int64_t> shape{};
  std::string length_from{};  // the length option, "the default", "a probe launch" or a field's name
  NamedValues tiling{};       // also has the arguments that are passed by value
  NamedValues attributes{};
  NamedValues bindings{};
  int64_t workspace_bytes = 0;   // as the host asks
  bool invented_tiling = false;  // no file declares the struct, so its values give its types
};

struct Planned {
  Plan plan;
  Setup setup;
};

// Compiles the operator, runs its tiling function, and makes a probe launch if the dtype or the length is
// still unknown. If something is missing, it throws a message that says what to pass.
Planned plan_launch(const Request& request, const WarningSink& warn);

}  // namespace ulplab::ascendc
