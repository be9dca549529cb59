#include <algorithm>
#include <array>
#include <set>

#include "ulplab/base/error.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/language/literal.h"
#include "ulplab/language/reference.h"
#include "ulplab/language/syntax.h"
#include "ulplab/language/tokens.h"
#include "ulplab/number/operands.h"

namespace ulplab::language {
namespace {

using Kind = Token::Kind;

class Parser {
 public:
  explicit Parser(KernelFile& file) : file_(file), tokens_(tokens_of(file.source)) {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (starts_function(i)) own_functions_.insert(tokens_[i + 1].text);
    }
  }

  void parse() {
    skip_blank_statements();
    functions();
    header();
    for (functions(); !accept("return"); functions()) {
      if (peek().kind == Kind::end_of_file)
        error(peek().place, "the kernel has no result; end it with 'return VALUE'");
      if (accept("param")) {
        parameter();
      } else {
        file_.statements.push_back(statement());
      }
      end_statement();
    }
    file_.result.place = tokens_[at_ - 1].place;
    expression(file_.result.expression);
    end_statement();
    functions();
    if (peek().kind != Kind::end_of_file)
      error(peek().place, "nothing may follow the return; a file holds one kernel with one result");
    if (reference_ != nullptr) reference(*reference_);
  }

 private:
  [[noreturn]] void error(Place place, const std::string& cause) const {
    fail("{}: {}", file_.source.where(place), cause);
  }

  [[noreturn]] void expected(std::string_view what) const {
    const Token& token = peek();
    error(token.place, fmt::format("expected {}, not {}", what,
                                   token.kind == Kind::end_of_file ? "the end of the file"
                                   : token.text.empty()            ? "the end of the line"
                                                                   : in_quotes(token.text)));
  }

  // Gives what `action` throws a place.
  template <class Action>
  void at_place(Place place, const Action& action) const {
    try {
      action();
    } catch (const Error& cause) {
      error(place, cause.what());
    }
  }

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }

  bool accept(std::string_view text) {
    if (peek().text != text) return false;
    ++at_;
    return true;
  }

  const Token& take(Kind kind, std::string_view what) {
    if (peek().kind != kind) expected(what);
    return tokens_[at_++];
  }

  const Token& new_name(std::string_view what) {
    if (is_keyword(peek().text)) expected(what);
    if (peek().kind == Kind::name && peek().text.size() > kLongestName)
      error(peek().place,
            fmt::format("this name is longer than the limit of {} characters; shorten it", kLongestName));
    return take(Kind::name, what);
  }

  void skip_blank_statements() {
    while (peek().kind == Kind::end_of_statement) ++at_;
  }

  void end_statement() {
    if (peek().text == "}" && depth_ > 0) return;
    take(Kind::end_of_statement, "an operator or the end of the line");
    skip_blank_statements();
  }

  void deeper() {
    if (++depth_ > kDeepestNesting)
      error(peek().place,
            fmt::format("this is nested deeper than the limit of {}; split it into several statements",
                        kDeepestNesting));
  }

  Declaration declaration(std::string_view what) {
    const Token& name = new_name(what);
    if (!declared_.insert(name.text).second)
      error(name.place, fmt::format("{} is declared twice; rename one of them", in_quotes(name.text)));
    return {std::string(name.text), name.place};
  }

  void header() {
    constexpr std::string_view kExample = "as in 'kernel my_recip(x) ~ 1 / x'";
    file_.header = peek().place;
    if (!accept("kernel")) expected(fmt::format("the kernel's header, {}", kExample));
    file_.name = take(Kind::name, fmt::format("the kernel's name, {}", kExample)).text;
    if (!accept("(")) expected(fmt::format("'(' and the inputs, {}", kExample));
    do {
      if (std::ssize(file_.inputs) == kMostOperands)
        error(peek().place, "a kernel has one to four inputs; make this one a param");
      file_.inputs.push_back(declaration("an input's name"));
    } while (accept(","));
    if (!accept(")")) expected("',' or ')'");
    file_.source.inputs = names_of(file_.inputs);
    if (peek().text.empty() && peek(1).kind == Kind::function) ++at_;
    if (peek().kind == Kind::function) reference_ = &tokens_[at_++];
    take(Kind::end_of_statement, fmt::format("'~' and the exact function, {}", kExample));
    skip_blank_statements();
  }

  // It is checked last, since it sees the params.
  void reference(const Token& token) {
    const std::string_view text = token.text.substr(1);
    file_.reference = text;
    exact::Constants defaults;
    for (const Declaration& parameter : file_.parameters) {
      if (parameter.name != "compute") defaults.emplace_back(parameter.name, parameter.value);
    }
    for (const std::string_view name : names_called_in(text)) {
      if (own_functions_.contains(name) && !has_item(exact::function_names(), name))
        error({token.place.line, token.place.column + static_cast<int>(name.data() - token.text.data())},
              fmt::format(
                  "the exact function cannot call {}, which rounds as the target does; write its formula out",
                  name));
    }
    try {
      reference_of(text, file_.source.inputs, defaults);
    } catch (const Error& cause) {
      // Its message counts columns in the function alone.
      const std::string prefix = fmt::format("function {}, column ", in_quotes(text));
      const std::string message = cause.what();
      if (!message.starts_with(prefix)) error(token.place, message);
      error({token.place.line, token.place.column + std::stoi(message.substr(prefix.size()))},
            "in the exact function" + message.substr(message.find(':', prefix.size())));
    }
  }

  // `fn` is no keyword, so a value may have that name.
  bool starts_function(size_t ahead = 0) const {
    return peek(ahead).text == "fn" && peek(ahead + 1).kind == Kind::name;
  }

  void functions() {
    while (starts_function()) {
      ++at_;
      const Token& name = new_name("the function's name");
      const auto [entry, is_new] = file_.functions.try_emplace(std::string(name.text), Function{name.place});
      if (!is_new)
        error(name.place, fmt::format("{} is defined on line {} already; rename one of them",
                                      in_quotes(name.text), entry->second.place.line));
      arguments(entry->second);
      body(entry->second);
      if (!starts_function() && peek().text != "kernel") end_statement();
    }
  }

  void arguments(Function& function) {
    if (!accept("(")) expected("'(' and the arguments, as in 'fn square(a) = a * a'");
    std::set<std::string_view> names;
    for (bool more = peek().text != ")"; more; more = accept(",") && peek().text != ")") {
      const Token& name = new_name("an argument's name");
      if (!names.insert(name.text).second)
        error(name.place, fmt::format("{} is declared twice; rename one of them", in_quotes(name.text)));
      function.arguments.emplace_back(name.text);
    }
    if (!accept(")")) expected("',' or ')'");
  }

  void body(Function& function) {
    if (accept("=")) {
      skip_blank_statements();
      function.result.place = peek().place;
      return expression(function.result.expression);
    }
    skip_blank_statements();
    const Place brace = peek().place;
    if (!accept("{")) error(brace, fmt::format("expected '=' or '{{'; {}", kFunctionForms));
    deeper();
    skip_blank_statements();
    const auto refuse_misplaced = [&] {
      if (peek().kind == Kind::end_of_file) error(brace, "this '{' is never closed; add a '}'");
      refuse_declaration("a function", brace);
    };
    for (refuse_misplaced(); peek().text == "repeat" || peek(1).text == "="; refuse_misplaced()) {
      function.statements.push_back(statement());
      end_statement();
    }
    if (peek().text == "}") error(peek().place, "the function has no result; end it with 'return VALUE'");
    function.result.place = peek().place;
    accept("return");  // a last line that is only a value is the result too
    expression(function.result.expression);
    end_statement();
    refuse_misplaced();
    if (!accept("}")) expected(fmt::format("'}}' after the result of the function of line {}", brace.line));
    --depth_;
  }

  void refuse_declaration(std::string_view inside, Place brace) const {
    if (starts_function() || peek().text == "param" || (peek().text == "kernel" && peek(1).text != "="))
      error(peek().place, fmt::format("'{}' cannot be inside {}; move it out, or close the '{{' of line {}",
                                      peek().text, inside, brace.line));
  }

  void parameter() {
    Declaration parameter = declaration("a parameter's name, as in 'param steps = 2'");
    if (!accept("=")) expected("'=' and a default, as in 'param steps = 2'");
    const Place place = peek().place;
    if (parameter.name == "compute") {
      parameter.value = take(Kind::name, type_choices(float_types())).text;
      at_place(place, [&] { parameter.value = name_of(parse_float_type(parameter.value)); });
    } else {
      if (!accept("+") && accept("-")) parameter.value = "-";
      parameter.value += take(Kind::number, "a number as the default").text;
      at_place(place, [&] { Literal::parse(parameter.value); });
    }
    if (peek().kind != Kind::end_of_statement)
      error(peek().place, "a parameter's default is one number; leave out 'param' to name an expression");
    file_.parameters.push_back(std::move(parameter));
  }

  Statement statement() {
    Statement statement{peek().place, "", {}};
    if (accept("repeat")) {
      repeat(statement);
      return statement;
    }
    if (peek(1).text == "=" && is_keyword(peek().text))
      error(peek().place, fmt::format("'{}' is a keyword; choose another name", peek().text));
    statement.name = new_name("'NAME = VALUE', 'repeat' or 'return'").text;
    if (!accept("="))
      error(statement.place,
            fmt::format("a statement is 'NAME = VALUE', 'param NAME = NUMBER', 'repeat N {{ ... }}' or "
                        "'return VALUE', and {} has no '=' after it",
                        in_quotes(statement.name)));
    expression(statement.expression);
    return statement;
  }

  void repeat(Statement& statement) {
    expression(statement.expression);
    skip_blank_statements();
    const Place brace = peek().place;
    if (!accept("{")) expected("'{' and the statements to repeat");
    deeper();
    skip_blank_statements();
    while (!accept("}")) {
      if (peek().kind == Kind::end_of_file) error(brace, "this '{' is never closed; add a '}'");
      refuse_declaration("a repeat", brace);
      if (peek().text == "return")
        error(peek().place,
              fmt::format("'return' cannot be inside a repeat; move it out, or close the '{{' of line {}",
                          brace.line));
      statement.body.push_back(this->statement());
      end_statement();
    }
    --depth_;
  }

  void expression(std::vector<Term>& terms, int loosest = 1) {
    operand(terms);
    while (precedence_of(peek().text) >= loosest) {
      const Token& symbol = tokens_[at_++];
      // As an exclusive or, i + 2^23 would quietly be (i + 2) ^ 23.
      if (const Token& left = tokens_[at_ - 2];
          symbol.text == "^" && left.kind == Kind::number && !lower_case(left.text).starts_with("0x"))
        error(symbol.place, fmt::format("'^' is the exclusive or of integers, and no power; write a power of "
                                        "two as 0x1p-3 or 1 << 23, and an exclusive or as xor(i, {})",
                                        left.text));
      // A line that ends in an operator goes on, unless a statement follows.
      if (peek().text.empty() && peek(2).text != "=" && !is_keyword(peek(1).text) && !peek(1).text.empty() &&
          peek(1).text != "}" && !starts_function(1)) {
        ++at_;
      }
      expression(terms, precedence_of(symbol.text) + 1);
      terms.push_back({Term::Kind::call, std::string(symbol.text), symbol.place, 2});
    }
  }

  void nested_expression(std::vector<Term>& terms) {
    deeper();
    expression(terms);
    --depth_;
  }

  void operand(std::vector<Term>& terms) {
    const Token& token = peek();
    if (accept("-") || accept("+")) {
      deeper();
      operand(terms);
      --depth_;
      if (token.text == "-") terms.push_back({Term::Kind::call, "-", token.place, 1});
    } else if (accept("(")) {
      nested_expression(terms);
      if (!accept(")")) expected("an operator or ')'");
    } else if (token.kind == Kind::number) {
      at_place(token.place, [&] { Literal::parse(token.text); });
      terms.push_back({Term::Kind::number, std::string(tokens_[at_++].text), token.place});
    } else if (token.kind == Kind::function) {
      error(token.place, "there is no '~' in a kernel's body; write a bitwise not as -1 - i");
    } else {
      Term term{Term::Kind::name, std::string(new_name("a number, a name or '('").text), token.place};
      if (term.text == "lib" && accept(".")) {
        library_call(term, terms);
      } else if (accept("(")) {
        call(term, terms);
      }
      terms.push_back(std::move(term));
    }
  }

  void call(Term& term, std::vector<Term>& terms) {
    term.kind = Term::Kind::call;
    const Signature* signature =
        own_functions_.contains(term.text) ? nullptr : find_named(signatures(), term.text);
    if (accept(")")) return;
    do {
      if (peek().text == ")" && term.arguments > 0) break;
      if (signature != nullptr && signature->takes_word && term.arguments == 1 && term.word.empty()) {
        term.word = word();
      } else {
        nested_expression(terms);
        ++term.arguments;
      }
    } while (accept(","));
    if (!accept(")")) expected("an operator, ',' or ')'");
  }

  // The tokens up to the next comma or bracket, as one.
  std::string word() {
    std::string text;
    while (peek().text != "," && peek().text != ")" && peek().text != "(" && !peek().text.empty())
      text += tokens_[at_++].text;
    if (text.empty()) expected("a value");
    return text;
  }

  void library_call(Term& term, std::vector<Term>& terms) {
    const Token& name = take(Kind::name, "a built-in's name, as in lib.exp(x)");
    const kernels::Recipe* recipe = find_named(kernels::built_ins(), name.text);
    if (recipe == nullptr)
      error(name.place, unknown_name("built-in", name.text, names_of(kernels::built_ins())));
    term.kind = Term::Kind::library;
    term.text = name.text;
    if (!accept("(")) expected("'(' and the arguments");
    for (bool more = peek().text != ")"; more; more = accept(",") && peek().text != ")") {
      if (peek(1).text == "=") {
        setting(*recipe, term, terms);
        continue;
      }
      if (!term.settings.empty()) expected("NAME=VALUE, since the inputs come before the parameters");
      nested_expression(terms);
      ++term.arguments;
    }
    if (!accept(")")) expected("an operator, ',' or ')'");
    const auto numbers = std::ranges::count_if(term.settings, [](const auto& s) { return s.second.empty(); });
    if (term.arguments - numbers != recipe->arity)
      error(term.place, fmt::format("lib.{} takes {}, then parameters as NAME=VALUE", recipe->name,
                                    recipe->arity == 1 ? "one input" : "two inputs"));
  }

  void setting(const kernels::Recipe& recipe, Term& term, std::vector<Term>& terms) {
    const Token& name = take(Kind::name, "a parameter's name");
    const kernels::Parameter* parameter = find_named(recipe.parameters, name.text);
    if (parameter == nullptr)
      error(name.place,
            unknown_name(fmt::format("{} parameter", recipe.name), name.text, names_of(recipe.parameters)));
    if (std::ranges::any_of(term.settings, [&](const auto& given) { return given.first == name.text; }))
      error(name.place, fmt::format("{} is given twice; leave one out", name.text));
    ++at_;
    const bool number = parameter->kind == kernels::Parameter::Kind::integer;
    term.settings.emplace_back(name.text, number ? "" : word());
    if (!number) return;
    nested_expression(terms);
    ++term.arguments;
  }

  KernelFile& file_;
  std::vector<Token> tokens_;
  std::set<std::string_view> declared_;
  std::set<std::string_view> own_functions_;  // a call may come before the definition
  const Token* reference_ = nullptr;
  size_t at_ = 0;
  int depth_ = 0;
};

Signature signature_of(Op op, std::string_view spelling) {
  const size_t open = spelling.find('(');
  if (open == std::string_view::npos) return {std::string(spelling), op};
  const std::string_view plain = spelling.substr(0, spelling.find(')'));
  const int values = plain.ends_with("...") ? Signature::kAny : static_cast<int>(split(plain, ",").size());
  return {std::string(spelling.substr(0, open)), op, values, std::string(spelling),
          split(spelling, " or ").size() > 1};
}

std::vector<Signature> all_signatures() {
  std::vector<Signature> all;
  for (const ir::OpInfo& row : ir::operations()) {
    for (const std::string_view spelling : row.spellings) {
      if (!spelling.empty()) all.push_back(signature_of(row.op, spelling));
    }
    if (row.op != Op::cast) continue;
    std::vector<std::string> types = type_names(stored_types());
    types.emplace_back(dtype_name(Type::i32));
    for (const std::string& type : types)
      all.push_back(
          signature_of(row.op, fmt::format("{0}(x) or {0}({1}, trunc)", type, type == "fp32" ? 'i' : 'x')));
  }
  return all;
}

}  // namespace

KernelFile parse_kernel_file(std::string_view text, const std::string& file) {
  KernelFile parsed{{file, std::make_shared<std::vector<std::string>>(lines_of(text))}};
  Parser(parsed).parse();
  return parsed;
}

const std::vector<Signature>& signatures() {
  static const std::vector<Signature> all = all_signatures();
  return all;
}

int precedence_of(std::string_view symbol) {
  constexpr auto kLevels = std::to_array<std::array<std::string_view, 4>>(
      {{"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/"}});
  for (size_t level = 0; level < kLevels.size() && !symbol.empty(); ++level) {
    if (has_item(kLevels.at(level), symbol)) return static_cast<int>(level) + 1;
  }
  return 0;
}

bool is_keyword(std::string_view name) {
  return name == "kernel" || name == "param" || name == "repeat" || name == "return";
}

}  // namespace ulplab::language
