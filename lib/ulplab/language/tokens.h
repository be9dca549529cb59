#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ulplab/language/source.h"

namespace ulplab::language {

// Advice that several messages give.
inline constexpr std::string_view kNoPower = "write a power as a product, such as x * x";
inline constexpr std::string_view kFunctionForms =
    "write a function as 'fn NAME(a, b) = VALUE' or 'fn NAME(a, b) { ... return VALUE }'";

struct Token {
  enum class Kind {
    name,
    number,    // anything that starts like one, such as 6x7 or 1..2
    symbol,    // an operator or a bracket
    function,  // what follows a ~
    end_of_statement,
    end_of_file,
  };

  Kind kind = Kind::symbol;
  std::string_view text;  // in the source's lines
  Place place;
};

// The lines of a text, however they end, with a plain space for each other kind of blank.
std::vector<std::string> lines_of(std::string_view text);

// The last token is the end of the file. A line's end inside parentheses is no token.
std::vector<Token> tokens_of(const Source& source);

}  // namespace ulplab::language
