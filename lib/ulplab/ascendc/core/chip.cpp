#include "ulplab/ascendc/core/chip.h"

#include <dlfcn.h>

#include <map>

#include "ulplab/ascendc/core/mask_register.h"
#include "ulplab/ascendc/core/queues.h"
#include "ulplab/ascendc/core/timeline.h"
#include "ulplab/ascendc/core/units.h"

namespace ulplab::ascendc {
namespace {

using device::Transfer;
using device::Vector;

// The CPU time that a launch may take. It gets one more second for each 2^18 elements.
constexpr int kLaunchSeconds = 5;
constexpr int kMatrixSeconds = 60;

const device::Entry& load(const std::filesystem::path& library, const host::Guard& guard) {
  guard.limit(kLaunchSeconds);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, "ulplab_entry") : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the process has one thread
  if (entry == nullptr) fail("cannot load the compiled operator: {}", printable(dlerror()));
  return *static_cast<const device::Entry*>(entry);
}

class LayoutTaker final : public device::Describer {
 public:
  void value(int argument, const void* defaults, int64_t bytes) override {
    layouts.push_back({argument, {static_cast<const char*>(defaults), static_cast<size_t>(bytes)}});
  }
  void field(const char* name, int64_t offset, Element type, int64_t count) override {
    layouts.back().fields.push_back({name, offset, type, count});
  }

  std::vector<Layout> layouts;
};

// One core, which runs the blocks in turn.
class OneCore final : public Chip, public device::Core {
 public:
  OneCore(const Plan& plan, ir::AssumedRounding rounding, bool mpfr_only, host::Guard& guard)
      : plan_(plan),
        guard_(guard),
        entry_(load(plan.library, guard)),
        parts_(plan, rounding, mpfr_only, guard),
        queues_(parts_.findings) {}

  void launch(const Columns& inputs, std::span<Bits> got, Watch watch, uint8_t fill) override {
    guard_.limit((plan_.multiplies ? kMatrixSeconds : kLaunchSeconds) +
                 static_cast<int>(plan_.probing ? 0 : plan_.length >> 18));
    std::optional<Timeline> timeline;
    if (watch != Watch::nothing && watch != Watch::elements)
      timeline.emplace(plan_, watch != Watch::timing, watch == Watch::row);
    parts_.timeline = timeline ? &*timeline : nullptr;
    parts_.global.begin_launch(inputs);
    std::optional<Follower> follower;
    parts_.readers.follower = watch == Watch::elements ? &follower.emplace() : nullptr;
    if (follower) parts_.global.begin_following(*follower);
    for (block_ = 0; block_ < (plan_.first_block_only ? 1 : plan_.blocks); ++block_) {
      run_block(fill);
      if (watch == Watch::row && timeline && timeline->has_first_row()) parts_.timeline = nullptr;
    }
    parts_.global.end_launch({"the entry point", {{}, plan_.file.c_str(), plan_.line}}, got);
    warn_of_other_readers();
    if (follower) followed_ = parts_.global.end_following(*follower);
    parts_.readers.follower = nullptr;
    if (timeline) keep(*timeline, watch);
    parts_.timeline = nullptr;
  }

  bool has_news() const override {
    return parts_.findings.any_fresh() || parts_.instructions.size() != instructions_told_;
  }

  Outcome take_outcome() override {
    instructions_told_ = parts_.instructions.size();
    const auto place = [&](uint8_t reader) { return place_of(parts_.readers.calls()[reader - 1]); };
    return {parts_.findings.take(),
            parts_.instructions.assumed(),
            {},
            parts_.global.uses(),
            key_matched_ ? std::vector<uint64_t>() : keys_asked_,
            mapped(parts_.tainted_reads, place),
            parts_.global.saw_plain_writes(),
            timing_,
            std::move(events_),
            std::move(followed_)};
  }

  int64_t block_index() override { return block_; }
  int64_t block_count() override { return plan_.blocks; }
  uint8_t* workspace() override { return parts_.global.workspace(); }
  int64_t buffer_bytes() override { return parts_.buffer.capacity(); }

  bool tiling_key_is(uint64_t key) override {
    if (!has_item(keys_asked_, key)) keys_asked_.push_back(key);
    key_matched_ = key_matched_ || key == plan_.key;
    return key == plan_.key;
  }

  [[noreturn]] void stop(const Call& call, const char* cause) override {
    parts_.findings.stop(call, fmt::format("{} {}", call.name, cause));
  }

  void overfill(const Call& call, const char* cause) override {
    parts_.findings.add(Mistake::buffer_overflow, call,
                        [&] { return fmt::format("{} {}", call.name, cause); });
  }
  bool has(const Call& call, const char* what, device::Need need) override {
    return parts_.has(at(call), what, need);
  }
  void divert(Pipe pipe) override {
    if (parts_.timeline != nullptr) parts_.timeline->divert(pipe);
  }

  int make_queue(const Call& call, const device::QueueShape& shape) override {
    const int64_t top = shape.offset + shape.buffers * shape.bytes;
    parts_.memory(shape.space).reserve(at(call), top);
    if (shape.pool_end >= 0 && top > shape.pool_end) {
      parts_.findings.add(Mistake::buffer_overflow, call, [&] {
        return fmt::format("this takes {} bytes more than its TBufPool has",
                           with_commas(top - shape.pool_end));
      });
    }
    return queues_.make(shape);
  }
  Local allocate(const Call& call, int queue) override { return queues_.allocate(at(call), queue); }
  void enqueue(const Call& call, int queue, const Local& tensor) override {
    queues_.enqueue(at(call), queue, tensor);
  }
  Local dequeue(const Call& call, int queue) override { return queues_.dequeue(at(call), queue); }
  void release(const Call& call, const Local& tensor) override {
    at(call);
    queues_.release(tensor);
  }
  device::QueueState queue_state(int queue) override { return queues_.state(queue); }

  void set_flag(const Call& call, Pipe from, Pipe to, int event) override {
    at(call);
    queues_.set_flag(from, to, event);
  }
  void wait_flag(const Call& call, Pipe from, Pipe to, int event) override {
    queues_.wait_flag(at(call), from, to, event);
  }
  void barrier(const Call& call) override {
    at(call);
    if (parts_.timeline != nullptr) parts_.timeline->hold(Pipe::scalar, parts_.timeline->end_of(Pipe::all));
  }
  void sync_blocks(const Call& call) override {
    barrier(call);
    parts_.global.synchronise();
  }

  void declare_global(const void* address, Element type, int64_t bytes) override {
    parts_.global.declare(address, type, bytes);
  }
  void copy_in(const Call& call, const Local& dst, const void* src, const Transfer& transfer) override {
    ascendc::copy_in(parts_, at(call), dst, src, transfer);
  }
  void copy_out(const Call& call, void* dst, const Local& src, const Transfer& transfer) override {
    ascendc::copy_out(parts_, at(call), dst, src, transfer);
  }
  void copy_local(const Call& call, const Local& dst, const Local& src, const Transfer& transfer) override {
    ascendc::copy_local(parts_, at(call), dst, src, transfer);
  }

  void get_local(const Call& call, const Local& from, Element type, void* value) override {
    ascendc::get_local(parts_, at(call), from, type, value);
  }
  void set_local(const Call& call, const Local& to, Element type, const void* value) override {
    ascendc::set_local(parts_, at(call), to, type, value);
  }
  void get_global(const Call& call, const void* from, Element type, void* value) override {
    ascendc::get_global(parts_, at(call), from, type, value);
  }
  void set_global(const Call& call, void* to, Element type, const void* value) override {
    ascendc::set_global(parts_, unfollowed(call), to, type, value);
  }
  void* expose(const Call& call, const Local& from, int64_t bytes) override {
    return ascendc::expose(parts_, unfollowed(call), from, bytes);
  }
  uint8_t* pointer_to(const Call& call, const Local& from, int64_t bytes) override {
    parts_.access(unfollowed(call), from, 0, "tensor", 1);
    if (from.space == device::Space::buffer)
      pointed_to_[from.begin] = std::max(pointed_to_[from.begin], from.end);
    return parts_.memory(from.space).peek(from.offset, bytes).value_or(Cells()).bytes;
  }
  Local address_of(const Call& call, const void* pointer) override {
    const std::optional<int64_t> offset = parts_.buffer.offset_of(pointer);
    if (!offset) stop(call, "is given a pointer outside the Unified Buffer; take one from GetPhyAddr");
    // A pointer keeps the bounds of the tensor that it points into.
    Local found{*offset, 0, 0};
    for (const auto& [begin, end] : pointed_to_) {
      if (begin <= *offset && *offset < end && end > found.end) found = {*offset, begin, end};
    }
    return found.end > 0 ? found : Local{*offset, 0, INT64_MAX};
  }

  void compute(const Call& call, const Vector& vector) override {
    ascendc::compute(parts_, at(call), vector);
  }
  void compare(const Call& call, const Vector& vector) override {
    ascendc::compare(parts_, at(call), vector);
  }
  void select(const Call& call, const Vector& vector, const Local& mask) override {
    ascendc::select(parts_, at(call), vector, mask);
  }
  void gather(const Call& call, const Vector& vector) override {
    ascendc::gather(parts_, unfollowed(call), vector);
  }
  void broadcast(const Call& call, const Vector& vector) override {
    ascendc::broadcast(parts_, unfollowed(call), vector);
  }
  void reduce(const Call& call, const device::Reduction& reduction) override {
    ascendc::reduce(parts_, unfollowed(call), reduction);
  }
  void move(const Call& call, const device::Move& move) override {
    ascendc::move(parts_, unfollowed(call), move);
  }
  void multiply(const Call& call, const device::Product& product) override {
    ascendc::multiply(parts_, unfollowed(call), product);
  }

  void compare_to_register(const Call& call, const Vector& vector) override {
    mask_.compare(parts_, unfollowed(call), vector);
  }
  void load_register(const Call& call, const Local& from) override {
    mask_.load(parts_, unfollowed(call), from);
  }
  void store_register(const Call& call, const Local& to) override {
    mask_.store(parts_, unfollowed(call), to);
  }
  void select_by_register(const Call& call, const Vector& vector, const Local& mask) override {
    mask_.select(parts_, unfollowed(call), vector, mask);
  }

 private:
  // Notes the call for the report of a crash.
  const Call& at(const Call& call) {
    guard_.last_call = {call.name, call.site.file, call.site.line};
    return call;
  }

  // The same for a call that a Follower cannot follow.
  const Call& unfollowed(const Call& call) {
    parts_.follow(&Follower::give_up);
    return at(call);
  }

  void run_block(uint8_t fill) {
    guard_.last_call.name = nullptr;
    for (LocalMemory& memory : parts_.memories) memory.begin_block(fill);
    parts_.global.begin_block(block_);
    mask_ = {};
    pointed_to_.clear();
    queues_.begin_block(parts_.timeline);
    if (parts_.timeline != nullptr) parts_.timeline->begin_block(block_);
    entry_.run_block(*this, parts_.global.pointers());
    if (parts_.timeline != nullptr) parts_.timeline->end_block();
    queues_.end_block();
    for (LocalMemory& memory : parts_.memories) memory.end_block();
  }

  // Warns of every call that read unwritten memory. Any of them may reach the output unseen, because an
  // element remembers only one reader, and the scalar unit's work is not followed.
  void warn_of_other_readers() {
    uint8_t number = 0;
    for (const Reader& reader : parts_.readers.calls()) {
      ++number;
      if (reader.spoils && !parts_.tainted_reads.contains(number)) continue;
      parts_.findings.warn(Mistake::unwritten, reader, [&] {
        return fmt::format("{}, {}", reader.deed(),
                           parts_.tainted_reads.contains(number) ? "and the scalar unit takes its value"
                           : parts_.findings.has_mistake(Mistake::unwritten)
                               ? "which may reach the output too"
                               : "which reaches no output");
      });
    }
  }

  void keep(const Timeline& timeline, Watch watch) {
    if (watch == Watch::row) {
      events_ = timeline.first_row_events();
      return;
    }
    timing_ = timeline.timing();
    timing_.buffer_bytes = parts_.buffer.peak_bytes();
    timing_.touched_bytes = parts_.buffer.peak_touched();
    timing_.provenance = parts_.instructions.provenance();
    if (watch == Watch::history) {
      const auto output = static_cast<int>(plan_.output());
      events_ = history_of({output, 0, size_of(plan_.arguments[output].type)}, timeline.actions());
    }
    if (!timeline.kept_all() && events_.empty())
      fail("the launch makes more than {} calls, which is too many to record; pass a smaller {}",
           with_commas(Timeline::kMostKept), option_text("length"));
    if (watch == Watch::timeline) events_ = mapped(timeline.actions(), event_of);
  }

  const Plan& plan_;
  host::Guard& guard_;
  const device::Entry& entry_;
  Parts parts_;
  Queues queues_;
  MaskRegister mask_;
  std::map<int64_t, int64_t>
      pointed_to_;  // the first byte and the end of each tensor that has given a pointer
  int64_t block_ = 0;
  std::vector<uint64_t> keys_asked_;
  bool key_matched_ = false;
  size_t instructions_told_ = 0;
  Timing timing_;
  std::vector<Event> events_;
  std::vector<FollowedValue> followed_;
};

}  // namespace

bool Parts::has(const Call& call, std::string_view what, device::Need need) {
  const target::Target& target = *plan.target;
  const bool is_newer = need != device::Need::listed && !target.register_calls.value;
  if (!is_newer && !has_item(target.missing_calls.value, what)) return true;
  const auto describe = [&] {
    return fmt::format(
        "{} has no {}{}", printable(target.name), what,
        is_newer ? "; if the operator is for the 950, pass " + option_text("target", "ascend-950") : "");
  };
  if (need == device::Need::registers) findings.stop(Mistake::unsupported, call, describe());
  findings.add(Mistake::unsupported, call, describe);
  return false;
}

std::unique_ptr<Chip> load_chip(const Plan& plan, ir::AssumedRounding rounding, bool mpfr_only,
                                host::Guard& guard) {
  return std::make_unique<OneCore>(plan, rounding, mpfr_only, guard);
}

std::vector<Layout> load_layouts(const Plan& plan, host::Guard& guard) {
  LayoutTaker taker;
  load(plan.library, guard).describe(taker);
  return taker.layouts;
}

}  // namespace ulplab::ascendc
