// All that the vendor's register, graph, exe_graph and platform headers give an operator's host side.
#pragma once

#include "ulplab_host/definition.h"
#include "ulplab_host/tiling_data.h"
