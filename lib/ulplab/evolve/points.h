#pragma once

#include <array>
#include <span>
#include <vector>

#include "ulplab/evolve/random.h"
#include "ulplab/search/choose.h"

namespace ulplab::evolve {

// The kinds of output, one bit each.
enum OutputKind : uint8_t {
  kNumber = 1,
  kPlusZero = 2,
  kMinusZero = 4,
  kPlusInfinity = 8,
  kMinusInfinity = 16,
  kNotANumber = 32,
};

// An input, and what the budget asks of its output.
struct Point {
  score::Input input{};
  double f = 0;          // as an odd double, or 0 if want is not finite
  double limit = 0;      // the largest absolute error allowed
  uint8_t faults = 0;    // the kinds of output that are faults
  uint8_t unscored = 0;  // the kinds that pass whatever f is
  double activity = 0;   // how far f is from a power of x here, which is where kernels have work to do

  // The error as a share of the budget, or infinity for a fault.
  double error_of(Format format, Bits got) const;
};

inline constexpr size_t kPoints = 128;

struct alignas(64) Row : std::array<double, kPoints> {};

// The points that a sketch is run on at once, as rows.
struct Sample {
  Row x{}, y{}, f{}, per_limit{};
  alignas(64) std::array<int64_t, kPoints> faults{}, unscored{};
  std::array<bool, kPoints> active{};
  std::array<score::Input, kPoints> inputs{};

  void set(size_t index, Format format, const Point& point);
  void copy(size_t index, const Sample& from, size_t at);
};

// The inputs that the search tests on before it sweeps: all of them if there are few, and otherwise the edges
// and a sample that is densest where f is most active. Everything here comes from MPFR, so that it is the
// same on every machine.
class Pool {
 public:
  // An allowed class of fault passes at the edges, and wherever one of the `precedents` has it. Throws if an
  // input is undecided, since no kernel could then be proven.
  Pool(const meter::Candidate& example, const search::Constraints& constraints, int threads,
       std::vector<lower::Lowered> precedents = {});

  Format format() const { return format_; }
  // The error, as a share of the budget, of a typical output that has no correct bit.
  double cap() const { return cap_; }
  bool has_every_input() const { return has_every_input_; }
  const std::vector<Point>& points() const { return points_; }
  // The same points, with the most active ones early.
  const std::vector<Sample>& samples() const { return samples_; }

  // A sample to start a search with. Its first `kept()` points are the special values and the ends.
  Sample first_sample(Random& random) const;
  size_t kept() const { return specials_.size(); }

  // Adds an input that a sweep has found, and returns its point.
  std::optional<Point> add(score::Input input);

 private:
  std::optional<Point> point_at(score::Input input) const;
  void add_all(const std::vector<score::Input>& inputs, int threads);
  void find_activity();
  void find_specials();

  Format format_;
  int arity_;
  exact::Expression function_;
  search::Constraints constraints_;
  std::vector<lower::Lowered> precedents_;
  bool has_every_input_ = false;
  std::vector<Point> points_;
  std::vector<Point> specials_;
  std::vector<Sample> samples_;
  size_t added_ = 0;
  double cap_ = 256;
};

// The inputs that a kernel should be right on. A sample only shortens the last sweep, so it is left out here.
score::InputSet domain_of(const meter::Candidate& candidate, meter::Coverage coverage);

// Runs work(0) to work(count - 1) on this many threads, or on every core for 0.
void in_parallel(int threads, size_t count, const std::function<void(size_t)>& work);

}  // namespace ulplab::evolve
