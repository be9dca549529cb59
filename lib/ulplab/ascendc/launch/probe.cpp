#include "ulplab/ascendc/launch/probe.h"

#include <fmt/format.h>

#include "ulplab/ascendc/core/worker.h"

namespace ulplab::ascendc {
namespace {

const Use& first_swept(const Plan& plan, const std::vector<Use>& uses) {
  return uses[std::ranges::find_if(plan.arguments, is_swept, &Argument::role) - plan.arguments.begin()];
}

// A loop that stops short also writes less than it reads. So the output counts as smaller only if both are
// declared at just those sizes, or if it is half of the one input of a function that has two.
bool shrinks(const Plan& plan, const FunctionForm& form, const Probe& probe) {
  const Use& input = first_swept(plan, probe.uses);
  const Use& output = probe.uses[plan.output()];
  const int64_t read = input.read * 8 / width_of(plan.dtype);
  if (form.one_output || probe.written == 0 || read <= probe.written || read % probe.written != 0)
    return false;
  return (input.declared == input.read && output.declared == output.written) ||
         (read == 2 * probe.written && form.arity == 2 &&
          std::ranges::count_if(plan.arguments, is_swept, &Argument::role) == 1);
}

// The output's size that SetGlobalBuffer declares, if that is believable, and otherwise how far the copies
// go. The declared size is preferred so that a loop that stops short, or goes too far, still shows as a
// mistake.
int64_t bytes_covered(const Plan& plan, const std::vector<Use>& uses, bool by_input) {
  const Use& output = uses[plan.output()];
  if (by_input) {
    // The input tells, though a copy may round its last row up.
    const Use& input = first_swept(plan, uses);
    const int64_t row = std::max<int64_t>(plan.row, 1) * width_of(plan.dtype) / 8;
    const int64_t read =
        input.read % row < device::kBlockBytes && input.read > row ? input.read / row * row : input.read;
    return (read > 0 ? read : input.declared) * width_of(plan.out_dtype) / width_of(plan.dtype);
  }
  int64_t touched = output.written;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (is_swept(plan.arguments[i].role))
      touched = std::max(touched, uses[i].read * width_of(plan.out_dtype) / width_of(plan.dtype));
  }
  // A single declared part may be only the size of a tile, or may count bytes by mistake.
  const bool believable =
      output.parted ? output.declared > 0 : 2 * output.declared > touched && output.declared < 2 * touched;
  return believable || touched == 0 ? output.declared : touched;
}

// Whether the output is taken as integers or bytes only to move the bits of floats, as the inputs' are.
bool moves_bits(const Plan& plan, const std::vector<Use>& uses, Element output) {
  const Use& input = first_swept(plan, uses);
  const bool of_floats = dtype_of(type_shown(input).value_or(Element::other)).has_value();
  const int size = size_of(element_of(plan.dtype));
  if (output == Element::u8 && size > 1) return 2 * uses[plan.output()].written * size >= 3 * input.read;
  return can_hold(output, plan.dtype) && (!of_floats || !result_type_of(output));
}

Type result_shown(const Plan& plan, const std::vector<Use>& uses, Type guess) {
  const Use& use = uses[plan.output()];
  const std::optional<Element> shown = type_shown(use);
  if (!shown) return guess;
  if (has_item(use.types, element_of(plan.dtype)) || moves_bits(plan, uses, *shown)) return plan.dtype;
  return result_in(plan.arguments[plan.output()], *shown, std::nullopt,
                   use.place.empty() ? plan.place() : use.place);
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
      if (type_shown(launch_once(plan).uses[plan.output()]) == element_of(plan.out_dtype)) return plan.key;
    } catch (const Error&) {
      continue;
    }
  }
  return keys[0];
}

}  // namespace

std::optional<Element> type_shown(const Use& use) {
  const auto found = std::ranges::find_if(use.types, [](Element type) { return dtype_of(type).has_value(); });
  if (found != use.types.end()) return *found;
  return use.types.empty() ? std::nullopt : std::optional(use.types[0]);
}

void require_key(const Plan& plan, const Outcome& outcome) {
  if (outcome.keys_asked.empty() || outcome.uses[plan.output()].written > 0) return;
  fail("{}: the operator writes nothing with the tiling key {}; it tests for {}, so pass {}", plan.place(),
       plan.key, fmt::join(outcome.keys_asked, ", "),
       option_text("tiling_key", std::to_string(likely_key(plan, outcome.keys_asked))));
}

Type result_in(const Argument& output, Element type, std::optional<Type> asked, const std::string& place) {
  const std::optional<Type> own = result_type_of(type);
  if (asked && !can_hold(type, *asked))
    fail("{}: the operator's output {} is {}{}, which contradicts {}", place, printable(output.name),
         name_of(type), own ? fmt::format(" ({})", dtype_name(*own)) : "",
         option_text("out_dtype", dtype_name(*asked)));
  if (asked) return *asked;
  if (!own)
    fail("{}: the operator's output {} is {}, and a result is {}", place, printable(output.name),
         name_of(type), type_choices(result_types()));
  return *own;
}

void require_dtype(const Plan& plan, const std::vector<Use>& uses) {
  for (size_t i = 0; i < uses.size(); ++i) {
    const Argument& argument = plan.arguments[i];
    const bool swept = is_swept(argument.role);
    const Type own = swept ? plan.dtype : plan.out_dtype;
    const std::optional<Element> shown = type_shown(uses[i]);
    if ((!swept && !is_scored(argument.role)) || !shown || has_item(uses[i].types, element_of(own))) continue;
    // Bits may be moved as bytes, but not one byte for each element.
    const bool is_mask =
        swept && argument.role != Role::in_place &&
        (plan.probing ? 2 * uses[i].read <= first_swept(plan, uses).read : uses[i].read <= plan.length);
    const bool as_bytes = *shown == Element::u8 && !is_byte(own) && !(is_mask && uses[i].read > 0) &&
                          (plan.probing || uses[i].written != plan.length);
    if (as_bytes || can_hold(*shown, own)) continue;
    const std::string place = uses[i].place.empty() ? plan.place() : uses[i].place;
    const std::optional<Type> type = result_type_of(*shown);
    const bool is_further = swept && std::any_of(plan.arguments.data(), &argument,
                                                 [](const Argument& one) { return is_swept(one.role); });
    const std::string remedy =
        is_further ? "; fix it with " + option_text("bind", printable(argument.name) + "=VALUE") : "";
    if (swept && !dtype_of(*shown))
      fail("{}: the operator takes {} as {}, and only floats are swept{}", place, printable(argument.name),
           name_of(*shown), remedy);
    fail("{}: the operator takes {} as {}{}, which contradicts {}{}", place, printable(argument.name),
         name_of(*shown), type ? fmt::format(" ({})", dtype_name(*type)) : "",
         option_text(swept ? "dtype" : "out_dtype", dtype_name(own)), remedy);
  }
}

Probe probe_launch(const Plan& plan, const FunctionForm& form, std::optional<Type> dtype,
                   std::optional<Type> out_dtype, bool finds_length) {
  const Outcome outcome = launch_once(plan);
  require_key(plan, outcome);
  require_output(plan, outcome.uses);
  const auto take_dtype_of = [&](size_t i) {
    if (!dtype) dtype = dtype_of(type_shown(outcome.uses[i]).value_or(Element::other));
  };
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    if (is_swept(plan.arguments[i].role)) take_dtype_of(i);
  }
  if (!out_dtype) take_dtype_of(plan.output());
  Plan typed = plan;
  typed.dtype = dtype.value_or(plan.dtype);
  const Type guess = plan.out_dtype == plan.dtype ? typed.dtype : plan.out_dtype;
  const Argument& output = plan.arguments[plan.output()];
  typed.out_dtype = output.role == Role::in_place
                        ? result_in(output, element_of(typed.dtype), out_dtype, plan.place())
                    : out_dtype ? *out_dtype
                                : result_shown(typed, outcome.uses, guess);
  require_dtype(typed, outcome.uses);
  Probe probe{typed.dtype, typed.out_dtype, {}, outcome.uses};
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    const Role role = plan.arguments[i].role;
    const bool open = role == Role::bound || role == Role::other_output;
    probe.types.push_back((open ? type_shown(outcome.uses[i]) : std::nullopt)
                              .value_or(element_of(role == Role::output ? probe.out_dtype : probe.dtype)));
  }
  const int size = size_of(element_of(probe.out_dtype));
  probe.written = outcome.uses[plan.output()].written / size;
  probe.shrinks = shrinks(typed, form, probe);
  probe.length = bytes_covered(typed, outcome.uses, form.one_output || probe.shrinks) / size;
  if (!finds_length) return probe;
  if (probe.length == 0)
    fail(
        "{}: a probe launch shows no copy to or from the operator's tensors, so their length is not known; "
        "pass {}",
        plan.place(), option_text("length"));
  if (probe.length > kLongestLaunch)
    fail(
        "{}: the operator's tensors have over {} elements, the most that a launch may have; make their "
        "length an argument, so that a longer launch can be scaled",
        plan.place(), with_commas(kLongestLaunch));
  return probe;
}

}  // namespace ulplab::ascendc
