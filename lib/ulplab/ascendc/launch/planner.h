#pragma once

#include "ulplab/ascendc/core/finding.h"
#include "ulplab/ascendc/core/plan.h"
#include "ulplab/ascendc/source/files.h"
#include "ulplab/base/warning_sink.h"
#include "ulplab/score/launch_options.h"

namespace ulplab::ascendc {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// What a launch needs to know of the function.
struct FunctionForm {
  int arity = 1;
  bool one_output = false;    // for each row
  bool is_norm = true;        // so gamma and beta scale and shift its result
  bool is_scored = false;     // so the outputs must fit the function
  bool is_product = false;    // the dot product and no more
  bool row_is_guess = false;  // nothing gave its length, so the operator must take any, or show its own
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
  FunctionForm form{};
  std::string length_from{};  // where launch.length is not the user's own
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
  int64_t length = 0;            // the elements in `shape`
  int64_t simulated_length = 0;  // less for a long launch, whose times are scaled
  double time_scale = 1;
  std::vector<Finding> findings{};
};

struct Planned {
  Plan plan;
  Setup setup;
};

// The options that bind each of these inputs to 1.
std::string ones_for(const std::vector<std::string>& inputs);

// Compiles the operator, runs its tiling function, and makes a probe launch if the dtype or the length is
// still unknown. If something is missing, it throws a message that says what to pass.
Planned plan_launch(Request request, const WarningSink& warn);

}  // namespace ulplab::ascendc
