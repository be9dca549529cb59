#pragma once

#include "ulplab/bound.h"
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
// These two also make the default one thread, since the function may not be safe on several.
std::vector<meter::Candidate> candidates_of(const std::function<float(float)>& function,
                                            request::Request& request);
std::vector<meter::Candidate> candidates_of(const std::function<float(float, float)>& function,
                                            request::Request& request);

}  // namespace ulplab::api
