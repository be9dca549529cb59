#include "ulplab/evolve/tuner.h"

#include <cmath>
#include <numeric>

#include "ulplab/evolve/in_order_cost.h"

namespace ulplab::evolve {
namespace {

constexpr size_t kMostConstants = 24;  // that one step moves

// Such as 1, 2 and 0.5, which an identity often needs exactly.
bool is_short(double value) {
  return value != 0 && std::bit_cast<uint64_t>(value) % (uint64_t{1} << 48U) == 0;
}

}  // namespace

void Tuner::find_constants(const Sketch& sketch, bool pins_short, std::span<const int> pinned) {
  constants_.clear();
  const bool pins_cheap = palette_.pays_for_constants() && random_.chance(0.85);
  for (const Node& node : sketch.nodes) {
    if (node.type == Type::mask || sketch.rounds_to_whole(node)) continue;
    for (const int operand : node.operands) {
      if (!sketch.is_constant(operand) || !is_float(sketch[operand].type)) continue;
      const double value = sketch[operand].value;
      // A clamp at zero is there for the sign of that zero.
      const bool clamps_at_zero = value == 0 && (node.op == Op::min || node.op == Op::max);
      const bool stays =
          (pins_short && is_short(value)) || (pins_cheap && value != 0 && is_cheap_constant(sketch[operand]));
      if (std::isfinite(value) && !clamps_at_zero && !stays && !has_item(pinned, operand))
        constants_.push_back(operand);
    }
  }
  while (constants_.size() > kMostConstants)
    constants_.erase(constants_.begin() + random_.below(constants_.size()));
  // The last are solved first. Those whose rounding matters most go there, so the rest can make up for it.
  std::array<double, kMostNodes> coarseness;
  for (const int constant : constants_) {
    double most = 0;
    for (size_t i = 0; i < kPoints; i += 4)
      most = std::max(most, std::abs(run_.slopes[constant][i]) * sample_.per_limit[i]);
    coarseness[constant] =
        most * std::abs(sketch[constant].value) * power_of_two(-format_of(sketch[constant].type).precision);
    if (std::isnan(coarseness[constant])) coarseness[constant] = 0;
  }
  std::ranges::sort(constants_, {}, [&](int constant) { return std::pair(coarseness[constant], constant); });
  matrix_.resize((constants_.size() + 1) * (constants_.size() + 1));
  steps_.resize(constants_.size());
}

// Cholesky's method, without square roots. The residual's row comes along, which does the forward
// substitution.
void Tuner::solve(double damping, Sketch* sketch) {
  const size_t count = constants_.size();
  const size_t width = count + 1;
  factor_ = matrix_;
  std::array<double, kMostConstants> inverse;
  for (size_t j = 0; j <= count; ++j) {
    double* row = &factor_[j * width];
    for (size_t k = 0; k <= std::min(j, count - 1); ++k) {
      double sum = row[k] * (k == j ? 1 + damping : 1);
      for (size_t m = 0; m < k; ++m) sum -= row[m] * factor_[k * width + m] * inverse[m];
      row[k] = sum;
    }
    if (j < count) inverse[j] = row[j] > 1e-15 * matrix_[j * width + j] && row[j] > 1e-280 ? 1 / row[j] : 0;
  }
  run_.work += 1 + count * count / 16;
  for (size_t k = count; k-- > 0;) {
    double sum = factor_[count * width + k];
    for (size_t j = k + 1; j < count; ++j) sum += factor_[j * width + k] * steps_[j];
    steps_[k] = -sum * inverse[k];
    if (sketch == nullptr) continue;
    Node& constant = (*sketch)[constants_[k]];
    const double moved = rounded_to(constant.type, constant.value + steps_[k]);
    steps_[k] = std::isfinite(moved) ? moved - constant.value : 0;
    if (steps_[k] != 0) constant.value = moved;
  }
}

void Tuner::fit(Trial& trial, int steps, double rival) {
  trial.score = score(trial.sketch);
  if (trial.score.worst <= 1 || trial.score.worst_number <= 1) return;
  find_constants(trial.sketch, random_.chance(0.4));
  if (constants_.empty()) return;
  constexpr std::array kDampings = {1e-14, 1e-11, 1e-8, 1e-5};
  double damping = random_.pick(kDampings);
  const int robustness = random_.below(3);
  Sketch current = trial.sketch;
  Sketch next;
  double loss = trial.score.loss;
  bool moved = true;
  for (int step = 0, idle = 0; step < steps && idle <= steps / 4; ++step) {
    if (moved) {
      linearize(run_, sample_, standard_, constants_, problem_);
      // Outliers are the points far beyond the geometric mean of those that fail.
      int exponents = 0;
      int failing = 1;
      for (const double residual : problem_.residual) {
        exponents += std::max(exponent_of(residual), 0);
        failing += std::abs(residual) > 1 ? 1 : 0;
      }
      const double per_spread = power_of_two(-exponents / failing - (robustness == 0 ? 1 : 3));
      const double wrong = robustness == 2 ? standard_.cap / 16 : exact::kInfinity;
      Row weights;
      for (size_t i = 0; i < kPoints; ++i) {
        const double size = problem_.residual[i] * per_spread;
        weights[i] = run_.error[i] > wrong ? 0 : 1 / (1 + size * size);
      }
      normal_equations(problem_, weights, matrix_);
      run_.work += 3;
    }
    next = current;
    solve(damping, &next);
    if (std::ranges::all_of(steps_, [](double size) { return size == 0; })) return;
    const Score reached = score(next);
    const double gain = trial.score.loss - reached.loss;
    if (gain > 0) {
      trial.sketch = next;
      trial.score = reached;
    }
    idle = gain > 0.02 ? 0 : idle + 1;
    // A step along a curved valley may climb its side, and the next comes down again.
    moved = reached.loss < loss + (idle < 2 ? 1.5 : 0);
    damping = moved ? damping / 30 : std::max(damping * 300, 1e-6);
    if (moved) {
      std::swap(current, next);
      loss = reached.loss;
    }
    if (trial.score.worst <= 1 || trial.score.loss - 2 * std::max(gain, 0.25) * (steps - step - 1) > rival)
      return;
  }
}

void Tuner::level(Trial& trial, std::span<const int> pinned) {
  const bool pins_short = random_.chance(0.3);
  Sketch next = trial.sketch;
  trial.score = score(next);
  find_constants(next, pins_short, pinned);
  Row weights;
  Row errors;
  weights.fill(1);
  for (int round = 0, idle = 0; round < 5 && idle < 2 && !constants_.empty(); ++round) {
    linearize(run_, sample_, standard_, constants_, problem_);
    const double damping = idle == 0 ? 1e-12 : 1e-7;
    for (int turn = 0; turn < (round == 0 ? 7 : 3); ++turn) {
      normal_equations(problem_, weights, matrix_);
      solve(damping, nullptr);
      predict(problem_, steps_, errors);
      double most = 1e-280;
      for (size_t i = 0; i < kPoints; ++i) most = std::max(most, weights[i] *= errors[i]);
      for (double& weight : weights) weight = weight * (1 / most) + 1e-6;
      run_.work += 2;
    }
    normal_equations(problem_, weights, matrix_);
    solve(damping, &next);
    const Score reached = score(next);
    const bool better =
        reached.faults <= trial.score.faults && reached.worst_number < trial.score.worst_number;
    idle = better && reached.worst_number < 0.97 * trial.score.worst_number
               ? 0
               : idle + (better || round > 0 ? 2 : 1);
    if (!better) continue;
    trial.sketch = next;
    trial.score = reached;
  }
}

void Tuner::move_thresholds(Trial& trial) {
  for (int n = 0; n < trial.sketch.size(); ++n) {
    const Node node = trial.sketch[n];
    if (node.op != Op::lt && node.op != Op::le) continue;
    const int side = trial.sketch.is_constant(node.operands[1]) ? 1 : 0;
    if (!trial.sketch.is_constant(node.operands[side]) || !is_float(node.operand_type)) continue;
    Sketch next = trial.sketch;
    double& threshold = next[node.operands[side]].value;
    const double far = palette_[node].as_fp16 ? 0x1p121 : exact::kInfinity;
    threshold = far;
    score(next);
    const Row below = run_.loss;
    threshold = -far;
    score(next);
    threshold = rounded_to(node.operand_type,
                           best_threshold(run_.values[node.operands[1 - side]], below, run_.loss).value);
    const Score reached = score(next);
    run_.work += 10;
    if (reached.loss < trial.score.loss) trial = {std::move(next), trial.cycles, reached};
  }
}

Threshold best_threshold(const Row& key, const Row& below, const Row& otherwise) {
  std::array<std::pair<double, size_t>, kPoints> order;
  size_t count = 0;
  double loss = 0;
  for (size_t i = 0; i < kPoints; ++i) {
    loss += otherwise[i];
    if (key[i] < exact::kInfinity && below[i] != otherwise[i]) order[count++] = {key[i], i};
  }
  std::sort(order.begin(), order.begin() + count);
  Threshold best{count > 0 ? order[0].first : 0, loss};
  for (size_t i = 0; i < count; ++i) {
    const auto [value, at] = order[i];
    loss += below[at] - otherwise[at];
    const double next = i + 1 < count ? order[i + 1].first : value + std::max(std::abs(value), 0x1p-20);
    if (next == value || loss >= best.loss) continue;
    // Sizes that are far apart meet at their geometric mean.
    const double middle =
        value * next > 0 ? std::copysign(std::sqrt(value * next), value) : value / 2 + next / 2;
    best = {std::isfinite(middle) ? middle : next, loss};
  }
  return best;
}

}  // namespace ulplab::evolve
