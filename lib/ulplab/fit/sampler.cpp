#include "ulplab/fit/sampler.h"

#include <algorithm>

#include "ulplab/fit/cells.h"

namespace ulplab::fit {
namespace {

constexpr int kCandidates = 1024;
constexpr size_t kMostNodes = 160;
constexpr int kAgreements = 4;
constexpr double kAgreement = 1e-40;

// Below this fraction of the function's largest value, the polynomial has too few correct digits to be used.
constexpr double kLeastShare = 1e-4;

bool is_slow(const exact::Expression::Node& node) {
  return node.function != nullptr && node.function->name.starts_with("erf");
}

}  // namespace

// Each new node maximises the product of its distances to the earlier nodes (Leja's order). This keeps
// Newton's form stable. The error is also largest there, so a few well predicted nodes in a row end the loop.
Sampler::Sampler(exact::Expression function, double lo, double hi) : function_(std::move(function)) {
  if (std::ranges::none_of(function_.nodes, is_slow)) return;
  const std::vector<double> candidates = spread(lo, hi, kCandidates);
  std::vector<double> distances(candidates.size(), 1);
  for (int agreed = 0; agreed < kAgreements;) {
    const double x = candidates[std::ranges::max_element(distances) - distances.begin()];
    const Real f = real_at(function_, x);
    Real product = 1;
    for (const double node : nodes_) product *= Real(x) - node;
    if (nodes_.size() == kMostNodes || !isfinite(f) || product == 0) {
      nodes_.clear();
      return;
    }
    const Real miss = f - interpolated(x);
    largest_ = std::max<Real>(largest_, abs(f));
    agreed = abs(miss) <= largest_ * kAgreement ? agreed + 1 : 0;
    nodes_.push_back(x);
    differences_.push_back(miss / product);
    for (size_t i = 0; i < candidates.size(); ++i)
      distances[i] *= std::abs(candidates[i] - x) * 4 / (hi - lo);
  }
}

Real Sampler::interpolated(double x) const {
  Real sum = 0;
  Real offset;
  for (size_t k = nodes_.size(); k-- > 0;) {
    offset = x;
    offset -= nodes_[k];
    sum *= offset;
    sum += differences_[k];
  }
  return sum;
}

Real Sampler::at(double x) const {
  const Real f = interpolated(x);
  return abs(f) > largest_ * kLeastShare ? f : real_at(function_, x);
}

}  // namespace ulplab::fit
