#include "ulplab/measure/candidate.h"

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab {
namespace {

Candidate prepare_compiled(const KernelString& kernel, const Build& build) {
  const size_t hash = kernel.source.rfind('#');
  if (!kernel.parameters.empty())
    fail("{} is a compiled function and takes no parameters", in_quotes(kernel.source));
  if (build.modes.ftz || build.modes.saturate) {
    fail("--ftz and --saturate are modes of the simulated unit, and {} runs on the host",
         in_quotes(kernel.source));
  }
  const Expression function = parse_expression(build.function.value_or("x"));
  Candidate candidate{{kernel.source, {}, {}, function}, build, function.arity};
  candidate.build.target = nullptr;
  candidate.outside =
      compiled(kernel.source.substr(0, hash), kernel.source.substr(hash + 1), build.dtype, function.arity);
  if (!build.function)
    fail("say what {} should compute with --function, as in --function sinh", in_quotes(kernel.source));
  return candidate;
}

}  // namespace

Subject Candidate::subject(Lean lean, bool mpfr_only) const {
  return lowered ? simulated(lowered->leaning(lean), mpfr_only) : outside;
}

std::vector<std::string> Candidate::assumed() const {
  return lowered ? lowered->assumed() : std::vector<std::string>();
}

Candidate prepare(Kernel kernel, const Build& build) {
  const int arity = kernel.program.arity();
  if (build.function) {
    kernel.function = parse_expression(*build.function);
    if (kernel.function.arity > arity) {
      fail("function {} has two inputs, and {} has one", in_quotes(*build.function),
           printable(kernel.source));
    }
  }
  Lowered lowered = lower(kernel.program, *build.target, build.modes);
  const Cost cost = cost_of(lowered, *build.target, build.tile);
  return {std::move(kernel), build, arity, std::move(lowered), cost};
}

std::vector<Candidate> prepare(std::string_view kernel_string, const Build& build) {
  const KernelString parsed = parse_kernel_string(kernel_string);
  if (parsed.source.find('#') != std::string::npos) return {prepare_compiled(parsed, build)};
  std::vector<Candidate> candidates;
  for (Kernel& kernel : build_builtins(parsed, *build.target, build.dtype))
    candidates.push_back(prepare(std::move(kernel), build));
  return candidates;
}

}  // namespace ulplab
