// ulplab._core. The Python files beside it turn arrays into bit patterns and keywords into options.

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <numeric>

#include "python/arrays.h"
#include "python/call.h"
#include "ulplab/base/error.h"
#include "ulplab/base/version.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/language/syntax.h"
#include "ulplab/meter/row_set.h"
#include "ulplab/report/cells.h"
#include "ulplab/request/prepare.h"

namespace ulplab::python {
namespace {

using namespace nb::literals;

template <class T>
using Array = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Inputs = std::vector<Array<const Bits>>;
using Shape = std::vector<uint64_t>;

enum class Takes { nothing, one, several };

std::map<std::string_view, Takes> keywords_of(const std::string& command) {
  std::map<std::string_view, Takes> keywords;
  for (const request::Option& option : options_of(use_of(command)))
    keywords[option.name] = option.kind == request::Option::Kind::flag ? Takes::nothing
                            : option.repeats()                         ? Takes::several
                                                                       : Takes::one;
  return keywords;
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

// Returns the name of the type of the result, and its shape.
nb::object run_kernel(Call& call, const std::string& kernel, const Given& given, const Inputs& inputs,
                      const Shape& shape, const Array<Bits>& got) {
  return serve(call, "run", {}, given, [&](const Request& request, const FrontEnd& front_end) {
    request.check_launch({kernel});
    meter::KernelOptions options = options_for(request, shape);
    options.needs_function = request.coverage.at_bounds;
    const meter::Candidate candidate = request::prepare_one(kernel, options);
    check_arity(candidate.kernel.source, candidate.arity, inputs);
    for (const std::string& warning : candidate.warnings) options.warn(warning);
    candidate.subject->warn_of_shape(shape);
    const Shape outputs = meter::shape_of_outputs("x", shape, candidate);
    if (elements_in(outputs) > got.size())
      fail("{} has more outputs than inputs, so only the command ulplab run writes them",
           in_quotes(candidate.kernel.source));
    front_end.with_progress(got.size(), [&](const score::Execution& execution) {
      run_on(candidate, request.coverage, operands_of(inputs), span_of(got, elements_in(outputs)), execution);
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
                   const Array<const Bits>& got, double max_ulp, std::optional<double> atol, bool is_signed,
                   const Array<Bits>& want, const Array<double>& ulp, const Array<uint8_t>& fault,
                   const Array<bool>& over) {
  with_function(
      call, given, inputs, shape, [&](const TypedFunction& typed, size_t count, const auto& execution) {
        judge(typed, operands_of(inputs), span_of(got, count), {max_ulp, atol, is_signed},
              {span_of(want, count), span_of(ulp, count), span_of(fault, count), span_of(over, count)},
              execution);
      });
}

void hold_file(Call& call, const std::string& name, const nb::bytes& content) {
  call.held_files[name] = std::make_shared<const std::string>(content.c_str(), content.size());
}

// Throws at the first mistake in the syntax.
std::string kernel_name(const nb::bytes& text) {
  if (text.size() > language::kLargestKernelFile)
    fail("the kernel's text is larger than the limit of {} KiB", language::kLargestKernelFile / 1024);
  return language::parse_kernel_file({text.c_str(), text.size()}, "<kernel>").name;
}

// DLPack's codes for a tensor's device and type, the bits of an element, and a NumPy view of the elements as
// unsigned integers, or None if there is no such integer. NumPy's own reader of DLPack knows no bfloat16.
nb::object view_of_tensor(const nb::ndarray<nb::ro>& tensor) {
  const auto [code, bits, lanes] = tensor.dtype();
  nb::object view = nb::none();
  if (lanes == 1 && has_item(std::array{8, 16, 32, 64}, bits)) {
    const std::vector<size_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
    using Tensor = std::remove_cvref_t<decltype(tensor)>;
    auto kept = std::make_unique<Tensor>(tensor);
    const nb::capsule owner(kept.release(), [](void* it) noexcept { delete static_cast<Tensor*>(it); });
    view =
        nb::ndarray<nb::numpy, nb::ro>(tensor.data(), shape.size(), shape.data(), owner, tensor.stride_ptr(),
                                       {static_cast<uint8_t>(nb::dlpack::dtype_code::UInt), bits, 1})
            .cast();
  }
  return nb::make_tuple(tensor.device_type(), code, bits, view);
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
      .def("hold", hold_file, "name"_a, "content"_a)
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
  module.def("kernel_name", kernel_name, "text"_a);
  module.def("view_of_tensor", view_of_tensor, "tensor"_a);
  define_commands(module);
  // An array that was converted would be a copy, and what is written to it would be lost.
  module.def("run_kernel", run_kernel, "call"_a, "kernel"_a, "given"_a, "inputs"_a, "shape"_a,
             "got"_a.noconvert());
  module.def("output_shape", shape_of_function, "call"_a, "given"_a, "inputs"_a, "shape"_a);
  module.def("reference", reference, "call"_a, "given"_a, "inputs"_a, "shape"_a, "want"_a.noconvert());
  module.def("judge", judge_outputs, "call"_a, "given"_a, "inputs"_a, "shape"_a, "got"_a, "max_ulp"_a,
             "atol"_a.none(), "signed"_a, "want"_a.noconvert(), "ulp"_a.noconvert(), "fault"_a.noconvert(),
             "over"_a.noconvert());
}

}  // namespace
}  // namespace ulplab::python

NB_MODULE(_core, module) { ulplab::python::define(module); }
