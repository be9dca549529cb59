#pragma once

#include <functional>
#include <memory>

#include "ulplab/dump/dump_set.h"
#include "ulplab/score/execution.h"
#include "ulplab/score/input_set.h"

namespace ulplab::meter {

// Some elements of a set of dumps.
struct Batch {
  uint64_t first = 0;  // the index of the first
  score::Chunk chunk;
  AlignedVector<Bits> got;  // empty if the set has only inputs
};

// Handles one batch at a time.
class BatchWorker {
 public:
  virtual ~BatchWorker() = default;

  // On any thread, beside other workers.
  virtual void work(Batch& batch) = 0;

  // After that: one worker at a time, in the order of the files.
  virtual void finish(const Batch& batch) = 0;
};

// Passes every element through a worker, in bounded memory. Returns their number. Each batch but the last is
// whole launches of `launch` elements, and has at most kChunkInputs unless one launch has more.
uint64_t stream_dumps(dump::DumpSet& dumps, int arity, size_t launch, const score::Execution& execution,
                      const std::function<std::unique_ptr<BatchWorker>()>& new_worker);

}  // namespace ulplab::meter
