#include "ulplab/request/prepare.h"

#include <cmath>
#include <utility>

#include "ulplab/ascendc/operator.h"
#include "ulplab/base/error.h"
#include "ulplab/number/value_text.h"

namespace ulplab::request {
namespace {

// Fills in what the options leave open from the kernel file's own lines.
meter::KernelOptions with_defaults(meter::KernelOptions options, const ascendc::OperatorFiles& files) {
  try {
    for (const auto& [key, value] : files.defaults) {
      if (key == "function" && !options.function) options.function = value;
      if (key == "dtype" && std::exchange(options.dtype_is_default, false))
        options.dtype = parse_dtype(value);
      if (key == "out_dtype" && !options.out_dtype) options.out_dtype = parse_result_type(value);
      if (key == "target" && options.target_is_default)
        options.target =
            std::make_shared<target::Target>(target::load_target(value, files.kernel.parent_path()));
    }
  } catch (const Error& error) {
    fail("{}: {}", printable(files.kernel.string()), error.what());
  }
  return options;
}

void check_rows(const meter::KernelOptions& options, const meter::RowFunction* rows) {
  const score::LaunchOptions& launch = options.launch;
  if (rows != nullptr && !launch.row)
    fail("{} needs the length of a row, as in {}", rows->name, option_text("row", "1024"));
  if (launch.eps && !launch.row)
    fail("{} is for an operator over rows; give {} too, or pass it with {} or {}", option_text("eps"),
         option_text("row"), option_text("attr"), option_text("tiling"));
  if (launch.row && options.function && rows == nullptr)
    fail("{} is for a function of rows, such as layernorm, not {}", option_text("row"),
         in_quotes(*options.function));
  const double eps = parse_real(kFp32, ascendc::eps_of(launch));
  if (!(eps >= 0) || std::isinf(eps))
    fail("{} takes a finite number from 0, not {}", option_text("eps"), in_quotes(ascendc::eps_of(launch)));
}

void check_inputs(const std::string& name, const std::vector<std::string>& inputs,
                  const exact::Expression& function) {
  const auto counted = [](size_t count) { return std::array{"no", "one", "two", "three", "four"}.at(count); };
  if (function.arity > std::ssize(inputs))
    fail("function {} has {} inputs, and {} has {} to sweep", in_quotes(function.text),
         counted(function.arity), printable(name), counted(inputs.size()));
  if (function.arity < std::ssize(inputs))
    fail("{} has {} inputs ({}), and function {} has {}; fix {}, as in {}, or give the roles with {}",
         printable(name), counted(inputs.size()), printable(join(inputs, ", ")), in_quotes(function.text),
         counted(function.arity), std::ssize(inputs) == function.arity + 1 ? "the other" : "the others",
         option_text("bind", printable(inputs.back()) + "=1"), option_text("args"));
}

}  // namespace

meter::Candidate prepare_operator(std::string_view kernel_string, const meter::KernelOptions& given) {
  const std::string name(trim(kernel_string));
  ascendc::OperatorFiles files = ascendc::find_operator(name, given.folder);
  meter::Candidate candidate{
      .kernel = {name, {}, {}, {}}, .options = with_defaults(given, files), .is_file = true};
  meter::KernelOptions& options = candidate.options;
  if (!options.function && options.needs_function)
    fail("say what {} should compute, as in {}", in_quotes(name), option_text("function", "sinh"));
  const meter::RowFunction* rows = meter::find_row_function(options.function.value_or(""));
  check_rows(options, rows);
  exact::Expression& function = candidate.kernel.function;
  function = rows != nullptr ? exact::Expression{std::string(rows->name), 1, {}}
                             : exact::parse_expression(options.function.value_or("x"));

  const auto subject = std::make_shared<ascendc::Operator>(
      ascendc::Request{std::move(files), options.launch, options.target, options.modes,
                       options.dtype_is_default ? std::nullopt : std::optional(options.dtype), options.folder,
                       options.warn, options.out_dtype},
      options.warn, options.names_from_folder);
  const std::vector<std::string> inputs = subject->inputs();
  // As in a kernel file, the function that an operator names for itself may leave an input unused.
  if (given.function || function.arity > std::ssize(inputs)) check_inputs(name, inputs, function);
  candidate.arity = static_cast<int>(inputs.size());
  candidate.subject = subject;
  options.dtype = subject->dtype();
  if (subject->out_dtype() != options.dtype) options.out_dtype = subject->out_dtype();
  options.tile = subject->cost()->tile_elements;
  options.dtype_is_default = options.target_is_default = false;
  if (rows != nullptr && options.needs_function)
    candidate.rows = {rows, static_cast<uint64_t>(*options.launch.row), ascendc::eps_of(options.launch),
                      subject->affine(ascendc::Affine::gamma), subject->affine(ascendc::Affine::beta)};
  return candidate;
}

}  // namespace ulplab::request
