#include "ulplab/request/prepare.h"

#include "ulplab/ascendc/source/files.h"
#include "ulplab/base/file.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/meter/host_function.h"
#include "ulplab/number/value_text.h"

namespace ulplab::request {
namespace {

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

// LIBRARY#symbol. A bare name that is not in the folder is left for the loader to find.
meter::Candidate prepare_compiled(const kernels::KernelString& kernel, const meter::KernelOptions& options) {
  if (!kernel.parameters.empty())
    fail("{} is a compiled function and takes no parameters", in_quotes(kernel.source));
  const size_t hash = kernel.source.rfind('#');
  const std::string name = kernel.source.substr(0, hash);
  const bool local = is_file(options.folder / name);
  const std::string library =
      local || name.find('/') != std::string::npos ? (options.folder / name).string() : name;
  const int arity = exact::parse_expression(options.function.value_or("x")).arity;
  meter::Candidate candidate = prepare_on_host(
      kernel.source, meter::library_runner(library, kernel.source.substr(hash + 1), options, arity), arity,
      options);
  candidate.is_file = local;
  return candidate;
}

// A kernel that ends by narrowing its result most likely means that type to be its result's.
void warn_if_narrowed(meter::Candidate& candidate) {
  const meter::KernelOptions& options = candidate.options;
  if (options.out_dtype || !options.needs_function) return;
  const ir::Program& program = candidate.kernel.program;
  for (int at = program.result; program.instructions[at].op == ir::Op::cast;
       at = program.instructions[at].operands[0]) {
    const Type type = program.instructions[at].type;
    if (!has_item(result_types(), type) || holds_all(format_of(type), format_of(options.dtype))) continue;
    return candidate.warnings.push_back(
        fmt::format("{}: the result is narrowed to {}, and is scored in {}; pass {} to score it in {}",
                    candidate.source->where(candidate.source->places.at(at)), dtype_name(type),
                    name_of(options.dtype), option_text("out_dtype", dtype_name(type)), dtype_name(type)));
  }
}

// Splits the string after a path that ends in .ulp, which may itself hold colons.
std::optional<kernels::KernelString> as_kernel_file(std::string_view text) {
  constexpr std::string_view kExtension = ".ulp";
  text = trim(text);
  const size_t dot = (lower_case(text) + ':').rfind(fmt::format("{}:", kExtension));
  if (dot == std::string::npos) return std::nullopt;
  kernels::KernelString kernel = kernels::parse_kernel_string(text.substr(text.find_last_of(":/", dot) + 1));
  kernel.source = text.substr(0, dot + kExtension.size());
  return kernel;
}

bool is_expression(const std::string& text) {
  try {
    return exact::parse_expression(text).nodes.size() > 1;
  } catch (const Error&) {
    return false;
  }
}

// A name that is no built-in may be meant as a file or a function. The nearest built-in would then mislead.
void refuse_what_was_meant(const std::string& name, const std::filesystem::path& folder) {
  if (is_file(folder / name))
    fail("{} is no built-in, and the name of a kernel file ends in .ulp; rename it", in_quotes(name));
  if (const auto file = std::filesystem::path(name).replace_extension(".ulp"); is_file(folder / file))
    throw Error(
        fmt::format("unknown kernel {}; did you mean {}?", in_quotes(name), in_quotes(file.string())));
  if (is_expression(name))
    fail(
        "{} is a function, and no built-in kernel has that name; let optimize invent a kernel for it, or "
        "write a .ulp file",
        in_quotes(name));
}

std::string text_of_kernel_file(const std::string& name, const meter::KernelOptions& options) {
  if (const auto held = options.held_files.find(name); held != options.held_files.end()) return *held->second;
  return read_text_file(options.folder / name, "kernel file", language::kLargestKernelFile);
}

}  // namespace

kernels::KernelString with_eps(kernels::KernelString kernel, const Words& parameters,
                               const meter::KernelOptions& options) {
  const std::optional<std::string>& eps = options.launch.eps;
  if (!eps || !has_item(parameters, "eps")) return kernel;
  for (const auto& [name, value] : kernel.parameters) {
    if (name != "eps") continue;
    if (parse_real(kFp32, value) == parse_real(kFp32, *eps)) return kernel;
    fail("eps={} and {} differ; give one", printable(value), option_text("eps", printable(*eps)));
  }
  // In a kernel string, a plus parts alternatives.
  std::erase(kernel.parameters.emplace_back("eps", *eps).second, '+');
  return kernel;
}

bool is_operator(std::string_view kernel_string, const std::filesystem::path& folder) {
  return find_named(kernels::built_ins(), trim(kernel_string)) == nullptr && !as_kernel_file(kernel_string) &&
         ascendc::names_an_operator(kernel_string, folder);
}

std::vector<meter::Candidate> prepare_source(const std::string& text, const kernels::KernelString& kernel,
                                             const meter::KernelOptions& options) {
  const language::KernelFile file = language::parse_kernel_file(text, kernel.source);
  if (!file.reference && !options.function && options.needs_function)
    fail(
        "{}: the kernel does not say what it should compute; add '~' and the exact function, as in 'kernel "
        "my_recip(x) ~ 1 / x', or pass {}",
        file.source.where(file.header), option_text("function"));
  std::vector<meter::Candidate> candidates;
  for (language::FileKernel& built :
       build_kernel_file(file, with_eps(kernel, names_of(file.parameters), options), *options.target,
                         options.dtype, {options.function, options.out_dtype})) {
    // A function in the file's own names stands where the header's did.
    meter::KernelOptions own = options;
    own.function = built.by_position ? std::optional(built.kernel.function.text) : std::nullopt;
    const auto source = std::make_shared<language::Source>(std::move(built.source));
    try {
      candidates.push_back(prepare(std::move(built.kernel), own, source));
    } catch (const lower::Unsupported& error) {
      fail("{}: {}", source->where(source->places.at(error.origin)), error.what());
    }
    candidates.back().is_file = true;
    candidates.back().warnings = std::move(built.warnings);
    warn_if_narrowed(candidates.back());
  }
  return candidates;
}

std::vector<meter::Candidate> prepare(std::string_view kernel_string, const meter::KernelOptions& options) {
  if (is_operator(kernel_string, options.folder)) return {prepare_operator(kernel_string, options)};
  if (const auto file = as_kernel_file(kernel_string))
    return prepare_source(text_of_kernel_file(file->source, options), *file, options);
  const kernels::KernelString parsed = kernels::parse_kernel_string(kernel_string);
  if (parsed.source.find('#') != std::string::npos) return {prepare_compiled(parsed, options)};
  const kernels::Recipe* recipe = find_named(kernels::built_ins(), parsed.source);
  if (recipe == nullptr) refuse_what_was_meant(parsed.source, options.folder);
  std::vector<meter::Candidate> candidates;
  const Words known = recipe != nullptr ? names_of(recipe->parameters) : Words();
  for (kernels::Kernel& kernel :
       build_builtins(with_eps(parsed, known, options), *options.target, options.dtype, options.out_dtype))
    candidates.push_back(prepare(std::move(kernel), options));
  return candidates;
}

meter::Candidate prepare_one(std::string_view kernel_string, const meter::KernelOptions& options) {
  std::vector<meter::Candidate> candidates = prepare(kernel_string, options);
  if (candidates.size() != 1)
    fail("{} names {} kernels; give one value to each parameter", in_quotes(kernel_string),
         candidates.size());
  return std::move(candidates[0]);
}

void give_warnings(const meter::Candidate& candidate) {
  const meter::KernelOptions& options = candidate.options;
  for (const std::string& warning : candidate.warnings) options.warn("warning: " + warning);
  // Only a program's tile is the user's to choose.
  if (candidate.subject->program() == nullptr || candidate.cost()->fits) return;
  if (const lower::Cost cost = *candidate.cost(); cost.spills())
    return options.warn(
        fmt::format("warning: {} in {} spills: it needs {} registers, and {} has {}; its cycles leave that "
                    "out, and it cannot win a search",
                    printable(candidate.kernel.source), options.types_text(), cost.iteration->registers,
                    printable(options.target->name), options.target->registers.value));
  options.warn(fmt::format(
      "warning: a tile of {} elements does not fit: {} in {} needs {} bytes of buffer, and {} has {}; lower "
      "{}",
      options.tile, printable(candidate.kernel.source), options.types_text(),
      with_commas(candidate.cost()->buffer_bytes), printable(options.target->name),
      with_commas(static_cast<uint64_t>(options.target->buffer_bytes.value)), option_text("tile")));
}

}  // namespace ulplab::request
