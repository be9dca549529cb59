#include "ulplab/evolve/island.h"

#include <fmt/format.h>

#include <cmath>

#include "ulplab/evolve/in_order_cost.h"
#include "ulplab/number/value_text.h"

namespace ulplab::evolve {
namespace {

constexpr int kEditsOfAParent = 12;
constexpr int kFewFaults = kPoints / 8;
constexpr double kWorthLevelling =
    5;  // a least-squares fit has up to this many times the least largest error

bool is_filled(const Trial& trial) { return !trial.sketch.nodes.empty(); }

double but_for_faults(const Trial& trial) {
  return is_filled(trial)
             ? (trial.score.worst_number <= 1 ? 0.25 : trial.score.worst_number) * (4 + trial.score.faults)
             : 1e18;
}

}  // namespace

Island::Island(const Problem& problem, const Aim& aim, uint64_t seed)
    : problem_(problem),
      aim_(aim),
      random_(seed),
      sample_(problem.pool.first_sample(random_)),
      standard_{.cap = problem.pool.cap()},
      tuner_(problem.palette, sample_, standard_, random_),
      editor_(problem, sample_, standard_, random_),
      second_editor_(problem, sample_, standard_, random_) {
  if (aim.accuracy) standard_.limit = standard_.cap / 2;
}

double Island::promise(const Trial& trial) const {
  const double loss = std::max(trial.score.loss - standard_.peak, 0.0);
  const double unit = problem_.palette.unit();
  if (aim_.accuracy)
    return trial.score.loss + exponent_of(standard_.limit * standard_.limit) / 2.0 +
           std::max(trial.cycles - aim_.most_cycles, 0) / unit;
  return trial.cycles +
         (trial.score.worst <= 1 ? 0 : doubt_ * unit * (0.6 + 1.6 * loss + 0.25 * loss * loss));
}

double Island::promise() const {
  if (aim_.accuracy && champion() != nullptr) return champion()->score.worst - 1e9;
  double least = champion() != nullptr ? champion()->cycles : 1e12;
  for (const auto& [level, kept] : levels_)
    least = std::min(least, promise(kept.best) + (aim_.accuracy ? 0 : problem_.palette.unit()));
  return least;
}

int Island::ceiling() const {
  const double room = 3.5 * problem_.palette.unit();
  return static_cast<int>(std::min<double>(aim_.accuracy ? aim_.most_cycles : promise(), 1 << 30) + room);
}

std::optional<Trial> Island::tried(Sketch sketch, int steps) {
  const int cycles = problem_.palette.cycles(sketch);
  const auto assumed = std::ranges::count_if(
      sketch.nodes, [&](const Node& node) { return node.form >= 0 && problem_.palette[node].assumed; });
  if (cycles > ceiling_ || assumed > aim_.most_assumed) return std::nullopt;
  const uint64_t fingerprint = sketch.fingerprint();
  if (std::exchange(seen_[fingerprint % seen_.size()], fingerprint) == fingerprint && !random_.chance(0.1))
    return std::nullopt;
  ++candidates_;
  Trial trial{std::move(sketch), cycles};
  // The rival is the best program that costs no more.
  double rival = 1e9;
  for (const auto& [level, kept] : levels_) {
    if (kept.best.cycles <= cycles) rival = std::min(rival, kept.best.score.loss);
  }
  tuner_.fit(trial, steps, rival + 0.3);
  if (trial.score.loss > rival + 1 || trial.score.worst <= 1) return trial;
  if (random_.chance(0.5)) {
    const double before = trial.score.loss;
    tuner_.move_thresholds(trial);
    if (trial.score.loss < before) tuner_.fit(trial, steps);
  }
  if (trial.score.worst_number <= 1 || trial.score.worst_number > kWorthLevelling ||
      trial.score.loss > rival + 0.3)
    return trial;
  Trial level = trial;
  tuner_.level(level);
  return level.score.worst <= 1 || level.score.loss < trial.score.loss ? level : trial;
}

void Island::keep(Trial trial) {
  if (problem_.palette.pays_for_constants()) trial.cycles = problem_.palette.cycles(trial.sketch);
  const int quantum = std::max(problem_.palette.unit() / 3, 1);
  Level& level = levels_[trial.cycles / quantum];
  if (trial.score.faults == 0 && trial.score.worst < level.faultless.score.worst) level.faultless = trial;
  if (trial.score.faults > 0 && trial.score.faults <= kFewFaults &&
      but_for_faults(trial) < but_for_faults(level.unguarded))
    level.unguarded = trial;
  if (trial.score.loss < level.best.score.loss) {
    level.best = trial;
    if (!is_filled(level.wanderer)) level.wanderer = trial;
  } else if (const double draw = random_.fraction();
             trial.score.loss < level.best.score.loss + draw * draw * draw) {
    level.wanderer = trial;
  }
  const bool cheaper = champion() == nullptr || aim_.accuracy || trial.cycles < champion()->cycles;
  if (trial.score.worst <= 1 && cheaper && trial.cycles <= aim_.most_cycles) challenge(trial);
}

void Island::challenge(Trial trial) {
  if (refuted_.contains(trial.sketch.shape()) || !passes_pool(trial, 4)) return;
  if (problem_.palette.pays_for_constants()) {
    trial.cycles = problem_.palette.cycles(trial.sketch);
    if (trial.cycles > (aim_.accuracy || champion() == nullptr ? aim_.most_cycles : champion()->cycles - 1))
      return;
  }
  trial.score.worst *= standard_.limit;
  champions_.push_back(trial);
  if (aim_.accuracy) aim_below_champion(std::min(4 * stride_, 0.3));
  ceiling_ = ceiling();
}

void Island::aim_below_champion(double stride) {
  stride_ = stride;
  standard_.limit = champion() == nullptr ? standard_.cap / 2 : champion()->score.worst * (1 - stride);
  score_again();
}

// Each failure adds a point to the sample, and the constants are fitted again.
bool Island::passes_pool(Trial& trial, int attempts) {
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::pair<const Sample*, size_t> where;
    const double worst = worst_in_pool(trial.sketch, 1, where);
    if (worst <= 1) {
      trial.score.worst = std::max(worst, 1e-6);
      return true;
    }
    sample_.copy(free_place(), *where.first, where.second);
    score_again();
    tuner_.level(trial);
    if (trial.score.worst > 1) tuner_.move_thresholds(trial);
    if (trial.score.worst > 1) return false;
  }
  return false;
}

// Once an error is over `enough`, it looks only a little further.
double Island::worst_in_pool(const Sketch& sketch, double enough, std::pair<const Sample*, size_t>& where) {
  double worst = -1;
  size_t seen = 0;
  for (const Sample& sample : problem_.pool.samples()) {
    const Score score = run_and_score(sketch, problem_.palette, sample, standard_, tuner_.run());
    const Row& errors = tuner_.run().error;
    if (score.worst > worst) where = {&sample, std::ranges::max_element(errors) - errors.begin()};
    worst = std::max(worst, score.worst);
    if (++seen >= 8 && worst > enough) break;
  }
  return worst;
}

size_t Island::free_place() { return problem_.pool.kept() + random_.below(kPoints - problem_.pool.kept()); }

void Island::learn(const Point& point) {
  if (has_item(sample_.inputs, point.input)) return;
  sample_.set(free_place(), problem_.pool.format(), point);
  score_again();
}

void Island::score_again() {
  for (auto& [level, kept] : levels_) {
    for (Trial* trial : {&kept.best, &kept.wanderer, &kept.faultless, &kept.unguarded}) {
      if (is_filled(*trial)) trial->score = tuner_.score(trial->sketch);
    }
    if (kept.wanderer.score.loss < kept.best.score.loss) std::swap(kept.wanderer, kept.best);
  }
}

void Island::refute(const std::optional<Point>& point) {
  const Trial failed = champions_.back();
  champions_.pop_back();
  if (aim_.accuracy) aim_below_champion(stride_);
  if (point) learn(*point);
  if (point && tuner_.score(failed.sketch).worst <= 1)
    standard_.caution = std::min(standard_.caution + 0.03, 1.0);
  if (tuner_.score(failed.sketch).worst <= 1) refuted_.insert(failed.sketch.shape());
  score_again();
  ceiling_ = ceiling();
}

void Island::settle(const Sketch& sketch) {
  ceiling_ = 1 << 30;
  Trial trial{sketch, problem_.palette.cycles(sketch), tuner_.score(sketch)};
  keep(trial);
  tuner_.fit(trial, 8);
  keep(trial);
}

const Trial& Island::parent() {
  const double draw = random_.fraction();
  const auto kind = draw < 0.38   ? &Level::best
                    : draw < 0.78 ? &Level::wanderer
                    : draw < 0.88 ? &Level::faultless
                                  : &Level::unguarded;
  // Some parents are those that make most use of the champion's cycles, however far they are from passing.
  const bool spends = champion() != nullptr && random_.chance(0.25);
  const auto rank = [&](const Trial& trial) {
    if (aim_.accuracy) return promise(trial);
    if (kind == &Level::unguarded)
      return trial.score.faults == 0
                 ? 1e18
                 : trial.cycles + problem_.palette.unit() * std::min(but_for_faults(trial), 12.0);
    if (spends)
      return trial.cycles < champion()->cycles
                 ? -trial.cycles + problem_.palette.unit() * 2 * trial.score.loss
                 : 1e9;
    return promise(trial);
  };
  const auto entrant = [&] {
    const Level& level = std::next(levels_.begin(), random_.below(levels_.size()))->second;
    return is_filled(level.*kind) ? &(level.*kind) : &level.best;
  };
  int rivals = random_.below(6);
  const Trial* chosen = entrant();
  for (; rivals > 0; --rivals) {
    if (const Trial* rival = entrant(); rank(*rival) < rank(*chosen)) chosen = rival;
  }
  return *chosen;
}

// One constant moves by a random number of its bits, or goes to a short number nearby.
Sketch Island::shaken(Sketch sketch) {
  for (int attempt = 0; attempt < 8; ++attempt) {
    Node& node = sketch[random_.below(sketch.size())];
    if (node.op != Op::constant || !is_float(node.type) || !std::isfinite(node.value)) continue;
    const int precision = format_of(node.type).precision;
    const double step = power_of_two(std::max(exponent_of(node.value), -30) + 2 -
                                     random_.below(random_.chance(0.5) ? 5 : precision + 2));
    const double draw = random_.fraction();
    node.value = rounded_to(node.type, draw < 0.03   ? -node.value
                                       : draw < 0.25 ? std::round(node.value / step) * step
                                                     : node.value + step * (draw - 0.625) / 0.375);
    break;
  }
  return sketch;
}

// One constant that takes two instructions to load is cut to the bits of fp16, or of bf16.
Sketch Island::cheapened(Sketch sketch) {
  for (int attempt = 0; attempt < 32; ++attempt) {
    Node& node = sketch[random_.below(sketch.size())];
    if (node.op != Op::constant || !is_float(node.type) || is_cheap_constant(node)) continue;
    const bool fits_fp16 = kFp16.is_normal(round_to(kFp16, node.value));
    node.value = rounded_to(fits_fp16 && random_.chance(0.7) ? Type::fp16 : Type::bf16, node.value);
    break;
  }
  return sketch;
}

void Island::evolve(uint64_t amount, const std::function<bool()>& stopped) {
  const uint64_t end = work() + amount;
  while (!levels_.empty() && work() < end && !stopped()) {
    ceiling_ = ceiling();
    while (levels_.size() > 1 && levels_.rbegin()->second.best.cycles > ceiling_)
      levels_.erase(std::prev(levels_.end()));
    if (aim_.accuracy && random_.chance(0.1)) aim_below_champion(stride_ > 0.004 ? stride_ / 2 : 0.3);
    const Trial from = parent();
    editor_.open(from.sketch);
    ++tuner_.run().work;
    for (int i = 0; i < kEditsOfAParent; ++i) {
      const bool cheapens =
          problem_.palette.pays_for_constants() && !aim_.constants_only && random_.chance(0.1);
      std::optional<Sketch> sketch = cheapens                                      ? cheapened(from.sketch)
                                     : aim_.constants_only || random_.chance(0.04) ? shaken(from.sketch)
                                                                                   : editor_.edited();
      while (sketch && random_.chance(0.3)) {
        if (!aim_.constants_only) second_editor_.open(*sketch);
        sketch = aim_.constants_only ? shaken(*sketch) : second_editor_.edited();
      }
      const std::optional<Trial> trial =
          sketch ? tried(std::move(*sketch), random_.chance(0.15) ? 10 : 4) : std::nullopt;
      if (!trial) continue;
      keep(*trial);
      if (aim_.constants_only || trial->score.loss > from.score.loss - 0.1 || !random_.chance(0.1)) continue;
      for (std::optional<Trial> next = trial; next->score.worst_number > 1 && (next = grown(*next));)
        keep(*next);
    }
  }
  doubt_ += 0.15;
  // An island that is far from passing must still meet the inputs that its sample hides.
  const std::vector<Trial> best = elites();
  if (best.empty()) return;
  std::pair<const Sample*, size_t> where;
  const Trial& leader =
      *std::ranges::min_element(best, {}, [&](const Trial& trial) { return promise(trial); });
  if (leader.score.faults > 0 ||
      worst_in_pool(leader.sketch, 1.05 * leader.score.worst, where) <= 1.05 * leader.score.worst)
    return;
  sample_.copy(free_place(), *where.first, where.second);
  score_again();
}

// Each constant in turn takes the fewest digits with which the others can still keep the error nearly as low.
std::optional<Sketch> Island::shortened() {
  if (champion() == nullptr) return std::nullopt;
  Trial best = *champion();
  standard_.limit = best.score.worst * std::clamp(1 + (1 - best.score.worst) / 4, 1.001, 1.1);
  std::vector<int> pinned;
  for (int digits = 1; digits <= 7; ++digits) {
    for (int i = 0; i < best.sketch.size(); ++i) {
      const Node& node = best.sketch[i];
      if (node.op != Op::constant || !is_float(node.type) || !std::isfinite(node.value) ||
          has_item(pinned, i))
        continue;
      if (problem_.palette.pays_for_constants() && is_cheap_constant(node)) {
        pinned.push_back(i);
        continue;
      }
      Trial next = best;
      next.sketch[i].value =
          rounded_to(node.type, parse_real(kFp32, fmt::format("{:.{}g}", node.value, digits)));
      pinned.push_back(i);
      if (next.sketch[i].value == node.value) continue;
      bool passes = false;
      for (int attempt = 0; attempt < 4 && !passes; ++attempt) {
        if (tuner_.score(next.sketch).worst > 1) tuner_.level(next, pinned);
        if (tuner_.score(next.sketch).worst > 1) break;
        std::pair<const Sample*, size_t> where;
        passes = worst_in_pool(next.sketch, 1, where) <= 1;
        if (!passes) sample_.copy(free_place(), *where.first, where.second);
      }
      if (passes) best = next;
      if (!passes) pinned.pop_back();
    }
  }
  return best.sketch;
}

std::vector<Trial> Island::front() const {
  std::vector<Trial> trials;
  for (const auto& [level, kept] : levels_) {
    if (!is_filled(kept.faultless) || kept.faultless.score.faults > 0) continue;
    trials.emplace_back(kept.faultless).score.worst *= standard_.limit;
  }
  return trials;
}

std::vector<Trial> Island::elites() const {
  return mapped(levels_, [](const auto& entry) { return entry.second.best; });
}

}  // namespace ulplab::evolve
