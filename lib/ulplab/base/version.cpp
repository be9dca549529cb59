#include "ulplab/base/version.h"

namespace ulplab {

std::string_view version() { return ULPLAB_VERSION; }

}  // namespace ulplab
