#pragma once

#include <cstddef>
#include <cstdint>

namespace ulplab::host {

// Zeroed pages that take no memory until they are touched. An access just outside them is a crash.
class Mapping {
 public:
  // With `shared`, a child process sees the same bytes.
  explicit Mapping(size_t bytes, bool shared = false);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  uint8_t* data() const { return start_ + kGuard; }

  // Makes any access a crash, and returns data().
  uint8_t* forbidden() const;

  // Sets every byte to 0 again. It works only on a mapping that is not shared.
  void zero() const;

 private:
  static constexpr size_t kGuard = size_t{1} << 20U;

  size_t bytes_;
  uint8_t* start_;
};

}  // namespace ulplab::host
