#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ulplab/ir/operations.h"
#include "ulplab/language/source.h"

namespace ulplab::language {

using ir::Op;

inline constexpr size_t kLargestKernelFile = size_t{1} << 20U;  // bytes
inline constexpr size_t kLongestName = 200;
inline constexpr int kDeepestNesting = 64;  // of brackets, calls, signs and repeats

// An expression is its terms in postfix order, so a long chain of operators needs no recursion.
struct Term {
  enum class Kind { number, name, call, library };

  Kind kind = Kind::call;
  std::string text;  // the number, or the name of the value, the operation or the built-in; "+" for a sum
  Place place;
  int arguments = 0;   // the values that it takes from the terms before it
  std::string word{};  // a second argument that is no value: trunc, 6x7, bf16
  // A built-in's parameters. Those with no text are whole numbers, and the last of its arguments.
  std::vector<std::pair<std::string, std::string>> settings{};
};

struct Statement {
  Place place;
  std::string name;  // that is assigned; empty for a repeat or the return
  std::vector<Term> expression;
  std::vector<Statement> body{};  // of a repeat
};

struct Declaration {
  std::string name;
  Place place;
  std::string value{};  // a parameter's default
};

// A function of the file's own.
struct Function {
  Place place;
  std::vector<std::string> arguments{};
  std::vector<Statement> statements{};
  Statement result{};
};

// A .ulp file, parsed.
struct KernelFile {
  Source source;
  Place header{};
  std::string name{};
  std::vector<Declaration> inputs{};
  std::optional<std::string> reference{};  // the text after '~'
  std::vector<Declaration> parameters{};
  std::vector<Statement> statements{};
  Statement result{};
  std::map<std::string, Function, std::less<>> functions{};
};

// `file` names the text in messages. What depends on types, parameters or a target is not checked yet.
KernelFile parse_kernel_file(std::string_view text, const std::string& file);

// An operator or a named operation of the kernel language.
struct Signature {
  static constexpr int kAny = -1;  // two or more

  std::string name;
  Op op;
  int values = 2;
  std::string usage{};      // empty for an operator
  bool takes_word = false;  // a mode, a table or a type, after its value
};

// The spellings of the operation table. An operation's first is its plain one.
const std::vector<Signature>& signatures();

// How tightly a binary operator binds, from 1, or 0 if the text is none.
int precedence_of(std::string_view symbol);

bool is_keyword(std::string_view name);

}  // namespace ulplab::language
