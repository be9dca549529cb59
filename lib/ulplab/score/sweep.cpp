#include "ulplab/score/sweep.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <mutex>
#include <numeric>

#include "ulplab/number/float_environment.h"
#include "ulplab/score/scorer.h"
#include "ulplab/score/within_budget.h"

namespace ulplab::score {
namespace {

// A task is a run of chunks with one partial result. How chunks are grouped depends on the inputs alone, and
// the parts are added up in order.
constexpr size_t kMostTasks = 4096;

// With no more tasks than this, the ends are not worth waiting for.
constexpr size_t kFewTasks = 8;

// The two ends, then the rest in a scattered order. A large error is then found early, which spares later
// chunks their search, and the time so far predicts the time left.
std::vector<size_t> task_order(size_t tasks) {
  auto stride = static_cast<size_t>(static_cast<double>(tasks) * 0.618) + 1;
  while (std::gcd(stride, tasks) != 1) ++stride;
  std::vector<size_t> order(tasks);
  for (size_t turn = 0; turn < tasks; ++turn) order[turn] = turn * stride % tasks;
  if (tasks > 1) std::iter_swap(order.begin() + 1, std::ranges::find(order, tasks - 1));
  return order;
}

// The chunks that are given to a runner together, and their outputs.
class Group {
 public:
  void run(const Runner& runner, const InputSet& inputs, size_t first, size_t count) {
    chunks_.resize(count);
    for (size_t i = 0; i < count; ++i) inputs.fill(first + i, chunks_[i]);
    const Chunk& all = count == 1 ? chunks_[0] : joined();
    got_.resize(all.size());
    runner(all.view(), got_);
  }

  template <class See>
  void for_each(See see) const {
    size_t at = 0;
    for (const Chunk& chunk : chunks_) {
      see(chunk, std::span(got_).subspan(at, chunk.size()));
      at += chunk.size();
    }
  }

 private:
  const Chunk& joined() {
    joined_.clear();
    for (const Chunk& chunk : chunks_) {
      for (size_t k = 0; k < kMostOperands; ++k)
        joined_.columns[k].insert(joined_.columns[k].end(), chunk.columns[k].begin(), chunk.columns[k].end());
    }
    return joined_;
  }

  std::vector<Chunk> chunks_;
  Chunk joined_;
  AlignedVector<Bits> got_;
};

}  // namespace

size_t threads_for(const Execution& execution, size_t tasks) {
  const size_t cores = execution.threads > 0 ? execution.threads : tbb::info::default_concurrency();
  return std::min({cores, tasks, size_t{kMostThreads}});
}

void run_on_threads(int threads, const std::function<void(int)>& work) {
  if (threads == 0) return;
  if (threads == 1) return work(0);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] { tbb::parallel_for(0, threads, work, tbb::simple_partitioner()); });
}

Accuracy sweep(const RunnerFactory& new_runner, const InputSet& inputs, const Scoring& scoring,
               const Execution& execution, std::span<Watcher* const> watchers, size_t launch) {
  const DefaultFloatEnvironment environment;
  const size_t chunks = inputs.chunks();
  const size_t group_chunks = std::max<size_t>(launch / kChunkInputs, 1);
  const size_t task_chunks =
      (chunks + group_chunks * kMostTasks - 1) / (group_chunks * kMostTasks) * group_chunks;
  const size_t tasks = (chunks + task_chunks - 1) / task_chunks;
  std::vector<Accuracy> parts(tasks);
  std::vector<std::vector<std::unique_ptr<Watcher>>> watched(tasks);
  Records records;
  std::atomic<size_t> next = 0;
  std::atomic<bool> stopped = false;
  std::mutex progress_mutex;

  std::vector<Runner> runners(threads_for(execution, tasks));
  std::ranges::generate(runners, new_runner);

  Pace unwatched;
  Pace& pace = execution.pace != nullptr ? *execution.pace : unwatched;

  const auto take_tasks = [&](std::span<const size_t> queue, const Runner& run) {
    const DefaultFloatEnvironment thread_environment;
    const std::shared_ptr<Pace::Task> current = pace.add();
    Scorer scorer(scoring, records, chunks <= 2 ? kTiesAmongFew : kTiesAmongMany, current.get());
    Group group;
    for (size_t turn = next++; turn < queue.size(); turn = next++) {
      const size_t task = queue[turn];
      for (const Watcher* watcher : watchers) watched[task].push_back(watcher->fresh());
      const size_t end = std::min((task + 1) * task_chunks, chunks);
      current->begin(std::min<uint64_t>((end - task * task_chunks) * kChunkInputs, inputs.about()));
      for (size_t i = task * task_chunks; i < end && !stopped; i += group_chunks) {
        current->turn_to(Pace::Work::running);
        group.run(run, inputs, i, std::min(group_chunks, end - i));
        group.for_each([&](const Chunk& chunk, std::span<const Bits> got) {
          scorer.score(chunk, got, parts[task]);
          for (const auto& watcher : watched[task]) watcher->see(chunk, got);
          current->finish_chunk(got.size());
          if (!execution.progress) return;
          const std::scoped_lock lock(progress_mutex);
          execution.progress(got.size());
        });
      }
    }
  };
  const auto run_tasks = [&](std::span<const size_t> queue) {
    next = 0;
    run_on_threads(static_cast<int>(std::min(runners.size(), queue.size())), [&](int thread) {
      try {
        take_tasks(queue, runners[thread]);
      } catch (...) {
        stopped = true;
        throw;
      }
    });
  };
  const std::vector<size_t> order = task_order(tasks);
  const size_t ends = tasks > kFewTasks ? 2 : 0;
  run_tasks(std::span(order).first(ends));
  for (const size_t task : std::span(order).first(ends)) {
    for (const Metric metric : kMetrics) records.ends.at(metric).consider(parts[task].peaks.at(metric));
  }
  run_tasks(std::span(order).subspan(ends));

  Accuracy total;
  for (const Accuracy& part : parts) total.append(part);
  for (const auto& part : watched) {
    for (size_t i = 0; i < watchers.size(); ++i) watchers[i]->append(*part[i]);
  }
  take_peaks_as_witnesses(scoring.budgets, total);
  return total;
}

}  // namespace ulplab::score
