#include "ulplab/request/operator_candidate.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "ulplab/ascendc/operator.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/meter/rows.h"
#include "ulplab/number/value_text.h"

namespace ulplab {
namespace {

// What the kernel file's own lines give, where the build leaves it open.
KernelOptions with_defaults(KernelOptions options, const ascendc::OperatorFiles& files) {
  try {
    for (const auto& [key, value] : files.defaults) {
      if (key == "function" && !options.function) options.function = value;
      if (key == "dtype" && std::exchange(options.dtype_is_default, false)) options.dtype = parse_dtype(value);
      if (key == "target" && options.target_is_default)
        options.target = std::make_shared<Target>(load_target(value, files.kernel.parent_path()));
    }
  } catch (const Error& error) {
    fail("{}: {}", printable(files.kernel.string()), error.what());
  }
  return options;
}

void check_rows(const KernelOptions& options, bool rows) {
  const LaunchOptions& launch = options.launch;
  if (rows && !launch.row) fail("{} needs the length of a row, as in --row 1024", kRowFunction);
  if (launch.eps && !launch.row)
    fail("--eps is for an operator over rows; give --row too, or pass it with --attr or --tiling");
  if (launch.row && options.function && !rows)
    fail("--row is for --function {}, not {}", kRowFunction, in_quotes(*options.function));
  if (!launch.eps) return;
  const double eps = parse_real(kFp32, *launch.eps);
  if (!(eps >= 0) || std::isinf(eps))
    fail("--eps takes a finite number from 0, not {}", in_quotes(*launch.eps));
}

void check_arity(const std::string& name, const std::vector<std::string>& inputs,
                 const Expression& function) {
  if (function.arity > std::ssize(inputs))
    fail("function {} has two inputs, and {} has one to sweep", in_quotes(function.text), printable(name));
  if (function.arity < std::ssize(inputs)) {
    fail(
        "{} has two inputs ({}), and function {} has one; fix the other, as in --bind {}=1, or give the "
        "roles with --args",
        printable(name), printable(join(inputs, ", ")), in_quotes(function.text), printable(inputs.back()));
  }
}

}  // namespace

Candidate prepare_operator(std::string_view kernel_string, const KernelOptions& given) {
  const std::string name(trim(kernel_string));
  ascendc::OperatorFiles files = ascendc::find_operator(name, given.folder);
  Candidate candidate{{name, {}, {}, {}}, with_defaults(given, files)};
  KernelOptions& options = candidate.options;
  if (!options.function && options.needs_function)
    fail("say what {} should compute with --function, as in --function sinh", in_quotes(name));
  const bool rows = options.function && is_row_function(*options.function);
  check_rows(options, rows);
  candidate.kernel.function = parse_expression(rows ? "x" : options.function.value_or("x"));
  if (rows) candidate.kernel.function.text = kRowFunction;
  candidate.op = std::make_shared<ascendc::Operator>(
      ascendc::Request{std::move(files), options.launch, options.target, options.modes,
                       options.dtype_is_default ? std::nullopt : std::optional(options.dtype), options.folder},
      options.warn);
  const std::vector<std::string> inputs = candidate.op->inputs();
  // As in a kernel file, the function that an operator names for itself may leave an input unused.
  if (given.function || candidate.kernel.function.arity > std::ssize(inputs))
    check_arity(name, inputs, candidate.kernel.function);
  candidate.arity = static_cast<int>(inputs.size());
  candidate.cost = candidate.op->cost();
  options.dtype = candidate.op->plan().dtype;
  options.tile = candidate.cost->tile_elements;
  return candidate;
}

void refuse_rows(const Candidate& candidate) {
  if (scores_rows(candidate))
    fail("{} is a function of a whole row, so only measure and check score it", kRowFunction);
}

void require_elementwise(const Candidate& candidate) {
  refuse_rows(candidate);
  if (candidate.op) candidate.op->require_elementwise();
}

void warn_of_other_rows(const Candidate& candidate, std::span<const uint64_t> shape) {
  const KernelOptions& options = candidate.options;
  if (!candidate.op || !options.warn || options.launch.length || options.launch.row || shape.size() < 2) return;
  const std::vector<int64_t>& launched = candidate.op->setup().shape;
  if (std::cmp_equal(shape.back(), launched.back()) || candidate.op->is_elementwise()) return;
  options.warn(fmt::format(
      "warning: the operator's outputs depend on their position, and it is launched with the shape {}, "
      "not the input's; pass --length {}",
      fmt::join(launched, "x"), fmt::join(shape, "x")));
}

size_t launch_length(const Candidate& candidate) { return candidate.op ? candidate.op->plan().length : 1; }

}  // namespace ulplab
