#include "ulplab/measure/sweep.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "ulplab/number/float_environment.h"

namespace ulplab {
namespace {

// A task is a run of chunks with one partial result. How chunks are grouped depends on the inputs alone, and
// the parts are added up in order.
constexpr size_t kMostTasks = 4096;

// A small sweep can afford to show MPFR more of the inputs that all but tie.
constexpr int kTiesInSmallSweep = 600;
constexpr int kTiesInLargeSweep = 4;

// Tasks are taken in a scattered order. Then a large error is found early, which spares later chunks their
// search, and the time so far predicts the time left.
size_t scattering_stride(size_t tasks) {
  auto stride = static_cast<size_t>(static_cast<double>(tasks) * 0.618) + 1;
  while (std::gcd(stride, tasks) != 1) ++stride;
  return stride;
}

void run_on_threads(int threads, const std::function<void()>& work) {
  if (threads == 1) return work();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_for(
        0, threads, [&](int) { work(); }, tbb::simple_partitioner());
  });
}

}  // namespace

Accuracy sweep(const Subject& subject, const InputSet& inputs, const Scoring& scoring,
               const Execution& execution, std::span<Watcher* const> watchers) {
  const DefaultFloatEnvironment environment;
  const size_t chunks = inputs.chunks();
  const size_t task_chunks = (chunks + kMostTasks - 1) / kMostTasks;
  const size_t tasks = (chunks + task_chunks - 1) / task_chunks;
  const size_t stride = scattering_stride(tasks);
  std::vector<Accuracy> parts(tasks);
  std::vector<std::vector<std::unique_ptr<Watcher>>> watched(tasks);
  Records records;
  std::atomic<size_t> next = 0;
  std::atomic<bool> stopped = false;
  std::mutex progress_mutex;

  const auto take_tasks = [&] {
    const DefaultFloatEnvironment thread_environment;
    const Runner run = subject();
    Scorer scorer(scoring, records, chunks <= 2 ? kTiesInSmallSweep : kTiesInLargeSweep);
    Chunk chunk;
    AlignedVector<Bits> got;
    for (size_t turn = next++; turn < tasks; turn = next++) {
      const size_t task = turn * stride % tasks;
      for (const Watcher* watcher : watchers) watched[task].push_back(watcher->fresh());
      for (size_t i = task * task_chunks; i < std::min((task + 1) * task_chunks, chunks) && !stopped; ++i) {
        inputs.fill(i, chunk);
        got.resize(chunk.x.size());
        run(chunk.x, chunk.y, got);
        scorer.score(chunk, got, parts[task]);
        for (const auto& watcher : watched[task]) watcher->see(chunk, got);
        if (!execution.progress) continue;
        const std::scoped_lock lock(progress_mutex);
        execution.progress(got.size());
      }
    }
  };
  const size_t threads = execution.threads > 0 ? execution.threads : tbb::info::default_concurrency();
  run_on_threads(static_cast<int>(std::min({threads, tasks, size_t{kMostThreads}})), [&] {
    try {
      take_tasks();
    } catch (...) {
      stopped = true;
      throw;
    }
  });

  Accuracy total;
  for (const Accuracy& part : parts) total.append(part);
  for (const auto& part : watched) {
    for (size_t i = 0; i < watchers.size(); ++i) watchers[i]->append(*part[i]);
  }
  for (size_t i = 0; i < scoring.budgets.size(); ++i) {
    const Peak& peak = total.peaks.at(scoring.budgets[i].metric);
    if (peak.error > scoring.budgets[i].limit * kBoundPadding) total.over_budget[i] = peak.input;
  }
  return total;
}

}  // namespace ulplab
