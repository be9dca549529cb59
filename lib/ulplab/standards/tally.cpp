#include "ulplab/standards/tally.h"

#include <algorithm>

#include "ulplab/base/simd.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/score/stretch.h"

namespace ulplab::standards {
namespace {

using I = exact::Interval<double>;

// A score from the screen that is this close to its limit, relatively, may be on the wrong side of it.
constexpr double kCloseCall = 1e-4;

class Tallier {
 public:
  Tallier(const StandardTask& task, const score::Chunk& chunk, std::span<const Bits> got)
      : task_(task),
        scoring_(task.scoring),
        format_(task.rule.format),
        chunk_(chunk),
        got_(got),
        screen_(scoring_.function) {}

  StandardTally run() {
    std::vector<score::Stretch> stretches = {{0, got_.size()}};
    if (chunk_.consecutive && scoring_.dtype == Type::fp32 && !scoring_.mpfr_only)
      find_stretches(screen_, format_, chunk_.x()[0], got_.size(), stretches);
    for (const score::Stretch& stretch : stretches) {
      if (stretch.undecided) continue;
      const size_t end = stretch.offset + stretch.count;
      for (offset_ = stretch.offset; offset_ < end; offset_ += score::kLongestBlock) {
        count_ = std::min(score::kLongestBlock, end - offset_);
        if (!tally_by_patterns(stretch)) tally_by_lanes(stretch);
      }
    }
    return tally_;
  }

 private:
  score::Input input(size_t lane) const { return chunk_.input(offset_ + lane); }
  Bits got(size_t lane) const { return got_[offset_ + lane]; }

  bool skips_input(size_t lane) const { return scoring_.ignore_subnormals && scoring_.skips(input(lane)); }

  void count_faults(size_t first_lane, size_t count) {
    tally_.faults += count;
    if (!tally_.first_fault) tally_.first_fault = input(first_lane);
  }

  bool is_saturated(Bits output, Bits want) const {
    return task_.rule.saturates() && score::fault_of(format_, output, want) == score::Fault::inf &&
           format_.is_inf(output) != format_.is_inf(want);
  }

  double saturated(Bits bits) const {
    return format_.to_double(format_.is_inf(bits) ? format_.sign(bits) | format_.max_finite() : bits);
  }

  // Handles a block whose outputs are all nan or inf faults, or all correctly not finite. Otherwise false.
  bool tally_by_patterns(const score::Stretch& stretch) {
    if (stretch.bounds.is_unknown() || count_ % kWidestVector != 0 || skips_input(0)) return false;
    if (!stretch.overflows && format_.is_finite(got(0))) return false;
    const auto [least, most] = range_of(got_.subspan(offset_, count_));
    const bool all_nan = format_.is_nan(least) && format_.is_nan(most);
    const bool all_finite = format_.is_finite(least) && format_.is_finite(most);
    if (format_.is_tapered() && least != most) return false;
    if (format_.sign(least) != format_.sign(most) || !(all_nan || all_finite || least == most)) return false;
    if (const auto want = score::want_within(format_, stretch.bounds); want && !format_.is_finite(*want)) {
      if (is_saturated(least, *want)) return false;
      if (score::fault_of(format_, least, *want) != score::Fault::none) count_faults(0, count_);
      return true;
    }
    if (task_.rule.saturates() && !all_nan) return false;
    const double largest = format_.to_double(format_.max_finite());
    if (scoring_.ignore_subnormals || !(stretch.bounds.lo >= -largest && stretch.bounds.hi <= largest))
      return false;
    count_faults(0, count_);
    return true;
  }

  I screened(size_t lane) {
    if (scoring_.mpfr_only) return I::unknown();
    return screen_.at(scoring_.point(input(lane)));
  }

  void set_bounds(size_t lane, I f) {
    lanes_->f.lo[lane] = f.lo;
    lanes_->f.hi[lane] = f.hi;
  }

  void load(const score::Stretch& stretch) {
    StandardLanes& lanes = *lanes_;
    if (stretch.bounds.is_point() || stretch.overflows) {
      for (size_t i = 0; i < count_; ++i) set_bounds(i, stretch.bounds);
    } else if (stretch.model.known()) {
      bounds_from_model(stretch.model, stretch.position(offset_), stretch.bounds, count_, lanes.f);
      if (!stretch.ratio.is_unknown()) {
        const double x = kFp32.to_double(input(0)[0]);
        const double step = std::copysign(power_of_two(kFp32.ulp_exponent(exponent_of(x))), x);
        narrow_by_ratio(stretch.ratio, x, step, count_, lanes.f);
      }
    } else if (scoring_.mpfr_only) {
      for (size_t i = 0; i < count_; ++i) set_bounds(i, I::unknown());
    } else {
      screen_.at_each(format_of(scoring_.dtype), slice_of(chunk_.view(), offset_, count_), lanes.f.lo.data(),
                      lanes.f.hi.data());
    }
    for (size_t i = 0; i < count_ && scoring_.ignore_subnormals; ++i) {
      if (skips_input(i)) set_bounds(i, I::unknown());
    }
    const std::span<const Bits> outputs = got_.subspan(offset_, count_);
    if (format_ == kFp32) {
      std::ranges::copy(outputs, lanes.got.begin());
    } else {
      std::ranges::transform(outputs, lanes.got.begin(), [&](Bits bits) {
        return std::bit_cast<Bits>(static_cast<float>(format_.to_double(bits)));
      });
    }
    if (task_.weights) {
      task_.weights->fill(chunk_, offset_, {lanes.weight.data(), count_});
    } else {
      std::fill_n(lanes.weight.begin(), count_, 1.0);
    }
  }

  void leave_out(size_t lane) {
    set_bounds(lane, I::point(0));
    lanes_->got[lane] = 0;
    lanes_->golden[lane] = 0;
    lanes_->weight[lane] = kLeftOut;
  }

  exact::Exact exact_at(size_t lane) const {
    return decide(scoring_.function, format_, scoring_.point(input(lane)));
  }

  double exact_golden(size_t lane) const {
    const exact::Exact exact = exact_at(lane);
    return exact.f.lo.odd_double(exact.f.is_open() ? 1 : 0);
  }

  // Decides a lane that find_goldens() could not.
  void settle(size_t lane) {
    if (skips_input(lane)) return leave_out(lane);
    std::optional<Bits> decided = score::want_within(format_, {lanes_->f.lo[lane], lanes_->f.hi[lane]});
    if (!decided) decided = score::want_within(format_, screened(lane));
    if (!decided) {
      const auto exact = try_to_decide(scoring_.function, format_, scoring_.point(input(lane)),
                                       exact::kFirstPrecision, &patience_);
      if (!exact) return leave_out(lane);
      decided = exact->want;
    }
    const Bits want = *decided;
    if (scoring_.ignore_subnormals && format_.is_subnormal(want)) return leave_out(lane);
    if (is_saturated(got(lane), want)) {
      lanes_->got[lane] = std::bit_cast<Bits>(static_cast<float>(saturated(got(lane))));
      lanes_->golden[lane] = saturated(want);
      return;
    }
    if (!format_.is_finite(want) || !format_.is_finite(got(lane))) {
      if (score::fault_of(format_, got(lane), want) != score::Fault::none) count_faults(lane, 1);
      return leave_out(lane);
    }
    if (!task_.rule.uses_exact()) {
      lanes_->golden[lane] = format_.to_double(want);
    } else if (const I f = screened(lane); f.is_point()) {
      lanes_->golden[lane] = f.lo;
    } else if (got(lane) == want && score::judge_within(format_, f, want)) {
      lanes_->golden[lane] = (f.lo + f.hi) / 2;
    } else {
      lanes_->golden[lane] = exact_golden(lane);
    }
  }

  void tally_by_lanes(const score::Stretch& stretch) {
    StandardLanes& lanes = *lanes_;
    load(stretch);
    const size_t padded = (count_ + kWidestVector - 1) / kWidestVector * kWidestVector;
    for (size_t i = count_; i < padded; ++i) leave_out(i);
    if (format_.is_tapered()) {
      for (size_t i = 0; i < count_; ++i) settle(i);
    } else if (find_goldens(task_.rule, scoring_.ignore_subnormals, padded, lanes)) {
      for (size_t i = 0; i < count_; ++i) {
        if (std::isnan(lanes.golden[i])) settle(i);
      }
    }
    StandardSums sums = score_standard(task_.rule, padded, lanes);
    const auto is_close = [&](double score) { return std::abs(score / task_.score_limit - 1) < kCloseCall; };
    if (task_.rule.uses_exact() && is_close(std::max(sums.worst, tally_.worst.error))) {
      for (size_t i = 0; i < count_; ++i) {
        if (is_close(lanes.score[i])) lanes.golden[i] = exact_golden(i);
      }
      sums = score_standard(task_.rule, padded, lanes);
    }
    StandardTally block{sums.weight, sums.terms, {}, 0, {}};
    if (sums.worst > tally_.worst.error) {
      const size_t lane = std::ranges::find(lanes.score, sums.worst) - lanes.score.begin();
      block.worst = {sums.worst, input(lane), got(lane)};
    }
    tally_.append(block);
  }

  const StandardTask& task_;
  const score::Scoring& scoring_;
  Format format_;
  const score::Chunk& chunk_;
  std::span<const Bits> got_;
  exact::Screen screen_;
  exact::Patience patience_;
  std::unique_ptr<StandardLanes> lanes_ = std::make_unique<StandardLanes>();
  size_t offset_ = 0;  // of the block in the chunk
  size_t count_ = 0;
  StandardTally tally_;
};

}  // namespace

void StandardTally::append(const StandardTally& next) {
  weight += next.weight;
  for (size_t i = 0; i < terms.size(); ++i) terms.at(i) += next.terms.at(i);
  if (next.worst.error > worst.error) worst = next.worst;
  faults += next.faults;
  if (!first_fault) first_fault = next.first_fault;
}

StandardTally tally_chunk(const StandardTask& task, const score::Chunk& chunk, std::span<const Bits> got) {
  return Tallier(task, chunk, got).run();
}

}  // namespace ulplab::standards
