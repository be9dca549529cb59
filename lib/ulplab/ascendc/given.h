#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ulplab/score/launch_options.h"

namespace ulplab::ascendc {

// NAME=VALUE, from one of the options.
struct Assignment {
  std::string option;  // --tiling
  std::string name;    // empty for an item of --args that has only a role
  std::string value;
  bool used = false;
};

// The values of a Launch, split, and which of them have found a use.
class Given {
 public:
  // Throws on an item that is malformed or is given twice.
  explicit Given(const LaunchOptions& launch);

  // All of one option's, in order.
  std::vector<Assignment*> of(std::string_view option);

  // The one with this name, of this option or if that is empty of any, marked as used.
  const Assignment* take(std::string_view name, std::string_view option);

  // Throws if the option has one that nothing has used.
  void require_used(std::string_view option, std::string_view kind,
                    const std::vector<std::string>& known) const;

 private:
  std::vector<Assignment> all_;
};

// 16384 or 8x2048. A plain multiple of 2048 is rows of that, as the samples have it.
std::vector<int64_t> parse_shape(std::string_view text);

int64_t elements_in(const std::vector<int64_t>& shape);

// A name without its case and its underscores, so that totalLength and total_length are one.
std::string letters_of(std::string_view name);

// Whether a field or an argument of this name is taken to be the number of elements. With `surely`, it must
// say that it is the whole of them.
bool names_the_length(std::string_view name, bool surely = false);

}  // namespace ulplab::ascendc
