#include "ulplab/ascendc/core/timeline.h"

#include <cmath>

namespace ulplab::ascendc {
namespace {

size_t index_of(Pipe pipe) { return static_cast<size_t>(pipe); }

// The time of a copy, on a straight line between the sizes that have been measured.
double listed_ns(const ir::Segments::Lines& times, double latency, int64_t bytes) {
  std::array<double, 2> below = {0, latency};
  std::optional<std::array<double, 2>> above;
  for (const auto& [size, time] : times) {
    const std::array point = {static_cast<double>(size), static_cast<double>(time)};
    if (size < bytes && point > below) below = point;
    if (size >= bytes && (!above || point < *above)) above = point;
  }
  if (!above) return below[1];
  return std::lerp(below[1], above->at(1),
                   (static_cast<double>(bytes) - below[0]) / (above->at(0) - below[0]));
}

int64_t cycles_in(double nanoseconds, const target::Target& target) {
  return static_cast<int64_t>(std::ceil(std::min(nanoseconds * target.clock_mhz.value / 1000, 0x1p40)));
}

}  // namespace

Timeline::Timeline(const Plan& plan, bool keeps, bool follows_row)
    : plan_(plan),
      keeps_(keeps),
      follows_row_(follows_row),
      cores_(std::min(plan.blocks, plan.multiplies ? plan.target->cube_cores()
                                                   : static_cast<int64_t>(plan.target->cores.value))) {}

void Timeline::begin_block(int64_t block) {
  block_ = block;
  free_.fill(cores_[block % cores_.size()].end);
  memories_ = {};
  bus_.clear();
  set_up_ = computing_ = false;
  pass_ = {};
}

void Timeline::end_block() { cores_[block_ % cores_.size()].end = end_of(Pipe::all); }

int64_t Timeline::end_of(Pipe pipe) const {
  return pipe == Pipe::all ? std::ranges::max(free_)
                           : std::max(free_.at(index_of(pipe)), free_[index_of(Pipe::scalar)]);
}

void Timeline::hold(Pipe pipe, int64_t until) {
  int64_t& free = free_.at(index_of(pipe));
  free = std::max(free, until);
}

int64_t Timeline::copy_cycles(Pipe pipe, int64_t bytes) const {
  const target::Target& target = *plan_.target;
  const bool is_in = pipe == Pipe::copy_in;
  const double rate = (is_in ? target.copy_in_gb_per_s : target.copy_out_gb_per_s).value;
  if (rate == 0) return 0;
  const double latency = target.copy_latency_ns.value;
  return cycles_in(
      std::max(latency + static_cast<double>(bytes) / rate,
               listed_ns((is_in ? target.copy_in_ns : target.copy_out_ns).value, latency, bytes)),
      target);
}

// Each core of the launch has an equal share of the bandwidth, for its copies in and out together. A copy
// takes the stretches that earlier calls have left free, and this gives the time at which it has had enough.
int64_t Timeline::take_bus(int64_t start, int64_t bytes) {
  const double shared = plan_.target->shared_gb_per_s.value;
  if (shared == 0) return start;
  int64_t end = start + cycles_in(static_cast<double>(bytes * std::ssize(cores_)) / shared, *plan_.target);
  auto next = bus_.upper_bound(start);
  int64_t begin = start;
  if (next != bus_.begin() && std::prev(next)->second >= start) begin = (--next)->first;
  for (; next != bus_.end() && next->first < end; next = bus_.erase(next))
    end += next->second - std::max(next->first, start);
  return bus_[begin] = end;
}

std::span<Timeline::BlockTimes> Timeline::times_of(const Range& range) {
  const int space = kInBuffer - range.argument;
  if (space < 0 || space >= std::ssize(memories_) || range.end <= range.begin) return {};
  std::vector<BlockTimes>& times = memories_.at(space);
  const size_t first = range.begin / device::kBlockBytes;
  const size_t end = (range.end - 1) / device::kBlockBytes + 1;
  if (times.size() < end) times.resize(end);
  return std::span(times).subspan(first, end - first);
}

Role Timeline::role_of(const Range& range) const {
  return range.argument < 0 ? Role::absent : plan_.arguments[range.argument].role;
}

void Timeline::add(Action action) {
  if (diverted_ != Pipe::all) {
    if (action.pipe == Pipe::vector) action.cycles = 0;
    action.pipe = diverted_;
  }
  set_up_ = set_up_ ||
            std::ranges::any_of(action.reads, [&](const Range& read) { return is_swept(role_of(read)); });
  if (action.pipe == Pipe::vector && set_up_ && !computing_) {
    action.cycles += static_cast<int64_t>(plan_.target->kernel_cycles.value);
    computing_ = true;
  }
  action.block = block_;
  action.core = block_ % std::ssize(cores_);
  action.start = end_of(action.pipe);
  for (const Range& read : action.reads) {
    for (const BlockTimes& times : times_of(read)) action.start = std::max(action.start, times.written);
  }
  for (const BlockTimes& times : times_of(action.write))
    action.start = std::max({action.start, times.written, times.read});
  if (action.bus_bytes > 0 && action.cycles > 0)
    action.cycles = std::max(action.cycles, take_bus(action.start, action.bus_bytes) - action.start);
  const int64_t end = action.start + action.cycles;
  for (const Range& read : action.reads) {
    for (BlockTimes& times : times_of(read)) times.read = std::max(times.read, end);
  }
  for (BlockTimes& times : times_of(action.write)) times.written = end;
  hold(action.pipe, end);
  count_pass(action);
  kept_all_ = kept_all_ && actions_.size() < kMostKept;
  if (follows_row_ && is_scored(role_of(action.write)) && action.write.begin < plan_.first_row_bytes()) {
    first_row_written_ += action.write.end - action.write.begin;
    first_row_actions_ = kept_all_ ? actions_.size() + 1 : 0;
  }
  if (keeps_ && kept_all_) actions_.push_back(std::move(action));
}

std::vector<Event> Timeline::first_row_events() const {
  std::vector<Event> events;
  events.reserve(first_row_actions_);
  for (const Action& action : std::span(actions_).first(first_row_actions_)) {
    Event& event = events.emplace_back(event_of(action));
    event.computation = action.computation;
    event.terms = action.terms;
    event.group = action.group;
    event.lanes = action.lanes;
    event.touched = action.read_pieces;
    event.touched.resize(action.reads.size());
    event.touched.push_back(action.pieces);
    for (size_t i = 0; i < event.touched.size(); ++i) {
      if (event.touched[i].empty())
        event.touched[i] = {i < action.reads.size() ? action.reads[i] : action.write};
    }
  }
  return events;
}

void Timeline::count_pass(const Action& action) {
  if (action.pipe != Pipe::scalar) {
    const size_t pipeline = index_of(action.pipe) - 1;
    cores_[action.core].busy.at(pipeline) += action.cycles;
    if (set_up_) pass_.at(pipeline) += action.cycles;
  }
  if (!is_scored(role_of(action.write))) return;
  if (action.elements > tile_elements_) {
    tile_elements_ = action.elements;
    tile_passes_ = 0;
    tile_sum_ = {};
  }
  if (action.elements == tile_elements_) {
    ++tile_passes_;
    for (size_t i = 0; i < pass_.size(); ++i) tile_sum_.at(i) += pass_.at(i);
  }
  pass_ = {};
  computing_ = false;
}

Timing Timeline::timing() const {
  const CoreTime& last = *std::ranges::max_element(cores_, {}, &CoreTime::end);
  Timing timing{plan_.multiplies ? tile_elements_ : std::max<int64_t>(plan_.inputs_for(tile_elements_), 1),
                {},
                last.busy,
                last.end,
                std::ssize(cores_)};
  if (tile_passes_ == 0) {
    // The outputs went through a plain pointer, so a block is the tile.
    timing.tile_elements = (plan_.length + plan_.blocks - 1) / plan_.blocks;
    timing.tile_cycles = pass_;
    return timing;
  }
  for (size_t i = 0; i < tile_sum_.size(); ++i)
    timing.tile_cycles.at(i) = (tile_sum_.at(i) + tile_passes_ / 2) / tile_passes_;
  return timing;
}

}  // namespace ulplab::ascendc
