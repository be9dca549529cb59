#include "ulplab/base/version.h"

namespace ulplab::inline base {

std::string_view version() { return ULPLAB_VERSION; }

}  // namespace ulplab::inline base
