#include "ulplab/language/source.h"

#include "ulplab/base/error.h"

namespace ulplab::language {

std::string Source::where(Place place) const {
  return fmt::format("{}:{}:{}", printable(file), place.line, place.column);
}

}  // namespace ulplab::language
