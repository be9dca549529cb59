#pragma once

#include "ulplab/explain/trials.h"

namespace ulplab::explain {

// growth.cpp: how an error that one step makes grows on its way to the result.

struct Growth {
  double gain = 1;        // of the relative error
  int cancellation = -1;  // the sum that does most of that, if a sum does
  double cancelled_bits = 0;
};

// The two runs first differ at `source`, and `clean` is the one without its error.
Growth growth_of(const Runs& runs, const Run& clean, const Run& perturbed, int source);

// suspects.cpp: the roundings, tables and literals that could be at fault.

// How far each step moves the result when it runs as on the target, after all before it, and all after it are
// exact but for the patch. NaN stands for a move that has no finite size in ULP.
struct Effects {
  std::vector<double> ulps;
  int turning_point = -1;  // the step at which the result last turns into a fault
};

Effects effects_of(const Runs& runs, const Patch& patch = {});

// Makes every table give the exact function, or what this many exact Newton steps make of its entry.
Patch exact_tables(const Runs& runs, int newton_steps = 0);

// Gives each constant that a kernel file's literal was rounded to the value that is written there.
std::vector<Change> exact_literals(const meter::Candidate& candidate);

struct Suspect {
  Change change;
  double share = 0;  // of the error, in signed ULP; NaN where that has no finite value
};

// Everything that could be made exact. What moves the result the most comes first.
std::vector<Suspect> suspects_in(const Runs& runs, std::span<const TracedStep> steps,
                                 std::span<const Change> literals);

// constants.cpp: mistakes in the method, which an edit of the kernel mends.

struct Edit {
  Loss loss;
  double gain = 0;          // the correct bits that it adds, summed over inputs far from this one
  bool is_certain = false;  // it mends nearly every input that it touches
};

std::optional<Edit> wrong_constant(const Trials& trials);
std::optional<Loss> short_constant(const Trials& trials);  // no value of its type is right
std::optional<Edit> wrong_branch(const Trials& trials);

// special_values.cpp: where a NaN, an infinity or the sign of a zero comes from.

std::optional<Loss> first_nan(const Runs& runs, std::span<const TracedStep> steps);
std::optional<Loss> special_value(const Trials& trials, std::span<const TracedStep> steps);

// loss.cpp

// Sets `loss` or `largest`, from an explanation that has all else.
void diagnose(const Trials& trials, std::span<const Suspect> suspects, Explanation& explanation);

}  // namespace ulplab::explain
