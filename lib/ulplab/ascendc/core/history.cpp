#include "ulplab/ascendc/core/timeline.h"

#include <algorithm>
#include <set>

namespace ulplab::ascendc {
namespace {

// An action, and which of its operands.
struct LaneReader {
  int64_t action = -1;
  size_t operand = 0;
};

// Bytes whose writer is still to be found.
struct Wanted {
  Range range;
  LaneReader reader;
};

// Each operand's number, with an action that it comes from.
using LanesRead = std::set<std::pair<size_t, int64_t>>;

bool gives_scalar(const Action& action) { return action.write.end == action.write.begin; }

// The part of `read` that `part` of the action's write comes from.
Range producer_of(const Action& action, const Range& read, const Range& part) {
  if (!action.in_step) return read;
  const int64_t count = action.elements;
  const int64_t written = action.write.end - action.write.begin;
  const int64_t first = (part.begin - action.write.begin) * count / written;
  const int64_t end = ((part.end - action.write.begin) * count + written - 1) / written;
  const int64_t size = read.end - read.begin;
  return {read.argument, read.begin + first * size / count, read.begin + (end * size + count - 1) / count};
}

// Walks back through a launch.
class Walk {
 public:
  explicit Walk(const Range& bytes) : wanted_{{bytes, {}}} {}

  void pass(const Action& action, int64_t index) {
    if (action.block != block_) {
      std::erase_if(wanted_, [](const Wanted& one) { return one.range.argument < 0; });
      scalar_reader_ = {};
      block_ = action.block;
    }
    if (gives_scalar(action)) {
      // What the scalar unit does with a value is not seen. It is taken to go to the next scalar operand.
      if (scalar_reader_.action < 0) return;
      take(index, scalar_reader_);
      for (const Range& read : action.reads) wanted_.push_back({read, {index}});
      return;
    }
    const bool needed = take_written(action, index);
    if (needed && !action.scalar.empty()) scalar_reader_ = {index, action.reads.size()};
    if (!needed && action.pipe == Pipe::scalar) scalar_reader_ = {};
  }

  // Each action that is needed, with those that it reads.
  const std::map<int64_t, LanesRead>& needed() const { return needed_; }

 private:
  void take(int64_t index, LaneReader reader) {
    needed_[index];
    if (reader.action >= 0) needed_[reader.action].emplace(reader.operand, index);
  }

  using Parts = std::set<std::pair<int64_t, int64_t>>;

  // Moves what is wanted of these bytes into `parts`.
  void take_piece(const Range& written, int64_t index, Parts& parts) {
    std::vector<Wanted> left;
    for (const auto& [range, reader] : wanted_) {
      const int64_t begin = std::max(range.begin, written.begin);
      const int64_t end = std::min(range.end, written.end);
      if (range.argument != written.argument || begin >= end) {
        left.push_back({range, reader});
        continue;
      }
      take(index, reader);
      parts.emplace(begin, end);
      if (range.begin < begin) left.push_back({{range.argument, range.begin, begin}, reader});
      if (end < range.end) left.push_back({{range.argument, end, range.end}, reader});
    }
    wanted_ = std::move(left);
  }

  bool take_written(const Action& action, int64_t index) {
    Parts parts;
    if (action.pieces.empty()) take_piece(action.write, index, parts);
    for (const Range& piece : action.pieces) take_piece(piece, index, parts);
    for (size_t operand = 0; operand < action.reads.size(); ++operand) {
      Parts asked;
      for (const auto& [begin, end] : parts) {
        const Range source = producer_of(action, action.reads[operand], {0, begin, end});
        if (asked.emplace(source.begin, source.end).second) wanted_.push_back({source, {index, operand}});
      }
    }
    return !parts.empty();
  }

  std::vector<Wanted> wanted_;
  std::map<int64_t, LanesRead> needed_;
  int64_t block_ = -1;
  LaneReader scalar_reader_;
};

}  // namespace

Event event_of(const Action& action) {
  return {action.call.name, action.call.site.file, action.call.site.line, static_cast<int>(action.pipe) - 1,
          action.block,     action.core,           action.start,          action.cycles,
          action.elements,  action.type,           action.result,         action.scalar};
}

std::vector<Event> history_of(const Range& bytes, std::span<const Action> actions) {
  Walk walk(bytes);
  for (int64_t i = std::ssize(actions) - 1; i >= 0; --i) walk.pass(actions[i], i);
  std::vector<Event> events;
  std::map<int64_t, int> position;
  for (const auto& [index, sources] : walk.needed()) {
    position[index] = static_cast<int>(events.size());
    const Action& action = actions[index];
    Event& event = events.emplace_back(event_of(action));
    for (const auto& [operand, source] : sources) {
      event.sources.push_back(position.at(source));
      event.read_as.push_back(operand < action.reads.size() ? static_cast<int>(operand)
                                                            : OperandRead::kScalar);
    }
    event.argument = action.reads.empty() ? -1 : action.reads[0].argument;
    event.computation = action.computation;
    event.table = action.table;
  }
  return events;
}

}  // namespace ulplab::ascendc
