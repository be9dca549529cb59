#include "ulplab/meter/candidate.h"

#include "ulplab/ascendc/operator.h"
#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/base/text.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/language/printer.h"
#include "ulplab/request/operator_candidate.h"
#include "ulplab/meter/rows.h"
#include "ulplab/lower/lower.h"
#include "ulplab/kernels/registry.h"

namespace ulplab {
namespace {

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

// A bare name that is not in the folder is left for the loader to find.
std::string library_path(const std::string& name, const std::filesystem::path& folder) {
  return name.find('/') != std::string::npos || is_file(folder / name) ? (folder / name).string() : name;
}

Candidate prepare_compiled(const KernelString& kernel, const KernelOptions& options) {
  const size_t hash = kernel.source.rfind('#');
  if (!kernel.parameters.empty())
    fail("{} is a compiled function and takes no parameters", in_quotes(kernel.source));
  if (options.modes.ftz || options.modes.saturate) {
    fail("--ftz and --saturate are modes of the simulated unit, and {} runs on the host",
         in_quotes(kernel.source));
  }
  const Expression function = parse_expression(options.function.value_or("x"));
  Candidate candidate{{kernel.source, {}, {}, function}, options, function.arity};
  candidate.options.target = nullptr;
  candidate.outside = compiled(library_path(kernel.source.substr(0, hash), options.folder),
                               kernel.source.substr(hash + 1), options.dtype, function.arity);
  if (!options.function)
    fail("say what {} should compute with --function, as in --function sinh", in_quotes(kernel.source));
  return candidate;
}

// The string split after a path that ends in .ulp, which may itself hold colons. Nothing if it has none.
std::optional<KernelString> as_kernel_file(std::string_view text) {
  constexpr std::string_view kExtension = ".ulp";
  text = trim(text);
  const size_t dot = (lower_case(text) + ':').rfind(fmt::format("{}:", kExtension));
  if (dot == std::string::npos) return std::nullopt;
  KernelString kernel = parse_kernel_string(text.substr(text.find_last_of(":/", dot) + 1));
  kernel.source = text.substr(0, dot + kExtension.size());
  return kernel;
}

std::vector<Candidate> prepare_file(const KernelString& kernel, const KernelOptions& options) {
  const KernelFile file = parse_kernel_file(
      read_text_file(options.folder / kernel.source, "kernel file", kLargestKernelFile), kernel.source);
  if (!file.function && !options.function) {
    fail(
        "{}: the kernel does not say what it should compute; add '~' and the exact function, as in 'kernel "
        "my_recip(x) ~ 1 / x', or pass --function",
        file.source.where(file.header));
  }
  std::vector<Candidate> candidates;
  for (FileKernel& built : build_kernel_file(file, kernel, *options.target, options.dtype)) {
    try {
      candidates.push_back(prepare(std::move(built.kernel), options));
    } catch (const Unsupported& error) {
      fail("{}: {}", built.source.where(built.source.places.at(error.origin)), error.what());
    }
    candidates.back().source = std::make_shared<Source>(std::move(built.source));
    candidates.back().warnings = std::move(built.warnings);
  }
  return candidates;
}

}  // namespace

Subject Candidate::subject(AssumedRounding rounding, bool mpfr_only) const {
  if (op) return [own = op, rounding, mpfr_only] { return own->runner(rounding, mpfr_only); };
  return lowered ? simulated(lowered->with_rounding(rounding), mpfr_only) : outside;
}

std::vector<std::string> Candidate::assumed() const {
  return lowered ? lowered->assumed() : op ? op->assumed() : std::vector<std::string>();
}

Candidate prepare(Kernel kernel, const KernelOptions& options) {
  const int arity = kernel.program.arity();
  if (options.function) {
    kernel.function = parse_expression(*options.function);
    if (kernel.function.arity > arity) {
      fail("function {} has two inputs, and {} has one", in_quotes(*options.function),
           printable(kernel.source));
    }
  }
  Lowered lowered = lower(kernel.program, *options.target, options.modes, software_routine);
  const Cost cost = cost_of(lowered, *options.target, options.tile);
  return {std::move(kernel), options, arity, std::move(lowered), cost};
}

bool is_operator(std::string_view kernel_string, const std::filesystem::path& folder) {
  return find_named(recipes(), trim(kernel_string)) == nullptr && !as_kernel_file(kernel_string) &&
         ascendc::names_an_operator(kernel_string, folder);
}

std::vector<Candidate> prepare(std::string_view kernel_string, const KernelOptions& options) {
  if (is_operator(kernel_string, options.folder)) return {prepare_operator(kernel_string, options)};
  if (options.function && is_row_function(*options.function))
    fail("{} is a function of rows, which only an Ascend C operator can compute, and {} is none",
         kRowFunction, in_quotes(kernel_string));
  if (const auto file = as_kernel_file(kernel_string)) return prepare_file(*file, options);
  const KernelString parsed = parse_kernel_string(kernel_string);
  if (parsed.source.find('#') != std::string::npos) return {prepare_compiled(parsed, options)};
  if (find_named(recipes(), parsed.source) == nullptr && is_file(options.folder / parsed.source))
    fail("{} is no built-in, and the name of a kernel file ends in .ulp; rename it",
         in_quotes(parsed.source));
  std::vector<Candidate> candidates;
  for (Kernel& kernel : build_builtins(parsed, *options.target, options.dtype))
    candidates.push_back(prepare(std::move(kernel), options));
  return candidates;
}

void require_instructions(const Candidate& candidate) {
  if (candidate.op) {
    fail(
        "{} is an Ascend C operator, not a program; explain lists its calls, and measure --trace gives its "
        "timeline",
        in_quotes(candidate.kernel.source));
  }
  if (!candidate.lowered) {
    fail("{} is compiled for the host, so it has no instructions to show; use eval or measure",
         in_quotes(candidate.kernel.source));
  }
}

Source written_out(const Candidate& candidate) {
  require_instructions(candidate);
  Source names = candidate.source ? *candidate.source : Source{};
  // The function of a built-in, and that of --function, is written in x and y.
  if (!candidate.source || candidate.options.function) names.inputs = {"x", "y"};
  names.inputs.resize(candidate.arity);
  return print_kernel(candidate.kernel, names, *candidate.options.target, candidate.options.dtype);
}

}  // namespace ulplab
