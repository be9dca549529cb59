#include "ulplab/api/request.h"

#include <algorithm>
#include <cmath>

#include "ulplab/ascendc/core/plan.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/meter/host_function.h"
#include "ulplab/lower/lower.h"
#include "ulplab/vector_kernel.h"

namespace ulplab::api {
namespace {

Type dtype_of(const Sweep& sweep) { return sweep.dtype.empty() ? Type::fp32 : parse_dtype(sweep.dtype); }

LaunchOptions launch_of(const OperatorLaunch& given, std::string_view kernel_string) {
  if (given.blocks && (*given.blocks < 1 || *given.blocks > ascendc::kMostBlocks))
    fail("blocks takes 1 to {}, not {}", ascendc::kMostBlocks, *given.blocks);
  if (given.row && (*given.row < 1 || *given.row > ascendc::kLongestLaunch))
    fail("row takes 1 to {}, not {}", ascendc::kLongestLaunch, *given.row);
  LaunchOptions launch{given.tiling,  given.attr,   given.bind,   given.args,      given.define,
                         given.include, given.length, given.blocks, given.tiling_key};
  launch.row = given.row;
  if (given.eps) launch.eps = fmt::format("{}", *given.eps);
  if (launch != LaunchOptions() && (kernel_string.empty() || !is_operator(kernel_string)))
    fail("launch is for an Ascend C operator, and none is named; give its folder or its .cpp file");
  return launch;
}

template <class Function>
Request request_on_host(const Function& function, int arity, const Sweep& sweep) {
  if (sweep.function.empty())
    fail("say what the C++ function should compute, as in {{.function = \"sinh\"}}");
  if (sweep.ftz || sweep.saturate)
    fail("ftz and saturate are modes of the simulated unit, and a C++ function runs on the host");
  Candidate candidate{{"the function", {}, {}, parse_expression(sweep.function)},
                      {.dtype = dtype_of(sweep), .target = nullptr, .launch = launch_of(sweep.launch, "")},
                      arity};
  if (candidate.kernel.function.arity > arity)
    fail("function {} has two inputs, and the C++ function has one", in_quotes(sweep.function));
  candidate.outside = on_host(function, candidate.options.dtype);
  return {{candidate}, std::max(threads_of(sweep), 1)};
}

}  // namespace

KernelOptions kernel_options_of(const Sweep& sweep, std::string_view kernel_string) {
  if (sweep.tile < 1 || sweep.tile > kLargestTile)
    fail("tile takes 1 to {}, not {}", kLargestTile, sweep.tile);
  KernelOptions options{
      .dtype = dtype_of(sweep),
      .target = std::make_shared<Target>(load_target(sweep.target.empty() ? kDefaultTarget : sweep.target)),
      .modes = {sweep.ftz, sweep.saturate},
      .tile = sweep.tile,
      .launch = launch_of(sweep.launch, kernel_string),
      .dtype_is_default = sweep.dtype.empty(),
      .target_is_default = sweep.target.empty()};
  if (!sweep.function.empty()) options.function = sweep.function;
  return options;
}

Coverage coverage_of(const Sweep& sweep) {
  if (sweep.sample > kMostInputs) fail("sample takes 0 to {}, not {}", kMostInputs, sweep.sample);
  Coverage coverage{sweep.range, {}, sweep.exhaustive, sweep.ignore_subnormals, sweep.at_bounds};
  if (sweep.sample > 0) coverage.sample = sweep.sample;
  return coverage;
}

int threads_of(const Sweep& sweep) {
  if (sweep.threads < 0 || sweep.threads > kMostThreads)
    fail("threads takes 0 to {}, not {}", kMostThreads, sweep.threads);
  return sweep.threads;
}

Budget budget_of(Metric metric, double limit) {
  if (!(limit >= 0) || std::isinf(limit))
    fail("a bound of {}{} checks nothing; give a number from 0", limit, metric == kUlp ? " ULP" : "");
  return {metric, limit};
}

Request request_for(std::string_view kernel, const Sweep& sweep) {
  const DefaultFloatEnvironment environment;
  return {prepare(kernel, kernel_options_of(sweep, kernel)), threads_of(sweep)};
}

Request request_for(const VectorKernel& kernel, const Sweep& sweep) {
  const DefaultFloatEnvironment environment;
  const std::string name = "VectorKernel";
  const KernelOptions options = kernel_options_of(sweep);
  const FileKernel built =
      build_kernel_file(parse_kernel_file(kernel.source(), name), {name, {}}, *options.target, options.dtype)
          .at(0);
  try {
    Candidate candidate = prepare(built.kernel, options);
    candidate.warnings = built.warnings;
    return {{candidate}, threads_of(sweep)};
  } catch (const Unsupported& error) {
    fail("{}: {}", built.source.where(built.source.places.at(error.origin)), error.what());
  }
}

Request request_for(const std::function<float(float)>& function, const Sweep& sweep) {
  return request_on_host([&function](float x, float) { return function(x); }, 1, sweep);
}

Request request_for(const std::function<float(float, float)>& function, const Sweep& sweep) {
  return request_on_host(std::cref(function), 2, sweep);
}

}  // namespace ulplab::api
