#include "ulplab/lower/conversion.h"

#include "ulplab/base/error.h"

namespace ulplab::lower {
namespace {

struct Hop {
  Type type;
  Rounding mode;
};

using Route = std::vector<Hop>;

// The mode in which a value on its way to `to` can pass through `middle` and still round as it would at once.
std::optional<Rounding> harmless_mode(Type from, Type middle, Type to) {
  if (holds_all(format_of(middle), format_of(from))) return Rounding::rint;
  if (!is_byte(to)) return std::nullopt;
  // An integer that `middle` must round is far beyond the last value of `to`.
  if (is_integer(from) && (is_integer(to) || middle == Type::fp32)) return Rounding::rint;
  // Rounding to odd, with two bits to spare, keeps a value off the ties and the values of `to`.
  return is_integer(to) ? std::optional(Rounding::odd) : std::nullopt;
}

std::optional<Route> route_through(const target::Target& target, Type from, const std::vector<Type>& middles,
                                   Hop last) {
  Route route;
  Type at = from;
  for (const Type middle : middles) {
    const std::optional<Rounding> mode = harmless_mode(from, middle, last.type);
    if (middle == at || middle == last.type || !mode || !target.converts(at, middle, *mode))
      return std::nullopt;
    route.push_back({middle, *mode});
    at = middle;
  }
  if (!target.converts(at, last.type, last.mode)) return std::nullopt;
  route.push_back(last);
  return route;
}

std::optional<Route> route_on(const target::Target& target, Type from, Hop last) {
  using enum Type;
  // From a type to itself is rounding to an integral float, which no detour does.
  if (from == last.type) return route_through(target, from, {}, last);
  for (const std::vector<Type>& middles : {std::vector<Type>{}, std::vector{fp32}, std::vector{fp16},
                                           std::vector{fp32, fp16}, std::vector{fp16, fp32}}) {
    if (auto route = route_through(target, from, middles, last)) return route;
  }
  return std::nullopt;
}

// As a kernel file writes it: int8(fp16(x, odd), round).
std::string route_text(const Route& route) {
  std::string text = "x";
  for (const Hop& hop : route) {
    const bool usual = hop.mode == nearest_mode(format_of(hop.type));
    text =
        fmt::format("{}({}{}{})", name_of(hop.type), text, usual ? "" : ", ", usual ? "" : name_of(hop.mode));
  }
  return text;
}

std::vector<std::string> targets_that_convert(Type from, Hop last) {
  static const std::vector<target::Target> builtins = mapped(
      target::builtin_target_names(), [](const std::string& name) { return target::load_target(name); });
  std::vector<std::string> names;
  for (const target::Target& other : builtins) {
    if (route_on(other, from, last)) names.push_back(other.name);
  }
  return names;
}

bool is_zero_or_one(const ir::Program& program, int index) {
  const ir::Instruction& it = program.instructions[index];
  if (it.op == ir::Op::select)
    return is_zero_or_one(program, it.operands[1]) && is_zero_or_one(program, it.operands[2]);
  return it.op == ir::Op::constant && (it.immediate == 0 || it.immediate == format_of(it.type).one());
}

}  // namespace

std::optional<ir::Value> converted(const target::Target& target, ir::Value value, Type type, Rounding mode) {
  if (value.type() == type || value.type() == Type::boolean || type == Type::boolean)
    return cast(value, type);
  const std::optional<Route> route = route_on(target, value.type(), {type, mode});
  if (!route) return std::nullopt;
  for (const Hop& hop : *route) value = cast(value, hop.type, hop.mode);
  return value;
}

ir::Value converted(const target::Target& target, ir::Value value, Type type) {
  const Rounding mode = nearest_mode(format_of(type));
  const std::optional<ir::Value> routed = converted(target, value, type, mode);
  return routed ? *routed : cast(value, type, mode);
}

std::optional<ir::Value> through_bytes(const target::Target& target, ir::Value value, Type type) {
  if (value.type() == Type::boolean) return converted(target, from_bits(value, Type::u8), type);
  if (!route_on(target, Type::fp16, {Type::u8, nearest_mode(format_of(Type::u8))})) return std::nullopt;
  if (!is_zero_or_one(*value.program, value.index)) {
    if (!target.has(ir::Op::eq, value.type())) value = converted(target, value, Type::fp32);
    // NaN is true, and on some chips it is not unequal to zero either.
    value = select(equal(value, 0), constant(*value.program, Type::fp16, 0),
                   constant(*value.program, Type::fp16, 1));
  }
  return from_bits(converted(target, value, Type::u8), Type::boolean);
}

std::string other_way(const target::Target& target, Type from, Type to, Rounding mode) {
  if (const std::optional<Route> route = route_on(target, from, {to, mode}))
    return route_text(*route) + " gives the same bits";
  const std::vector<std::string> others = targets_that_convert(from, {to, mode});
  return others.empty() ? "use other types or another target"
                        : "use other types, or a target that has it: " + join(others, ", ");
}

std::string missing_conversion(const target::Target& target, Type from, Type to, Rounding mode) {
  std::vector<std::string> modes;
  for (const Rounding other : kRoundings) {
    if (target.converts(from, to, other)) modes.emplace_back(name_of(other));
  }
  const std::string lacks =
      fmt::format("{} has no Cast {}", printable(target.name),
                  from == to ? fmt::format("of {} to an integral float", name_of(from))
                             : fmt::format("from {} to {}", name_of(from), name_of(to)));
  if (!modes.empty()) return fmt::format("{} in mode {}; it has {}", lacks, name_of(mode), join(modes, ", "));
  return lacks + "; " + other_way(target, from, to, mode);
}

}  // namespace ulplab::lower
