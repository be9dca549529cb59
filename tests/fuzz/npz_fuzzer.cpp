#include "dump_fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ulplab::test::read_or_refuse_parts({reinterpret_cast<const char*>(data), size}, "PK\5\6", "x");
  return 0;
}
