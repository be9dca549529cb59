#include "ulplab/language/printer.h"

#include <cmath>
#include <optional>

namespace ulplab::language {
namespace {

using ir::Op;

class Namer {
 public:
  Namer(const ir::Program& program, std::span<const std::string> names) : program_(program), names_(names) {}

  std::string name(int index) const {
    const ir::Instruction& it = at(index);
    const auto [a, b, c] = it.operands;
    if (is_comparison(it.op)) return condition(it);
    if (it.op == Op::abs) return after(a, "abs_", "", "magnitude");
    if (it.op == Op::copysign) return "with_sign";
    if (it.op == Op::neg) return after(a, "minus_", "", "negated");
    if (it.op == Op::min || it.op == Op::max || it.op == Op::fmin || it.op == Op::fmax) return "clamped";
    if (it.op == Op::ldexp || it.op == Op::scalef || it.op == Op::addexp) return "scaled";
    if (it.op == Op::fexpa || (it.op == Op::setexp && number(a))) return "scale";
    if (it.op == Op::getmant || it.op == Op::setexp || it.op == Op::setman) return "m";
    if (it.op == Op::getexp || it.op == Op::from_sign_magnitude) return "n";
    if (is_estimate(it.op)) return "y";
    if (it.op == Op::sqrt) return "root";
    if (it.op == Op::exp) return after(a, "exp_", "", "power");
    if (it.op == Op::ln) return after(a, "ln_", "", "logarithm");
    if (it.op == Op::integral || it.op == Op::cast) return is_integer(it.type) ? "k" : "n";
    if (it.op == Op::lookup) return "entry";
    if (it.op == Op::select) return chosen(b, c);
    if (it.op == Op::bitcast) return is_integer(it.type) ? after(a, "", "_bits", "fields") : assembled(a);
    return is_integer(it.type) ? integer(it) : arithmetic(index);
  }

 private:
  const ir::Instruction& at(int index) const { return program_.instructions[index]; }

  std::optional<double> number(int index) const {
    if (index < 0 || at(index).op != Op::constant || !is_float(at(index).type)) return std::nullopt;
    return format_of(at(index).type).to_double(at(index).immediate);
  }

  bool is_scale(int index) const {
    int exponent = 0;
    return std::abs(std::frexp(number(index).value_or(0), &exponent)) == 0.5 ||
           names_[index].starts_with("scale");
  }

  std::string after(int index, const char* prefix, const char* suffix, const char* otherwise) const {
    constexpr size_t kLongest = 8;
    return names_[index].empty() || names_[index].size() > kLongest ? otherwise
                                                                    : prefix + names_[index] + suffix;
  }

  std::string condition(const ir::Instruction& it) const {
    const auto [a, b, c] = it.operands;
    if (it.op == Op::eq || it.op == Op::ne)
      return a == b ? "is_number" : number(b) == 0 ? "is_zero" : "is_equal";
    if (at(b).op == Op::mul && at(b).operands[0] == a) return "is_positive_finite";
    if (number(b)) return number(b) == 0 ? "is_negative" : "is_small";
    return number(a) ? "is_large" : "is_less";
  }

  std::string chosen(int if_true, int if_false) const {
    if (number(if_true) && number(if_false)) return is_scale(if_true) ? "scale" : "c";
    if (!std::isfinite(number(if_true).value_or(0)) || !std::isfinite(number(if_false).value_or(0)))
      return "special";
    if (names_[if_false].starts_with('n')) return "n";
    return at(if_true).op == Op::mul && at(if_true).operands[0] == if_false ? "scaled" : "chosen";
  }

  std::string assembled(int index) const {
    const ir::Instruction& it = at(index);
    if (it.op == Op::shl || it.op == Op::cast) return "scale";
    if (it.op == Op::sub && at(it.operands[0]).op == Op::constant) return "y";
    return it.op == Op::bit_or ? "with_sign" : "m";
  }

  std::string integer(const ir::Instruction& it) const {
    if (it.op == Op::sar || it.op == Op::shr) return it.immediate == 1 ? "half" : "k";
    if (it.op != Op::bit_and) return "k";
    const Bits mask = at(it.operands[1]).immediate;
    return mask == Bits{1} << (width_of(it.type) - 1) ? "sign" : mask % 2 == 1 ? "index" : "field";
  }

  std::string arithmetic(int index) const {
    const ir::Instruction& it = at(index);
    const auto [a, b, c] = it.operands;
    if (it.op == Op::div) return "quotient";
    if (it.op == Op::mul && a == b) return after(a, "", "_sq", "square");
    if (it.op == Op::sub && number(b) && (at(a).op == Op::add || at(a).op == Op::mad) &&
        number(at(a).operands.at(at(a).op == Op::add ? 1 : 2)) == number(b))
      return "n";
    if (it.op == Op::mul && names_[a].starts_with('y') && at(b).op != Op::constant && !is_scale(b))
      return "y";
    if (it.op == Op::mul && at(a).op == Op::cast && is_integer(at(a).operand_type)) return "n";
    if (it.op == Op::mul && names_[a].starts_with('n') && std::abs(number(b).value_or(1)) < 0x1p-6)
      return "tail";
    if (it.op == Op::add && names_[b].starts_with("tail")) return "r";
    if (it.op == Op::sub && names_[a].starts_with('m') && number(b) == 1) return "f";
    if (it.op == Op::mul) return is_scale(a) || is_scale(b) ? "scaled" : "product";
    if (it.op != Op::mad) return it.op == Op::add ? "sum" : "difference";
    if (at(a).op == Op::neg) return "e";
    if (names_[c].starts_with('y')) return "y";
    if (names_[a].starts_with('n') && number(b)) return "r";
    return number(c) && (at(a).op == Op::mad || number(a)) ? "p" : "sum";
  }

  const ir::Program& program_;
  std::span<const std::string> names_;
};

}  // namespace

std::string suggest_name(const ir::Program& program, int index, std::span<const std::string> names) {
  // A conversion is named after what it converts.
  const auto converts = [&](const ir::Instruction& it) {
    return it.op == Op::cast && is_float(it.type) && is_float(it.operand_type);
  };
  while (converts(program.instructions[index])) {
    index = program.instructions[index].operands[0];
    if (!names[index].empty()) return names[index];
  }
  return program.instructions[index].op == Op::constant ? "c" : Namer(program, names).name(index);
}

}  // namespace ulplab::language
