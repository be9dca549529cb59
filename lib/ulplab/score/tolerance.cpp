#include "ulplab/score/tolerance.h"

#include <fmt/core.h>

#include "ulplab/exact/double_numbers.h"
#include "ulplab/exact/wide_screen.h"

namespace ulplab::score {
namespace {

constexpr size_t kMostLinesKept = 4096;

// A line is tried over a whole binade, and then over runs that are each this many bits shorter.
constexpr int kRunBitsStep = 7;

// f minus `factor` times x, or minus `factor` alone.
exact::Expression minus_line(exact::Expression f, double factor, bool flat) {
  using Kind = exact::Expression::Kind;
  const int whole = static_cast<int>(f.nodes.size()) - 1;
  const auto push = [&](const exact::Expression::Node& node) {
    f.nodes.push_back(node);
    return static_cast<int>(f.nodes.size()) - 1;
  };
  int line = push({.literal = fmt::format("{:a}", std::abs(factor))});
  if (!flat) line = push({Kind::multiply, line, push({Kind::input, 0})});
  push({Kind::add, whole, factor > 0 ? push({Kind::negate, line}) : line});
  return f;
}

}  // namespace

std::optional<bool> within_atol(double value, exact::Interval<double> f, double atol) {
  if (f.is_unknown()) return std::nullopt;
  if (!std::isfinite(value) || (f.is_point() && !std::isfinite(f.lo))) return false;
  const double lo = exact::DoubleNumbers::add(f.lo, -value).lo;
  const double hi = exact::DoubleNumbers::add(f.hi, -value).hi;
  if (lo >= -atol && hi <= atol) return true;
  const double gap = std::max(lo, -hi);
  return gap > atol || (gap == atol && f.is_open()) ? std::optional(false) : std::nullopt;
}

void Tolerance::excuse(Verdict& verdict, Input input, Bits got, exact::Interval<double> f,
                       exact::Patience* patience) {
  if (verdict.skipped || !format_.is_finite(got) || !format_.is_finite(verdict.want)) return;
  const std::optional<bool> within = mpfr_only_ ? std::nullopt : without_mpfr(input, got, f);
  if (within ? *within
             : is_within(screen_.function(), exact::point_of(input_, input), format_.to_double(got), atol_,
                         patience))
    verdict = {.want = verdict.want, .undecided = verdict.undecided, .excused = true};
}

std::optional<bool> Tolerance::without_mpfr(Input input, Bits got, exact::Interval<double> f) {
  const double value = format_.to_double(got);
  std::optional<bool> within = is_on(latest_, input[0], got) ? latest_within_ : within_atol(value, f, atol_);
  if (!within) within = within_atol(value, screen_.at(exact::point_of(input_, input)), atol_);
  return within ? within : along_line({input[0], input[0]}, {got, got});
}

std::optional<bool> Tolerance::along_line(std::array<Bits, 2> x, std::array<Bits, 2> got) {
  const auto holds_both = [&](const Line& line) {
    return is_on(line, x[0], got[0]) && is_on(line, x[1], got[1]);
  };
  if (holds_both(latest_)) return latest_within_;
  if (screen_.function().arity != 1 || !input_.is_normal(x[0])) return std::nullopt;
  // If f is proportional to x, the next input moves it by half a ULP at least.
  const double value = format_.to_double(got[0]);
  const double beside = screen_.at({input_.to_double(x[0] ^ 1U)}).lo;
  const bool flat = std::abs(beside - value) <= std::abs(value) * 0x1p-30;
  // A factor of 24 bits has exact products with x.
  const double factor = flat ? value : static_cast<float>(value / input_.to_double(x[0]));
  for (int bits = input_.fraction_bits(); bits >= kRunBitsStep; bits -= kRunBitsStep) {
    const Bits low = (Bits{1} << bits) - 1;
    const Line line{x[0] & ~low, x[0] | low, factor, flat};
    if (!holds_both(line)) break;
    if (const std::optional<bool> within = decide(line)) {
      latest_ = line;
      return latest_within_ = *within;
    }
  }
  return std::nullopt;
}

bool Tolerance::is_on(const Line& line, Bits x, Bits got) const {
  return x >= line.first && x <= line.last &&
         format_.to_double(got) == line.factor * (line.flat ? 1 : input_.to_double(x));
}

std::optional<bool> Tolerance::decide(const Line& line) {
  if (lines_.size() == kMostLinesKept) lines_.clear();
  const auto [entry, is_new] = lines_.try_emplace(line);
  if (is_new) {
    const exact::Expression residual = minus_line(screen_.function(), line.factor, line.flat);
    const exact::Segment rest =
        exact::WideScreen(residual).over(input_.to_double(line.first), input_.to_double(line.last));
    entry->second = within_atol(0, rest.bounds, atol_);
  }
  return entry->second;
}

}  // namespace ulplab::score
