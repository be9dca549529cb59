// Decides what each parameter of the entry point is for, and its type.

#include <algorithm>
#include <utility>

#include "ulplab/ascendc/launch/probe.h"
#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"
#include "ulplab/number/operands.h"

namespace ulplab::ascendc {
namespace {

Role parse_role(const std::string& text) {
  const std::string word = lower_case(text);
  const std::string name = word == "in" || word == "out" ? word + "put" : word;
  const auto* const found = std::ranges::find(kRoleNames, name);
  if (found != kRoleNames.end() && name != "bound") return static_cast<Role>(found - kRoleNames.begin());
  fail("{}: {}", option_text("args"),
       unknown_name("role", text,
                    {"input", "output", "inout", "unscored", "workspace", "tiling", "value", "null"}));
}

bool mentions(const std::string& name, std::string_view word) {
  return letters_of(name).find(word) != std::string::npos;
}

Role& role(Assigned& one) { return one.argument.role; }

void follow_host(std::vector<Assigned*>& pointers, const Host& host) {
  size_t next = 0;
  for (const Port& port : host.inputs) {
    pointers[next]->port = &port;
    role(*pointers[next++]) = port.optional ? Role::absent : Role::input;
  }
  for (const Port& port : host.outputs) {
    pointers[next]->port = &port;
    role(*pointers[next++]) = &port == host.outputs.data() ? Role::output : Role::other_output;
  }
  for (; next < pointers.size(); ++next) {
    const bool last = next + 1 == pointers.size();
    role(*pointers[next]) =
        last && !mentions(pointers[next]->argument.name, "workspace") ? Role::tiling : Role::workspace;
  }
}

void follow_names(const std::vector<Assigned*>& pointers, const EntryPoint& entry, const Assigned* first) {
  std::vector<Assigned*> tensors;
  for (Assigned* one : pointers) {
    const std::string& name = one->argument.name;
    const Variable& parameter = entry.parameters[one - first];
    const bool tiling = mentions(name, "tiling") || mentions(parameter.type, "tiling") || parameter.of_record;
    const bool workspace = mentions(name, "workspace") || name == "ws";
    role(*one) = parameter.name.empty() ? Role::absent
                 : tiling               ? Role::tiling
                 : workspace            ? Role::workspace
                                        : Role::input;
    if (role(*one) == Role::input) tensors.push_back(one);
  }
  if (!tensors.empty()) role(*tensors.back()) = tensors.size() == 1 ? Role::in_place : Role::output;
}

// Finds a parameter by its name in the kernel or in the host's definition.
Assigned& named(Parameters& all, const Assignment& given) {
  std::vector<std::string> known;
  for (Assigned& one : all) {
    if (one.argument.name == given.name || (one.port != nullptr && one.port->name == given.name)) return one;
    known.push_back(one.argument.name);
  }
  fail("{}: {}", option_text(given.key), unknown_name("argument", given.name, known));
}

void follow_options(Parameters& all, Given& given) {
  const std::vector<Assignment*> items = given.of("args");
  std::vector<Assigned*> places;
  for (Assigned& one : all) {
    if (role(one) != Role::value || items.size() == all.size()) places.push_back(&one);
  }
  std::vector<const Assigned*> told;
  for (size_t i = 0; i < items.size(); ++i) {
    Assignment& item = *items[i];
    if (item.name.empty() && items.size() != places.size())
      fail("{} lists {} roles, and the entry point has {} arguments; list them all, or write NAME=ROLE",
           option_text("args"), items.size(), all.size());
    Assigned& one = item.name.empty() ? *places[i] : named(all, item);
    item.used = true;
    if (role(one) == Role::value) {
      item.name =
          lower_case(item.value) == "value" || lower_case(item.value) == "tiling" ? "" : one.argument.name;
      continue;
    }
    role(one) = parse_role(item.value);
    if (role(one) == Role::value)
      fail("{}: {} is a pointer, not a value", option_text("args"), in_quotes(one.argument.name));
    item.name.clear();
    told.push_back(&one);
  }
  // An output that is named takes the place of the one that was guessed.
  if (std::ranges::any_of(told, [](const Assigned* one) { return is_scored(one->argument.role); })) {
    for (Assigned& one : all) {
      if (is_scored(role(one)) && !has_item(told, &one))
        role(one) = one.port != nullptr ? Role::other_output : Role::input;
    }
  }
  for (Assignment* item : given.of("bind")) {
    Assigned& one = named(all, *item);
    if (role(one) == Role::value) continue;
    if (role(one) != Role::input && role(one) != Role::absent)
      fail("{} takes an input, and {} is the {}; say which is which with {}", option_text("bind"),
           in_quotes(item->name), name_of(role(one)), option_text("args"));
    role(one) = Role::bound;
    one.binding = item;
    item->used = true;
  }
}

// A parameter such as `__gm__ half* x` gives the dtype, even where no call of the API does.
std::optional<Type> dtype_by_pointers(const EntryPoint& entry, const Parameters& all,
                                      std::optional<Type> dtype) {
  for (size_t i = 0; i < all.size(); ++i) {
    const Variable& parameter = entry.parameters[i];
    for (const Type type : input_types()) {
      if (parameter.type != info(type).cpp || !is_swept(all[i].argument.role)) continue;
      if (dtype && dtype != type)
        fail("{}: {} points to {}, which contradicts the dtype {}",
             host::file_and_line(entry.file, entry.line), printable(parameter.name), parameter.type,
             ulplab::name_of(*dtype));
      dtype = type;
    }
  }
  return dtype;
}

// The same for the output. GM_ADDR points to uint8_t, so that says nothing.
std::optional<Type> pointed_to(const Variable& parameter) {
  for (const Type type : result_types()) {
    if (parameter.type == info(type).cpp && type != Type::u8) return type;
  }
  return std::nullopt;
}

}  // namespace

std::string ones_for(const std::vector<std::string>& inputs) {
  return join(
      mapped(inputs, [](const std::string& name) { return option_text("bind", printable(name) + "=1"); }),
      " ");
}

Parameters roles_of(const EntryPoint& entry, const Host& host, Given& given) {
  Parameters all(entry.parameters.size());
  std::vector<Assigned*> pointers;
  for (size_t i = 0; i < all.size(); ++i) {
    const Variable& parameter = entry.parameters[i];
    all[i].argument = {parameter.name.empty() ? fmt::format("argument{}", i + 1) : parameter.name,
                       Role::value};
    if (parameter.pointer) pointers.push_back(&all[i]);
  }
  if (!host.outputs.empty() && pointers.size() >= host.inputs.size() + host.outputs.size()) {
    follow_host(pointers, host);
  } else {
    follow_names(pointers, entry, all.data());
  }
  follow_options(all, given);

  std::vector<std::string> swept;
  bool scored = false;
  for (Assigned& one : all) {
    if (is_scored(role(one)) && std::exchange(scored, true)) role(one) = Role::other_output;
    if (is_swept(role(one))) swept.push_back(printable(one.argument.name));
  }
  const std::string name = printable(entry.name);
  if (!scored || swept.empty())
    fail("{} has no {}; give its arguments' roles, as in {}", name, scored ? "input left to sweep" : "output",
         option_text("args", "input,output,workspace,tiling"));
  if (swept.size() > kMostOperands)
    fail(
        "{} has {} inputs ({}), and a sweep takes at most {}; fix the others, as in {}, or give the roles "
        "with {}",
        name, swept.size(), join(swept, ", "), kMostOperands,
        ones_for({swept.begin() + kMostOperands, swept.end()}), option_text("args"));
  return all;
}

int64_t swept_in(const Parameters& all) {
  return std::ranges::count_if(all, [](const Assigned& one) { return is_swept(one.argument.role); });
}

int tiling_argument(const Parameters& all) {
  const auto found =
      std::ranges::find(all, Role::tiling, [](const Assigned& one) { return one.argument.role; });
  return found == all.end() ? -1 : static_cast<int>(found - all.begin());
}

void set_types(const Request& request, const Reading& reading, Parameters& all, Plan& plan) {
  const std::string entry = printable(reading.entry->name);
  const auto output =
      std::ranges::find_if(all, [](const Assigned& one) { return is_scored(one.argument.role); });
  const std::optional<Type> pointed = pointed_to(reading.entry->parameters[output - all.begin()]);
  const bool points_to_float = pointed && is_float(*pointed);
  plan.dtype =
      dtype_by_pointers(*reading.entry, all, reading.dtype).value_or(points_to_float ? *pointed : Type::fp32);
  for (auto& [argument, port, binding] : all) {
    argument.optional = port != nullptr && port->optional;
    const Type usual =
        argument.role == Role::output ? pointed.value_or(request.out_dtype.value_or(plan.dtype)) : plan.dtype;
    argument.type = port != nullptr ? type_of(*port, usual) : element_of(usual);
    if (!is_swept(argument.role) || argument.type == element_of(plan.dtype)) continue;
    const std::string name = printable(argument.name);
    fail("{}: {} is {}, which contradicts the dtype {}; fix it with {}", entry, name, name_of(argument.type),
         ulplab::name_of(plan.dtype), option_text("bind", name + "=VALUE"));
  }
  // A probe launch may yet find another dtype, and with it the type of an output that is an input too.
  const bool open = output->argument.role == Role::in_place && output->port == nullptr;
  plan.out_dtype =
      result_in(output->argument, output->argument.type, open ? std::nullopt : request.out_dtype, entry);
}

}  // namespace ulplab::ascendc
