#include <algorithm>

#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/meter/fitted.h"
#include "ulplab/report/fit_report.h"

namespace ulplab::cli {
namespace {

// The position of the option's value among the words. The first is the default.
size_t one_of(const Arguments& arguments, const std::string& option, const std::vector<std::string>& words) {
  const std::string word = lower_case(trim(arguments.value(option).value_or(words[0])));
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) throw Error(unknown_name(option + " value", word, words));
  return found - words.begin();
}

FitProblem problem_of(const Arguments& arguments) {
  FitProblem problem{parse_expression(*arguments.value("EXPR"))};
  const auto range = arguments.value("--range");
  if (!range) fail("fit needs --range LO:HI, as in --range -ln2/2:ln2/2");
  const std::vector<std::string> ends = split(*range, ":");
  if (ends.size() != 2 || ends[0].empty() || ends[1].empty())
    fail("range {} is not LO:HI, as in 1:2 or -ln2/2:ln2/2", in_quotes(*range));
  problem.lo = constant_of("the range's end", ends[0]);
  problem.hi = constant_of("the range's end", ends[1]);
  problem.method = static_cast<FitMethod>(one_of(arguments, "--method", {"remez", "taylor"}));
  problem.relative = one_of(arguments, "--error", {"rel", "abs"}) == 0;
  problem.terms = static_cast<Terms>(one_of(arguments, "--terms", {"all", "odd", "even"}));
  if (const auto pins = arguments.value("--pin")) {
    for (const std::string& pin : split(*pins, ",")) problem.pinned.push_back(constant_of("--pin", pin));
  }
  if (const auto type = arguments.value("--coefficients")) problem.coefficients = parse_dtype(*type);
  if (const auto about = arguments.value("--about")) problem.about = constant_of("--about", *about);
  return problem;
}

KernelOptions kernel_options_of(Arguments arguments, const FitProblem& problem) {
  if (!arguments.has("--dtype") && problem.coefficients)
    arguments.given["--dtype"] = arguments.values("--coefficients");
  const std::vector<KernelOptions> all_options = builds_of(arguments);
  if (all_options.size() > 1)
    fail("fit takes one dtype and one target; paste its line into a kernel and measure that on several");
  return all_options[0];
}

int run_fit(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const FitProblem problem = problem_of(arguments);
  const KernelOptions options = kernel_options_of(arguments, problem);
  Coverage coverage = coverage_of(arguments);
  threads_of(arguments);  // a mistake in it is an error, where one in measuring is a warning
  if (arguments.has("--degree") == arguments.has("--max-error"))
    fail("fit needs either --degree N, or --max-error E for the least degree");
  const auto degree = arguments.value("--degree");
  const double limit = degree ? kInfinity : error_limit("--max-error", *arguments.value("--max-error"));
  const Fit fit =
      degree ? fit_of_degree(problem, static_cast<int>(whole_number("--degree", *degree, 0, kLargestDegree)))
             : fit_within(problem, limit);

  std::optional<Result> measured;
  try {
    coverage.ranges = {range_of(problem, options.dtype)};
    const Candidate candidate = candidate_of(problem, fit, options);
    with_progress(arguments, work_of(candidate, coverage),
                  [&](const Execution& execution) { measured = measure(candidate, coverage, execution); });
  } catch (const Error& error) {
    print_message(fmt::format("warning: the polynomial is not measured: {}", error.what()));
  }
  print_result(report_fit(problem, fit, measured, style));
  if (fit.max_error <= limit) return 0;
  print_message(fmt::format("no degree was found that reaches {}; the most accurate, degree {}, is shown",
                            limit, fit.degree()));
  return 1;
}

}  // namespace

Command fit_command() {
  return {"fit", "Fit a polynomial to a function",
          all_of({{{"EXPR", "", "A function of x: exp, or 'log(1+x)'"},
                   {"--range", "LO:HI", "Where to fit it; the ends may be expressions, as in -ln2/2:ln2/2"},
                   {"--degree", "N", "The highest power, up to 24"},
                   {"--max-error", "E", "In place of --degree: the least degree with this error"},
                   {"--method", "remez|taylor", "The minimax polynomial (the default), or Taylor's"},
                   {"--about", "X", "Taylor's centre (default 0 if the range holds it, or else its middle)"},
                   {"--error", "rel|abs", "Relative (the default) or absolute error"},
                   {"--terms", "all|odd|even", "The powers to use"},
                   {"--pin", "C,...", "Fixed coefficients for the lowest of those powers"},
                   {"--coefficients", "TYPE", "Search among fp16, bf16 or fp32 numbers (default: doubles)"},
                   {"--dtype", "TYPE", "The dtype to measure in (default: that of --coefficients, or fp32)"}},
                  unit_options(),
                  {{"--sample", "N", "Measure on edges and N seeded inputs, in place of every input"},
                   flag("--ignore-subnormals", "Skip inputs that are subnormal or whose result is")},
                  execution_options(),
                  {format_option()}}),
          run_fit};
}

}  // namespace ulplab::cli
