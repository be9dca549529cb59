#include "dump_fuzzing.h"
#include "ulplab/dump/npy_header.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ulplab;
  const std::string path = test::file_holding({reinterpret_cast<const char*>(data), size});
  for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32})
    test::read_or_refuse(dtype, [&] { return dump::DumpFile({path}).read_as(dtype); });
  // A small slab, so that a small array in Fortran order takes several.
  test::read_or_refuse(Type::fp32, [&] {
    dump::InputFile file(path);
    dump::ArrayLayout layout = read_npy_header(file);
    if (layout.type.bytes < 4) fail("the elements are narrower than fp32");
    return read_array(std::move(file), std::move(layout), Type::fp32, 24);
  });
  return 0;
}
