#pragma once

#include "ulplab/exact/row_reference.h"
#include "ulplab/kernels/kernel.h"
#include "ulplab/language/source.h"
#include "ulplab/meter/coverage.h"
#include "ulplab/meter/kernel_options.h"
#include "ulplab/score/subject.h"

namespace ulplab::meter {

inline constexpr int64_t kLongestRow = int64_t{1} << 20;

// The rows of a candidate whose kernel or function is one of whole rows.
struct RowSetting {
  uint64_t length = 0;
  std::string eps;              // as the user typed it
  bool one_output = false;      // for each row, and not one for each element
  std::vector<double> gamma{};  // as in exact::RowFunction
  std::vector<double> beta{};

  uint64_t outputs() const { return one_output ? 1 : length; }
};

// A subject in one dtype, with its name and the function that it should compute.
struct Candidate {
  kernels::Kernel kernel;  // its program is empty unless the subject is one
  KernelOptions options;   // without a target if the subject is not simulated
  int arity = 1;
  std::shared_ptr<const score::Subject> subject{};
  std::optional<RowSetting> rows{};
  std::shared_ptr<const language::Source> source{};  // of a kernel file
  bool is_file = false;                              // whether its name is a path from options.folder
  std::vector<std::string> warnings{};               // for the user, each a line that starts with its place

  bool is_simulated() const { return options.target != nullptr; }
  std::optional<lower::Cost> cost() const { return subject->cost(); }
  std::vector<std::string> assumed() const { return subject->assumed(); }
  score::RunnerFactory runners(ir::AssumedRounding rounding = ir::AssumedRounding::nearest,
                               bool mpfr_only = false) const;
  score::Scoring scoring(const Coverage& coverage) const;
  exact::RowFunction row_function() const;
  // A runner is given a multiple of this many inputs, except at the end.
  size_t launch_length() const;
  // Throws if the subject is not a program.
  const lower::Lowered& lowered() const;
};

// "one input" or "three inputs".
std::string arity_text(int arity);

// Throws if the function has more inputs than the subject of this name.
void check_arity(const exact::Expression& function, std::string_view name, int arity);

// The rows that the options give to a subject of this name, or nothing unless it is `over_rows`. It puts the
// default row in its place in the options. Throws if the options and the subject do not agree.
std::optional<RowSetting> rows_for(std::string_view name, const exact::Expression& function, bool over_rows,
                                   KernelOptions& options);

// Lowers a kernel onto the target. Throws Unsupported if the target cannot run it.
Candidate prepare(kernels::Kernel kernel, const KernelOptions& options,
                  std::shared_ptr<const language::Source> source = {});

// The candidate's program as a .ulp file that gives the same bits and cycles with the same options.
language::Source written_out(const Candidate& candidate);

}  // namespace ulplab::meter
