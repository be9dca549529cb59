#include "ulplab/ascendc/source/toolchain.h"

namespace ulplab::ascendc {

std::filesystem::path compile_ascendc(host::Compilation compilation) {
  // The vendor's compiler is lenient, and operators rely on that.
  compilation.flags.insert(compilation.flags.end(),
                           {"-std=gnu++17", "-fno-strict-aliasing", "-w", "-fpermissive", "-Wno-narrowing",
                            "-Wno-everything", "-fmax-errors=30", "-ftemplate-backtrace-limit=0"});
  // These are searched first, so the include folders of a real toolkit do no harm.
  compilation.own_headers = unpack_headers(embedded_headers());
  try {
    return compile(compilation);
  } catch (const host::CompilerOutput& output) {
    throw_source_error(output.text, compilation.own_headers, compilation.subject);
  }
}

}  // namespace ulplab::ascendc
