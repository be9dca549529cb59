#pragma once

#include <stdexcept>
#include <stop_token>

namespace ulplab::inline base {

// Lets another thread stop a long search, in a host such as Python where a signal cannot end the process.

// Not an Error, so that code which catches an Error to skip a variant or a degree does not catch it.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("the work was stopped") {}
};

// Makes `token` the calling thread's stop token for the lifetime of the scope.
class StopScope {
 public:
  explicit StopScope(std::stop_token token);
  ~StopScope();
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

 private:
  std::stop_token outer_;
};

// Code that hands work to other threads must pass this token to them.
const std::stop_token& thread_stop_token();

// Never call this while a Memo computes an answer, because the Memo would cache the exception.
void throw_if_stopped(const std::stop_token& token = thread_stop_token());

}  // namespace ulplab::inline base
