#pragma once

#include <filesystem>
#include "ulplab/host/build_cache.h"
#include "ulplab/host/compiler.h"

namespace ulplab::ascendc {

// The name of the tiling struct where no file declares or names one.
inline constexpr std::string_view kInventedTiling = "UlplabTilingData";

// The cause is in the operator's own files, and not in the compiler, the cache or the options. The message is
// one line that names the file, the line and the cause, such as an API that ulplab lacks.
class SourceError : public Error {
 public:
  using Error::Error;
};

// GCC refuses this code, but the vendor's compiler, which is a Clang, would take it.
class NeedsClang : public SourceError {
 public:
  using SourceError::SourceError;
};

// The operator uses a part of Ascend C that ulplab does not simulate.
class Refused : public SourceError {
 public:
  using SourceError::SourceError;
};

// Compiles as C++17, with ulplab's Ascend C headers on the include path.
std::filesystem::path compile_ascendc(host::Compilation compilation);

// The files of sdk/, and the vendor's headers that only forward to them. The build generates this function.
std::vector<host::HeaderText> embedded_headers();

// Throws a SourceError that sums up what GCC or Clang printed. It starts with the user's file and line, or
// else with `subject`. `headers` is the folder of ulplab's own headers.
[[noreturn]] void throw_source_error(std::string_view output, const std::filesystem::path& headers,
                                     std::string_view subject);

}  // namespace ulplab::ascendc
