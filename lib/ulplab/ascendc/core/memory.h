#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include "ulplab/ascendc/core/findings.h"
#include "ulplab/ascendc/core/follower.h"
#include "ulplab/host/mapping.h"

namespace ulplab::ascendc {

// Bytes, each with the bits of it that come from memory that was never written, and with the call that first
// read that memory. An origin of 0 with unknown bits is such memory itself.
struct Cells {
  uint8_t* bytes;
  uint8_t* unknown;
  uint8_t* origin;

  Cells operator+(int64_t offset) const { return {bytes + offset, unknown + offset, origin + offset}; }
};

inline constexpr uint8_t kAllUnknown = 0xff;

inline bool all_are(const uint8_t* bytes, int64_t count, uint8_t value) {
  return count <= 0 || (bytes[0] == value && std::memcmp(bytes, bytes + 1, count - 1) == 0);
}

inline bool is_known(Cells cells, int64_t count) { return all_are(cells.unknown, count, 0); }

// Marks the bytes as known if `origin` is 0, and otherwise as unknown from there.
inline void mark(Cells cells, int64_t count, uint8_t origin) {
  std::memset(cells.unknown, origin == 0 ? 0 : kAllUnknown, count);
  if (origin != 0) std::memset(cells.origin, origin, count);
}

// A call that has read memory that was never written, or has left its work tensor with no known values.
struct Reader : Call {
  bool spoils = false;

  // The start of a sentence, which "and that reaches" may follow.
  std::string deed() const;
};

// Those calls, numbered from 1.
class Readers {
 public:
  // 0 if the bytes are known. Otherwise the call that they come from, which may be this one.
  uint8_t origin_of(Cells cells, int64_t count, const Call& call) {
    for (int64_t i = 0; i < count; ++i) {
      if (cells.unknown[i] != 0) return cells.origin[i] != 0 ? cells.origin[i] : number_of(call);
    }
    return 0;
  }

  uint8_t number_of(const Call& call, bool spoils = false);

  // Copies the bytes and what is known of them.
  void move(Cells to, Cells from, int64_t count, const Call& call);

  const std::vector<Reader>& calls() const { return calls_; }

  Follower* follower = nullptr;  // null unless the launch is followed

 private:
  std::vector<Reader> calls_;
};

// Memory that is set up a page at a time, when a launch or a block first asks for it.
class Memory {
 public:
  enum class Starts : uint8_t { known, unknown };

  Memory(int64_t bytes, Starts starts);

  uint8_t* data() const { return bytes_.data(); }
  int64_t size() const { return size_; }

  // Forgets all that was written. From now on the bytes of each page start as `fill`, if one is given.
  void forget(std::optional<uint8_t> fill);

  Cells at(int64_t offset, int64_t count) {
    for (int64_t page = offset / kPage; page * kPage < offset + count; ++page) {
      if (set_up_[page] != turn_) set_up(page);
    }
    return Cells{bytes_.data(), unknown_.data(), origin_.data()} + offset;
  }

 private:
  static constexpr int64_t kPage = 1024;

  void set_up(int64_t page);

  int64_t size_;
  Starts starts_;
  host::Mapping bytes_;
  host::Mapping unknown_;
  host::Mapping origin_;
  std::vector<uint64_t> set_up_;  // the turn in which each page was
  uint64_t turn_ = 1;
  std::optional<uint8_t> fill_;
  bool touched_ = false;
};

}  // namespace ulplab::ascendc
