#pragma once

#include "ulplab/score/launch_options.h"
#include "ulplab/base/toml_file.h"

namespace ulplab {

// The keys tiling, blocks, length, tiling_key, attr, args, bind, define, include, row and eps, which mean
// what the options do.
LaunchOptions read_launch(const toml::table& table);

}  // namespace ulplab
