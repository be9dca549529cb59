#include "ulplab/explain/trials.h"

#include <cmath>

namespace ulplab::explain {
namespace {

using Inputs = std::vector<score::Input>;

// A long program gets fewer inputs of each sort, so that they have at most this many steps together.
constexpr size_t kMostInputSteps = 40'000;

Inputs neighbours_of(const Runs& here, int arity, std::span<const score::Axis> swept) {
  constexpr int kOnEachSide = 16;
  const Format format = here.input_format();
  const auto has_neighbours = [&](Bits bits) { return format.is_finite(bits) && !format.is_zero(bits); };
  Inputs inputs;
  for (int distance = 1; distance <= kOnEachSide / arity; ++distance) {
    for (int k = 0; k < arity; ++k) {
      for (const int offset : {-distance, distance}) {
        score::Input input = here.input();
        const int64_t size = std::abs(format.ordinal(input.at(k))) + offset;
        if (!has_neighbours(input.at(k)) || size <= 0 || size > format.ordinal(format.max_finite())) continue;
        input.at(k) = format.sign(input.at(k)) | format.from_ordinal(size);
        if (swept.empty() || swept[k].index_of(input.at(k))) inputs.push_back(input);
      }
    }
  }
  return inputs;
}

// Each factor scales one operand in turn.
Inputs scaled_inputs(const Runs& here, int arity, std::span<const double> factors) {
  Inputs inputs;
  for (const double factor : factors) {
    score::Input input = here.input();
    Bits& operand = input.at(inputs.size() % arity);
    operand = round_to(here.input_format(), here.input_format().to_double(operand) * factor);
    inputs.push_back(input);
  }
  return inputs;
}

// Multiples of the input, and values of the sizes that most kernels are written for. No two are simple
// multiples of each other, so they meet different table cells and different parts of a reduced range.
Inputs far_from(const Runs& here, int arity) {
  constexpr std::array kFactors = {0.85, 1.16, 0.58, 1.45, -0.72, 0.37, 2.1,  0.76, 1.29, -1.22,
                                   0.67, 1.7,  0.23, 2.7,  -0.43, 0.47, -1.9, 0.11, 3.9,  -0.19};
  constexpr int kPlainValues = 24;
  Inputs inputs = scaled_inputs(here, arity, kFactors);
  for (int i = 0; i < kPlainValues; ++i) {
    const auto plain = [&](int k) {
      return round_to(here.input_format(), 0.03 * std::pow(1.31, k) * (k % 3 == 1 ? -1 : 1));
    };
    score::Input& input = inputs.emplace_back();
    for (int k = 0; k < arity; ++k) input.at(k) = plain((i * (6 * k + 1) + 5 * k) % kPlainValues);
  }
  // Guards are for the ends of the range.
  const Format format = here.input_format();
  for (const int exponent : {format.emin() - 4, format.emin() - 1, format.emin() + 2, format.emin() / 2,
                             format.emax / 2, format.emax - 1}) {
    const auto end = [&](double significand) { return round_to(format, std::ldexp(significand, exponent)); };
    constexpr std::array<double, kMostOperands> kSignificands = {1.37, 1.81, 1.13, 1.59};
    score::Input& input = inputs.emplace_back();
    for (int k = 0; k < arity; ++k) input.at(k) = end(kSignificands.at(k));
  }
  return inputs;
}

Inputs near_to(const Runs& here, int arity) {
  constexpr int kCount = 24;
  std::vector<double> factors;
  factors.reserve(kCount);
  for (int i = 0; i < kCount; ++i) factors.push_back(1 + 0.1 * std::pow(-0.75, i));
  return scaled_inputs(here, arity, factors);
}

}  // namespace

Trials::Trials(const meter::Candidate& candidate, ir::AssumedRounding rounding, const Runs& here,
               std::span<const score::Axis> swept)
    : here_(here), is_swept_(!swept.empty()) {
  // An operator's program is that of one input. Another input may take another path through its code, so
  // only those count at which the subject and the program agree.
  const score::Runner subject = candidate.runners(rounding)();
  const auto runs_at = [&](Inputs inputs) {
    std::erase(inputs, here.input());
    inputs.resize(std::min(inputs.size(), std::max<size_t>(kMostInputSteps / here.size(), 4)));
    std::erase_if(inputs, [&](score::Input input) {
      const auto exact = try_to_decide(candidate.kernel.function, here.format(),
                                       exact::point_of(here.input_format(), input));
      return !exact || exact->kind == exact::Want::Kind::none;
    });

    std::vector<Bits> got(inputs.size());
    if (!inputs.empty()) subject(score::chunk_of(inputs, candidate.arity).view(), got);
    std::vector<Runs> all;
    for (size_t i = 0; i < inputs.size(); ++i) {
      Runs runs(here.machine(), candidate.kernel.function, here.input_format(), inputs[i]);
      if (here.format().same_or_both_nan(runs.output(runs.real()).got, got[i]))
        all.push_back(std::move(runs));
    }
    return all;
  };
  neighbours_ = runs_at(neighbours_of(here, candidate.arity, swept));
  if (here.severity(here.real()) <= kOrdinaryError) return;
  far_ = runs_at(far_from(here, candidate.arity));
  near_ = runs_at(near_to(here, candidate.arity));
}

bool Trials::mends(std::span<const Change> changes, double times, bool nearby) const {
  const auto goes = [&](const Runs& runs) {
    return has_gone(runs.severity(runs.real()), runs.severity(runs.changed(changes)), times);
  };
  if (!goes(here_)) return false;
  int balance = 0;
  for (const Runs& runs : nearby ? neighbours() : std::span<const Runs>()) {
    const double before = runs.severity(runs.real());
    if (before <= kOrdinaryError) {
      balance -= runs.severity(runs.changed(changes)) > times * kOrdinaryError ? 1 : 0;
    } else if (runs.output(runs.real()).fault == here_.output(here_.real()).fault) {
      balance += goes(runs) ? 1 : -1;
    }
  }
  return balance >= 0;
}

Experiment Trials::experiment(std::vector<Change> changes, bool confirms) const {
  const auto add = [](Tally& tally, const Output& output) {
    tally.max_ulp = std::max(tally.max_ulp, output.ulp);
    tally.faults += output.fault != score::Fault::none ? 1 : 0;
    tally.misrounded += output.misrounded ? 1 : 0;
  };
  Experiment out{{}, here_.output(here_.changed(changes)), confirms, static_cast<int>(neighbours_.size())};
  for (const Runs& runs : neighbours_) {
    add(out.before, runs.output(runs.real()));
    add(out.after, runs.output(runs.changed(changes)));
  }
  out.changes = std::move(changes);
  return out;
}

}  // namespace ulplab::explain
