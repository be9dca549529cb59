// Finds a wrong constant or a wrong branch.
//
// At one input almost any constant can be tuned until the error goes. So a new value counts only if it also
// mends inputs far from this one, which the true mistake alone does.

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "ulplab/explain/loss.h"

namespace ulplab::explain {
namespace {

// Solving for one constant takes about a hundred runs. This bounds the product of constants and steps.
constexpr size_t kMostConstantSteps = 40'000;

// How many times an error must fall to count as mended.
constexpr double kFall = 8;

// What a change does to the inputs whose output it changes, where that is lost before or after.
struct Evidence {
  int mended = 0;
  int unmended = 0;
  int harmed = 0;
  double gain = 0;                     // in bits, summed over all inputs
  const Runs* most_wanting = nullptr;  // of those that it improves, the one with the largest error left

  int total() const { return mended + unmended + harmed; }
  bool reaches(double share) const { return mended >= share * total() && harmed * 20 <= total(); }
};

Evidence evidence_for(const Trials& trials, std::span<const Change> changes, bool lost_only = false) {
  constexpr int kEnough = 4;
  // A kernel may be written for a small range. Outside it the error is far larger, and has another cause.
  const double outside = 64 * trials.here().severity(trials.here().real());
  Evidence evidence;
  double most_left = 0;
  const auto weigh = [&](const Runs& runs) {
    const double before = runs.severity(runs.real());
    if (lost_only && before <= kOrdinaryError) return;
    const Run run = runs.changed(changes);
    const double after = runs.severity(run);
    evidence.gain += std::log2((1 + before) / (1 + after));
    if (after < before / 2 && after > most_left) {
      most_left = after;
      evidence.most_wanting = &runs;
    }
    const bool both_faults =
        std::isinf(runs.badness(runs.real())) && std::isinf(runs.badness(run)) && after >= before;
    if (runs.output(run).got == runs.output(runs.real()).got || both_faults ||
        std::max(before, after) <= kOrdinaryError)
      return;
    if (has_gone(before, after, kFall)) {
      ++evidence.mended;
    } else if (after > 2 * before) {
      ++evidence.harmed;
    } else if (before < outside) {
      ++evidence.unmended;
    }
  };
  std::ranges::for_each(trials.far(), weigh);
  const double far_gain = evidence.gain;
  for (const Runs& runs : trials.near()) {
    if (evidence.total() < kEnough) weigh(runs);
  }
  if (far_gain != 0) evidence.gain = far_gain;
  return evidence;
}

// A constant, at one use or at all its uses.
class Unknown {
 public:
  Unknown(const Runs& runs, std::vector<Change> uses)
      : uses_(std::move(uses)),
        type_(runs.step(runs.step(uses_[0].step).operands.at(uses_[0].operand)).type),
        written_(uses_[0].value) {}

  const Change& first_use() const { return uses_[0]; }
  Type type() const { return type_; }

  std::vector<Change> at(double value) const {
    std::vector<Change> changes = uses_;
    for (Change& change : changes) change.value = value;
    return changes;
  }

  double rounded(double value) const {
    return is_float(type_) ? ir::value_of(type_, round_to(format_of(type_), value)) : std::rint(value);
  }

  // How many more significant bits this value has than the written one. A NaN counts as having all.
  int added_bits(double value) const {
    if (!is_float(type_)) return 0;
    const Format format = format_of(type_);
    const auto bits_in = [&](double x) {
      return std::isnan(x) ? format.precision
                           : format.precision - std::countr_zero(round_to(format, x) | format.min_normal());
    };
    return bits_in(value) - bits_in(written_);
  }

  // The signed error with this value. It is infinite if the output is, and NaN if it has no sign.
  double error(const Runs& runs, double value, std::span<const Change> others = {}) const {
    std::vector<Change> changes = at(value);
    changes.insert(changes.end(), others.begin(), others.end());
    const Run run = runs.changed(changes);
    return isinf(runs.result(run)) ? runs.result(run).to_double() : runs.error(run);
  }

  // The value of the type, nearest to the written one on each side, at which the error changes its sign.
  std::vector<double> roots(const Runs& runs) const {
    const int64_t last =
        is_float(type_) ? format_of(type_).max_finite() : (int64_t{1} << (width_of(type_) - 1)) - 1;
    const int64_t start = position_of(std::isnan(written_) ? 0 : written_);
    std::vector<double> found;
    for (const int64_t direction : {1, -1}) {
      int64_t inner = std::clamp(start, -last, last);
      double inner_error = error(runs, value_at(inner));
      for (int64_t distance = 1; distance <= 4 * last; distance *= 2) {
        const int64_t outer = std::clamp(start + direction * distance, -last, last);
        const double outer_error = error(runs, value_at(outer));
        if (inner_error * outer_error <= 0 || std::abs(outer_error) <= 0.5) {
          found.push_back(std::abs(outer_error) <= 0.5 ? value_at(outer)
                                                       : bisected(runs, inner, outer, inner_error));
          break;
        }
        if (std::isnan(outer_error)) continue;
        inner = outer;
        inner_error = outer_error;
      }
    }
    return found;
  }

  // The root within half a step of the written value, in more bits than the type has.
  std::optional<double> fine_root(const Runs& runs, std::span<const Change> others) const {
    constexpr int kFurtherBits = 28;
    const int64_t start = position_of(written_);
    double low = (value_at(start - 1) + written_) / 2;
    double high = (value_at(start + 1) + written_) / 2;
    const double low_error = error(runs, low, others);
    if (!(low_error * error(runs, high, others) < 0)) return std::nullopt;
    for (int i = 0; i < kFurtherBits; ++i) {
      const double middle = (low + high) / 2;
      (error(runs, middle, others) * low_error > 0 ? low : high) = middle;
    }
    return (low + high) / 2;
  }

 private:
  // The values of the type are numbered in order.
  int64_t position_of(double value) const {
    return is_float(type_) ? format_of(type_).ordinal(round_to(format_of(type_), value))
                           : static_cast<int64_t>(value);
  }
  double value_at(int64_t position) const {
    if (!is_float(type_)) return static_cast<double>(position);
    return std::copysign(format_of(type_).to_double(std::abs(position)), static_cast<double>(position));
  }

  double bisected(const Runs& runs, int64_t inner, int64_t outer, double inner_error) const {
    while (std::abs(outer - inner) > 1) {
      const int64_t middle = std::midpoint(inner, outer);
      (error(runs, value_at(middle)) * inner_error > 0 ? inner : outer) = middle;
    }
    return value_at(std::abs(error(runs, value_at(inner))) < std::abs(error(runs, value_at(outer))) ? inner
                                                                                                    : outer);
  }

  std::vector<Change> uses_;
  Type type_;
  double written_;
};

// The constants that the result comes from. Thresholds and clamps choose a path, so wrong_branch() has them.
std::vector<Unknown> unknowns_in(const Runs& runs) {
  const std::vector<bool> live = runs.live();
  std::vector<Unknown> unknowns;
  std::map<const lower::Step*, std::vector<Change>> uses;
  for (int i = 0; i < runs.size() && unknowns.size() < std::max<size_t>(kMostConstantSteps / runs.size(), 4);
       ++i) {
    const lower::Step& step = runs.step(i);
    if (!live[i] || step.op == Op::bitcast || is_comparison(step.op) || step.op == Op::min ||
        step.op == Op::max)
      continue;
    for (int k = 0; k < 3; ++k) {
      const lower::Step* constant = constant_operand(runs.program(), step, k);
      if (constant == nullptr || constant->type == Type::mask || !live[step.operands.at(k)]) continue;
      if (step.op == Op::select && (runs.real()[step.operands[0]].bits != 0) != (k == 1)) continue;
      const Change use{Change::Kind::constant, i, ir::value_of(constant->type, constant->immediate), k};
      unknowns.emplace_back(runs, std::vector{use});
      uses[constant].push_back(use);
    }
  }
  for (auto& [constant, all] : uses) {
    if (all.size() > 1) unknowns.emplace_back(runs, std::move(all));
  }
  return unknowns;
}

struct Guess {
  const Unknown* unknown;
  double value = 0;
  Evidence evidence;
};

// An output that should be zero or infinite gives no equation to solve. These are other lost inputs that do:
// a near one and a far one.
std::vector<const Runs*> stand_ins(const Trials& trials) {
  std::vector<const Runs*> found;
  for (const std::span<const Runs> inputs : {trials.neighbours(), trials.far()}) {
    const Runs* best = nullptr;
    for (const Runs& runs : inputs) {
      if (runs.severity(runs.real()) <= 2 * kOrdinaryError || !runs.format().is_normal(runs.want())) continue;
      if (best == nullptr ||
          (std::isinf(best->badness(best->real())) && !std::isinf(runs.badness(runs.real()))))
        best = &runs;
    }
    if (best != nullptr) found.push_back(best);
  }
  return found;
}

// The best new value for a constant, if any mends the input. `others` are the kernel's other constants.
std::optional<Guess> best_guess(const Trials& trials, const Unknown& unknown,
                                std::span<const double> others) {
  constexpr int kMostRounds = 3;
  constexpr int kMostDigits = 7;
  constexpr double kNoise = 1;  // in bits of gain
  const Runs& here = trials.here();
  std::optional<Guess> best;
  const auto consider = [&](double value, double handicap = 0) {
    const bool is_plausible = std::isfinite(value) || here.step(unknown.first_use().step).op == Op::select;
    if (!is_plausible || !trials.mends(unknown.at(value), kFall, false)) return false;
    const Evidence evidence = evidence_for(trials, unknown.at(value));
    if (best && evidence.gain <= best->evidence.gain - handicap) return false;
    best = {&unknown, value, evidence};
    return true;
  };
  // Past a rounding or a shift the error jumps about and has no root to find, so try the common slips too: a
  // sign, a factor of two, and a constant that should match another.
  if (is_float(unknown.type())) {
    const double written = unknown.first_use().value;
    for (const double value : {written, written * 2, written / 2, here.format().to_double(here.want())}) {
      for (const double sign : {1, -1}) consider(unknown.rounded(sign * value));
    }
    for (const double value : others) {
      if (std::abs(std::log2(std::abs(value / written))) <= 2)
        consider(unknown.rounded(std::copysign(value, written)));
    }
  }
  // An integer is often off by one in some field.
  for (int bit = 0; bit < width_of(unknown.type()) && is_integer(unknown.type()); ++bit) {
    for (const double sign : {1, -1}) consider(unknown.first_use().value + sign * power_of_two(bit));
  }
  for (const double root : unknown.roots(here)) consider(root);
  for (const Runs* other :
       here.format().is_normal(here.want()) ? std::vector<const Runs*>() : stand_ins(trials)) {
    for (const double root : unknown.roots(*other)) consider(root);
  }
  if (!best || best->evidence.gain <= 0) return best;
  // Another input may be more sensitive to the constant, and so fix more of its digits.
  const Runs* solved = nullptr;
  for (int round = 0; round < kMostRounds && best->evidence.most_wanting != solved; ++round) {
    solved = best->evidence.most_wanting;
    for (const double root : solved != nullptr ? unknown.roots(*solved) : std::vector<double>())
      consider(root);
  }
  for (int digits = 1; digits <= kMostDigits && is_float(unknown.type()); ++digits) {
    if (consider(unknown.rounded(std::stod(fmt::format("{:.{}g}", best->value, digits))), kNoise)) break;
  }
  // The constant that was meant may be the written one's negative, or a fraction such as 1/24.
  for (const double value : {1 / std::rint(1 / best->value), -unknown.first_use().value}) {
    if (is_float(unknown.type()) && std::abs(value / best->value - 1) < 1e-3)
      consider(unknown.rounded(value), kNoise);
  }
  return best;
}

// The other result of a comparison. For a clamp that cuts in: none at all, and wider ones, since the inputs
// further out may need it.
std::vector<Change> other_paths(const Runs& runs, int index) {
  const lower::Step& step = runs.step(index);
  const Run& real = runs.real();
  if (is_comparison(step.op)) return {{Change::Kind::result, index, real[index].bits != 0 ? 0.0 : 1.0}};
  if (step.op != Op::min && step.op != Op::max) return {};
  // No bound lets a NaN through.
  if (isnan(real[step.operands[0]].real) || isnan(real[step.operands[1]].real)) return {};
  const int taken = real[index].same_as(real[step.operands[0]]) ? 0 : 1;
  std::vector<Change> changes = {{Change::Kind::unclamped, index, 0, 1 - taken}};
  if (constant_operand(runs.program(), step, taken) == nullptr) return changes;
  const auto value = [&](int k) { return ir::value_of(step.type, real[step.operands.at(k)].bits); };
  for (const double bound : {value(1 - taken), value(taken) * 2, value(taken) * 4, value(taken) * 8}) {
    if (std::isfinite(bound)) changes.push_back({Change::Kind::constant, index, bound, taken});
  }
  return changes;
}

Loss confirmed(const Trials& trials, Mishap kind, std::vector<Change> changes) {
  Loss loss{kind, changes[0].step, -1, 0, changes[0], trials.here().error(trials.here().real())};
  loss.experiment = trials.experiment(std::move(changes), true);
  return loss;
}

}  // namespace

std::optional<Edit> wrong_constant(const Trials& trials) {
  constexpr int kLeastMended = 3;
  const std::vector<Unknown> unknowns = unknowns_in(trials.here());
  const std::vector<double> values =
      mapped(unknowns, [](const Unknown& unknown) { return unknown.first_use().value; });
  std::vector<Guess> guesses;
  for (const Unknown& unknown : unknowns) {
    std::optional<Guess> guess = best_guess(trials, unknown, values);
    // A guard may be for this input alone.
    const bool guards = trials.here().step(unknown.first_use().step).op == Op::select;
    if (guess && guess->evidence.reaches(0.7) && (guards || guess->evidence.mended >= kLeastMended))
      guesses.push_back(*guess);
  }
  if (guesses.empty()) return std::nullopt;
  // Two constants may make up for each other, as in (x + a) - b. Then the plainer new value is the likelier.
  std::ranges::stable_sort(guesses, std::greater(), [](const Guess& guess) { return guess.evidence.gain; });
  const double most = guesses[0].evidence.gain;
  std::erase_if(guesses,
                [&](const Guess& guess) { return guess.evidence.gain < most - 0.02 * std::abs(most); });
  std::ranges::stable_sort(guesses, {},
                           [](const Guess& guess) { return guess.unknown->added_bits(guess.value); });
  const std::vector<Change> changes = guesses[0].unknown->at(guesses[0].value);
  if (trials.is_swept() && !trials.mends(changes, kFall, true)) return std::nullopt;
  Edit edit{confirmed(trials, Mishap::constant, changes), most, guesses[0].evidence.reaches(0.9)};
  for (const Guess& other : guesses) {
    const int step = other.unknown->first_use().step;
    if (edit.loss.also < 0 && std::ranges::count(changes, step, &Change::step) == 0) edit.loss.also = step;
  }
  return edit;
}

std::optional<Loss> short_constant(const Trials& trials) {
  if (!trials.here().format().is_normal(trials.here().want())) return std::nullopt;
  std::vector<Change> best;
  double least = exact::kInfinity;
  for (const Unknown& unknown : unknowns_in(trials.here())) {
    if (!is_float(unknown.type()) || !std::isnormal(unknown.first_use().value)) continue;
    const std::vector<Change> exact_user = {{Change::Kind::exact, unknown.first_use().step}};
    const std::optional<double> root = unknown.fine_root(trials.here(), exact_user);
    if (!root) continue;
    std::vector<Change> changes = unknown.at(*root);
    changes.push_back(exact_user[0]);
    if (!trials.mends(changes, kFall, true) || !evidence_for(trials, changes).reaches(0.7)) continue;
    const double left = trials.experiment(changes, true).after.max_ulp;
    if (left >= least) continue;
    least = left;
    best = std::move(changes);
  }
  return best.empty() ? std::nullopt : std::optional(confirmed(trials, Mishap::literal, best));
}

std::optional<Edit> wrong_branch(const Trials& trials) {
  const Runs& here = trials.here();
  const std::vector<bool> live = here.live();
  std::optional<Change> best;
  double most = 0;
  size_t tried = 0;
  for (int i = 0; i < here.size() && tried < kMostConstantSteps / here.size(); ++i) {
    for (const Change& change : live[i] ? other_paths(here, i) : std::vector<Change>()) {
      ++tried;
      if (!trials.mends({&change, 1}, kFall, trials.is_swept())) continue;
      // A threshold can move to where the lost inputs end, so the others are no evidence against it.
      const Evidence evidence = evidence_for(trials, {&change, 1}, true);
      if (evidence.mended < evidence.unmended + evidence.harmed || (best && evidence.gain <= most)) continue;
      best = change;
      most = evidence.gain;
    }
  }
  return best ? std::optional(Edit{confirmed(trials, Mishap::branch, {*best}), most}) : std::nullopt;
}

}  // namespace ulplab::explain
