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

meter::Candidate candidate_for(const CompareRequest& request, const dump::DumpSet& dumps) {
  const meter::DumpFiles& files = request.files;
  const Type dtype = dumps.dtype();
  meter::KernelOptions options = request.options;
  options.default_row = dumps.last_dimension();
  if (request.kernel) return prepare_for_dumps(*request.kernel, options, dtype, files.inputs.size());
  const exact::Expression function = exact::parse_expression(*request.options.function);
  check_file_count("function " + in_quotes(function.text), function.arity, files.inputs.size());
  meter::Candidate candidate = prepare_dump(files, dtype, function, request.options.out_dtype);
  candidate.rows = rows_for(function.text, function, function.over_rows(), options);
  candidate.options.function = options.function;
  candidate.options.launch = options.launch;
  candidate.options.warn = options.warn;
  return candidate;
}

// Whether the device gave one output for each row, so that its file is shorter than the inputs'.
bool has_one_output_a_row(const CompareRequest& request) {
  if (!request.kernel || is_operator(*request.kernel, request.options.folder))
    return request.options.function && is_one_a_row(exact::parse_expression(*request.options.function));
  meter::KernelOptions options = request.options;
  options.default_row = 1;
  try {
    const std::optional<meter::RowSetting> rows = prepare_one(*request.kernel, options).rows;
    return rows && rows->one_output;
  } catch (const Error&) {
    return false;  // the kernel is prepared again in the files' dtype, which reports any mistake
  }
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
  const auto got = has_one_output_a_row(request) ? std::nullopt : std::optional(request.files.got);
  return open_dumps(request.files.inputs, got, request.kernel, request.options);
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
  meter::Comparison comparison = compare(request.files, dumps, candidate_for(request, dumps),
                                         request.kernel.has_value(), request.coverage, execution);
  for (const std::string& warning : comparison.warnings) {
    if (request.options.warn) request.options.warn("warning: " + warning);
  }
  return comparison;
}

}  // namespace ulplab::request
