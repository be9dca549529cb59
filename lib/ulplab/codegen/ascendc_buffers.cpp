#include "ulplab/codegen/ascendc_buffers.h"

namespace ulplab::codegen {
namespace {

using Kind = TileTensor::Kind;

// The calls that first and last name a tensor.
struct Life {
  int first = -1;
  int last = -1;
};

std::vector<Life> lives_in(const CallList& list) {
  std::vector<Life> lives(list.tensors.size());
  for (int i = 0; i < std::ssize(list.calls); ++i) {
    for (const CallArgument& argument : list.calls[i].arguments) {
      if (argument.tensor < 0) continue;
      Life& life = lives[argument.tensor];
      if (life.last < 0 && list.tensors[argument.tensor].kind == Kind::value) life.first = i;
      life.last = i;
    }
  }
  return lives;
}

class Allocator {
 public:
  Allocator(const CallList& list, bool is_function)
      : list_(list), is_function_(is_function), lives_(lives_in(list)) {
    layout_.buffer_of.resize(list.tensors.size());
  }

  BufferLayout run() {
    const auto inputs = static_cast<int>(std::ranges::count(list_.tensors, Kind::input, &TileTensor::kind));
    for (int i = 0; i < inputs; ++i)
      open(i, (is_function_ ? std::array{"x", "y", "z", "w"} : std::array{"x", "y", "x2", "x3"}).at(i), true);
    output_ = layout_.buffers.size();
    layout_.buffers.push_back({is_function_ ? "dst" : "z", {Kind::value, list_.result_type}, true});
    tenants_.push_back(-1);
    layout_.buffer_of[list_.result] = static_cast<int>(output_);
    for (int tensor = inputs; tensor < std::ssize(list_.tensors); ++tensor) {
      const TileTensor& wanted = list_.tensors[tensor];
      if (list_.lane_bits > 0 && wanted.kind != Kind::table) continue;
      if (tensor == list_.result || (wanted.kind == Kind::value && reuse(tensor))) continue;
      const std::string stem = wanted.kind == Kind::table      ? "table"
                               : wanted.kind == Kind::constant ? "c"
                               : wanted.type == Type::mask     ? "mask"
                                                               : "t";
      open(tensor, stem + std::to_string(counts_[stem]++), false);
    }
    return std::move(layout_);
  }

 private:
  int width(int tensor) const { return width_of(list_.tensors[tensor].type); }

  void open(int tensor, const std::string& name, bool queued) {
    layout_.buffer_of[tensor] = static_cast<int>(layout_.buffers.size());
    layout_.buffers.push_back({name, list_.tensors[tensor], queued});
    tenants_.push_back(tensor);
  }

  bool ends_before(int earlier, int later) const {
    const int start = lives_[later].first;
    return lives_[earlier].last < start || (lives_[earlier].last == start && list_.calls[start].may_overlap &&
                                            width(earlier) == width(later));
  }

  bool is_free_for(size_t buffer, int tensor) const {
    const TileBuffer& place = layout_.buffers[buffer];
    if (place.holds.kind == Kind::constant || place.holds.kind == Kind::table) return false;
    if (is_function_ && place.holds.kind == Kind::input) return false;
    if ((place.holds.type == Type::mask) != (list_.tensors[tensor].type == Type::mask)) return false;
    if (place.queued && width_of(place.holds.type) < width(tensor)) return false;
    if (buffer == output_ && !ends_before(tensor, list_.result)) return false;
    return tenants_[buffer] < 0 || ends_before(tenants_[buffer], tensor);
  }

  // A buffer of the same width if there is one, else a wider one, else a narrower one that is widened.
  bool reuse(int tensor) {
    std::vector<size_t> free;
    for (size_t i = 0; i < tenants_.size(); ++i) {
      if (is_free_for(i, tensor)) free.push_back(i);
    }
    if (free.empty()) return false;
    const size_t best = std::ranges::min(free, {}, [&](size_t i) {
      const int has = width_of(layout_.buffers[i].holds.type);
      return std::tuple(has < width(tensor), has, i != output_);
    });
    TileTensor& holds = layout_.buffers[best].holds;
    if (width_of(holds.type) < width(tensor)) holds = list_.tensors[tensor];
    tenants_[best] = tensor;
    layout_.buffer_of[tensor] = static_cast<int>(best);
    return true;
  }

  const CallList& list_;
  bool is_function_;
  std::vector<Life> lives_;
  BufferLayout layout_;
  std::vector<int> tenants_;  // the last tensor in each buffer
  size_t output_ = 0;
  std::map<std::string, int> counts_;
};

}  // namespace

int64_t TileBuffer::fixed_count() const {
  if (holds.kind == Kind::table) return std::ssize(holds.bits);
  return holds.one_repeat ? 256 * 8 / width_of(holds.type) : 0;
}

int64_t TileBuffer::bytes(int64_t tile) const {
  const int64_t bits = (fixed_count() > 0 ? fixed_count() : tile) * width_of(holds.type);
  return (bits + 255) / 256 * 32;
}

BufferLayout assign_buffers(const CallList& list, const CallStyle& style) {
  return Allocator(list, style.is_function).run();
}

}  // namespace ulplab::codegen
