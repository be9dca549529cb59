#pragma once

#include "ulplab/fit/fit.h"
#include "ulplab/report/optimize_report.h"
#include "ulplab/request/options.h"
#include "ulplab/search/choose.h"

// The work of the commands that the command line and Python both offer. They print nothing, and give their
// warnings to request.kernel.warn.

namespace ulplab::commands {

// What a front end does around the work.
struct FrontEnd {
  std::vector<std::string> command{};  // the words of the command line, which a page shows
  // Runs work that reports `total` inputs to Execution::progress, so that it can be watched or stopped.
  std::function<void(uint64_t total, const std::function<void(const score::Execution&)>& work)>
      with_progress{};
  // Is told of each candidate before it runs, since a user's own code may crash.
  std::function<void(const meter::Candidate&)> before_running = [](const meter::Candidate&) {};
  optimizer::Observer observer{};
};

// What a command prints, in any format.
using Report = std::function<std::string(const report::Style&)>;

// These two also write the files that the options plot, html and trace name.
std::vector<meter::Result> measure_kernels(const std::vector<std::string>& kernels,
                                           const request::Request& request, const FrontEnd& front_end);
std::vector<search::Choice> choose_kernels(const std::string& kernel, const request::Request& request,
                                           const FrontEnd& front_end);

// It writes the best kernel to the file that the option output names.
report::Optimized optimize_kernel(const std::string& subject, const request::Request& request,
                                  const FrontEnd& front_end);

struct Fitted {
  fit::FitProblem problem;
  fit::Fit fit{};
  std::optional<meter::Result> measured{};  // empty if the target cannot run the polynomial
  bool meets_limit = true;
};

Fitted fit_function(const std::string& function, request::Request request, const FrontEnd& front_end);

struct CheckRun {
  Report report{};
  bool passed = false;
  std::optional<render::OutputFormat> format{};  // that the check file asks for
};

// It also writes the files that the options update_baseline and junit name.
CheckRun run_checks(const std::string& path, const request::Request& request, const FrontEnd& front_end);

}  // namespace ulplab::commands
