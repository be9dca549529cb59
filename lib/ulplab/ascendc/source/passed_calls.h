#pragma once

#include <string>
#include <vector>

#include "ulplab/ascendc/source/tokens.h"

namespace ulplab::ascendc {

// A function of the API that is named and not called, as in `Process(AscendC::Add<T>)`. Ours have a further
// parameter for the place of the call, so a stand-in takes the signature that the pointer has.
struct PassedCall {
  size_t first;  // the tokens to replace: the name, and any namespace before it
  size_t last;
  std::string stand_in;
  std::string declaration;
  std::string definition;  // which has the line of those tokens
};

// `headers` is the preprocessed text of the API.
std::vector<PassedCall> passed_calls(const std::vector<Token>& tokens, std::string_view headers);

}  // namespace ulplab::ascendc
