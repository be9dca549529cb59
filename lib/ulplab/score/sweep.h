#pragma once

#include "ulplab/score/accuracy.h"
#include "ulplab/score/execution.h"
#include "ulplab/score/subject.h"
#include "ulplab/score/watcher.h"

namespace ulplab::score {

// The threads that this many tasks can keep busy.
size_t threads_for(const Execution& execution, size_t tasks);

// Calls `work` with each number below `threads`, on a thread of its own.
void run_on_threads(int threads, const std::function<void(int)>& work);

// Runs a subject on every input of the set, and scores it. The result does not depend on `execution`.
// `launch` is Subject::launch_length().
Accuracy sweep(const RunnerFactory& new_runner, const InputSet& inputs, const Scoring& scoring,
               const Execution& execution = {}, std::span<Watcher* const> watchers = {}, size_t launch = 1);

}  // namespace ulplab::score
