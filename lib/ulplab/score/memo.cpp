#include "ulplab/score/memo.h"

namespace ulplab::score {

// Every 16-bit pattern has a slot of its own, and so has every fp32 that was widened from fp16.
Memo::Slot& Memo::slot_of(Bits x) { return slots_[(x ^ x >> 13U ^ x >> 31U << 16U) % kSlots]; }

void Memo::screen(exact::Screen& screen, Format format, std::span<const Bits> x, LaneBounds& f) {
  slots_.resize(kSlots);
  const auto has = [&](Bits input) { return slot_of(input).filled && slot_of(input).x == input; };
  std::array<Bits, kLongestBlock> fresh;
  size_t count = 0;
  for (const Bits input : x) {
    if (has(input)) continue;
    slot_of(input) = {.x = input, .filled = true};
    fresh[count++] = input;
  }
  screen.at_each(format, {std::span(fresh).first(count)}, f.lo.data(), f.hi.data());
  for (size_t i = 0; i < count; ++i) slot_of(fresh[i]) = {{f.lo[i], f.hi[i]}, fresh[i], true};
  for (size_t i = 0; i < x.size(); ++i) {
    // Two inputs of one block may share a slot.
    const exact::Interval<double> bounds = has(x[i]) ? slot_of(x[i]).f : screen.at({format.to_double(x[i])});
    f.lo[i] = bounds.lo;
    f.hi[i] = bounds.hi;
  }
}

Verdict Memo::judge(const Scoring& scoring, Input input, Bits got, exact::Patience* patience) {
  const auto work_out = [&](exact::Patience* own) {
    return judge_exactly(scoring.function, format_of(scoring.result_type()), scoring.point(input), got, own);
  };
  // A verdict of an oracle that has lost its patience may be another.
  if (!keeps_verdicts_ || (patience != nullptr && patience->last_precision() != exact::kLastPrecision))
    return work_out(patience);
  if (verdicts_.size() == kSlots / 2) verdicts_.clear();
  const auto [entry, is_new] = verdicts_.try_emplace({input, got});
  if (is_new) entry->second = work_out(nullptr);
  if (patience != nullptr && entry->second.undecided) ++patience->undecided;
  return entry->second;
}

}  // namespace ulplab::score
