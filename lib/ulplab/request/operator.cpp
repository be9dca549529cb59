#include "ulplab/request/prepare.h"

#include <utility>

#include "ulplab/ascendc/operator.h"
#include "ulplab/base/error.h"
#include "ulplab/exact/functions.h"

namespace ulplab::request {
namespace {

// Fills in what the options leave open from the kernel file's own lines.
meter::KernelOptions with_defaults(meter::KernelOptions options, const ascendc::OperatorFiles& files) {
  try {
    for (const auto& [key, value] : files.defaults) {
      // A matrix product is scored on its diagonal, and run writes all of it.
      if (key == "function" && !options.function && (options.needs_function || value != "matmul"))
        options.function = value;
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
         ascendc::ones_for({inputs.begin() + function.arity, inputs.end()}), option_text("args"));
}

// The length of a row where the user gives none: the last dimension of the launch, or else a usual one.
int64_t guessed_row(const score::LaunchOptions& launch, const exact::Expression& function) {
  const Words sizes = split(lower_case(launch.length.value_or("")), "x");
  const int64_t last = sizes.size() > 1 ? parse_integer(sizes.back()).value_or(0) : 0;
  return last > 0 ? last : function.arity == 2 && is_one_a_row(function) ? 64 : 1024;
}

ascendc::FunctionForm form_of(const meter::Candidate& candidate, bool row_is_guess) {
  if (!candidate.options.function) return {};
  const exact::Expression& function = candidate.kernel.function;
  const bool one_output = candidate.rows && candidate.rows->one_output;
  const bool has_exp = std::ranges::any_of(function.nodes, [](const exact::Expression::Node& node) {
    return node.function != nullptr && node.function->name.starts_with("exp");
  });
  const bool is_product = has_item(Words{"dot", "matmul", "row_sum(x*y)"}, function.text);
  return {.arity = function.arity,
          .one_output = one_output,
          .is_norm = !one_output && !has_exp,
          .is_scored = candidate.options.needs_function,
          .is_product = is_product,
          .row_is_guess = row_is_guess};
}

}  // namespace

meter::Candidate prepare_operator(std::string_view kernel_string, const meter::KernelOptions& given) {
  const std::string name(trim(kernel_string));
  ascendc::OperatorFiles files = ascendc::find_operator(name, given.folder);
  meter::Candidate candidate{
      .kernel = {name, {}, {}, {}}, .options = with_defaults(given, files), .is_file = true};
  meter::KernelOptions& options = candidate.options;
  if (options.target->is_scheduled())
    fail(
        "{} is an Ascend C operator, and {} runs no Ascend C; give an Ascend target, or write the kernel as "
        "a .ulp file",
        in_quotes(name), printable(options.target->name));
  if (!options.function && options.needs_function)
    fail("say what {} should compute, as in {}", in_quotes(name), option_text("function", "sinh"));
  const exact::Expression& function = candidate.kernel.function =
      exact::parse_expression(options.function.value_or("x"));
  if (options.launch.eps && !options.launch.row && !function.over_rows())
    fail("{} is for an operator over rows; give {} too, or pass it with {} or {}", option_text("eps"),
         option_text("row"), option_text("attr"), option_text("tiling"));
  if (options.target->is_like_950()) files = ascendc::find_operator(name, given.folder, true);
  const bool row_is_guess = function.over_rows() && !options.launch.row && !options.default_row;
  if (row_is_guess) options.default_row = guessed_row(options.launch, function);
  candidate.rows = rows_for(
      name, function, options.function ? function.over_rows() : options.launch.row.has_value(), options);

  ascendc::Request request{std::move(files),
                           options.launch,
                           options.target,
                           options.modes,
                           options.dtype_is_default ? std::nullopt : std::optional(options.dtype),
                           options.folder,
                           options.warn,
                           options.out_dtype,
                           form_of(candidate, row_is_guess)};
  auto subject = std::make_shared<ascendc::Operator>(request, options.warn, options.names_from_folder);
  // The rows of the input say what a host's output of another shape is made from.
  if (const int64_t last = given.default_row.value_or(0); subject->reshapes() && request.files.host_folder &&
                                                          !request.launch.length && !request.launch.row &&
                                                          last > 1 && request.form.arity == 1) {
    request.launch.length = fmt::format("{}x{}", std::max<int64_t>(16384 / last, 1), last);
    request.length_from = "the input's rows";
    subject = std::make_shared<ascendc::Operator>(request, options.warn, options.names_from_folder);
  }
  if (candidate.rows) candidate.rows->length = *(options.launch.row = subject->row());
  const std::vector<std::string> inputs = subject->inputs();
  // As in a kernel file, the function that an operator names for itself may leave an input unused.
  if (given.function || function.arity > std::ssize(inputs)) check_inputs(name, inputs, function);
  candidate.arity = static_cast<int>(inputs.size());
  candidate.subject = subject;
  options.dtype = subject->dtype();
  if (subject->out_dtype() != options.dtype) options.out_dtype = subject->out_dtype();
  options.tile = subject->cost()->tile_elements;
  options.dtype_is_default = options.target_is_default = false;
  if (candidate.rows && options.needs_function && request.form.is_norm) {
    candidate.rows->gamma = subject->affine(ascendc::Affine::gamma);
    candidate.rows->beta = subject->affine(ascendc::Affine::beta);
  }
  return candidate;
}

}  // namespace ulplab::request
