#include "ulplab/ascendc/core/memory.h"

#include <algorithm>

namespace ulplab::ascendc {

std::string Reader::deed() const {
  return name + std::string(spoils ? " overwrites its work tensor, which is read later"
                                   : " reads memory that was never written");
}

uint8_t Readers::number_of(const Call& call, bool spoils) {
  constexpr size_t kMost = 255;
  const auto found = std::ranges::find_if(calls_, [&](const Reader& other) {
    return other.site.line == call.site.line && other.site.file == call.site.file && other.spoils == spoils;
  });
  if (found != calls_.end()) return found - calls_.begin() + 1;
  if (calls_.size() < kMost) calls_.push_back({call, spoils});
  return calls_.size();
}

void Readers::move(Cells to, Cells from, int64_t count, const Call& call) {
  if (follower != nullptr) follower->copy(to.bytes, from.bytes, count);
  std::memmove(to.bytes, from.bytes, count);
  if (is_known(from, count)) return mark(to, count, 0);
  std::memmove(to.unknown, from.unknown, count);
  std::memmove(to.origin, from.origin, count);
  uint8_t reader = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (to.unknown[i] == 0 || to.origin[i] != 0) continue;
    if (reader == 0) reader = number_of(call);
    to.origin[i] = reader;
  }
}

Memory::Memory(int64_t bytes, Starts starts)
    : size_(bytes),
      starts_(starts),
      bytes_(bytes + kPage),
      unknown_(bytes + kPage),
      origin_(bytes + kPage),
      set_up_(bytes / kPage + 1) {}

void Memory::forget(std::optional<uint8_t> fill) {
  // Bytes that pages do not set may have been written through a plain pointer, so they go now.
  if (!fill && starts_ == Starts::unknown && touched_) bytes_.zero();
  fill_ = fill;
  touched_ = false;
  ++turn_;
}

void Memory::set_up(int64_t page) {
  set_up_[page] = turn_;
  touched_ = true;
  if (fill_) std::memset(bytes_.data() + page * kPage, *fill_, kPage);
  std::memset(unknown_.data() + page * kPage, starts_ == Starts::known ? 0 : kAllUnknown, kPage);
  if (starts_ == Starts::unknown) std::memset(origin_.data() + page * kPage, 0, kPage);
}

}  // namespace ulplab::ascendc
