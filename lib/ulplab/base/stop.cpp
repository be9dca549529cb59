#include "ulplab/base/stop.h"

#include <utility>

namespace ulplab::inline base {
namespace {

thread_local std::stop_token current;

}  // namespace

StopScope::StopScope(std::stop_token token) : outer_(std::exchange(current, std::move(token))) {}

StopScope::~StopScope() { current = std::move(outer_); }

const std::stop_token& thread_stop_token() { return current; }

void throw_if_stopped(const std::stop_token& token) {
  if (token.stop_requested()) throw Stopped();
}

}  // namespace ulplab::inline base
