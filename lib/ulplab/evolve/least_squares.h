#pragma once

#include "ulplab/evolve/evaluator.h"

namespace ulplab::evolve {

// The least-squares problem of a run: find the steps that make residual + sum(step * column) small.
struct Linearized {
  std::vector<Row> columns;  // one for each constant
  size_t count = 0;
  Row residual;  // in units of the room that the roundings leave, and 0 at a point with no finite error
};

// Far from f it takes the log of the ratio, in which a function inside an Exp is fitted in one step.
void linearize(const Run& run, const Sample& sample, const Standard& standard, std::span<const int> constants,
               Linearized& problem);

// Sets the lower triangle of the matrix, by rows of count + 1 numbers. The residual is the last column.
void normal_equations(const Linearized& problem, const Row& weights, std::span<double> matrix);

// |residual + sum(step * column)| at each point.
void predict(const Linearized& problem, std::span<const double> steps, Row& errors);

}  // namespace ulplab::evolve
