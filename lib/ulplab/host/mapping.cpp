#include "ulplab/host/mapping.h"

#include <sys/mman.h>

#include "ulplab/base/error.h"

namespace ulplab::host {

Mapping::Mapping(size_t bytes, bool shared) : bytes_(bytes) {
  const int kind = (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE;
  start_ = static_cast<uint8_t*>(mmap(nullptr, bytes_ + 2 * kGuard, PROT_NONE, kind, -1, 0));
  if (start_ != MAP_FAILED && mprotect(data(), bytes_, PROT_READ | PROT_WRITE) == 0) return;
  if (start_ != MAP_FAILED) munmap(start_, bytes_ + 2 * kGuard);
  fail("cannot reserve {} bytes of memory", with_commas(bytes));
}

Mapping::~Mapping() { munmap(start_, bytes_ + 2 * kGuard); }

uint8_t* Mapping::forbidden() const {
  if (mprotect(data(), bytes_, PROT_NONE) != 0)
    fail("cannot protect {} bytes of memory", with_commas(bytes_));
  return data();
}

void Mapping::zero() const { madvise(data(), bytes_, MADV_DONTNEED); }

}  // namespace ulplab::host
