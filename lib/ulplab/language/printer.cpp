#include "ulplab/language/printer.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "ulplab/base/error.h"
#include "ulplab/ir/semantics.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/number/value_text.h"

namespace ulplab::language {
namespace {

constexpr size_t kLongestOperand = 44;  // characters; a longer one gets a name
constexpr size_t kLongestLine = 100;
constexpr int kSign = 100;  // precedences, above those of the binary operators
constexpr int kAtom = 101;

// The shortest plain way to write a constant that reads back to its bits.
std::string number_text(Type type, Bits bits) {
  if (is_integer(type)) {
    const int64_t value = format_of(type).ordinal(bits);
    return std::abs(value) < 256 ? std::to_string(value) : bits_text(type, bits);
  }
  const Format format = format_of(type);
  if (format.is_nan(bits) && bits != format.quiet_nan())
    return fmt::format("from_bits({}, {})", bits_text(type, bits), name_of(type));
  const double value = format.to_double(bits);
  if (!std::isfinite(value) || value == 0) return value_text(format, bits);
  std::string decimal = fmt::format("{:.9g}", value);
  std::string hex = hex_float_text(format, bits);
  if (parse_real(format, decimal) == value && std::abs(value) < 0x1p16 && std::abs(value) > 0x1p-10)
    return decimal;
  const bool few_bits = width_of(type) == 32 ? bits % 0x10000 == 0 : bits % (format.min_normal() / 2) == 0;
  if (few_bits || format.is_subnormal(bits)) return hex;
  for (int digits = 1; digits <= 9; ++digits) {
    decimal = fmt::format("{}", std::stod(fmt::format("{:.{}g}", value, digits)));
    if (parse_value(format, decimal) == bits) break;
  }
  return decimal;
}

std::string_view spelling_of(Op op) { return std::ranges::find(signatures(), op, &Signature::op)->name; }

bool is_identifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// An expression that is written but not yet part of a statement.
struct Phrase {
  std::string text;
  int precedence = kAtom;
  std::vector<int> instructions{};          // that it computes; its own is the last
  std::vector<std::string> coefficients{};  // if it is a polynomial, the constant term first
};

// Operands are nested only where reading the text gives the instructions in the order that they have, since
// that order decides which operands an instruction may overwrite, and so the cycles.
class Printer {
 public:
  Printer(const kernels::Kernel& kernel, const Source& given, Type dtype)
      : given_(given), dtype_(dtype), program_(kernel.program) {
    out_.places.resize(program_.instructions.size());
    out_.names.resize(out_.places.size());
    out_.inputs = given.inputs;
    for (size_t i = 0; i < out_.places.size(); ++i) program_.instructions[i].origin = static_cast<int>(i);
    program_ = without_dead_code(program_);
    names_.resize(program_.instructions.size());
    uses_ = program_.use_counts();
    taken_ = {"inf", "nan", "pi", "lib"};
    taken_.insert(given.inputs.begin(), given.inputs.end());
  }

  // Whether the program does nothing with an input but widen it.
  bool widens_inputs() const {
    return at(program_.result).op != Op::input &&
           std::ranges::all_of(program_.instructions, [&](const ir::Instruction& it) {
             const auto is_input = [&](int operand) { return operand >= 0 && at(operand).op == Op::input; };
             return std::ranges::none_of(it.operands, is_input) ||
                    (it.op == Op::cast && it.type == Type::fp32);
           });
  }

  Source print(std::vector<std::string> header) {
    lines_ = std::move(header);
    for (int i = 0; i < program_.result; ++i) visit(i);
    for (int i = program_.result; i < std::ssize(names_); ++i) {
      if (at(i).op == Op::input) visit(i);
    }
    const ir::Instruction& last = at(program_.result);
    const bool implied = last.op == Op::cast && last.operand_type == Type::fp32 &&
                         last.mode == nearest_mode(format_of(last.type)) &&
                         at(last.operands[0]).op != Op::constant;
    const bool leaf = last.op == Op::input || last.op == Op::constant;
    Phrase result = implied ? operands_of({last.operands[0]}, std::string::npos).at(0)
                    : leaf  ? operands_of({program_.result}).at(0)
                            : phrase_of(program_.result);
    if (implied) result.instructions.push_back(program_.result);
    write("return ", result);
    out_.lines = std::make_shared<std::vector<std::string>>(std::move(lines_));
    return std::move(out_);
  }

 private:
  const ir::Instruction& at(int index) const { return program_.instructions[index]; }
  bool is_constant(int index) const { return at(index).op == Op::constant; }
  bool is_pending(int index) const { return names_[index].empty() && !is_constant(index); }

  void visit(int index) {
    const ir::Instruction& it = at(index);
    if (it.op == Op::input) names_[index] = given_.inputs.at(it.immediate);
    if (it.op == Op::input || it.op == Op::constant) return;
    Phrase phrase = phrase_of(index);
    const bool widens = it.op == Op::cast && it.type == Type::fp32 && at(it.operands[0]).op == Op::input;
    if (widens && uses_[it.operands[0]] == 1) names_[index] = names_[it.operands[0]];
    pending_.push_back(std::move(phrase));
    if (uses_[index] > 1 || widens || !given_name(index).empty()) flush();
  }

  std::string given_name(int index) const {
    return given_.names.empty() ? "" : given_.names.at(at(index).origin);
  }

  std::string unique(const std::string& wanted) {
    std::string name = wanted;
    const std::string stem =
        wanted + (std::isdigit(static_cast<unsigned char>(wanted.back())) != 0 ? "_" : "");
    while (find_named(signatures(), name) != nullptr || !taken_.insert(name).second)
      name = stem + std::to_string(++repeats_[wanted]);
    return name;
  }

  // Makes a statement of each pending phrase.
  void flush() {
    for (const Phrase& phrase : pending_) {
      const int index = phrase.instructions.back();
      if (names_[index].empty())
        names_[index] =
            unique(given_name(index).empty() ? suggest_name(program_, index, names_) : given_name(index));
      out_.names[at(index).origin] = names_[index];
      write(names_[index] + " = ", phrase);
    }
    pending_.clear();
  }

  // A comma is always inside parentheses, so a line can break after one.
  void write(const std::string& start, const Phrase& phrase) {
    for (const int index : phrase.instructions)
      out_.places[at(index).origin] = {static_cast<int>(lines_.size()) + 1};
    std::string line = start;
    const std::vector<std::string> parts = split(phrase.text, ",");
    for (size_t i = 0; i < parts.size(); ++i) {
      if (i > 0 && line.size() + parts[i].size() + 2 > kLongestLine)
        lines_.push_back(std::exchange(line, "   "));
      line += fmt::format("{}{}{}", i > 0 ? " " : "", parts[i], i + 1 < parts.size() ? "," : "");
    }
    lines_.push_back(line);
  }

  // Takes the operands that can be nested off the pending list, and names the others.
  std::vector<Phrase> operands_of(const std::vector<int>& operands, size_t longest = kLongestOperand) {
    std::vector<Phrase> phrases(operands.size());
    for (size_t k = operands.size(); k-- > 0;) {
      const int index = operands[k];
      if (is_pending(index) && pending_.back().instructions.back() == index &&
          pending_.back().text.size() <= longest) {
        phrases[k] = std::move(pending_.back());
        pending_.pop_back();
        continue;
      }
      if (is_pending(index)) flush();
      phrases[k].text = is_constant(index) ? number_text(at(index).type, at(index).immediate) : names_[index];
      if (phrases[k].text.starts_with('-')) phrases[k].precedence = kSign;
    }
    return phrases;
  }

  std::optional<Phrase> polynomial(int index) {
    const auto [sum, x, c] = at(index).operands;
    if (at(index).op != Op::mad || !is_constant(c) || !is_pending(sum) || names_[x].empty())
      return std::nullopt;
    const Phrase& inner = pending_.back();
    if (inner.instructions.back() != sum || inner.coefficients.empty() || at(sum).operands[1] != x)
      return std::nullopt;
    Phrase phrase = std::move(pending_.back());
    pending_.pop_back();
    phrase.coefficients.insert(phrase.coefficients.begin(), number_text(at(c).type, at(c).immediate));
    phrase.text = fmt::format("poly({}, {})", names_[x], join(phrase.coefficients, ", "));
    phrase.instructions.push_back(index);
    return phrase;
  }

  Phrase phrase_of(int index) {
    if (auto longer = polynomial(index)) return std::move(*longer);
    const ir::Instruction& it = at(index);
    std::vector<int> operands(it.operands.begin(), it.operands.begin() + info(it.op).operands);
    // 0 < x reads better as x > 0, and a sum or a product nests in the order that it was computed.
    const bool mirrored = (it.op == Op::lt || it.op == Op::le) && is_constant(operands[0]);
    const bool commutes = it.op == Op::add || it.op == Op::mul || is_bitwise(it.op);
    if (mirrored ||
        (commutes && is_pending(operands[0]) && is_pending(operands[1]) && operands[0] > operands[1]))
      std::swap(operands[0], operands[1]);
    std::vector<Phrase> parts = operands_of(operands);
    // Numbers alone would have no type, and would be folded.
    if (it.op != Op::select &&
        std::ranges::all_of(operands, [&](int operand) { return is_constant(operand); }))
      parts[0] = {fmt::format("{}({})", name_of(it.operand_type), parts[0].text)};
    Phrase phrase = spelled(it, parts, mirrored);
    for (const Phrase& part : parts)
      phrase.instructions.insert(phrase.instructions.end(), part.instructions.begin(),
                                 part.instructions.end());
    phrase.instructions.push_back(index);
    if (it.op == Op::mad && is_constant(operands[0]) && is_constant(operands[2]))
      phrase.coefficients = {parts[2].text, parts[0].text};
    return phrase;
  }

  static std::string within(const Phrase& phrase, int least) {
    return phrase.precedence < least ? fmt::format("({})", phrase.text) : phrase.text;
  }

  Phrase spelled(const ir::Instruction& it, std::vector<Phrase> parts, bool mirrored) const {
    if (it.op == Op::neg) return {"-" + within(parts[0], kAtom), kSign};
    if (is_shift(it.op)) parts.push_back({std::to_string(it.immediate)});
    std::string name(spelling_of(it.op));
    if (const int precedence = precedence_of(name); precedence > 0) {
      if (mirrored) name[0] = '>';
      // Few people know how the bitwise operators bind.
      const bool bitwise = precedence < precedence_of("+") && !is_comparison(it.op);
      // The order of sums matters, so it is shown.
      const bool sum = it.op == Op::add || it.op == Op::sub;
      return {fmt::format("{} {} {}", within(parts[0], bitwise ? kSign : precedence + (sum ? 1 : 0)), name,
                          within(parts[1], bitwise ? kSign : precedence + 1)),
              precedence};
    }
    std::vector<std::string> arguments;
    arguments.reserve(parts.size());
    for (Phrase& part : parts) arguments.push_back(std::move(part.text));
    return {called(it, name, std::move(arguments))};
  }

  std::string called(const ir::Instruction& it, std::string name, std::vector<std::string> arguments) const {
    if (it.op == Op::cast) name = name_of(it.type);
    if (it.op == Op::integral && it.mode == Rounding::floor) {
      name = "floor";
    } else if (it.mode != nearest_mode(format_of(it.type))) {
      arguments.emplace_back(name_of(it.mode));
    }
    if (it.order != ir::SumOrder::target) arguments.emplace_back(name_of(it.order));
    if (it.table) arguments.push_back(name_of(it.table));
    if (it.op == Op::bitcast && is_float(it.type)) {
      name = "from_bits";
      if (is_byte(it.type) || (it.type != Type::fp32 && !only_narrow_float(it.type)))
        arguments.emplace_back(name_of(it.type));
    }
    for (const Bits entry : it.entries) arguments.push_back(number_text(it.type, entry));
    const std::string text = fmt::format("{}({})", name, join(arguments, ", "));
    const bool untyped = it.op == Op::lookup ||
                         (it.op == Op::select && is_constant(it.operands[1]) && is_constant(it.operands[2]));
    return untyped ? fmt::format("{}({})", name_of(it.type), text) : text;
  }

  bool only_narrow_float(Type type) const {
    return type == dtype_ && std::ranges::none_of(program_.instructions, [&](const ir::Instruction& it) {
             return it.type != type && is_float(it.type) && width_of(it.type) == width_of(type);
           });
  }

  const Source& given_;
  Type dtype_;
  ir::Program program_;
  Source out_;
  std::vector<std::string> lines_;
  std::vector<std::string> names_;
  std::vector<int> uses_;
  std::vector<Phrase> pending_;
  std::set<std::string> taken_;
  std::map<std::string, int> repeats_;
};

// "sinh" as sinh(x), and anything else on one line.
std::string function_text(const exact::Expression& function, std::vector<std::string> inputs) {
  std::string text = function.text;
  std::ranges::replace_if(
      text, [](char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }, ' ');
  if (!has_item(exact::function_names(), text) || has_item(inputs, text)) return text;
  inputs.resize(function.arity);
  return fmt::format("{}({})", text, join(inputs, ", "));
}

}  // namespace

Source print_kernel(const kernels::Kernel& kernel, const Source& names, const target::Target& target,
                    Type dtype) {
  std::string title = "my_" + std::filesystem::path(kernel.source).stem().string();
  std::ranges::replace_if(
      title, [](char c) { return !is_identifier(c); }, '_');
  std::vector<std::string> header = {
      "# " + printable(kernel.name()),
      fmt::format("# Written for {} on {}: its types and constants depend on both.", name_of(dtype),
                  printable(target.name)),
      fmt::format("kernel {}({}) ~ {}", title, join(names.inputs, ", "),
                  function_text(kernel.function, names.inputs))};
  Printer printer(kernel, names, dtype);
  if (default_compute(target, dtype) != dtype && !is_byte(dtype) && !printer.widens_inputs())
    header.push_back(fmt::format("param compute = {}", name_of(dtype)));
  return printer.print(std::move(header));
}

}  // namespace ulplab::language
