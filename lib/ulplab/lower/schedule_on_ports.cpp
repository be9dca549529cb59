// Runs a loop through a model of a core that reorders instructions, until its rate is steady. An instruction
// starts once it has been dispatched, its operands are ready and one of its ports is free. The oldest goes
// first. Dispatch waits for room in the scheduler and in the reorder buffer.

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

#include "ulplab/lower/passes.h"
#include "ulplab/lower/schedule.h"

namespace ulplab::lower {
namespace {

// An index is stepped and tested, a predicate or an address is made, and the loop branches. Those take no
// vector port.
constexpr int kLoopInstructions = 4;

// The rate is taken over this many instructions, or over four iterations, after half as many.
constexpr size_t kTimedInstructions = 2048;

struct PortWork {
  uint32_t ports = 0;
  int slots = 0;  // the cycles that it takes of those ports, all together
  int latency = 0;
  std::array<int, 3> reads{-1, -1, -1};
};

struct LoopBody {
  std::vector<PortWork> work;
  std::vector<Iteration::Overhead> overheads = {{"loads and stores", 0}, {"copies", 0}};
  int registers = 0;
};

LoopBody body_of(const Lowered& program, const Target& target) {
  LoopBody body;
  const auto add = [&](const Step& step, const std::array<int, 3>& reads) {
    const auto slots = static_cast<int>(std::lround(step.per_repeat * std::popcount(step.ports)));
    // A sequence is taken as a chain, whose instructions share its cycles.
    for (int k = 0; k < step.length; ++k) {
      const auto share = [&](int total) { return total * (k + 1) / step.length - total * k / step.length; };
      const std::array<int, 3> before = {static_cast<int>(body.work.size()) - 1, -1, -1};
      body.work.push_back({step.ports, share(slots), share(step.latency), k == 0 ? reads : before});
    }
    return static_cast<int>(body.work.size()) - 1;
  };
  const auto add_unlisted = [&](std::string_view name, int read) {
    const target::InstructionSpec* spec = target.any(name);
    if (spec == nullptr) return read;
    const Step step = step_on(target, name, *spec, {Op::bitcast}, Type::fp32, {});
    if ((step.ports & target.any("Add")->port_set) != 0)
      body.overheads[name == "Copy" ? 1 : 0].cycles += issue_cycles(step, target);
    return add(step, {read, -1, -1});
  };
  std::vector<int> last_use(program.steps.size());
  for (int i = 0; i < std::ssize(last_use); ++i) {
    for (const int operand : program.steps[i].operands) {
      if (operand >= 0 && !program.steps[i].instruction.empty()) last_use[storage_of(program, operand)] = i;
    }
  }
  // Where a select costs more than a copy, one between a value and its sum or product becomes that operation
  // under a mask.
  const auto is_merged = [&](const Step& step) {
    const target::InstructionSpec* copy = target.any("Copy");
    if (step.op != Op::select || copy == nullptr ||
        step.per_repeat <= copy->per_repeat.value.at(static_cast<size_t>(Type::fp32)))
      return false;
    const Step& masked = program.steps[step.operands[1]];
    const auto reads_it = [&](const Step& other) { return has_item(other.operands, step.operands[1]); };
    return (masked.op == Op::add || masked.op == Op::mul) && has_item(masked.operands, step.operands[2]) &&
           std::ranges::count_if(program.steps, reads_it) == 1;
  };
  // Constants are made before the loop, and have no maker in it.
  std::vector<int> maker(last_use.size(), -1);
  int live = 0;
  for (int i = 0; i < std::ssize(maker); ++i) {
    const Step& step = program.steps[i];
    if (step.op == Op::input) maker[i] = add_unlisted("Load", -1);
    if (step.op == Op::input) ++live;
    if (step.instruction.empty()) continue;
    std::array<int, 3> values = step.operands;
    for (int& value : values) value = value < 0 ? -1 : storage_of(program, value);
    const auto dies = [&](size_t k) {
      return values.at(k) >= 0 && program.steps[values.at(k)].op != Op::constant &&
             last_use[values.at(k)] == i;
    };
    std::array<int, 3> reads{};
    for (size_t k = 0; k < reads.size(); ++k) {
      reads.at(k) = values.at(k) < 0 ? -1 : maker[values.at(k)];
      live -= dies(k) && std::ranges::find(values, values.at(k)) == values.begin() + k ? 1 : 0;
    }
    if (is_merged(step)) {
      // It is left as a copy, if the other value is still needed.
      maker[i] = dies(2) ? reads[1] : add_unlisted("Copy", reads[1]);
      body.registers = std::max(body.registers, ++live);
      continue;
    }
    if (const std::vector<size_t> victims = overwritable(step);
        !victims.empty() && std::ranges::none_of(victims, dies))
      reads.at(victims[0]) = add_unlisted("Copy", reads.at(victims[0]));
    maker[i] = add(step, reads);
    body.registers = std::max(body.registers, ++live);
  }
  add_unlisted("Store", maker[storage_of(program, program.result)]);
  body.work.resize(body.work.size() + kLoopInstructions);
  return body;
}

class Core {
 public:
  Core(const Target& target, const std::vector<PortWork>& work)
      : work_(work),
        width_(size_of(target.dispatch_width)),
        scheduler_(size_of(target.scheduler_entries)),
        reorder_(size_of(target.reorder_entries)),
        ready_(work.size()) {
    for (const PortWork& it : work) {
      for (size_t port = 0; port < demand_.size(); ++port)
        demand_.at(port) +=
            (it.ports >> port) % 2 == 1 ? static_cast<double>(it.slots) / std::popcount(it.ports) : 0;
    }
  }

  // Gives the cycle at which the iteration has retired.
  int run_iteration() {
    for (size_t i = 0; i < work_.size(); ++i) {
      int start = dispatch();
      for (const int read : work_[i].reads) start = std::max(start, read < 0 ? 0 : ready_[read]);
      if (work_[i].slots > 0) start = take_port(work_[i].ports, start);
      for (int slot = 1; slot < work_[i].slots; ++slot) take_port(work_[i].ports, start);
      waiting_.push(start);
      ready_[i] = start + std::max(work_[i].latency, 1);
      retired_.push_back(std::max(ready_[i] + 1, retired_.empty() ? 0 : retired_.back()));
    }
    return retired_.back();
  }

 private:
  static size_t size_of(const target::Sourced<double>& limit) {
    return limit.value > 0 ? static_cast<size_t>(limit.value) : SIZE_MAX;
  }

  int dispatch() {
    const size_t count = dispatched_.size();
    int cycle = count == 0 ? 0 : dispatched_.back();
    if (count >= width_) cycle = std::max(cycle, dispatched_[count - width_] + 1);
    if (count >= reorder_) cycle = std::max(cycle, retired_[count - reorder_]);
    for (; waiting_.size() >= scheduler_; waiting_.pop()) cycle = std::max(cycle, waiting_.top());
    dispatched_.push_back(cycle);
    return cycle + 1;
  }

  // Of the ports that are free first, it takes the one that the loop needs least.
  int take_port(uint32_t ports, int cycle) {
    int& full_until = full_until_[ports];
    const bool from_the_start = cycle <= full_until;
    cycle = std::max(cycle, full_until);
    while (cycle < std::ssize(busy_) && (ports & ~busy_[cycle]) == 0) ++cycle;
    if (from_the_start) full_until = cycle;
    if (cycle >= std::ssize(busy_)) busy_.resize(cycle + 1);
    uint32_t free = ports & ~busy_[cycle];
    int chosen = std::countr_zero(free);
    for (; free != 0; free &= free - 1) {
      if (demand_.at(std::countr_zero(free)) < demand_.at(chosen)) chosen = std::countr_zero(free);
    }
    busy_[cycle] |= 1U << chosen;
    return cycle;
  }

  const std::vector<PortWork>& work_;
  size_t width_, scheduler_, reorder_;
  std::array<double, 32> demand_{};
  std::vector<int> ready_;
  std::vector<int> dispatched_, retired_;
  std::priority_queue<int, std::vector<int>, std::greater<>> waiting_;  // when each leaves the scheduler
  std::vector<uint32_t> busy_;                                          // the ports that are taken, by cycle
  std::map<uint32_t, int> full_until_;  // for a set of ports, a cycle before which none is free
};

}  // namespace

Iteration schedule_on_ports(const Lowered& program, const Target& target) {
  LoopBody body = body_of(program, target);
  Core core(target, body.work);
  const size_t timed = std::max<size_t>(kTimedInstructions / body.work.size(), 4);
  int start = 0;
  int end = 0;
  for (size_t i = 0; i < timed / 2; ++i) start = core.run_iteration();
  for (size_t i = 0; i < timed; ++i) end = core.run_iteration();
  // A finer figure would only show where the timing stopped.
  constexpr double kResolution = 8;
  const double cycles =
      std::max(std::round((end - start) * kResolution / static_cast<double>(timed)), 1.0) / kResolution;
  return {.cycles = cycles, .registers = body.registers, .overheads = std::move(body.overheads)};
}

}  // namespace ulplab::lower
