#pragma once

#include <string>
#include <vector>

#include "ulplab/lower/lower.h"
#include "ulplab/number/operands.h"

namespace ulplab::score {

// How the outputs of one row are computed, in terms that suit a program and an operator alike. Each step has
// some lanes, and a step that is asked for more than it has repeats them.

struct RowPiece {
  int step = 0;
  int64_t first = 0;
  int64_t count = 0;
};

// What a graph knows of a step besides its operation.
struct RowNode {
  int64_t lanes = 1;
  int site = -1;                   // negative for a step that is written nowhere
  int64_t terms = 0;               // for a reduction, the lanes of its operand that make each of its own
  int64_t cycles = 0;              // a model's estimate
  std::vector<RowPiece> pieces{};  // for a step that only puts lanes of others together
  std::vector<Bits> values{};      // for a constant that differs from lane to lane
};

// A place in an operator's source. A loop makes many steps at one.
struct RowSite {
  std::string file;
  int line = 0;
  std::string name;
  bool inferred = false;  // it is scalar arithmetic, which is not seen, and is told from its results
  std::string source{};
};

struct RowGraph {
  lower::Lowered program;
  std::vector<RowNode> nodes{};
  std::vector<RowSite> sites{};  // none for a program, whose steps are their own sites
  std::string gap{};             // what could not be followed; the rest then means nothing
};

// A subject that is no program, and can yet say how it computes a row.
class RowTracer {
 public:
  virtual ~RowTracer() = default;
  virtual RowGraph row_graph(const Columns& row, ir::AssumedRounding rounding) const = 0;
};

}  // namespace ulplab::score
