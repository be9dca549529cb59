// ulplab._core. The Python files beside it turn arrays into bit patterns and keywords into options.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "cli/dump_options.h"
#include "python/arrays.h"
#include "python/call.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/base/version.h"
#include "ulplab/request/operator_candidate.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/report/cells.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::cli {

Command choose_command();
Command fit_command();
Command measure_command();
Command run_command();

}  // namespace ulplab::cli

namespace ulplab::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

template <class T>
using Array = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Inputs = std::vector<Array<const Bits>>;
using Given = std::map<std::string, std::vector<std::string>>;

const cli::Command& command_named(const std::string& name) {
  static const std::vector all = {cli::choose_command(), cli::fit_command(), cli::measure_command(),
                                  cli::run_command()};
  const cli::Command* command = find_named(all, name);
  if (command == nullptr) throw Error(unknown_name("command", name, names_of(all)));
  return *command;
}

std::map<std::string, cli::Option::Takes> options_of(const std::string& command) {
  std::map<std::string, cli::Option::Takes> options;
  for (const cli::Option& option : command_named(command).options) options[option.name] = option.takes;
  return options;
}

template <class T>
std::span<T> span_of(const Array<T>& array, const Inputs& inputs) {
  if (array.size() != inputs.at(0).size()) fail("the arrays differ in length");
  return {array.data(), array.size()};
}

Operands operands_of(const Inputs& inputs) {
  return {span_of(inputs.at(0), inputs),
          inputs.size() > 1 ? span_of(inputs[1], inputs) : std::span<const Bits>()};
}

void check_arity(std::string_view name, int arity, const Inputs& inputs) {
  if (arity == std::ssize(inputs)) return;
  fail("{} has {}", in_quotes(name),
       arity == 1 ? "one input, so give x alone" : "two inputs, so give x and y");
}

Candidate candidate_to_run(const cli::Arguments& arguments, Call& call) {
  const std::vector<KernelOptions> all_options = cli::builds_of(arguments);
  if (all_options.size() != 1) fail("run takes one target, not a list");
  KernelOptions options = all_options[0];
  options.needs_function = false;
  options.warn = [&call](const std::string& message) { call.messages.push_back(message); };
  const std::string kernel = arguments.value("KERNEL").value_or("");
  std::vector<Candidate> candidates = prepare(kernel, options);
  if (candidates.size() != 1)
    fail("{} names {} kernels; give one value to each parameter", in_quotes(kernel), candidates.size());
  return std::move(candidates[0]);
}

// The command line that would give the same, for the footer of a page.
std::vector<std::string> words_of(const cli::Command& command, const cli::Arguments& arguments) {
  std::vector<std::string> words = {"ulplab", command.name};
  for (const cli::Option& option : command.options) {
    if (option.name == "--format") continue;
    for (const std::string& value : arguments.values(option.name)) {
      if (option.name.starts_with("--")) words.push_back(option.name);
      if (option.takes != cli::Option::Takes::nothing) words.push_back(value);
    }
  }
  return words;
}

// What a function of the module does while other Python threads run.
void without_gil(Call& call, const std::function<void()>& work) {
  const nb::gil_scoped_release release;
  const DefaultFloatEnvironment environment;
  const Serving serving(call);
  work();
}

void run_command(Call& call, const std::string& name, const Given& given) {
  without_gil(call, [&] {
    const cli::Command& command = command_named(name);
    command.run({words_of(command, {{}, given}), given});
  });
}

void run_kernel(Call& call, const Given& given, const Inputs& inputs, const std::vector<uint64_t>& shape,
                const Array<Bits>& got) {
  without_gil(call, [&] {
    const cli::Arguments arguments{{}, given};
    const Candidate candidate = candidate_to_run(arguments, call);
    check_arity(candidate.kernel.source, candidate.arity, inputs);
    cli::print_warnings(candidate.warnings);
    warn_of_other_rows(candidate, shape);
    const Subject subject = candidate.subject(AssumedRounding::nearest, cli::coverage_of(arguments).mpfr_only);
    cli::with_progress(arguments, got.size(), [&](const Execution& execution) {
      run_on(subject, launch_length(candidate), operands_of(inputs), span_of(got, inputs), execution);
    });
  });
}

// `given` has the dtype, the function and perhaps the threads.
void with_function(Call& call, const Given& given, const Inputs& inputs,
                   const std::function<void(const Expression&, Format, const Execution&)>& work) {
  without_gil(call, [&] {
    const cli::Arguments arguments{{}, given};
    const Expression function = parse_expression(arguments.value("--function").value_or(""));
    check_arity(function.text, function.arity, inputs);
    const Format format = format_of(parse_dtype(arguments.value("--dtype").value_or("")));
    cli::with_progress(arguments, inputs.at(0).size(),
                       [&](const Execution& execution) { work(function, format, execution); });
  });
}

void reference(Call& call, const Given& given, const Inputs& inputs, const Array<Bits>& want) {
  with_function(call, given, inputs, [&](const Expression& function, Format format, const auto& execution) {
    round_correctly(function, format, operands_of(inputs), span_of(want, inputs), execution);
  });
}

void judge_outputs(Call& call, const Given& given, const Inputs& inputs, const Array<const Bits>& got,
                   double max_ulp, const Array<Bits>& want, const Array<double>& ulp,
                   const Array<uint8_t>& fault, const Array<bool>& over) {
  with_function(call, given, inputs, [&](const Expression& function, Format format, const auto& execution) {
    judge(function, format, operands_of(inputs), span_of(got, inputs), max_ulp,
          {span_of(want, inputs), span_of(ulp, inputs), span_of(fault, inputs), span_of(over, inputs)},
          execution);
  });
}

std::vector<std::string_view> fault_names() {
  std::vector<std::string_view> names(kFaults.size());
  std::ranges::transform(kFaults, names.begin(), [](Fault fault) { return name_of(fault); });
  return names;
}

// Those of every built-in.
std::vector<std::string> parameter_names() {
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes())
    std::ranges::copy(names_of(recipe.parameters), std::back_inserter(names));
  return names;
}

void define(nb::module_& module) {
  module.attr("__version__") = version();
  module.attr("FAULTS") = fault_names();
  module.attr("PARAMETERS") = parameter_names();
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);

  nb::enum_<cli::Option::Takes>(module, "Takes")
      .value("NOTHING", cli::Option::Takes::nothing)
      .value("ONE", cli::Option::Takes::one)
      .value("SEVERAL", cli::Option::Takes::several);
  nb::class_<Call>(module, "Call", nb::is_final())
      .def(nb::init<>())
      .def("cancel", [](Call& call) { call.stop.request_stop(); })
      .def_ro("result", &Call::result)
      .def_ro("messages", &Call::messages);

  module.def("options_of", options_of, "command"_a);
  module.def("unknown_name", unknown_name, "kind"_a, "name"_a, "known"_a);
  module.def(
      "value_text",
      [](std::string_view dtype, Bits bits) { return value_and_bits(parse_dtype(dtype), bits); }, "dtype"_a,
      "bits"_a);
  module.def("run_command", run_command, "call"_a, "name"_a, "given"_a);
  // An array that was converted would be a copy, and what is written to it would be lost.
  module.def("run_kernel", run_kernel, "call"_a, "given"_a, "inputs"_a, "shape"_a, "got"_a.noconvert());
  module.def("reference", reference, "call"_a, "given"_a, "inputs"_a, "want"_a.noconvert());
  module.def("judge", judge_outputs, "call"_a, "given"_a, "inputs"_a, "got"_a, "max_ulp"_a,
             "want"_a.noconvert(), "ulp"_a.noconvert(), "fault"_a.noconvert(), "over"_a.noconvert());
}

}  // namespace
}  // namespace ulplab::python

NB_MODULE(_core, module) { ulplab::python::define(module); }
