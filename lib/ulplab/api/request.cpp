#include "ulplab/api/request.h"

#include "ulplab/request/prepare.h"
#include "ulplab/vector_kernel.h"

namespace ulplab::api {

request::Request request_of(const Sweep& sweep, request::OptionTexts limits) {
  // A member that is added to Sweep or OperatorLaunch stops these two lines from compiling until it is passed
  // on.
  const auto& [dtype, target, function, range, sample, exhaustive, ignore_subnormals, ftz, saturate,
               at_bounds, allow, threads, tile, launch, atol, values, out_dtype, families] = sweep;
  const auto& [length, blocks, tiling, tiling_key, attr, args, bind, define, include, row, eps] = launch;
  // An empty string, and 0 for the sample or the threads, stand for an option that is not given.
  const auto unless_empty = []<class T>(const T& value) {
    return value == T{} ? std::vector<std::string>() : texts(value);
  };
  // clang-format off
  limits.insert({
      {"dtype", unless_empty(dtype)}, {"target", unless_empty(target)}, {"function", unless_empty(function)},
      {"sample", unless_empty(sample)}, {"threads", unless_empty(threads)}, {"range", range}, {"allow", allow},
      {"exhaustive", texts(exhaustive)}, {"ignore_subnormals", texts(ignore_subnormals)}, {"ftz", texts(ftz)},
      {"saturate", texts(saturate)}, {"at_bounds", texts(at_bounds)}, {"tile", texts(tile)},
      {"length", texts(length)}, {"blocks", texts(blocks)}, {"tiling", tiling}, {"attr", attr}, {"args", args},
      {"tiling_key", texts(tiling_key)}, {"bind", bind}, {"define", define}, {"include", include},
      {"row", texts(row)}, {"eps", texts(eps)}, {"atol", texts(atol)}, {"values", values}, {"families", families},
      {"out_dtype", unless_empty(out_dtype)}});
  // clang-format on
  const DefaultFloatEnvironment environment;
  return read_request(request::kCheckFile, limits);
}

std::vector<meter::Candidate> candidates_of(std::string_view kernel, const request::Request& request) {
  const DefaultFloatEnvironment environment;
  request.check_launch({std::string(kernel)});
  return request::prepare(kernel, request.only_variant("a sweep has one result"));
}

std::vector<meter::Candidate> candidates_of(const VectorKernel& kernel, const request::Request& request) {
  const DefaultFloatEnvironment environment;
  request.check_launch({});
  return request::prepare_source(kernel.source(), {"VectorKernel", {}},
                                 request.only_variant("a sweep has one result"));
}

}  // namespace ulplab::api
