#pragma once

#include <filesystem>
#include <memory>

#include "ulplab/base/warning_sink.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/lower/cost.h"
#include "ulplab/score/launch_options.h"

namespace ulplab::meter {

// What a kernel string is built for.
struct KernelOptions {
  Type dtype = Type::fp32;
  std::shared_ptr<const target::Target> target;
  std::optional<std::string> function{};  // in place of the kernel's own
  lower::Modes modes{};
  int64_t tile = lower::kDefaultTile;
  score::LaunchOptions launch{};
  std::string target_argument{};   // the target as a command line would name it
  std::filesystem::path folder{};  // that relative paths start from
  // An operator has a dtype of its own and may name its target, which replace these defaults.
  bool dtype_is_default = false;
  bool target_is_default = false;
  bool needs_function = true;      // false where outputs are not scored
  bool names_from_folder = false;  // results name source files from `folder`, and not from the working folder
  WarningSink warn{};              // is given each of a subject's findings as it is found
  std::optional<Type> out_dtype{};
  std::optional<int64_t>
      default_row{};             // the length of a row where none is given, from the shape of the inputs
  dump::HeldFiles held_files{};  // kernel files and arrays that a caller has in memory

  // `dtype` is the type of the inputs.
  Type result_type() const { return out_dtype.value_or(dtype); }
  // "fp32", or "fp32 to int8".
  std::string types_text() const {
    return std::string(name_of(dtype)) +
           (result_type() == dtype ? "" : " to " + std::string(dtype_name(result_type())));
  }
};

}  // namespace ulplab::meter
