#include "dump_fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ulplab::test::read_or_refuse_parts({reinterpret_cast<const char*>(data), size}, R"("dtype")", "x");
  return 0;
}
