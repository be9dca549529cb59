#pragma once

#include <nlohmann/json.hpp>

#include "support/process.h"

namespace ulplab::test {

// What ulplab prints with --format json added. It must exit with `status`.
inline nlohmann::json json_from(std::vector<std::string> arguments, int status = 0) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Outcome outcome = run_ulplab(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

}  // namespace ulplab::test
