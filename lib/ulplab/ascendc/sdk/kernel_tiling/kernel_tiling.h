// The tiling structs of the library, which both sides of an operator use.
#pragma once

#include "ulplab_device/library_tilings.h"

#include <cstring>
