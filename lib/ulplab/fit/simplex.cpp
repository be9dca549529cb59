#include "ulplab/fit/simplex.h"

#include <algorithm>
#include <optional>

#include "ulplab/base/stop.h"

namespace ulplab::fit {
namespace {

constexpr size_t kPivotsPerEdge = 100;

// A slope below this share of an edge's steepest is taken for rounding noise.
constexpr double kFlat = 1e-24;

// A vertex, or the direction of an edge from it, is a list of: the slack of each entry below the maximum,
// then the maximum, and then the weights.
struct Edge {
  Reals slopes;
  std::optional<size_t> leaves{};  // the entry whose slack it opens; without one, it can be taken either way
};

Real steepest_of(const Reals& slopes, size_t count) {
  return abs(*std::max_element(slopes.begin(), slopes.begin() + count, [](const Real& a, const Real& b) {
    return mpfr_cmpabs(a.backend().data(), b.backend().data()) < 0;
  }));
}

// The edge along which the maximum falls most steeply, turned downhill. It is null at the optimum.
Edge* downhill(std::vector<Edge>& edges, size_t top) {
  Edge* best = nullptr;
  Real most = kFlat;
  for (Edge& edge : edges) {
    if (edge.leaves && edge.slopes[top] >= 0) continue;
    const Real fall = abs(edge.slopes[top]) / steepest_of(edge.slopes, top + 1);
    if (fall > most) std::tie(best, most) = std::pair(&edge, fall);
  }
  if (best != nullptr && best->slopes[top] > 0) {
    for (Real& slope : best->slopes) slope = -slope;
  }
  return best;
}

// The entry whose slack is used up first along the edge.
std::optional<size_t> first_to_bind(const Reals& vertex, const Reals& slopes, size_t count) {
  const Real flat = -kFlat * steepest_of(slopes, count);
  std::optional<size_t> first;
  for (size_t i = 0; i < count; ++i) {
    if (slopes[i] < flat && (!first || vertex[i] * slopes[*first] > vertex[*first] * slopes[i])) first = i;
  }
  return first;
}

}  // namespace

LowestMaximum lowest_maximum(const Reals& start, const std::vector<Reals>& directions) {
  const size_t top = start.size();
  const size_t highest = std::ranges::max_element(start) - start.begin();
  const auto below_highest = [&](const Reals& entries) {
    Reals list(top + 1 + directions.size());
    for (size_t i = 0; i < top; ++i) list[i] = entries[highest] - entries[i];
    list[top] = entries[highest];
    return list;
  };
  Reals vertex = below_highest(start);
  std::vector<Edge> edges = {{Reals(top + 1, 1), highest}};
  edges[0].slopes.resize(vertex.size());
  for (size_t k = 0; k < directions.size(); ++k) {
    edges.push_back({below_highest(directions[k])});
    edges.back().slopes[top + 1 + k] = 1;
  }

  LowestMaximum result;
  for (size_t pivots = 0; pivots < kPivotsPerEdge * edges.size(); ++pivots) {
    throw_if_stopped();
    Edge* const taken = downhill(edges, top);
    result.optimal = taken == nullptr;
    if (taken == nullptr) break;
    const auto entry = first_to_bind(vertex, taken->slopes, top);
    if (!entry) break;
    const Real factor = 1 / taken->slopes[*entry];
    for (Real& slope : taken->slopes) slope *= factor;
    taken->slopes[*entry] = 1;
    taken->leaves = entry;
    add_multiple(vertex, -vertex[*entry], taken->slopes);
    for (Edge& edge : edges) {
      if (&edge != taken) add_multiple(edge.slopes, -edge.slopes[*entry], taken->slopes);
    }
  }
  result.height = vertex[top];
  result.weights.assign(vertex.begin() + top + 1, vertex.end());
  for (const Edge& edge : edges) {
    if (edge.leaves) result.binding.push_back(*edge.leaves);
  }
  return result;
}

}  // namespace ulplab::fit
