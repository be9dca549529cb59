#include "ulplab/evolve/rules.h"

#include <numbers>

#include "ulplab/base/text.h"
#include "ulplab/language/syntax.h"
#include "ulplab/number/value_text.h"

namespace ulplab::evolve {
namespace {

constexpr auto kHelperNames = std::to_array<std::string_view>(
    {"f", "copysign", "typical", "small", "high", "low", "pole", "edge", "some_constant", "guard"});

class RuleReader {
 public:
  RuleReader(const Rules& known, const RuleText& text) : known_(known) {
    rule_.weight = text.weight;
    rule_.pattern = read(text.pattern);
    rule_.replacement = read(text.replacement);
  }

  const Rule& rule() const { return rule_; }

 private:
  // Statements with semicolons between them, of which the last is the value.
  int read(std::string_view text) {
    const size_t last = text.rfind(';') + 1;
    const language::KernelFile file = language::parse_kernel_file(
        fmt::format("kernel rule(x)\n{}return {}", text.substr(0, last), text.substr(last)),
        std::string(text));
    for (const language::Statement& statement : file.statements) {
      const int value = expression(statement.expression);
      names_[statement.name] = value;
    }
    return expression(file.result.expression);
  }

  int expression(const std::vector<language::Term>& terms) {
    std::vector<int> stack;
    for (const language::Term& term : terms) {
      Piece piece;
      for (int i = term.arguments; i-- > 0; stack.pop_back()) piece.operands.at(i) = stack.back();
      if (term.kind == language::Term::Kind::name && names_.contains(term.text)) {
        stack.push_back(names_.at(term.text));
      } else {
        stack.push_back(add(term.kind == language::Term::Kind::call ? call(term, piece) : leaf(term.text)));
      }
    }
    return stack.back();
  }

  static Piece leaf(const std::string& text) {
    if (text.size() == 1 && text[0] >= 'a') return {.kind = Piece::Kind::variable, .index = text[0] - 'a'};
    return {.value = text == "pi" ? std::numbers::pi : parse_real(kFp32, text)};
  }

  Piece call(const language::Term& term, Piece piece) {
    const language::Signature* signature = find_named(language::signatures(), term.text);
    const auto* helper = std::ranges::find(kHelperNames, term.text);
    if (signature == nullptr || helper != kHelperNames.end()) {
      piece.kind = helper != kHelperNames.end() ? Piece::Kind::helper : Piece::Kind::phrase;
      piece.index =
          helper != kHelperNames.end() ? helper - kHelperNames.begin() : known_.phrase_names.at(term.text);
      return piece;
    }
    piece.kind = Piece::Kind::operation;
    piece.op = signature->op;
    if (term.text.starts_with('>')) std::swap(piece.operands[0], piece.operands[1]);
    if (term.text != "-" || term.arguments == 2) return piece;
    const Piece operand = rule_.pieces[piece.operands[0]];
    if (operand.kind == Piece::Kind::number) return {.value = -operand.value};
    piece.op = Op::mul;
    piece.operands[1] = add({.value = -1});
    return piece;
  }

  int add(const Piece& piece) {
    rule_.pieces.push_back(piece);
    return static_cast<int>(rule_.pieces.size()) - 1;
  }

  const Rules& known_;
  Rule rule_;
  std::map<std::string, int> names_;
};

Rules read_rules() {
  Rules all;
  const auto name_of_phrase = [](const RuleText& text) {
    return text.pattern.substr(0, text.pattern.find('('));
  };
  for (const RuleText& text : phrase_rules())
    all.phrase_names.emplace(name_of_phrase(text), all.phrase_names.size());
  all.phrases.resize(all.phrase_names.size());
  for (const RuleText& text : phrase_rules())
    all.phrases[all.phrase_names.find(name_of_phrase(text))->second].push_back(RuleReader(all, text).rule());
  for (const RuleText& text : growth_rules()) all.growth.push_back(RuleReader(all, text).rule());
  all.edits = all.growth;
  for (const RuleText& text : edit_rules()) all.edits.push_back(RuleReader(all, text).rule());
  for (size_t i = 0; i < all.edits.size(); ++i)
    all.edit_draws.insert(all.edit_draws.end(), all.edits[i].weight, static_cast<int>(i));
  return all;
}

}  // namespace

const Rules& rules() {
  static const Rules parsed = read_rules();
  return parsed;
}

}  // namespace ulplab::evolve
