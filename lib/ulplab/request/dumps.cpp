#include "ulplab/request/dumps.h"

#include "ulplab/request/prepare.h"

namespace ulplab::request {
namespace {

void check_file_count(std::string_view what, size_t arity, size_t files) {
  if (arity == files) return;
  if (arity == 1) fail("{} has one input, so give one input file", what);
  const std::string inputs = meter::arity_text(static_cast<int>(arity));
  fail("{0} has {1}, so give {2} input files, or {2} columns as in FILE:1 FILE:2", what, inputs,
       split(inputs, " ")[0]);
}

meter::Candidate candidate_for(const CompareRequest& request, Type dtype) {
  const meter::DumpFiles& files = request.files;
  if (request.kernel) return prepare_for_dumps(*request.kernel, request.options, dtype, files.inputs.size());
  const exact::Expression function = exact::parse_expression(*request.options.function);
  check_file_count("function " + in_quotes(function.text), function.arity, files.inputs.size());
  meter::Candidate candidate = prepare_dump(files, dtype, function, request.options.out_dtype);
  candidate.options.function = request.options.function;
  return candidate;
}

}  // namespace

dump::DumpSet open_dumps(const std::vector<dump::DumpName>& inputs, const std::optional<dump::DumpName>& got,
                         const std::optional<std::string>& kernel, const meter::KernelOptions& options) {
  const std::optional<Type> given = options.dtype_is_default ? std::nullopt : std::optional(options.dtype);
  if (!kernel || !is_operator(*kernel, options.folder))
    return {inputs, got, given, {}, false, {options.out_dtype}};
  const auto own_result = [&](Type dtype) {
    meter::KernelOptions typed = options;
    typed.dtype = dtype;
    typed.dtype_is_default = false;
    typed.warn = {};
    return prepare_one(*kernel, typed).options.out_dtype;
  };
  // The operator is prepared for its dtype at most once, so that it gives its warnings once.
  const auto own_dtype = [&, known = std::optional<Type>()]() mutable {
    if (!known) known = prepare_one(*kernel, options).options.dtype;
    return *known;
  };
  return {inputs, got, given, own_dtype, false, {options.out_dtype, own_result}};
}

dump::DumpSet open_dumps(const CompareRequest& request) {
  if (!request.kernel && !request.options.function)
    fail("a dump needs the function that {} should hold, as in {}, or the kernel that the device ran, in {}",
         in_quotes(request.files.got.text()), option_text("function", "sinh"), option_text("kernel"));
  return open_dumps(request.files.inputs, request.files.got, request.kernel, request.options);
}

meter::Candidate prepare_for_dumps(std::string_view kernel, meter::KernelOptions options, Type dtype,
                                   size_t input_files) {
  options.dtype = dtype;
  options.dtype_is_default = false;
  meter::Candidate candidate = prepare_one(kernel, options);
  check_file_count(in_quotes(candidate.kernel.source), candidate.arity, input_files);
  return candidate;
}

meter::Comparison compare(const CompareRequest& request, dump::DumpSet dumps,
                          const score::Execution& execution) {
  meter::Comparison comparison = compare(request.files, dumps, candidate_for(request, dumps.dtype()),
                                         request.kernel.has_value(), request.coverage, execution);
  for (const std::string& warning : comparison.warnings) {
    if (request.options.warn) request.options.warn("warning: " + warning);
  }
  return comparison;
}

}  // namespace ulplab::request
