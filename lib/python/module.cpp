// ulplab._core. The Python files beside it turn arrays into bit patterns and keywords into options.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "python/arrays.h"
#include "ulplab/base/error.h"
#include "ulplab/base/stop.h"
#include "ulplab/base/version.h"
#include "ulplab/commands/commands.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/meter/row_set.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/choose_report.h"
#include "ulplab/report/json.h"
#include "ulplab/report/reports.h"
#include "ulplab/request/prepare.h"

namespace ulplab::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using commands::FrontEnd;
using report::Json;
using request::Request;

template <class T>
using Array = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Inputs = std::vector<Array<const Bits>>;
using Shape = std::vector<uint64_t>;
using Given = std::map<std::string, std::vector<std::string>>;

// One call from Python: its warnings so far, and whether Python still waits for it.
struct Call {
  std::stop_source stop;
  std::vector<std::string> messages;
};

enum class Takes { nothing, one, several };

request::Use use_of(const std::string& command) {
  const std::map<std::string, request::Use> uses = {{"choose", request::kChoose},
                                                    {"fit", request::kFit},
                                                    {"measure", request::kMeasure},
                                                    {"optimize", request::kOptimize},
                                                    {"run", request::kRun}};
  return uses.at(command);
}

std::map<std::string_view, Takes> keywords_of(const std::string& command) {
  std::map<std::string_view, Takes> keywords;
  for (const request::Option& option : options_of(use_of(command)))
    keywords[option.name] = option.kind == request::Option::Kind::flag ? Takes::nothing
                            : option.repeats()                         ? Takes::several
                                                                       : Takes::one;
  return keywords;
}

// The value that Python's json module would read from this JSON's text.
nb::object to_python(const Json& json) {
  if (json.is_object()) {
    nb::dict dict;
    for (const auto& item : json.items()) dict[to_python(item.key())] = to_python(item.value());
    return dict;
  }
  if (json.is_array()) {
    nb::list list;
    for (const Json& item : json) list.append(to_python(item));
    return list;
  }
  if (const auto* text = json.get_ptr<const std::string*>())
    return nb::steal(PyUnicode_DecodeUTF8(text->data(), std::ssize(*text), "replace"));
  if (json.is_boolean()) return nb::cast(json.get<bool>());
  if (json.is_number_unsigned()) return nb::cast(json.get<uint64_t>());
  if (json.is_number_integer()) return nb::cast(json.get<int64_t>());
  return json.is_number() && std::isfinite(json.get<double>()) ? nb::cast(json.get<double>()) : nb::none();
}

// An array of outputs may have room to spare.
template <class T>
std::span<T> span_of(const Array<T>& array, size_t count) {
  if (array.size() < count) fail("the arrays differ in length");
  return {array.data(), count};
}

Columns operands_of(const Inputs& inputs) {
  Columns columns;
  for (size_t k = 0; k < inputs.size(); ++k) columns.at(k) = span_of(inputs[k], inputs[0].size());
  return columns;
}

size_t elements_in(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

// By default, a row is the last dimension.
meter::KernelOptions options_for(const Request& request, const Shape& shape) {
  meter::KernelOptions options = request.only_variant("run returns one array");
  options.default_row = shape.empty() ? 1 : std::max<int64_t>(static_cast<int64_t>(shape.back()), 1);
  return options;
}

void check_arity(std::string_view name, int arity, const Inputs& inputs) {
  constexpr std::array<std::string_view, kMostOperands> kAdvice = {
      "one input, so give x alone", "two inputs, so give x and y", "three inputs, so give x, y and z",
      "four inputs, so give x, y, z and w"};
  if (arity != std::ssize(inputs)) fail("{} has {}", in_quotes(name), kAdvice.at(arity - 1));
}

using Work = std::function<Json(const Request&, const FrontEnd&)>;

// Does the work while other Python threads run. It ends soon after the call is cancelled.
nb::object serve(Call& call, const std::string& command, const std::vector<std::string>& arguments,
                 const Given& given, const Work& work) {
  Json result;
  {
    const nb::gil_scoped_release release;
    const DefaultFloatEnvironment environment;
    const StopScope stop(call.stop.get_token());
    // The thread ends with the call, so MPFR's caches for it are freed.
    const std::shared_ptr<void> caches(nullptr, [](void*) { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); });
    const Request request =
        read_request(use_of(command), {given.begin(), given.end()},
                     once_each([&call](const std::string& line) { call.messages.push_back(line); }));
    FrontEnd front_end{
        {"ulplab", command}, [&](uint64_t /*total*/, const auto& sweep) {
          sweep({request.threads, [&call](uint64_t /*inputs*/) { throw_if_stopped(call.stop.get_token()); }});
        }};
    for (const auto& words : {arguments, flags_for(request, use_of(command))})
      front_end.command.insert(front_end.command.end(), words.begin(), words.end());
    result = work(request, front_end);
  }
  return to_python(result);
}

nb::object measure_call(Call& call, const std::vector<std::string>& kernels, const Given& given) {
  return serve(call, "measure", kernels, given, [&](const Request& request, const FrontEnd& front_end) {
    return report::json_measure(measure_kernels(kernels, request, front_end));
  });
}

nb::object choose_call(Call& call, const std::string& kernel, const Given& given) {
  return serve(call, "choose", {kernel}, given, [&](const Request& request, const FrontEnd& front_end) {
    return report::json_choose(choose_kernels(kernel, request, front_end), search::constraints_of(request));
  });
}

nb::object optimize_call(Call& call, const std::string& subject, const Given& given) {
  return serve(call, "optimize", {subject}, given, [&](const Request& request, const FrontEnd& front_end) {
    return report::json_optimize(optimize_kernel(subject, request, front_end));
  });
}

nb::object fit_call(Call& call, const std::string& function, const Given& given) {
  return serve(call, "fit", {function}, given, [&](const Request& request, const FrontEnd& front_end) {
    const commands::Fitted fitted = fit_function(function, request, front_end);
    return report::json_fit(fitted.problem, fitted.fit, fitted.measured);
  });
}

// Returns the name of the type of the result, and its shape.
nb::object run_kernel(Call& call, const std::string& kernel, const Given& given, const Inputs& inputs,
                      const Shape& shape, const Array<Bits>& got) {
  return serve(call, "run", {}, given, [&](const Request& request, const FrontEnd& front_end) {
    request.check_launch({kernel});
    meter::KernelOptions options = options_for(request, shape);
    options.needs_function = false;
    const meter::Candidate candidate = request::prepare_one(kernel, options);
    check_arity(candidate.kernel.source, candidate.arity, inputs);
    for (const std::string& warning : candidate.warnings) options.warn(warning);
    candidate.subject->warn_of_shape(shape);
    const Shape outputs = meter::shape_of_outputs("x", shape, candidate);
    if (elements_in(outputs) > got.size())
      fail("{} has more outputs than inputs, so only the command ulplab run writes them",
           in_quotes(candidate.kernel.source));
    front_end.with_progress(got.size(), [&](const score::Execution& execution) {
      run_on(candidate, request.coverage.mpfr_only, operands_of(inputs), span_of(got, elements_in(outputs)),
             execution);
    });
    return Json::array({dtype_name(candidate.options.result_type()), outputs});
  });
}

// `given` has the dtype, the function, and perhaps the type of the result, the rows and the threads. `work`
// is told the number of outputs, and their shape is returned.
nb::object with_function(
    Call& call, const Given& given, const Inputs& inputs, const Shape& shape,
    const std::function<void(const TypedFunction&, size_t, const score::Execution&)>& work) {
  return serve(call, "run", {}, given, [&](const Request& request, const FrontEnd& front_end) {
    const exact::Expression function = exact::parse_expression(request.kernel.function.value());
    check_arity(function.text, function.arity, inputs);
    meter::KernelOptions options = options_for(request, shape);
    const TypedFunction typed{function, options.dtype, options.result_type(),
                              rows_for(function.text, function, function.over_rows(), options)};
    const Shape outputs = meter::shape_of_outputs("x", shape, typed.rows);
    front_end.with_progress(inputs.at(0).size(), [&](const score::Execution& execution) {
      work(typed, elements_in(outputs), execution);
    });
    return Json(outputs);
  });
}

nb::object shape_of_function(Call& call, const Given& given, const Inputs& inputs, const Shape& shape) {
  return with_function(call, given, inputs, shape, [](const auto&... /*unused*/) {});
}

nb::object reference(Call& call, const Given& given, const Inputs& inputs, const Shape& shape,
                     const Array<Bits>& want) {
  return with_function(call, given, inputs, shape,
                       [&](const TypedFunction& typed, size_t count, const auto& execution) {
                         round_correctly(typed, operands_of(inputs), span_of(want, count), execution);
                       });
}

void judge_outputs(Call& call, const Given& given, const Inputs& inputs, const Shape& shape,
                   const Array<const Bits>& got, double max_ulp, std::optional<double> atol,
                   const Array<Bits>& want, const Array<double>& ulp, const Array<uint8_t>& fault,
                   const Array<bool>& over) {
  with_function(
      call, given, inputs, shape, [&](const TypedFunction& typed, size_t count, const auto& execution) {
        judge(typed, operands_of(inputs), span_of(got, count), max_ulp, atol,
              {span_of(want, count), span_of(ulp, count), span_of(fault, count), span_of(over, count)},
              execution);
      });
}

// Those of every built-in.
std::vector<std::string> parameter_names() {
  std::vector<std::string> names;
  for (const kernels::Recipe& recipe : kernels::built_ins())
    std::ranges::copy(names_of(recipe.parameters), std::back_inserter(names));
  return names;
}

void define(nb::module_& module) {
  module.attr("__version__") = version();
  module.attr("FAULTS") = mapped(score::kFaults, [](score::Fault fault) { return name_of(fault); });
  module.attr("SKIPPED") = kSkipped;
  for (const char* table : {"DTYPES", "NUMPY_NAMES", "SUBNORMALS"}) module.attr(table) = nb::dict();
  for (const Type type : result_types()) {
    const nb::object name = nb::cast(dtype_name(type));
    if (is_float(type)) module.attr("DTYPES")[nb::cast(info(type).numpy)] = name;
    module.attr("NUMPY_NAMES")[name] = info(type).numpy;
    module.attr("SUBNORMALS")[name] = format_of(type).ordinal(format_of(type).min_normal()) - 1;
  }
  module.attr("PARAMETERS") = parameter_names();
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);

  nb::enum_<Takes>(module, "Takes")
      .value("NOTHING", Takes::nothing)
      .value("ONE", Takes::one)
      .value("SEVERAL", Takes::several);
  nb::class_<Call>(module, "Call", nb::is_final())
      .def(nb::init<>())
      .def("cancel", [](Call& call) { call.stop.request_stop(); })
      .def_ro("messages", &Call::messages);

  module.def("options_of", keywords_of, "command"_a);
  module.def("unknown_name", unknown_name, "kind"_a, "name"_a, "known"_a);
  module.def(
      "result_type_named", [](std::string_view name) { return dtype_name(parse_result_type(name)); },
      "name"_a);
  module.def(
      "value_text",
      [](std::string_view dtype, Bits bits) {
        return report::value_and_bits(parse_result_type(dtype), bits);
      },
      "dtype"_a, "bits"_a);
  module.def("measure", measure_call, "call"_a, "kernels"_a, "given"_a);
  module.def("choose", choose_call, "call"_a, "kernel"_a, "given"_a);
  module.def("optimize", optimize_call, "call"_a, "subject"_a, "given"_a);
  module.def("fit", fit_call, "call"_a, "function"_a, "given"_a);
  // An array that was converted would be a copy, and what is written to it would be lost.
  module.def("run_kernel", run_kernel, "call"_a, "kernel"_a, "given"_a, "inputs"_a, "shape"_a,
             "got"_a.noconvert());
  module.def("output_shape", shape_of_function, "call"_a, "given"_a, "inputs"_a, "shape"_a);
  module.def("reference", reference, "call"_a, "given"_a, "inputs"_a, "shape"_a, "want"_a.noconvert());
  module.def("judge", judge_outputs, "call"_a, "given"_a, "inputs"_a, "shape"_a, "got"_a, "max_ulp"_a,
             "atol"_a.none(), "want"_a.noconvert(), "ulp"_a.noconvert(), "fault"_a.noconvert(),
             "over"_a.noconvert());
}

}  // namespace
}  // namespace ulplab::python

NB_MODULE(_core, module) { ulplab::python::define(module); }
