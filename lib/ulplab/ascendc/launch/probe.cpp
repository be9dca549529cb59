#include "ulplab/ascendc/launch/probe.h"

#include <fmt/format.h>

#include "ulplab/ascendc/core/worker.h"

namespace ulplab::ascendc {
namespace {

// The type that an argument is used as. A float type is preferred, as its bits may also be moved as integers.
std::optional<Element> type_shown(const Use& use) {
  const auto found = std::ranges::find_if(use.types, [](Element type) { return dtype_of(type).has_value(); });
  if (found != use.types.end()) return *found;
  return use.types.empty() ? std::nullopt : std::optional(use.types[0]);
}

// The size that SetGlobalBuffer declares, if that is believable, and otherwise how far the copies go. The
// declared size is preferred so that a loop that stops short, or goes too far, still shows as a mistake.
int64_t bytes_covered(const Plan& plan, const std::vector<Use>& uses) {
  const Use& output = uses[plan.output()];
  int64_t touched = output.written;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (is_swept(plan.arguments[i].role)) touched = std::max(touched, uses[i].read);
  }
  // A single declared part may be only the size of a tile, or may count bytes by mistake.
  const bool believable =
      output.parted ? output.declared > 0 : 2 * output.declared > touched && output.declared < 2 * touched;
  return believable || touched == 0 ? output.declared : touched;
}

// The output is guessed to come last, and some entry points have it first.
void require_output(const Plan& plan, const std::vector<Use>& uses) {
  const size_t output = plan.output();
  for (size_t i = 0; i < uses.size() && uses[output].written == 0; ++i) {
    if (plan.arguments[i].role != Role::input || uses[i].written == 0) continue;
    const std::string name = printable(plan.arguments[i].name);
    fail("{}: the operator writes {} and never {}, which is taken as its output; pass {}", plan.place(), name,
         printable(plan.arguments[output].name),
         option_text("args", name + (uses[i].read > 0 ? "=inout" : "=output")));
  }
}

// Many operators have a key for each type, so this looks for one whose output has the dtype.
uint64_t likely_key(Plan plan, const std::vector<uint64_t>& keys) {
  constexpr size_t kMostTried = 16;
  for (size_t i = 0; i < std::min(keys.size(), kMostTried); ++i) {
    plan.key = keys[i];
    try {
      if (type_shown(launch_once(plan).uses[plan.output()]) == element_of(plan.dtype)) return plan.key;
    } catch (const Error&) {
      continue;
    }
  }
  return keys[0];
}

}  // namespace

void require_key(const Plan& plan, const Outcome& outcome) {
  if (outcome.keys_asked.empty() || outcome.uses[plan.output()].written > 0) return;
  fail("{}: the operator writes nothing with the tiling key {}; it tests for {}, so pass {}", plan.place(),
       plan.key, fmt::join(outcome.keys_asked, ", "),
       option_text("tiling_key", std::to_string(likely_key(plan, outcome.keys_asked))));
}

void require_dtype(const Plan& plan, const std::vector<Use>& uses) {
  const Element own = element_of(plan.dtype);
  for (size_t i = 0; i < uses.size(); ++i) {
    const Argument& argument = plan.arguments[i];
    const std::optional<Element> shown = type_shown(uses[i]);
    if (!has_dtype(argument.role) || !shown || has_item(uses[i].types, own)) continue;
    const std::optional<Type> dtype = dtype_of(*shown);
    // Bits may be moved as bytes, but not one byte for each element.
    const bool as_bytes = *shown == Element::u8 && (plan.probing || uses[i].written != plan.length);
    if (!dtype && (as_bytes || size_of(*shown) == size_of(own))) continue;
    fail("{}: the operator takes {} as {}{}, which contradicts {}",
         uses[i].place.empty() ? plan.place() : uses[i].place, printable(argument.name), name_of(*shown),
         dtype ? fmt::format(" ({})", ulplab::name_of(*dtype)) : "",
         option_text("dtype", ulplab::name_of(plan.dtype)));
  }
}

Probe probe_launch(const Plan& plan, std::optional<Type> dtype, bool finds_length) {
  const Outcome outcome = launch_once(plan);
  require_key(plan, outcome);
  require_output(plan, outcome.uses);
  Plan typed = plan;
  for (size_t i = 0; i < plan.arguments.size() && !dtype; ++i) {
    if (has_dtype(plan.arguments[i].role))
      dtype = dtype_of(type_shown(outcome.uses[i]).value_or(Element::other));
  }
  typed.dtype = dtype.value_or(plan.dtype);
  require_dtype(typed, outcome.uses);
  Probe probe{typed.dtype, {}};
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    const Role role = plan.arguments[i].role;
    const bool open = role == Role::bound || role == Role::other_output;
    probe.types.push_back(
        (open ? type_shown(outcome.uses[i]) : std::nullopt).value_or(element_of(probe.dtype)));
  }
  probe.length = bytes_covered(plan, outcome.uses) / size_of(element_of(probe.dtype));
  if (!finds_length) return probe;
  if (probe.length == 0)
    fail(
        "{}: a probe launch shows no copy to or from the operator's tensors, so their length is not known; "
        "pass {}",
        plan.place(), option_text("length"));
  if (probe.length > kLongestLaunch)
    fail("{}: the operator's tensors have over {} elements, the most that a launch may have", plan.place(),
         with_commas(kLongestLaunch));
  return probe;
}

}  // namespace ulplab::ascendc
