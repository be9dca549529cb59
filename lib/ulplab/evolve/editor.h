#pragma once

#include "ulplab/evolve/rules.h"
#include "ulplab/evolve/tuner.h"

namespace ulplab::evolve {

// What is searched for. It does not change while islands run.
struct Problem {
  const Palette& palette;
  const Pool& pool;
  const exact::Expression& function;
  Type dtype;
  int arity;
};

// The way in which each phrase of a start was written.
using Derivation = std::vector<const Rule*>;

// Makes new sketches from one parent. Each result is tight, or nothing where the edit did not work out.
class Editor {
 public:
  Editor(const Problem& problem, const Sample& sample, const Standard& standard, Random& random)
      : problem_(problem), sample_(sample), standard_(standard), random_(random) {}

  void open(const Sketch& tight);

  std::optional<Sketch> edited();
  // The parent with one more term, in each way that the growth rules give.
  std::vector<Sketch> grown();
  // A new program for the function, whatever the parent was. It makes most of the choices that `derivation`
  // holds, and then puts its own there.
  std::optional<Sketch> started(Derivation& derivation);

  uint64_t work() const { return run_.work + scratch_.work; }

 private:
  using Bindings = std::array<int, 26>;

  void begin(int target);
  std::optional<Sketch> replaced(int target, int replacement, bool everywhere);
  std::optional<Sketch> retyped();
  std::optional<Sketch> rewired();
  bool matches(const Rule& rule, int piece, int node, Bindings& bound);
  int built(const Rule& rule, int piece, Bindings& bound, std::span<int> made);
  int built(const Rule& rule, Bindings& bound);
  int phrase(int index, std::array<int, 3> arguments);
  int phrase(std::string_view name, int a, int b = -1);
  int operation(Op op, int a, int b = -1, int c = -1);
  int some_value();

  // In editor_helpers.cpp
  int helper(Helper which, int a, int b);
  int truth(Op comparison, int a, int b);
  int condition(int value);
  int whole(std::string_view rounding, int a);
  int formula(int argument);
  int guarded(int usual, int other);
  const Row& values_of(int index);
  double value_at_rank(int index, double share, bool active);

  const Problem& problem_;
  const Sample& sample_;
  const Standard& standard_;
  Random& random_;
  Sketch parent_;  // loose
  Sketch sketch_;  // the parent, and the nodes that the edit has added
  Run run_;        // of the parent, once an edit needs its values
  Run scratch_;
  Derivation model_, derivation_;
  bool has_run_ = false;
  int target_ = 0;
  Type type_ = Type::fp32;  // of new nodes
  bool failed_ = false;
};

}  // namespace ulplab::evolve
