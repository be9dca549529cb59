// The bounds-checked C functions that the vendor's host headers bring in.
#pragma once

#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
  if (to == nullptr || from == nullptr || count > room) return 1;
  std::memmove(to, from, count);
  return EOK;
}

inline errno_t memset_s(void* to, size_t room, int byte, size_t count) {
  if (to == nullptr || count > room) return 1;
  std::memset(to, byte, count);
  return EOK;
}

#define memmove_s memcpy_s
#define sprintf_s snprintf
