// Schedules a loop for a unit that issues one instruction a cycle, in order, from a few registers. The
// program becomes a list of slots, with its loads and copies. Later slots are then moved up into stalls.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "ulplab/lower/issue_order.h"
#include "ulplab/lower/schedule.h"

namespace ulplab::lower {
namespace {

// When registers are short, a constant or an input is loaded again if it has not been read for this long.
constexpr int kShortLife = 3;

// How far ahead a slot is looked for that can fill a stall.
constexpr size_t kLookAhead = 24;

// One instruction, or a few that issue together. Its position in the list names the value that it makes.
struct Slot {
  enum Kind : uint8_t { listed, memory, constant, copy };

  Kind kind = listed;
  int cycles = 1;
  int latency = 0;
  std::vector<int> reads{};
  std::vector<int> overwrites{};  // of those, the ones that no later slot can read
};

class SlotWriter {
 public:
  SlotWriter(const Lowered& program, const Target& target, bool reloads)
      : program_(program),
        target_(target),
        reloads_(reloads),
        uses_(program.steps.size()),
        held_(uses_.size(), -1),
        last_read_(uses_.size()) {
    for (int i = 0; i < std::ssize(uses_); ++i) {
      if (!issues(i)) continue;
      for (const int value : reads_of(i)) ++uses_[value];
    }
    ++uses_[value_of(program.result)];
    pin_constants();
  }

  Dependencies dependencies() const {
    Dependencies graph{std::vector<Dependencies::Instruction>(uses_.size()), value_of(program_.result)};
    for (int i = 0; i < std::ssize(uses_); ++i) {
      Dependencies::Instruction& it = graph.instructions[i] = {issues(i)};
      for (const int value : it.issues ? reads_of(i) : std::vector<int>()) {
        if (issues(value) && !has_item(it.reads, value)) it.reads.push_back(value);
        it.loads += issues(value) || is_fixed(value) ? 0 : 1;
      }
    }
    return graph;
  }

  // A comparison issues with each select that it decides.
  bool issues(int step) const {
    return value_of(step) == step && !at(step).instruction.empty() && !is_comparison(at(step).op);
  }

  std::vector<int> reads_of(int step) const {
    std::vector<int> values;
    for (int k = 0; k < 3; ++k) {
      const int operand = at(step).operands.at(k);
      if (operand < 0 || k == at(step).scalar_operand) continue;
      if (!is_comparison(at(operand).op)) values.push_back(value_of(operand));
      if (is_comparison(at(operand).op)) std::ranges::copy(reads_of(operand), std::back_inserter(values));
    }
    return values;
  }

  // An input's conversion is a part of its load, and a result's is a part of the store if it costs nothing.
  int value_of(int step) const {
    step = storage_of(program_, step);
    const Step& it = at(step);
    const bool merges =
        it.op == Op::cast &&
        (converts_input(it) || (it.per_repeat == 0 && step == storage_of(program_, program_.result)));
    return merges ? value_of(it.operands[0]) : step;
  }

  std::vector<Slot> write(const std::vector<int>& order) {
    left_ = uses_;
    for (const int step : order) write_step(step);
    const int result = value_of(program_.result);
    slots_.push_back({Slot::memory, cycles_of("Store"), 0,
                      is_fixed(result) ? std::vector<int>() : std::vector{fetched(result)}});
    return std::move(slots_);
  }

 private:
  const Step& at(int step) const { return program_.steps[step]; }
  bool converts_input(const Step& step) const {
    return step.op == Op::cast && at(storage_of(program_, step.operands[0])).op == Op::input;
  }
  bool is_constant(int value) const { return at(value).op == Op::constant; }
  bool is_fixed(int value) const {
    return is_constant(value) && (load_cycles(at(value).immediate) == 0 || has_item(pinned_, value));
  }
  int cycles_of(std::string_view instruction) const {
    return static_cast<int>(move_cycles(target_, instruction));
  }

  // The constants that gain most are set before the loop. One that is overwritten must still be copied.
  void pin_constants() {
    std::map<int, int> gains;
    for (int i = 0; i < std::ssize(uses_); ++i) {
      if (!issues(i)) continue;
      for (const int value : reads_of(i)) {
        if (!is_constant(value) || load_cycles(at(value).immediate) == 0) continue;
        const bool is_written =
            (at(i).op == Op::select && has_item(at(i).operands, value)) ||
            (at(i).overwrites == target::Overwrites::second && at(i).operands[1] == value);
        gains[value] +=
            gains[value] == 0 || reloads_ ? load_cycles(at(value).immediate) - (is_written ? 1 : 0) : 0;
      }
    }
    for (const auto& entry : gains) pinned_.push_back(entry.first);
    std::ranges::stable_sort(pinned_, std::greater(),
                             [&](int value) { return std::pair(gains[value], uses_[value]); });
    pinned_.resize(std::min(pinned_.size(), static_cast<size_t>(target_.constant_registers.value)));
  }

  int add(Slot slot) {
    slots_.push_back(std::move(slot));
    return static_cast<int>(slots_.size()) - 1;
  }

  int loaded(int value) {
    if (is_fixed(value)) return add({Slot::copy, cycles_of("Copy")});
    if (is_constant(value)) {
      // The two halves of a long constant can fill two stalls.
      const int first = add({Slot::constant});
      return load_cycles(at(value).immediate) == 1 ? first : add({Slot::constant, 1, 0, {first}});
    }
    int slot = add({Slot::memory, cycles_of("Load")});
    for (const Step& step : program_.steps) {
      if (converts_input(step) && value_of(step.operands[0]) == value && step.per_repeat > 0)
        slot = add(
            {held_[value] < 0 ? Slot::listed : Slot::memory, static_cast<int>(step.per_repeat), 0, {slot}});
    }
    return slot;
  }

  int fetched(int value) {
    const bool is_stale =
        reloads_ && at(value).instruction.empty() && written_ - last_read_[value] > kShortLife;
    if (held_[value] < 0 || is_stale) held_[value] = loaded(value);
    last_read_[value] = written_;
    return held_[value];
  }

  // A register with this value that may be overwritten.
  int expendable(int value) {
    if (is_constant(value) && (held_[value] < 0 || left_[value] > 0)) return loaded(value);
    return left_[value] == 0 ? fetched(value) : add({Slot::copy, cycles_of("Copy"), 0, {fetched(value)}});
  }

  // The values that a step overwrites. A swap needs only one of its two in a working register.
  std::vector<int> victims_of(const Step& step) const {
    std::vector<int> values =
        mapped(overwritable(step), [&](size_t k) { return value_of(step.operands.at(k)); });
    // In a select, the other side is written into it, which costs least for a constant or a fresh result.
    std::ranges::stable_sort(values, {}, [&](int value) {
      return std::tuple(is_fixed(value), left_[value] > 0 && !is_constant(value),
                        is_constant(value) == (step.op == Op::select), can_be_predicated(value));
    });
    const bool takes_both =
        step.overwrites == target::Overwrites::both && values.size() == 2 && !is_fixed(values[1]);
    values.resize(std::min<size_t>(values.size(), takes_both ? 2 : 1));
    return values;
  }

  bool can_be_predicated(int value) const {
    return issues(value) && uses_[value] == 1 && overwritable(at(value)).empty() && at(value).per_repeat <= 1;
  }

  // A select is a test, a move under it, and an instruction that enables all lanes again.
  void add_test(const Step& select, int kept, Slot& slot, std::vector<int>& values) {
    const Step& test = at(select.operands[0]);
    const int tested = values[0];
    const bool is_flagged =
        test.scalar_operand >= 0 && at(tested).sets_flags && test.op != Op::eq && test.op != Op::ne;
    slot.cycles += is_flagged ? 0 : static_cast<int>(test.per_repeat);
    if (std::exchange(last_test_, select.operands[0]) == select.operands[0]) slot.cycles = 1;
    const int moved = value_of(select.operands[value_of(select.operands[1]) == kept ? 2 : 1]);
    if (can_be_predicated(moved)) --slot.cycles;
    if (!is_constant(moved) || is_fixed(moved) || held_[moved] >= 0) return;
    slot.cycles += load_cycles(at(moved).immediate) - 1;
    if (const auto read = std::ranges::find(values, moved); read != values.end()) values.erase(read);
  }

  void write_step(int index) {
    const Step& step = at(index);
    std::vector<int> values = reads_of(index);
    for (const int value : values) --left_[value];
    const std::vector<int> victims = victims_of(step);
    // A conversion that is no part of the load or the store goes through memory.
    const bool is_transfer = step.op == Op::cast && step.per_repeat == 0;
    Slot slot{is_transfer ? Slot::memory : Slot::listed,
              std::max(static_cast<int>(std::ceil(step.per_repeat)), 1), step.latency};
    if (step.op != Op::select) last_test_ = -1;
    if (step.op == Op::select) add_test(step, victims.empty() ? -1 : victims[0], slot, values);
    for (const int value : victims) {
      slot.overwrites.push_back(expendable(value));
      if (const auto read = std::ranges::find(values, value); read != values.end()) values.erase(read);
    }
    slot.reads = slot.overwrites;
    for (const int value : values) {
      if (!is_fixed(value)) slot.reads.push_back(fetched(value));
    }
    held_[index] = add(std::move(slot));
    ++written_;
  }

  const Lowered& program_;
  const Target& target_;
  bool reloads_;
  std::vector<int> uses_, left_;
  std::vector<int> held_;       // by step: the slot whose register has its value
  std::vector<int> last_read_;  // by step: how many steps had been written then
  std::vector<int> pinned_;
  std::vector<Slot> slots_;
  int written_ = 0;
  int last_test_ = -1;
};

int most_registers(const std::vector<Slot>& slots, const std::vector<int>& order) {
  std::vector<int> left(slots.size());
  for (const Slot& slot : slots) {
    for (const int read : slot.reads) ++left[read];
  }
  int live = 0;
  int most = 0;
  for (const int index : order) {
    for (const int read : slots[index].reads) live -= --left[read] == 0 ? 1 : 0;
    live += left[index] > 0 ? 1 : 0;
    most = std::max(most, live);
  }
  return most;
}

// Issues the slots, and moves later ones up into stalls while the registers allow that.
Iteration issued(const std::vector<Slot>& slots, int registers) {
  std::vector<int> order(slots.size());
  std::iota(order.begin(), order.end(), 0);
  const int limit = std::max(registers, most_registers(slots, order));
  std::vector<int> ready(slots.size(), INT32_MAX);
  std::vector<int> unread(slots.size());
  for (const Slot& slot : slots) {
    for (const int read : slot.reads) ++unread[read];
  }
  int now = 0;
  const auto can_issue = [&](const Slot& slot) {
    return std::ranges::all_of(slot.reads, [&](int read) { return ready[read] <= now; }) &&
           std::ranges::all_of(slot.overwrites, [&](int read) {
             return unread[read] == std::ranges::count(slot.reads, read);
           });
  };
  std::array<double, 4> by_kind{};
  for (size_t next = 0; next < order.size(); ++next) {
    for (size_t later = next + 1;
         later < std::min(order.size(), next + kLookAhead) && !can_issue(slots[order[next]]); ++later) {
      if (!can_issue(slots[order[later]])) continue;
      const auto first = order.begin() + static_cast<ptrdiff_t>(next);
      const auto moved = order.begin() + static_cast<ptrdiff_t>(later);
      std::rotate(first, moved, moved + 1);
      if (most_registers(slots, order) > limit) std::rotate(first, first + 1, moved + 1);
    }
    const Slot& slot = slots[order[next]];
    for (const int read : slot.reads) {
      now = std::max(now, ready[read]);
      --unread[read];
    }
    ready[order[next]] = now + slot.latency;
    now += slot.cycles;
    by_kind.at(slot.kind) += slot.cycles;
  }
  return {.cycles = static_cast<double>(now),
          .registers = most_registers(slots, order),
          .overheads = {{"loads and stores", by_kind[Slot::memory]},
                        {"constant loads", by_kind[Slot::constant]},
                        {"copies", by_kind[Slot::copy]},
                        {"stalls", now - std::accumulate(by_kind.begin(), by_kind.end(), 0.0)}}};
}

}  // namespace

Iteration schedule_in_order(const Lowered& program, const Target& target) {
  // A table's coefficients stay in working registers, two to each.
  int for_tables = 0;
  for (const Step& step : program.steps)
    for_tables += is_piecewise(step.op) ? static_cast<int>(step.entries.size()) / 2 : 0;
  const int registers = target.registers.value > 0 ? static_cast<int>(target.registers.value) : INT16_MAX;
  std::optional<Iteration> best;
  const auto consider = [&](const SlotWriter& writer, const std::vector<int>& order) {
    Iteration it = issued(SlotWriter(writer).write(order), registers - for_tables);
    it.registers += for_tables;
    const auto rank = [&](const Iteration& one) {
      return std::pair(std::max(one.registers, registers), one.cycles);
    };
    if (!best || rank(it) < rank(*best)) best = std::move(it);
  };
  for (const bool reloads : {false, true}) {
    const SlotWriter writer(program, target, reloads);
    const Dependencies graph = writer.dependencies();
    std::vector<int> order = depth_first(graph);
    consider(writer, order);
    std::ranges::sort(order);
    consider(writer, order);
    if (best->registers > registers) consider(writer, with_few_alive(graph));
    if (best->registers <= registers) break;
  }
  return best.value();
}

}  // namespace ulplab::lower
