#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "ulplab/score/row_graph.h"

namespace ulplab::ascendc {

// A value in each of the launches that a row is followed through. The first has the row itself.
inline constexpr size_t kFollowedLaunches = 4;
using Observed = std::array<Bits, kFollowedLaunches>;

// The scalar unit's arithmetic is the operator's own C++, so only what it reads and what it hands on are
// seen. This looks for the shortest usual formula that leads from one to the other, bit for bit, in every
// launch.
class RowScalars {
 public:
  // Adds a step to the graph, and returns its position. Its place is that of the read `site`, or with a
  // negative one that of the call that takes the scalar. With no `name`, the step is that read itself.
  using Emit = std::function<int(lower::Step, score::RowNode, int site, const std::string& name)>;

  RowScalars(int64_t row, double eps, Emit emit) : row_(row), eps_(eps), emit_(std::move(emit)) {}

  void note_read(int site, Type type, score::RowPiece piece, const Observed& values);

  // The step that gives these values, if a formula does.
  std::optional<int> step_for(Type type, const Observed& values);

 private:
  // Values that one place has read, one after another.
  struct Reads {
    int site = -1;
    Type type = Type::fp32;
    std::vector<score::RowPiece> pieces{};
    std::vector<Observed> values{};
  };

  struct Term {
    ir::Semantics operation;
    Observed values{};
    std::array<int, 2> operands{-1, -1};
    const Reads* reads = nullptr;  // for a term that is those values, or their sum or maximum
    int step = -1;
  };

  int add(ir::Op op, int a, int b = -1, Type type = Type::fp32);
  int constant(double value);
  int converted(int term, Type type);
  int reduced(const Reads& reads, ir::Op op, Type type);
  std::vector<int> ways_on(int term, int stage);
  std::optional<int> search(int term, int stage, int operations, Type type, const Observed& values);
  int emit(int index);

  int64_t row_;
  double eps_;
  Emit emit_;
  std::deque<Reads> latest_;   // single reads
  std::map<int, Reads> open_;  // by site: all since a scalar last came from that site
  std::deque<Term> totals_;    // the latest sums and maxima that have been used
  std::map<std::pair<Type, Observed>, int> known_;
  std::vector<Term> terms_;  // of the search in progress
  std::vector<int> starts_;
  std::vector<int> used_sites_;
};

}  // namespace ulplab::ascendc
