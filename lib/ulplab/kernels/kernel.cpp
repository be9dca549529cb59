#include "ulplab/kernels/kernel.h"

#include <algorithm>
#include <set>

#include "ulplab/base/error.h"
#include "ulplab/exact/screen.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/setting.h"
#include "ulplab/kernels/special_values.h"
#include "ulplab/lower/conversion.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::kernels {
namespace {

std::vector<std::string> alternatives(const Parameter& parameter, std::string_view text) {
  if (parameter.kind == Parameter::Kind::domain) {
    // A plus also occurs inside a number, as in 1e+3 and +inf. It parts domains where it follows a whole one.
    std::vector<std::string> domains;
    for (const std::string& piece : split(text, "+")) {
      const bool open =
          !domains.empty() && domains.back() != "all" &&
          (domains.back().find("..") == std::string::npos || piece.find("..") == std::string::npos);
      if (open && piece != "all") {
        domains.back() += "+" + lower_case(piece);
      } else {
        domains.push_back(lower_case(piece));
      }
    }
    return domains;
  }
  std::vector<std::string> values;
  for (const std::string& piece : split(text, "+")) {
    const std::vector<std::string> ends = split(piece, "..");
    if (parameter.kind != Parameter::Kind::integer || ends.size() != 2) {
      values.push_back(parameter.normalise(piece));
      continue;
    }
    const int first = std::stoi(parameter.normalise(ends[0]));
    const int last = std::stoi(parameter.normalise(ends[1]));
    if (first > last) fail("{}={} is reversed; write {}..{}", parameter.name, piece, last, first);
    for (int value = first; value <= last && values.size() <= kMostVariants; ++value)
      values.push_back(std::to_string(value));
  }
  return values;
}

Parameters with_vendor_compute(const Recipe& recipe, Parameters given, const target::Target& target,
                               Type dtype) {
  const auto method = given.find("method");
  const bool vendor = method != given.end() && method->second == "vendor";
  if (vendor && recipe.vendor_instruction && target.has(*recipe.vendor_instruction, dtype) &&
      !target.is_like_950())
    given.try_emplace("compute", name_of(dtype));
  return given;
}

// A recipe knows one dtype, whose range and precision size its constants. It covers the inputs and the
// result, unless the arithmetic is narrower. A bool tells a tiny value from zero, which takes all the range
// that there is.
Type recipe_dtype(const Parameters& given, Type dtype, Type result) {
  if (const auto compute = given.find("compute"); compute != given.end() && compute->second != "fp32")
    return is_byte(dtype) ? parse_float_type(compute->second) : dtype;
  for (const Type type : {Type::fp16, Type::bf16}) {
    if (result != Type::boolean && holds_all(format_of(type), format_of(dtype)) &&
        holds_all(format_of(type), format_of(result)))
      return type;
  }
  return Type::fp32;
}

// The built-ins are largest at the ends of their domain, or beside zero. An infinite f counts only where the
// type has no infinity.
bool may_overflow(const exact::Expression& function, const Domain& domain, Format result) {
  std::vector<double> ends = {domain.lo,     domain.hi, domain.most, -domain.most, domain.least,
                              -domain.least, 0};
  std::erase_if(ends, [&](double x) { return x < domain.lo || x > domain.hi; });
  exact::Screen screen(function);
  const auto is_beyond = [&](double x, double y) {
    const exact::Interval<double> f = screen.at({x, y});
    if (f.is_special() && result.has_infinity) return false;
    return f.is_unknown() || overflows(result, f.lo) || overflows(result, f.hi);
  };
  return std::ranges::any_of(
      ends, [&](double x) { return std::ranges::any_of(ends, [&](double y) { return is_beyond(x, y); }); });
}

// Where a chip converts to nearest only in software, `convert=chip` takes the instruction that it has.
Value converted_as_asked(Setting& setting, Value value, Type type) {
  for (const Rounding mode : {Rounding::round, Rounding::trunc}) {
    const target::InstructionSpec* own = setting.target().conversion(value.type(), type, mode);
    if (own != nullptr && own->dialect.value == ir::Dialect::tensix &&
        setting.word("convert", "ieee") == "chip")
      return cast(value, type, mode);
  }
  return lower::converted(setting.target(), value, type);
}

}  // namespace

std::string Kernel::name() const {
  std::string text = source;
  for (size_t i = 0; i < parameters.size(); ++i)
    text += fmt::format("{}{}={}", i == 0 ? ':' : ',', parameters[i].first, parameters[i].second);
  return text;
}

std::string Kernel::parameter(std::string_view wanted) const {
  const auto found =
      std::ranges::find(parameters, wanted, [](const auto& entry) { return std::string_view(entry.first); });
  return found == parameters.end() ? "" : found->second;
}

KernelString parse_kernel_string(std::string_view text) {
  // A path may hold colons, so the parameters start at the first one after the last slash.
  const size_t slash = text.rfind('/');
  const size_t colon = text.find(':', slash == std::string_view::npos ? 0 : slash);
  KernelString kernel{std::string(trim(text.substr(0, colon))), {}};
  if (colon == std::string_view::npos) return kernel;
  for (const std::string& piece : split(text.substr(colon + 1), ",")) {
    if (piece.empty()) continue;
    const size_t equals = piece.find('=');
    if (equals == std::string::npos)
      fail("{} in {} is not name=value; alternatives are joined with +, as in form=classic+residual",
           in_quotes(piece), in_quotes(text));
    const std::string name(trim(piece.substr(0, equals)));
    if (std::ranges::any_of(kernel.parameters, [&](const auto& given) { return given.first == name; }))
      fail("{} is given twice in {}", in_quotes(name), in_quotes(text));
    kernel.parameters.emplace_back(name, piece.substr(equals + 1));
  }
  return kernel;
}

std::vector<Parameters> combinations(const KernelString& kernel, const std::vector<Parameter>& known) {
  std::vector<Parameters> all(1);
  for (const auto& [name, text] : kernel.parameters) {
    const Parameter* parameter = find_named(known, name);
    if (parameter == nullptr)
      throw Error(unknown_name(fmt::format("{} parameter", printable(kernel.source)), name, names_of(known)));
    const std::vector<std::string> values = alternatives(*parameter, text);
    if (all.size() * values.size() > kMostVariants)
      fail("the alternatives of {} make more than {} kernels", in_quotes(kernel.source), kMostVariants);
    std::vector<Parameters> longer;
    for (const Parameters& partial : all) {
      for (const std::string& value : values) longer.emplace_back(partial)[name] = value;
    }
    all = std::move(longer);
  }
  return all;
}

Kernel build_recipe(const Recipe& recipe, const Parameters& given, const target::Target& target, Type dtype,
                    std::optional<Type> out_dtype) {
  const DefaultFloatEnvironment environment;
  Kernel kernel{std::string(recipe.name), {}, {}, exact::parse_expression(recipe.function)};
  const Type result = out_dtype.value_or(dtype);
  Parameters chosen = with_vendor_compute(recipe, given, target, dtype);
  const Type sized_for = recipe_dtype(chosen, dtype, result);
  Setting setting(target, sized_for, std::move(chosen));
  const Format narrow = format_of(result);
  const bool can_overflow = result != sized_for && may_overflow(kernel.function, setting.domain(), narrow);
  // Where an output turns infinite, the least error makes a fault. A bool depends on no precision in ULP.
  if (result != Type::boolean && !(can_overflow && narrow.has_infinity)) setting.aim_at(result);
  std::vector<Value> inputs;
  inputs.reserve(recipe.arity);
  for (int i = 0; i < recipe.arity; ++i) inputs.push_back(input(kernel.program, dtype));
  for (Value& value : inputs) value = converted_as_asked(setting, value, setting.compute());
  Value value = recipe.build(setting, inputs);
  // A Cast that overflows a float with no infinity gives NaN.
  if (can_overflow && is_float(result) && !narrow.has_infinity && setting.guard())
    value = min(max(value, -narrow.largest()), narrow.largest());
  value = with_ieee_specials(setting, recipe.has_input_sign, inputs, value);
  kernel.program.result = converted_as_asked(setting, value, result).index;
  for (const Parameter& parameter : recipe.parameters) {
    const auto used = setting.used().find(parameter.name);
    if (used != setting.used().end()) kernel.parameters.emplace_back(*used);
  }
  return kernel;
}

std::vector<Kernel> build_builtins(const KernelString& kernel, const target::Target& target, Type dtype,
                                   std::optional<Type> out_dtype) {
  const Recipe* recipe = find_named(built_ins(), kernel.source);
  if (recipe == nullptr) throw Error(unknown_name("kernel", kernel.source, names_of(built_ins())));
  std::vector<Kernel> kernels;
  std::set<std::string> names;
  std::set<std::string> used;
  for (const Parameters& given : combinations(kernel, recipe->parameters)) {
    Kernel built = build_recipe(*recipe, given, target, dtype, out_dtype);
    if (!given.contains("guard") && built.parameter("guard") == "off") {
      Parameters guarded = given;
      guarded["guard"] = "on";
      built.drops_guard =
          build_recipe(*recipe, guarded, target, dtype, out_dtype).program.instructions.size() >
          built.program.instructions.size();
    }
    for (const auto& parameter : built.parameters) used.insert(parameter.first);
    if (names.insert(built.name()).second) kernels.push_back(std::move(built));
  }
  for (const auto& [name, value] : kernel.parameters) {
    if (!used.contains(name)) fail("{} has no effect on {}; leave it out", name, kernels.front().name());
  }
  return kernels;
}

ir::Program software_routine(const target::Target& target, ir::Op op, Type type) {
  const std::string_view name = op == ir::Op::ln ? "log" : op == ir::Op::rec ? "recip" : info(op).name;
  const Recipe& recipe = *find_named(recipes(), name);
  return build_recipe(recipe, {{"compute", std::string(name_of(type))}}, target, type).program;
}

}  // namespace ulplab::kernels
