// Both sides of an operator include this for the tiling structs of matmul and the like, which ulplab lacks.
#pragma once

#include <cstdint>
#include <cstring>
