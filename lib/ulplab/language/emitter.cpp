#include "ulplab/language/emitter.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/ir/semantics.h"
#include "ulplab/ir/tensix.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/language/tokens.h"
#include "ulplab/lower/conversion.h"
#include "ulplab/number/value_text.h"

namespace ulplab::language {
namespace {

constexpr size_t kMostWarnings = 20;

bool all_numbers(std::span<const Item> items) {
  return std::ranges::all_of(items, [](const Item& item) { return item.as<Literal>() != nullptr; });
}

bool is_condition(const Item& item) {
  return item.as<bool>() != nullptr ||
         (item.as<ir::Value>() != nullptr && item.as<ir::Value>()->type() == Type::mask);
}

// Whether a ^ b can only be meant as an exclusive or: it has an integer value, and no float.
bool are_bit_patterns(std::span<const Item> items) {
  const auto has = [&](bool (*kind)(Type)) {
    return std::ranges::any_of(items, [&](const Item& item) {
      return item.as<ir::Value>() != nullptr && kind(item.as<ir::Value>()->type());
    });
  };
  return has(is_integer) && !has(is_float);
}

// What happens to a number that its type has no room for.
std::string range_trouble(double exact, Type type, Bits bits) {
  const Format format = format_of(type);
  if (!std::isfinite(exact) || format.to_double(bits) == exact) return "";
  const std::string becomes = fmt::format("in {} and becomes {}", name_of(type), value_text(format, bits));
  if (format.is_inf(bits) || format.is_inf(round_to(format, exact))) return "overflows " + becomes;
  return format.is_normal(bits) ? "" : "underflows " + becomes;
}

}  // namespace

void Emitter::spend(size_t terms) {
  terms_ += terms;
  if (terms_ > kMostUnrolledTerms)
    fail("unrolled, the kernel is longer than the limit of {} names, numbers and operators; repeat less",
         with_commas(kMostUnrolledTerms));
}

int64_t Emitter::whole_number(const Item& item, std::string_view what) {
  const auto* number = item.as<Literal>();
  if (number == nullptr)
    fail("{} is a number or a param, the same for every element, and not a computed value", what);
  const auto whole = number->whole();
  if (!whole || *whole < 0)
    fail("{} is a whole number from 0, within the limits, and not {}", what, number->text());
  return *whole;
}

// Gives the instructions appended since the last call their place.
Item Emitter::placed(ir::Value value) {
  for (size_t i = made_from_.size(); i < program().instructions.size(); ++i) {
    const ir::Instruction& instruction = program().instructions[i];
    std::optional<Type> from;
    if (instruction.type == Type::i16 && instruction.op == Op::bitcast) from = instruction.operand_type;
    for (const int operand : instruction.operands) {
      if (!from && operand >= 0 && instruction.type == Type::i16) from = made_from_[operand];
    }
    made_from_.push_back(from);
    out_.source.places.push_back(place_);
    out_.source.names.emplace_back();
    if (instruction.op != Op::constant && instruction.op != Op::input) ++operations_;
  }
  if (operations_ > kMostUnrolledOperations)
    fail("unrolled, the kernel is longer than the limit of {} operations; repeat less",
         with_commas(kMostUnrolledOperations));
  return {value, place_};
}

Bits Emitter::encode(const Item& number, Type type, Rounding mode) {
  const Literal& literal = *number.as<Literal>();
  if (is_integer(type)) {
    const int64_t span = int64_t{1} << width_of(type);
    const auto whole = literal.whole();
    if (!whole || *whole < -span / 2 || *whole >= span) {
      place_ = number.place;
      fail("{} is not an {} value; write a whole number from {} to {}, or convert the other operand",
           literal.text(), name_of(type), -span / 2, span - 1);
    }
    return ir::wrap_to(type, *whole);
  }
  const Bits bits = round_to(format_of(type), literal.odd_double(), mode);
  const std::string trouble = range_trouble(literal.odd_double(), type, bits);
  if (trouble.empty() || out_.warnings.size() == kMostWarnings) return bits;
  const std::string warning =
      fmt::format("{}: the literal {} {}; {}", out_.source.where(number.place), literal.text(), trouble,
                  format_of(type).emax < kFp32.emax ? "widen with fp32(x) or pass compute=fp32"
                                                    : "scale the computation");
  if (!has_item(out_.warnings, warning)) out_.warnings.push_back(warning);
  return bits;
}

ir::Value Emitter::literal_as(const Item& item, Type type, Rounding mode) {
  const Bits bits = encode(item, type, mode);
  const ir::Value value = constant_bits(program(), type, bits);
  const double written = item.as<Literal>()->odd_double();
  if (is_float(type) && std::isfinite(written) && written != ir::value_of(type, bits))
    out_.source.rounded_literals[value.index] = written;
  return value;
}

// A value keeps its own type.
ir::Value Emitter::typed(const Item& item, Type type) {
  if (is_condition(item))
    fail(
        "a comparison can only be the first argument of select, as in select(x < 0, a, b), or the result; "
        "note "
        "that < and == bind tighter than &, ^ and |");
  if (const auto* value = item.as<ir::Value>()) return *value;
  const auto* choice = item.as<NumberChoice>();
  if (choice == nullptr) return literal_as(item, type);
  const std::vector<Item>& numbers = *choice->numbers;
  const Place user = std::exchange(place_, item.place);
  const ir::Value value = choice->op == Op::lookup
                              ? table(choice->chooser, numbers, type)
                              : select(choice->chooser, typed(numbers[0], type), typed(numbers[1], type));
  placed(value);
  place_ = user;
  return value;
}

Type Emitter::type_among(std::span<const Item> items) const {
  for (const Item& item : items) {
    if (item.as<ir::Value>() != nullptr && !is_condition(item)) return item.as<ir::Value>()->type();
  }
  return compute_;
}

std::vector<Item> Emitter::inputs(std::span<const Declaration> declarations) {
  std::vector<Item> items;
  for (const Declaration& declaration : declarations) {
    place_ = declaration.place;
    items.push_back(placed(input(program(), dtype_)));
  }
  for (Item& item : items) {
    place_ = item.place;
    item = placed(lower::converted(target_, *item.as<ir::Value>(), compute_));
  }
  return items;
}

void Emitter::finish(const Item& result) {
  if (is_condition(result) && out_dtype_ != Type::boolean)
    return finish(choose(std::array<Item, 3>{result, {Literal(1), place_}, {Literal(0), place_}}));
  const Rounding nearest = nearest_mode(format_of(out_dtype_));
  const bool is_number = result.as<Literal>() != nullptr;
  ir::Value value =
      is_number ? *convert_to(out_dtype_, nearest, result).as<ir::Value>() : convertible(result, out_dtype_);
  if (!is_float(value.type()) && is_float(out_dtype_))
    fail(
        "the result is {} {}; return from_bits(i) for the float with those bits, or fp32(i) for its value, "
        "or give {}",
        is_byte(value.type()) && value.type() != Type::i8 ? "a" : "an", name_of(value.type()),
        option_text("out_dtype", dtype_name(value.type() == Type::i16 ? Type::i32 : value.type())));
  // A conversion to an integer can do the rounding before it, which a target may have no other way to do.
  // Under flushing that holds only in a mode that takes a subnormal to zero anyway.
  const ir::Instruction last = program().instructions[value.index];
  const bool ignores_subnormals =
      last.mode == Rounding::rint || last.mode == Rounding::round || last.mode == Rounding::trunc;
  if (last.op == Op::integral && is_integer(out_dtype_) && out_dtype_ != Type::boolean &&
      (ignores_subnormals || target_.converts(last.type, out_dtype_, last.mode)))
    value = lower::converted(target_, {&program(), last.operands[0]}, out_dtype_, last.mode).value_or(value);
  value = lower::converted(target_, value, out_dtype_);
  placed(value);
  program().result = value.index;
}

Item Emitter::call(const Signature& signature, const Term& term, std::span<const Item> arguments) {
  const std::string_view name = signature.name;
  if (name == "-" && arguments.size() == 1) return apply({Op::neg}, arguments);
  if (signature.values == Signature::kAny ? arguments.size() < 2 : std::ssize(arguments) != signature.values)
    fail("{} has the wrong number of arguments; write {}", name, signature.usage);
  const auto mode = [&] { return term.word.empty() ? Rounding::rint : parse_rounding(term.word); };
  const Op op = signature.op;
  if (name == "^" && !are_bit_patterns(arguments))
    fail(
        "'^' is the exclusive or of integer values, and no power; {}, or use xor(a, b) on numbers and "
        "bits(x)",
        kNoPower);
  if (name == "poly") return horner(arguments);
  if (name == "floor") return apply({.op = op, .mode = Rounding::floor}, arguments);
  if (op == Op::cast) {
    const Type type = parse_type(name);
    return convert_to(type, term.word.empty() ? nearest_mode(format_of(type)) : mode(), arguments[0]);
  }
  if (op == Op::bitcast) return name == "bits" ? to_bits(arguments[0]) : to_float(arguments[0], term.word);
  if (op == Op::select) return choose(arguments);
  if (op == Op::lookup) return look_up(arguments);
  if (is_piecewise(op)) return piecewise(op, arguments);
  if (is_shift(op)) return shift(op, arguments);
  if (is_reduction(op) && !term.word.empty())
    return apply({.op = op, .order = ir::parse_sum_order(term.word)}, arguments);
  if (is_estimate(op) && !term.word.empty())
    return apply({.op = op, .table = ir::parse_table_shape(term.word)}, arguments);
  if (name.starts_with('>')) return apply({op}, std::array{arguments[1], arguments[0]});
  return apply({.op = op, .mode = mode()}, arguments);
}

// An operation that literals cannot compute, such as an estimate, runs on the target even on numbers.
Item Emitter::apply(const ir::Operation& operation, std::span<const Item> arguments) {
  if (auto folded = fold(operation, arguments)) return std::move(*folded);
  const ir::TypeRule rule = info(operation.op).meaning.rule;
  Type type = type_among(arguments);
  if (rule == ir::TypeRule::scaling && is_integer(type)) type = ir::float_like(type);
  if (rule == ir::TypeRule::to_float) type = integer_like(type);
  std::vector<ir::Operand> operands;
  operands.reserve(arguments.size());
  for (const Item& argument : arguments)
    operands.emplace_back(typed(argument, operand_type_at(operation.op, type, operands.size())));
  return placed(append(operation, operands));
}

std::optional<Item> Emitter::fold(const ir::Operation& operation, std::span<const Item> arguments) {
  constexpr size_t kTermsForAFunction = 100;
  if (!all_numbers(arguments)) return std::nullopt;
  if (operation.op == Op::sqrt || operation.op == Op::exp || operation.op == Op::ln)
    spend(kTermsForAFunction);
  const Literal& a = *arguments.front().as<Literal>();
  const Literal& b = *arguments[arguments.size() > 1 ? 1 : 0].as<Literal>();
  if (is_comparison(operation.op)) return Item{ir::comparison_holds({operation}, a <=> b), place_};
  const std::optional<Literal> result =
      operation.op == Op::mad ? exactly({Op::add}, *exactly({Op::mul}, a, b), *arguments[2].as<Literal>())
                              : exactly(operation, a, b);
  if (!result) return std::nullopt;
  spend(result->size_in_bits() / 256);
  // The result's place is that of its first operand, or of the name or the sign before that.
  const Place first = arguments.front().place;
  return Item{*result, first.line == place_.line && first.column < place_.column ? first : place_};
}

Item Emitter::shift(Op op, std::span<const Item> arguments) {
  const int64_t count = whole_number(arguments[1], "a shift's count");
  if (auto folded = fold({op}, arguments)) return std::move(*folded);
  const Item shifted{typed(arguments[0], integer_like(compute_)), place_};
  return apply({.op = op, .immediate = static_cast<Bits>(std::min<int64_t>(count, 64))}, {&shifted, 1});
}

Item Emitter::horner(std::span<const Item> arguments) {
  Item x = arguments[0];
  if (!all_numbers(arguments)) x = placed(typed(x, type_among(arguments)));
  Item sum = arguments.back();
  for (size_t k = arguments.size() - 2; k > 0; --k) sum = apply({Op::mad}, std::array{sum, x, arguments[k]});
  return sum;
}

// The item as a value that can be converted to this type. A comparison can be to bool.
ir::Value Emitter::convertible(const Item& item, Type type) {
  if (type != Type::boolean || !is_condition(item)) return typed(item, is_byte(type) ? Type::fp32 : type);
  if (const auto* known = item.as<bool>()) return constant_bits(program(), type, *known ? 1 : 0);
  return select(*item.as<ir::Value>(), constant(program(), Type::fp16, 1),
                constant(program(), Type::fp16, 0));
}

Item Emitter::convert_to(Type type, Rounding mode, const Item& item) {
  const auto* number = item.as<Literal>();
  if (number == nullptr) return placed(cast(convertible(item, type), type, mode));
  if (is_byte(type))
    return placed(constant_bits(program(), type,
                                ir::round_result({{Op::cast, type, type, 0, mode}}, number->odd_double())));
  if (is_float(type)) return placed(literal_as(item, type, mode));
  return placed(typed(apply({.op = Op::integral, .mode = mode}, {&item, 1}), type));
}

Item Emitter::to_bits(const Item& item) {
  const ir::Value value = typed(item, compute_);
  if (!is_float(value.type())) fail("bits takes a float, and this is an {} already", name_of(value.type()));
  return placed(bits(value));
}

Item Emitter::to_float(const Item& item, const std::string& type_name) {
  std::optional<Type> type = type_name.empty() ? std::nullopt : std::optional(parse_dtype(type_name));
  const Type integer = integer_like(type.value_or(compute_));
  if (item.as<Literal>() != nullptr)
    return placed(constant_bits(program(), type.value_or(compute_), encode(item, integer)));
  const ir::Value value = typed(item, integer);
  placed(value);
  if (!is_integer(value.type()))
    fail("from_bits takes an integer, not {}; convert it with i32(x) or bits(x)", name_of(value.type()));
  if (!type && is_byte(value.type()))
    fail(
        "a byte could be any 8-bit float; write from_bits(i, e4m3), from_bits(i, e5m2) or from_bits(i, "
        "hif8)");
  if (!type) type = value.type() == Type::i32 ? Type::fp32 : made_from_[value.index].value_or(dtype_);
  if (type_name.empty() && width_of(*type) != width_of(value.type()))
    fail("an i16 could be either 16-bit float; write from_bits(i, fp16) or from_bits(i, bf16)");
  return placed(from_bits(value, *type));
}

Item Emitter::choose(std::span<const Item> arguments) {
  if (!is_condition(arguments[0]))
    fail("the first argument of select is a comparison, as in select(x < 0, a, b)");
  if (const auto* known = arguments[0].as<bool>()) return arguments[*known ? 1 : 2];
  const ir::Value condition = *arguments[0].as<ir::Value>();
  const std::span<const Item> branches = arguments.subspan(1);
  if (all_numbers(branches))
    return {NumberChoice{Op::select, condition,
                         std::make_shared<std::vector<Item>>(branches.begin(), branches.end())},
            place_};
  const Type type = type_among(branches);
  const ir::Value if_true = typed(branches[0], type);
  return placed(select(condition, if_true, typed(branches[1], type)));
}

Item Emitter::look_up(std::span<const Item> arguments) {
  const std::span<const Item> entries = arguments.subspan(1);
  if (arguments[0].as<Literal>() != nullptr) {
    const int64_t index = whole_number(arguments[0], "a table's index");
    if (index >= std::ssize(entries))
      fail("there is no entry {}; the last is entry {}", index, entries.size() - 1);
    return entries[index];
  }
  ir::Value index = typed(arguments[0], Type::i32);
  if (is_float(index.type()))
    fail("a table's index is an integer, not {}; convert it with i32(x)", name_of(index.type()));
  if (index.type() == Type::i16)
    index = kernels::convert(target_, index, Type::i32);  // Gather takes 32-bit offsets
  placed(index);
  if (!all_numbers(entries)) return placed(table(index, entries, type_among(entries)));
  return {
      NumberChoice{Op::lookup, index, std::make_shared<std::vector<Item>>(entries.begin(), entries.end())},
      place_};
}

ir::Value Emitter::table(ir::Value index, std::span<const Item> entries, Type type) {
  spend(entries.size());
  ir::Operation operation{Op::lookup, type};
  for (const Item& entry : entries) {
    const auto* value = entry.as<ir::Value>();
    const ir::Instruction* constant = value != nullptr ? &program().instructions[value->index] : nullptr;
    if (entry.as<Literal>() == nullptr && (constant == nullptr || constant->op != Op::constant))
      fail("a table's entries are numbers; choose between computed values with select");
    if (constant != nullptr && constant->type != type)
      fail("the table mixes {} and {}; give its entries one type", name_of(type), name_of(constant->type));
    operation.entries.push_back(constant != nullptr ? constant->immediate : encode(entry, type));
  }
  return append(std::move(operation), std::array{ir::Operand(index)});
}

Item Emitter::piecewise(Op op, std::span<const Item> arguments) {
  const std::string_view name = info(op).name;
  const size_t pieces = ir::piece_ends(op).size() + 1;
  if (arguments.size() != 1 + 2 * pieces)
    fail("{} takes x, and then a slope and an intercept for each of its {} pieces", name, pieces);
  const ir::Value x = typed(arguments[0], compute_);
  ir::Operation operation{op};
  for (const Item& item : arguments.subspan(1)) {
    const auto* number = item.as<Literal>();
    if (number == nullptr) fail("the slopes and intercepts of {} are numbers, and not computed values", name);
    const double value = kFp32.to_double(round_to(kFp32, number->odd_double()));
    if (const double nearest = ir::nearest_coefficient(op, value); nearest != value) {
      place_ = item.place;
      fail("{} cannot hold {}; the nearest that it can is {}", name, number->text(), nearest);
    }
    operation.entries.push_back(encode(item, is_float(x.type()) ? x.type() : Type::fp32));
  }
  return placed(append(std::move(operation), std::array{ir::Operand(x)}));
}

Item Emitter::library(const Term& term, std::span<const Item> arguments) {
  const size_t arity = find_named(kernels::built_ins(), term.text)->arity;
  const Type type = type_among(arguments.first(arity));
  std::vector<ir::Value> inputs;
  for (const Item& argument : arguments.first(arity)) {
    const Type own = inputs.emplace_back(typed(argument, type)).type();
    if (!is_float(own)) fail("lib.{} takes floats, not {}; convert it with fp32(i)", term.text, name_of(own));
    if (own != type)
      fail("lib.{} mixes {} and {}; convert one of them", term.text, name_of(type), name_of(own));
  }
  kernels::KernelString kernel{term.text, term.settings};
  std::string key = fmt::format("{} {}", name_of(type), term.text);
  size_t next = arity;
  for (auto& [name, value] : kernel.parameters) {
    if (value.empty()) value = std::to_string(whole_number(arguments[next++], name));
    key += fmt::format(",{}={}", name, value);
  }
  if (!built_.contains(key)) {
    if (built_.size() == kMostLibraryVariants)
      fail("the kernel calls more than the limit of {} different built-ins", kMostLibraryVariants);
    if (combinations(kernel, find_named(kernels::built_ins(), term.text)->parameters).size() > 1)
      fail("a parameter of lib.{} takes one value; put alternatives in the kernel string, through a param",
           term.text);
    built_[key] = without_dead_code(build_builtins(kernel, target_, type).at(0).program);
  }
  return placed(splice(built_.at(key), inputs));
}

}  // namespace ulplab::language
