#pragma once

#include <cctype>

#include "ulplab/base/text.h"
#include "ulplab/report/figure_words.h"

namespace ulplab::experiment {

// With a capital letter and a full stop.
inline std::string as_sentence(std::string clause) {
  clause[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(clause[0])));
  return clause + ".";
}

}  // namespace ulplab::experiment
