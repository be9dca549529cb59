#include <array>

#include "dump_fuzzing.h"
#include "ulplab/dump/dump_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ulplab;
  const std::string path = test::file_holding({reinterpret_cast<const char*>(data), size});
  const Type dtype = std::array{Type::fp16, Type::bf16, Type::fp32}.at(size % 3);
  for (const char* column : {"", "2", "x"})
    test::read_or_refuse(dtype, [&] {
      return read_text(dump::InputFile(path).as_text(), {path, column}, dtype, {{"got"}, size % 2 == 0});
    });
  return 0;
}
