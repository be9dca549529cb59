#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ulplab/base/error.h"

namespace ulplab::host {

// What line markers and the compiler's messages call the text of a Compilation.
inline constexpr std::string_view kUnitName = "<ulplab>";

// One run of the system's C++ compiler. It never contracts a multiply-add.
struct Compilation {
  enum class Product : uint8_t { preprocessed, library, program, object };

  Product product = Product::library;
  std::string text;  // the translation unit, which includes the user's files by their absolute paths
  std::vector<std::string> definitions{};  // NAME or NAME=VALUE
  std::vector<std::filesystem::path> include_folders{};
  std::string subject = "the source";  // as messages name it
  bool optimise = true;
  std::vector<std::filesystem::path> objects{};  // earlier products, to link into a program
  bool by_clang = false;                         // use clang++ in place of c++, unless CXX names a compiler
  std::vector<std::string> flags{};              // such as the language's standard
  std::filesystem::path own_headers{};           // from unpack_headers; searched before the include folders
};

// The compiler ran and refused the source. `text` is all that it printed, for the caller to sum up.
struct CompilerOutput : Error {
  CompilerOutput(const std::string& subject, std::string printed)
      : Error(subject + " does not compile"), text(std::move(printed)) {}
  std::string text;
};

// Returns the product's path in the cache. It is made again when the compilation, the compiler or any
// included file has changed, and its name is a hash of all those. Preprocessed text keeps its line markers.
std::filesystem::path compile(const Compilation& compilation);

// Whether Compilation::by_clang would choose a compiler that is installed.
bool can_turn_to_clang();

// The line that includes this file, with its line break.
std::string include_line(const std::filesystem::path& file);

}  // namespace ulplab::host
