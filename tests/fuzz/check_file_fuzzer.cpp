// Any text is either refused with a printable message that names the file, or is a check file with a check.

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "ulplab/base/error.h"
#include "ulplab/gate/check_file.h"

namespace ulplab {
namespace {

// A folder with a kernel file and a dump for the entries to name.
struct Scratch {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("ulplab-fuzz-{}", getpid());

  Scratch() {
    create_directory(path);
    std::ofstream(path / "k.ulp") << "kernel k(x) ~ 1 / x\nreturn rec(x)\n";
    std::ofstream(path / "x.txt") << "1\n2\n4\n";
    std::ofstream(path / "y.txt") << "1\n0.5\n0.25\n";
  }
  ~Scratch() {
    std::error_code ignored;
    remove_all(path, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
};

void check_text(std::string_view text) {
  // An entry must not reach outside the folder, or load a library.
  for (const char* part : {"/", "\\u", "\\U", ".so"}) {
    if (text.find(part) != std::string_view::npos) return;
  }
  static const Scratch scratch;
  std::ofstream(scratch.path / "c.toml", std::ios::binary) << text;
  try {
    if (gate::read_check_file(scratch.path / "c.toml").checks.empty()) std::abort();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.find("c.toml") != std::string_view::npos && printable(message) == message) return;
    fmt::print(stderr, "{}\n", message);
    std::abort();
  }
}

}  // namespace
}  // namespace ulplab

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ulplab::check_text({reinterpret_cast<const char*>(data), size});
  return 0;
}
