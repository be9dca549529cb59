#include "ulplab/meter/dump_stream.h"

#include <tbb/info.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>

#include "ulplab/number/float_environment.h"

namespace ulplab::meter {
namespace {

// Reading is serial, so more threads would gain little, and each batch in flight takes memory.
constexpr int kMostStreamThreads = 12;

struct Slot {
  Batch batch;
  std::unique_ptr<BatchWorker> worker;
  bool idle = false;  // the files had ended, or ended at different elements
};

AlignedVector<Bits>& column_of(Batch& batch, size_t file, size_t arity) {
  return file == arity ? batch.got : batch.chunk.columns.at(file);
}

}  // namespace

uint64_t stream_dumps(dump::DumpSet& dumps, int arity, size_t launch, const score::Execution& execution,
                      const std::function<std::unique_ptr<BatchWorker>()>& new_worker) {
  const int threads = std::min({execution.threads > 0 ? execution.threads : score::kMostThreads,
                                tbb::info::default_concurrency(), kMostStreamThreads});
  std::vector<Slot> slots(size_t{2} * threads);
  for (Slot& slot : slots) slot.worker = new_worker();
  const size_t size = std::max<size_t>(score::kChunkInputs / launch, 1) * launch;
  uint64_t batches = 0;
  std::atomic<bool> ended = false;

  const auto stage = [](tbb::filter_mode mode, auto action) {
    return tbb::make_filter<Slot*, Slot*>(mode, [action](Slot* slot) {
      const DefaultFloatEnvironment environment;
      action(*slot);
      return slot;
    });
  };
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  // Batches leave the pipeline in order, so the slots can be reused in turn.
  auto pipeline = tbb::make_filter<void, Slot*>(kInOrder, [&](tbb::flow_control& control) -> Slot* {
    if (ended) {
      control.stop();
      return nullptr;
    }
    Slot& slot = slots[batches % slots.size()];
    slot.batch.first = batches++ * size;
    slot.idle = false;
    return &slot;
  });
  for (size_t file = 0; file < dumps.files(); ++file) {
    pipeline = pipeline & stage(kInOrder, [&, file](Slot& slot) {
                 AlignedVector<Bits>& column = column_of(slot.batch, file, arity);
                 column.resize(size);
                 column.resize(dumps.read(file, column));
                 if (column.size() < size) ended = true;
                 slot.idle = slot.idle || column.size() != slot.batch.chunk.size();
               });
  }
  const auto work = [&](Slot& slot) {
    slot.idle = slot.idle || slot.batch.chunk.x().empty();
    if (!slot.idle) slot.worker->work(slot.batch);
  };
  const auto finish = [&](Slot* slot) {
    if (slot->idle) return;
    const DefaultFloatEnvironment environment;
    slot->worker->finish(slot->batch);
    const uint64_t count = std::min<uint64_t>(size, dumps.size().value_or(0) - slot->batch.first);
    if (execution.progress && dumps.size()) execution.progress(count);
  };
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(slots.size(), pipeline & stage(tbb::filter_mode::parallel, work) &
                                             tbb::make_filter<Slot*, void>(kInOrder, finish));
  });
  const DefaultFloatEnvironment environment;
  return dumps.finish();
}

}  // namespace ulplab::meter
