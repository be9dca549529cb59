// Any text is either refused with its place, or is a kernel that survives being printed and read again.

#include <cstdlib>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/language/printer.h"
#include "ulplab/lower/cost.h"

namespace ulplab {
namespace {

void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "{}\n", what);
  std::abort();
}

language::FileKernel read(std::string_view text, const target::Target& target, Type dtype) {
  return build_kernel_file(language::parse_kernel_file(text, "f.ulp"), {"f.ulp", {}}, target, dtype).at(0);
}

void check_round_trip(const language::FileKernel& file, const target::Target& target, Type dtype) {
  lower::Lowered first;
  try {
    first = lower::lower(file.kernel.program, target, {}, kernels::software_routine);
  } catch (const Error&) {
    return;  // the target lacks an instruction
  }
  // A kernel near a limit may be past it once it is written out.
  if (file.kernel.function.nodes.empty() || file.kernel.program.instructions.size() > 1000) return;
  const std::string text = join(*print_kernel(file.kernel, file.source, target, dtype).lines, "\n");
  const lower::Lowered second =
      lower::lower(read(text, target, dtype).kernel.program, target, {}, kernels::software_routine);
  require(cost_of(first, target).cycles == cost_of(second, target).cycles, text);
  for (const Bits x : {Bits{0}, format_of(dtype).one() + 3, format_of(dtype).sign_bit() + 0x4321}) {
    const std::array inputs = {x, format_of(dtype).one() + 1};
    require(first.trace(inputs)[first.result] == second.trace(inputs)[second.result], text);
  }
}

void check(std::string_view text) {
  static const std::array targets = {target::load_target("ascend-910b"), target::load_target("textbook")};
  const target::Target& target = targets.at(text.size() % 2);
  const Type dtype = std::array{Type::fp16, Type::bf16, Type::fp32}.at(text.size() % 3);
  std::optional<language::FileKernel> file;
  try {
    file = read(text, target, dtype);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(message.starts_with("f.ulp:") && !message.starts_with("f.ulp:0") && printable(message) == message,
            message);
    return;
  }
  check_round_trip(*file, target, dtype);
}

}  // namespace
}  // namespace ulplab

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ulplab::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
