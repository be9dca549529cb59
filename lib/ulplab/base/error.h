#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

// Nearly every message quotes what the user wrote, or names an option.
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"

namespace ulplab::inline base {

// Bad input or usage. The message is one line that names the input, the cause and the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

// "unknown dtype 'fp61'; did you mean 'fp16'? (known: fp16, bf16, fp32)"
std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known);

}  // namespace ulplab::inline base
