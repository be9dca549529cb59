#include "ulplab/fit/lattice.h"
#include "ulplab/base/lists.h"

#include <algorithm>
#include <numeric>

namespace ulplab::fit {
namespace {

constexpr double kLovasz = 0.99;
constexpr int kMostSwaps = 40000;

Real dot(const Reals& a, const Reals& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Real(0));
}

}  // namespace

Lattice::Lattice(std::vector<Reals> vectors)
    : basis_(vectors.size(), Reals(vectors.size())), shares_(basis_), squares_(vectors.size()) {
  for (size_t k = 0; k < vectors.size(); ++k) {
    basis_[k][k] = 1;
    shares_[k][k] = 1;
    for (size_t j = 0; j < k; ++j) {
      shares_[k][j] = dot(vectors[k], vectors[j]) / squares_[j];
      add_multiple(vectors[k], -shares_[k][j], vectors[j]);
    }
    squares_[k] = dot(vectors[k], vectors[k]);
  }
  inverse_ = basis_;
  int swaps = 0;
  for (size_t k = 1; k < basis_.size() && swaps < kMostSwaps;) {
    shorten(k, k - 1);
    if (squares_[k] < (kLovasz - shares_[k][k - 1] * shares_[k][k - 1]) * squares_[k - 1]) {
      swap_down(k);
      ++swaps;
      k = std::max<size_t>(k - 1, 1);
    } else {
      for (size_t by = k - 1; by-- > 0;) shorten(k, by);
      ++k;
    }
  }
}

void Lattice::shorten(size_t k, size_t by) {
  if (!(abs(shares_[k][by]) > 0.5)) return;
  const Real times = round(shares_[k][by]);
  add_multiple(basis_[k], -times, basis_[by]);
  add_multiple(shares_[k], -times, shares_[by]);
  add_multiple(inverse_[by], times, inverse_[k]);
}

void Lattice::swap_down(size_t k) {
  const Real share = shares_[k][k - 1];
  const Real square = squares_[k] + share * share * squares_[k - 1];
  shares_[k][k - 1] = share * squares_[k - 1] / square;
  squares_[k] *= squares_[k - 1] / square;
  squares_[k - 1] = square;
  std::swap(basis_[k], basis_[k - 1]);
  std::swap(inverse_[k], inverse_[k - 1]);
  for (size_t j = 0; j + 1 < k; ++j) std::swap(shares_[k][j], shares_[k - 1][j]);
  for (size_t i = k + 1; i < basis_.size(); ++i) {
    const Real old = shares_[i][k];
    shares_[i][k] = shares_[i][k - 1] - share * old;
    shares_[i][k - 1] = old + shares_[k][k - 1] * shares_[i][k];
  }
}

// Babai's nearest-plane algorithm as a beam search: it keeps the best `count` candidates at each plane.
std::vector<Reals> Lattice::near(const Reals& multiples, size_t count) const {
  struct Way {
    Reals rest;   // what remains of the target, along the orthogonal vectors
    Reals point;  // the lattice point chosen so far
    Real square = 0;
  };
  struct Turn {
    size_t way;
    Real times;
    Real square;
  };
  const size_t size = basis_.size();
  std::vector<Way> ways = {{Reals(size), Reals(size)}};
  for (size_t k = 0; k < size; ++k) add_multiple(ways[0].rest, dot(inverse_[k], multiples), shares_[k]);
  for (size_t k = size; k-- > 0;) {
    std::vector<Turn> turns;
    for (size_t way = 0; way < ways.size(); ++way) {
      const Real& rest = ways[way].rest[k];
      if (!isfinite(rest) || !isfinite(squares_[k])) return {};
      for (int offset = -2; offset <= 2; ++offset) {
        const Real times = round(rest) + offset;
        turns.push_back({way, times, ways[way].square + (rest - times) * (rest - times) * squares_[k]});
      }
    }
    std::ranges::stable_sort(turns, std::less(), &Turn::square);
    turns.resize(std::min(turns.size(), count));
    std::vector<Way> next;
    for (const Turn& turn : turns) {
      Way& way = next.emplace_back(ways[turn.way]);
      add_multiple(way.rest, -turn.times, shares_[k]);
      add_multiple(way.point, turn.times, basis_[k]);
      way.square = turn.square;
    }
    ways = std::move(next);
  }
  return mapped(ways, &Way::point);
}

}  // namespace ulplab::fit
