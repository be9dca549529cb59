#pragma once

#include "ulplab/score/accuracy.h"
#include "ulplab/score/execution.h"
#include "ulplab/score/subject.h"
#include "ulplab/score/watcher.h"

namespace ulplab::score {

// Runs a subject on every input of the set, and scores it. The result does not depend on `execution`.
// `launch` is Subject::launch_length().
Accuracy sweep(const RunnerFactory& new_runner, const InputSet& inputs, const Scoring& scoring,
               const Execution& execution = {}, std::span<Watcher* const> watchers = {}, size_t launch = 1);

}  // namespace ulplab::score
