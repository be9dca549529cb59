#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/commands/commands.h"
#include "ulplab/meter/fitted.h"

namespace ulplab::commands {
namespace {

// A fit that misses its limit, or has no correct bit, is measured only where that takes a moment.
constexpr uint64_t kMostInputsOfAFailure = uint64_t{1} << 24U;

fit::FitProblem problem_of(const std::string& function, const request::Request& request) {
  fit::FitProblem problem{exact::parse_expression(function)};
  require_elementwise(problem.function);
  const auto range = request.text("range");
  if (!range)
    fail("fit needs {}, as in {}", option_text("range", "LO:HI"), option_text("range", "-ln2/2:ln2/2"));
  const std::vector<std::string> ends = split(*range, ":");
  if (ends.size() != 2 || ends[0].empty() || ends[1].empty())
    fail("range {} is not LO:HI, as in 1:2 or -ln2/2:ln2/2", in_quotes(*range));
  problem.lo = fit::constant_of("the range's end", ends[0]);
  problem.hi = fit::constant_of("the range's end", ends[1]);
  problem.method = request.text("method") == "taylor" ? fit::FitMethod::taylor : fit::FitMethod::remez;
  if (const auto weight = request.text("weight")) {
    try {
      problem.weight = exact::parse_expression(*weight);
    } catch (const Error& error) {
      fail("{}: {}", option_text("weight"), error.what());
    }
  }
  const std::string kind = request.text("error").value_or(problem.weight ? "abs" : "rel");
  if (kind != "rel") problem.error = kind == "abs" ? fit::ErrorKind::absolute : fit::ErrorKind::ulp;
  const auto terms = request.text("terms");
  problem.terms = terms == "odd" ? fit::Terms::odd : terms == "even" ? fit::Terms::even : fit::Terms::all;
  if (const auto pins = request.text("pin")) {
    for (const std::string& pin : split(*pins, ","))
      problem.pinned.push_back(fit::constant_of(option_text("pin"), pin));
  }
  if (const auto type = request.text("coefficients")) problem.coefficients = parse_float_type(*type);
  if (const auto about = request.text("about"))
    problem.about = fit::constant_of(option_text("about"), *about);
  return problem;
}

// Reads N or N/M.
fit::Degree degree_of(const std::string& text) {
  const Words parts = split(text, "/");
  const auto part = [&](size_t index) {
    char* stop = nullptr;
    const double number = std::strtod(parts[index].c_str(), &stop);
    if (parts.size() > 2 || parts[index].empty() || *stop != '\0' || number != std::floor(number) ||
        number < 0 || number > fit::kLargestDegree)
      fail("{} takes a whole number from 0 to {}, or two for a rational function, as in 3/2, not {}",
           option_text("degree"), fit::kLargestDegree, in_quotes(text));
    return static_cast<int>(number);
  };
  return {part(0), parts.size() > 1 ? part(1) : 0};
}

}  // namespace

Fitted fit_function(const std::string& function, request::Request request, const FrontEnd& front_end) {
  Fitted fitted{problem_of(function, request)};
  const fit::FitProblem& problem = fitted.problem;
  if (request.dtypes.empty() && problem.coefficients) request.dtypes = {*problem.coefficients};
  const meter::KernelOptions options = request.only_variant("fit measures its result once");
  if (is_byte(options.dtype))
    fail("fit measures its result in {}, not in {}; fit in fp32, and measure a kernel file with {}",
         type_choices(float_types()), name_of(options.dtype), option_text("dtype", name_of(options.dtype)));
  fitted.problem.dtype = options.dtype;
  std::optional<fit::Degree> degree;
  if (const auto text = request.text("degree")) degree = degree_of(*text);
  const auto max_error = request.text("max_error");
  const bool rational = degree && degree->denominator > 0;
  if (max_error.has_value() == degree.has_value() && !rational)
    fail("fit needs either {}, or {} for the least degree; the two go together only with {}",
         option_text("degree", "N"), option_text("max_error", "E"), option_text("degree", "N/M"));
  const double limit = max_error ? std::strtod(max_error->c_str(), nullptr) : exact::kInfinity;
  if (degree) {
    fitted.fit = max_error ? fit_within(problem, limit, *degree) : fit_of_degree(problem, *degree);
  } else {
    fitted.fit = fit_within(problem, limit);
  }
  fitted.meets_limit = fitted.fit.max_error <= limit;
  if (!fitted.meets_limit)
    options.warn(fmt::format("no degree was found that reaches {}; the most accurate, degree {}, is shown",
                             limit, fitted.fit.degree().text()));
  try {
    request.coverage.ranges = {meter::range_of(problem, options.dtype)};
    const meter::Candidate candidate = candidate_of(problem, fitted.fit, options);
    const uint64_t work = work_of(candidate, request.coverage);
    if ((!fitted.meets_limit || fitted.fit.has_no_bit) && !request.coverage.sample &&
        work > kMostInputsOfAFailure)
      fail("it {}, and the range has {} inputs; give {} to measure it on some",
           fitted.meets_limit ? "has no correct bit" : "misses the limit", with_commas(work),
           option_text("sample", "N"));
    front_end.with_progress(work, [&](const score::Execution& execution) {
      fitted.measured = measure(candidate, request.coverage, execution);
    });
  } catch (const Error& error) {
    options.warn(fmt::format("warning: the {} is not measured: {}",
                             rational ? "rational function" : "polynomial", error.what()));
  }
  return fitted;
}

}  // namespace ulplab::commands
