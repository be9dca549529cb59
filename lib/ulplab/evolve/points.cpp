#include "ulplab/evolve/points.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <numeric>

#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"
#include "ulplab/search/examiner.h"

namespace ulplab::evolve {
namespace {

constexpr uint64_t kWholePool = 1U << 16U;
constexpr uint64_t kEvenPoints = 1U << 14U;
constexpr size_t kActivePoints = 1U << 15U;
constexpr double kLeastActivity = 0.5;  // so that quiet stretches get some points too

OutputKind kind_of(Format format, Bits got) {
  if (format.is_nan(got)) return kNotANumber;
  if (format.is_inf(got)) return format.sign(got) != 0 ? kMinusInfinity : kPlusInfinity;
  if (format.is_zero(got)) return format.sign(got) != 0 ? kMinusZero : kPlusZero;
  return kNumber;
}

// log2 |x| from the four operations alone, since the C library's differs between systems.
double portable_log2(double x) {
  int exponent = 0;
  const double m = std::frexp(std::abs(x), &exponent);
  const double z = (m - 0.75) / (m + 0.75);
  double sum = 0;
  for (int k = 19; k > 0; k -= 2) sum = sum * z * z + 1.0 / k;
  return exponent - 0.41503749927884376 + 2.8853900817779268 * z * sum;
}

// Draws `count` positions, one from each equal part of the points' total activity.
std::vector<size_t> by_activity(std::span<const Point> points, size_t count, Random& random) {
  std::vector<double> sums;
  for (const Point& point : points)
    sums.push_back((sums.empty() ? 0 : sums.back()) + point.activity + kLeastActivity);
  std::vector<size_t> drawn;
  for (size_t i = 0; i < count; ++i) {
    const double at = (static_cast<double>(i) + random.fraction()) / static_cast<double>(count) * sums.back();
    drawn.push_back(std::min<size_t>(std::ranges::lower_bound(sums, at) - sums.begin(), points.size() - 1));
  }
  return drawn;
}

}  // namespace

double Point::error_of(Format format, Bits got) const {
  const OutputKind kind = kind_of(format, got);
  if ((faults & kind) != 0) return exact::kInfinity;
  return (unscored & kind) != 0 ? 0 : std::abs(format.to_double(got) - f) / limit;
}

void Sample::set(size_t index, Format format, const Point& point) {
  inputs[index] = point.input;
  x[index] = format.to_double(point.input[0]);
  y[index] = format.to_double(point.input[1]);
  f[index] = point.f;
  per_limit[index] = 1 / point.limit;
  faults[index] = point.faults;
  unscored[index] = point.unscored;
  active[index] = point.activity > 1;
}

void Sample::copy(size_t index, const Sample& from, size_t at) {
  const auto take = [&](auto... rows) { (((this->*rows)[index] = (from.*rows)[at]), ...); };
  take(&Sample::inputs, &Sample::x, &Sample::y, &Sample::f, &Sample::per_limit, &Sample::faults,
       &Sample::unscored, &Sample::active);
}

Pool::Pool(const meter::Candidate& example, const search::Constraints& constraints, int threads,
           std::vector<lower::Lowered> precedents)
    : format_(format_of(example.options.dtype)),
      arity_(example.arity),
      function_(example.kernel.function),
      constraints_(constraints),
      precedents_(std::move(precedents)) {
  const score::InputSet all = domain_of(example, constraints.coverage);
  has_every_input_ = all.about() <= kWholePool;
  meter::Coverage coverage = constraints.coverage;
  coverage.exhaustive = false;
  coverage.sample = kEvenPoints;
  const score::InputSet first = has_every_input_ ? all
                                : all.is_list()  ? all.thinned(kWholePool)
                                                 : inputs_for(example, coverage);
  add_all(first.listed(), threads);
  if (points_.empty()) fail("every input is skipped, so there is nothing to optimize; widen the range");
  Random random(0);
  if (!has_every_input_ && !all.is_list()) {
    std::vector<score::Input> more;
    for (const size_t at : by_activity(points_, kActivePoints, random)) {
      score::Input input = points_[at].input;
      for (int i = 0; i < arity_; ++i) {
        const Bits offset = random.below(format_.min_normal() / (arity_ == 1 ? 16 : 1));
        // Most pairs of bit patterns are far apart in size, and most work on two inputs is where they are
        // not.
        if (arity_ == 2)
          input.at(i) =
              format_.sign(input.at(i)) | (format_.one() + (random.below(8) - 4) * format_.min_normal());
        input.at(i) ^= offset;
      }
      if (all.covers(input)) more.push_back(input);
    }
    add_all(more, threads);
  }
  find_specials();
  std::vector<double> sizes =
      mapped(points_, [](const Point& point) { return std::abs(point.f) / point.limit; });
  std::ranges::sort(sizes);
  cap_ = std::clamp(2 * sizes[sizes.size() * 9 / 10], 256.0, 0x1p26);
  // A random order that favours the active points, so that a test can stop early.
  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < points_.size(); ++i)
    order.emplace_back(random.fraction() / (points_[i].activity + 4), i);
  std::ranges::sort(order);
  for (size_t i = 0; i < order.size(); i += kPoints) {
    Sample& sample = samples_.emplace_back();
    for (size_t k = 0; k < kPoints; ++k)
      sample.set(k, format_, points_[order[(i + k) % order.size()].second]);
  }
}

std::optional<Point> Pool::point_at(score::Input input) const {
  const meter::Coverage& coverage = constraints_.coverage;
  const auto is_skipped = [&](Bits bits) { return coverage.ignore_subnormals && format_.is_subnormal(bits); };
  if (is_skipped(input[0]) || is_skipped(input[1])) return std::nullopt;
  const exact::Exact exact = decide(function_, format_, exact::point_of(format_, input));
  const Bits want = exact.want;
  if (is_skipped(want)) return std::nullopt;
  Point point{.input = input, .limit = 1e200, .unscored = kPlusInfinity | kMinusInfinity | kNotANumber};
  if (format_.is_finite(want)) {
    point.f = exact.f.lo.odd_double(exact.f.is_open() ? 1 : 0);
    const score::Errors units = {power_of_two(format_.ulp_exponent(exact.binade)),
                                 format_.is_normal(want) ? std::abs(point.f) : exact::kInfinity, 1};
    for (const score::Budget& budget :
         coverage.budgets.empty() ? std::vector{score::Budget{score::kUlp, 1}} : coverage.budgets)
      point.limit = std::min(point.limit, std::max(budget.limit, 1e-50) * units.at(budget.metric));
    // f is known no better than a double.
    point.limit = std::max({point.limit, coverage.atol.value_or(0), std::abs(point.f) * 0x1p-51});
  } else {
    point.unscored |= kNumber | kPlusZero | kMinusZero;
  }
  // An allowed class of fault stays a fault at ordinary inputs, or the cheapest kernel would be all faults.
  const auto is_ordinary = [&](Bits bits) {
    const int exponent = exponent_of(format_.to_double(bits));
    return exponent >= format_.emin() + 4 && exponent <= format_.emax - 4;
  };
  const bool ordinary = is_ordinary(want) && is_ordinary(input[0]) && is_ordinary(input[arity_ - 1]);
  const bool excuses_zero = format_.is_finite(want) && coverage.atol && std::abs(point.f) <= *coverage.atol;
  std::vector<score::Fault> usual;
  for (size_t i = 0; ordinary && !constraints_.allow.empty() && i < precedents_.size(); ++i)
    usual.push_back(score::fault_of(format_, precedents_[i].trace(input)[precedents_[i].result], want));
  for (const Bits got : {format_.one(), Bits{0}, format_.sign_bit(), format_.infinity(),
                         format_.sign_bit() | format_.infinity(), format_.quiet_nan()}) {
    const score::Fault fault = score::fault_of(format_, got, want);
    if (fault == score::Fault::none) continue;
    const bool passes = (excuses_zero && format_.is_zero(got)) ||
                        (has_item(constraints_.allow, fault) && (!ordinary || has_item(usual, fault)));
    (passes ? point.unscored : point.faults) |= kind_of(format_, got);
  }
  return point;
}

void Pool::add_all(const std::vector<score::Input>& inputs, int threads) {
  std::vector<std::optional<Point>> found(inputs.size());
  in_parallel(threads, (inputs.size() + kPoints - 1) / kPoints, [&](size_t part) {
    for (size_t i = part * kPoints; i < std::min(inputs.size(), (part + 1) * kPoints); ++i)
      found[i] = point_at(inputs[i]);
  });
  for (const std::optional<Point>& point : found) {
    if (point) points_.push_back(*point);
  }
  std::ranges::sort(points_, {}, &Point::input);
  const auto same_input = [](const Point& a, const Point& b) { return a.input == b.input; };
  points_.erase(std::unique(points_.begin(), points_.end(), same_input), points_.end());
  find_activity();
}

// The bend of log f against log x across a binade, in units of the budget.
void Pool::find_activity() {
  const auto is_plain = [&](const Point& point) {
    return point.f != 0 && format_.is_finite(point.input[0]) && !format_.is_zero(point.input[0]) &&
           std::abs(point.f) > point.limit;
  };
  const auto moderate = [&](Bits bits) { return std::abs(exponent_of(format_.to_double(bits))) < 6; };
  for (size_t i = 0; i < points_.size(); ++i) {
    Point& point = points_[i];
    point.activity = 0;
    if (!is_plain(point)) continue;
    point.activity = arity_ == 2 && moderate(point.input[0]) && moderate(point.input[1]) ? 4 : 0;
    for (Bits reach = format_.min_normal() / 2; arity_ == 1 && reach > 0; reach /= 4) {
      const auto near = [&](Bits x) {
        return std::ranges::lower_bound(points_, score::Input{x, 0}, {}, &Point::input);
      };
      const auto before = near(point.input[0] - std::min(reach, format_.magnitude(point.input[0])));
      const auto after = near(point.input[0] + reach);
      if (after == points_.end() || !is_plain(*before) || !is_plain(*after) || before->input == point.input ||
          format_.sign(after->input[0]) != format_.sign(point.input[0]))
        continue;
      const auto slope = [&](const Point& other) {
        return portable_log2(other.f / point.f) /
               portable_log2(format_.to_double(other.input[0]) / format_.to_double(point.input[0]));
      };
      const double bend = std::abs(slope(*after) - slope(*before)) * format_.min_normal() / (8.0 * reach);
      const double bits = portable_log2(1 + std::min(bend, 4.0) * std::abs(point.f) / point.limit);
      point.activity = bits * bits;
      break;
    }
  }
}

// The inputs that are special values or ends of the range, and those on both sides of where the kind of want
// changes.
void Pool::find_specials() {
  const auto is_special = [&](Bits bits) {
    const Bits size = format_.magnitude(bits);
    return size == 0 || size == format_.infinity() || bits == format_.quiet_nan() ||
           (arity_ == 1 && (size == 1 || size == format_.max_finite()));
  };
  constexpr size_t kMost = kPoints / 6;
  for (size_t i = 0; i < points_.size(); ++i) {
    const score::Input& input = points_[i].input;
    const auto is_end = [&](size_t other) {
      return other >= points_.size() ? !format_.is_nan(input[0])
                                     : arity_ == 1 && points_[other].faults != points_[i].faults &&
                                           specials_.size() < kMost / 2 && !format_.is_nan(input[0]);
    };
    const bool paired =
        arity_ == 1 || input[0] == input[1] || input[0] == format_.one() || input[1] == format_.one();
    if ((paired && (is_special(input[0]) || (arity_ == 2 && is_special(input[1])))) || is_end(i - 1) ||
        is_end(i + 1))
      specials_.push_back(points_[i]);
  }
  specials_.resize(std::min(specials_.size(), kMost));
}

Sample Pool::first_sample(Random& random) const {
  Sample sample;
  size_t filled = 0;
  for (const Point& point : specials_) sample.set(filled++, format_, point);
  for (const size_t at : by_activity(points_, kPoints - filled, random))
    sample.set(filled++, format_, points_[at]);
  return sample;
}

std::optional<Point> Pool::add(score::Input input) {
  const auto known = std::ranges::find(points_, input, &Point::input);
  if (known != points_.end()) return *known;
  std::optional<Point> point = point_at(input);
  if (!point) return point;
  points_.push_back(*point);
  // The first sample of the pool is a copy that takes these inputs in, so no other point is lost.
  if (added_ % kPoints == 0) samples_.insert(samples_.begin(), Sample(samples_.back()));
  samples_[0].set(added_++ % kPoints, format_, *point);
  return point;
}

score::InputSet domain_of(const meter::Candidate& candidate, meter::Coverage coverage) {
  if (coverage.values.empty()) coverage.sample.reset();
  return inputs_for(candidate, search::full_coverage(candidate, coverage));
}

void in_parallel(int threads, size_t count, const std::function<void(size_t)>& work) {
  const int used = threads > 0 ? threads : tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, used);
  tbb::task_arena(used).execute([&] {
    tbb::parallel_for(
        size_t{0}, count,
        [&](size_t index) {
          const DefaultFloatEnvironment environment;
          work(index);
        },
        tbb::simple_partitioner());
  });
}

}  // namespace ulplab::evolve
