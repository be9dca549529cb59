#pragma once

#include "ulplab/dump/dump_name.h"
#include "ulplab/dump/input_file.h"

namespace ulplab::dump {

// Opens the .npy file that `name` chooses in a zip archive. Its checksum is tested when its end is read.
InputFile open_npz_member(const DumpName& name);

}  // namespace ulplab::dump
