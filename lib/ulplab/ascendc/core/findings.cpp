#include "ulplab/ascendc/core/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {

std::string place_of(const Call& call) { return host::file_and_line(call.site.file, call.site.line); }

bool Findings::is_new(const Key& key) {
  const bool seen = std::ranges::any_of(seen_, [&](const Key& other) {
    const bool same_call =
        key.kind != Mistake::unsupported || std::string_view(other.call.name) == key.call.name;
    return other.call.site.line == key.call.site.line && other.call.site.file == key.call.site.file &&
           other.kind == key.kind && same_call && (key.warning || !other.warning);
  });
  if (!seen) seen_.push_back(key);
  return !seen;
}

void Findings::keep(Mistake kind, bool warning, const Call& call, std::string message) {
  add_finding(fresh_, {kind, warning, host::shown_path(call.site.file), call.site.line, std::move(message)});
}

void Findings::stop(Mistake kind, const Call& call, const std::string& cause) const {
  stop(call, fmt::format("{}: {}", name_of(kind), cause));
}

void Findings::stop(const Call& call, const std::string& cause) const {
  std::string message = fmt::format("{}: {}", place_of(call), cause);
  for (const Finding& finding : fresh_) {
    if (!finding.warning) message += "\n  before that, " + finding.text();
  }
  guard_.abandon(message);
}

bool Findings::has_mistake(Mistake kind) const {
  return std::ranges::any_of(seen_, [&](const Key& key) { return key.kind == kind && !key.warning; });
}

std::vector<Finding> Findings::take() { return std::exchange(fresh_, {}); }

}  // namespace ulplab::ascendc
