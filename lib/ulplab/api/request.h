#pragma once

#include "ulplab/bound.h"
#include "ulplab/meter/host_function.h"
#include "ulplab/request/options.h"

namespace ulplab::api {

// What the arguments of the public API mean to the library. Each throws on a value that it cannot take.

// A value as the text of an option. An empty optional gives no text.
template <class T>
std::vector<std::string> texts(const T& value) {
  return {fmt::format("{}", value)};
}
template <class T>
std::vector<std::string> texts(const std::optional<T>& value) {
  return value ? texts(*value) : std::vector<std::string>();
}

// `limits` holds further options of a check file.
request::Request request_of(const Sweep& sweep, request::OptionTexts limits = {});

std::vector<meter::Candidate> candidates_of(std::string_view kernel, const request::Request& request);
std::vector<meter::Candidate> candidates_of(const VectorKernel& kernel, const request::Request& request);

// It also makes the default one thread, since the function may not be safe on several.
template <class... Floats>
std::vector<meter::Candidate> candidates_of(const std::function<float(Floats...)>& function,
                                            request::Request& request) {
  request.check_launch({});
  request.threads = std::max(request.threads, 1);
  const meter::KernelOptions options = request.only_variant("a sweep has one result");
  return {prepare_on_host("the function", meter::host_runner<sizeof...(Floats)>(std::cref(function), options),
                          sizeof...(Floats), options)};
}

}  // namespace ulplab::api
