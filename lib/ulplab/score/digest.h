#pragma once

#include "ulplab/score/watcher.h"

namespace ulplab::score {

// A 64-bit digest of which input gave which output, with all NaNs counted as equal. It detects changed bits,
// but is not cryptographic. Baselines store it, so its definition must never change.
class DigestWatcher : public Watcher {
 public:
  // `dtype` is the result's.
  explicit DigestWatcher(Type dtype) : dtype_(dtype) {}

  std::unique_ptr<Watcher> fresh() const override { return std::make_unique<DigestWatcher>(dtype_); }
  void see(const Chunk& chunk, std::span<const Bits> got) override;
  void append(const Watcher& next) override { sum_ += dynamic_cast<const DigestWatcher&>(next).sum_; }

  uint64_t digest() const { return sum_; }

 private:
  Type dtype_;
  uint64_t sum_ = 0;
};

}  // namespace ulplab::score
