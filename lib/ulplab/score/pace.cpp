#include "ulplab/score/pace.h"

#include <algorithm>

namespace ulplab::score {

void Pace::Task::begin(uint64_t count) {
  start = Clock::now();
  done = position = 0;
  inputs = count;
}

std::shared_ptr<Pace::Task> Pace::add() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(tasks_, [](const auto& task) { return task.expired(); });
  auto task = std::make_shared<Task>();
  tasks_.push_back(task);
  return task;
}

std::vector<Pace::Glimpse> Pace::glimpse() const {
  // A subject tells nothing from inside a chunk, and a model serves up to a chunk. So at least this many
  // inputs are taken to be nearly done.
  constexpr uint64_t kUnseen = 16384;
  const std::scoped_lock lock(mutex_);
  std::vector<Glimpse> all;
  for (const auto& entry : tasks_) {
    const std::shared_ptr<const Task> alive = entry.lock();
    if (!alive || alive->inputs == 0) continue;
    const Task& task = *alive;
    const uint64_t inputs = task.inputs;
    const double seconds = std::chrono::duration<double>(Clock::now() - task.start.load()).count();
    const uint64_t position = task.position;
    const uint64_t reached = std::min(inputs, task.done + (position > 0 ? position : kUnseen));
    const double left = seconds * static_cast<double>(inputs - reached) / static_cast<double>(reached);
    all.push_back(
        {task.work, task.x, inputs - std::min<uint64_t>(inputs, task.done), seconds > 1 ? left : 0});
  }
  return all;
}

}  // namespace ulplab::score
