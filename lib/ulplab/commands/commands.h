#pragma once

#include "ulplab/fit/fit.h"
#include "ulplab/meter/compare.h"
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

// The candidates of a command that takes single inputs. The first input may give the length of a row.
std::vector<meter::Candidate> candidates_for_input(const std::vector<std::string>& kernels,
                                                   const std::string& first_input, request::Request request);

// Each input is as parse_input() or parse_rows() takes it, or is "worst".
Report explain_inputs(const std::vector<meter::Candidate>& candidates, const std::vector<std::string>& inputs,
                      const request::Request& request, const FrontEnd& front_end);

// The files that an option names. Both throw if it is not given.
std::vector<std::string> required_files(const request::Request& request, std::string_view option);
std::vector<dump::DumpName> dumps_named_by(const request::Request& request, std::string_view option);

// Scores the files that the options input and got name.
meter::Comparison compare_files(const request::Request& request, const FrontEnd& front_end);

// In the form that the option `as` names.
Report show_kernels(const std::vector<std::string>& kernels, const request::Request& request,
                    const FrontEnd& front_end);

struct CheckRun {
  Report report{};
  bool passed = false;
  std::optional<render::OutputFormat> format{};  // that the check file asks for
};

// It also writes the files that the options update_baseline and junit name.
CheckRun run_checks(const std::string& path, const request::Request& request, const FrontEnd& front_end);

}  // namespace ulplab::commands
