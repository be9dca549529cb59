#include "ulplab/ascendc/core/finding.h"

#include <fmt/core.h>

#include <algorithm>

#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {

std::string Finding::text() const {
  return fmt::format("{}: {}: {}", host::file_and_line(file, line), warning ? "warning" : name_of(kind),
                     message);
}

bool add_finding(std::vector<Finding>& findings, const Finding& finding) {
  const auto known = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.kind == finding.kind && other.line == finding.line && other.file == finding.file &&
           (finding.kind != Mistake::unsupported || other.message == finding.message);
  });
  if (known != findings.end()) {
    if (finding.warning || !known->warning) return false;
    findings.erase(known);
  }
  findings.push_back(finding);
  return true;
}

}  // namespace ulplab::ascendc
