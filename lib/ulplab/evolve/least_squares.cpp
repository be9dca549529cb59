#include "ulplab/evolve/least_squares.h"

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/evolve/least_squares.cpp"
#include <hwy/foreach_target.h>

#include "ulplab/evolve/rows.h"

HWY_BEFORE_NAMESPACE();
namespace ulplab::evolve::HWY_NAMESPACE {
namespace {

void linearized(const Run& run, const Sample& sample, const Standard& standard,
                std::span<const int> constants, Linearized& problem) {
  problem.count = constants.size();
  problem.columns.resize(std::max(problem.columns.size(), problem.count));
  Row gain;
  each([&](size_t i) {
    const V scale = at(sample.per_limit, i) * all(1 / standard.limit);
    const V smooth = at(run.smooth, i);
    const V noise = at(run.noise, i);
    const V size = at(sample.f, i) * scale;
    const V ratio = all(1) + smooth / size;
    const M far =
        hn::And(hn::And(ratio > all(1e-12), hn::Abs(size) > all(4)), hn::Abs(ratio - all(1)) > all(0.1));
    const V room = when(noise < all(0.8), all(1) - noise, noise * noise * all(0.2 / 0.64));
    const V per_room = all(1) / when(far, hn::Max(all(0.5), only(ratio < all(1), room)), room);
    const V residual = when(far, hn::AllFalse(kD, far) ? smooth : log_of(ratio) * size, smooth) * per_room;
    const M live = hn::Abs(residual) < all(1e30);
    put(problem.residual, i, only(live, residual));
    put(gain, i, only(live, scale * per_room / when(far, ratio, all(1))));
  });
  for (size_t k = 0; k < problem.count; ++k) {
    each([&](size_t i) {
      const V entry = at(run.slopes[constants[k]], i) * at(gain, i);
      put(problem.columns[k], i, only(hn::Abs(entry) < all(1e100), entry));
    });
  }
}

void products(const Linearized& problem, const Row& weights, std::span<double> matrix) {
  const auto column = [&](size_t k) -> const Row& {
    return k < problem.count ? problem.columns[k] : problem.residual;
  };
  Row weighted;
  for (size_t j = 0; j <= problem.count; ++j) {
    each([&](size_t i) { put(weighted, i, at(column(j), i) * at(weights, i)); });
    for (size_t k = 0; k <= j; ++k) {
      const Row& other = column(k);
      matrix[j * (problem.count + 1) + k] = sum_of([&](size_t i) { return at(weighted, i) * at(other, i); });
    }
  }
}

void predicted(const Linearized& problem, std::span<const double> steps, Row& errors) {
  each([&](size_t i) {
    V sum = at(problem.residual, i);
    for (size_t k = 0; k < problem.count; ++k) sum += at(problem.columns[k], i) * all(steps[k]);
    put(errors, i, hn::Abs(sum));
  });
}

}  // namespace
}  // namespace ulplab::evolve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::evolve {

HWY_EXPORT(linearized);
HWY_EXPORT(products);
HWY_EXPORT(predicted);

void linearize(const Run& run, const Sample& sample, const Standard& standard, std::span<const int> constants,
               Linearized& problem) {
  HWY_DYNAMIC_DISPATCH(linearized)(run, sample, standard, constants, problem);
}

void normal_equations(const Linearized& problem, const Row& weights, std::span<double> matrix) {
  HWY_DYNAMIC_DISPATCH(products)(problem, weights, matrix);
}

void predict(const Linearized& problem, std::span<const double> steps, Row& errors) {
  HWY_DYNAMIC_DISPATCH(predicted)(problem, steps, errors);
}

}  // namespace ulplab::evolve
#endif
