#include "ulplab/ascendc/core/queues.h"

namespace ulplab::ascendc {

using device::Local;

void Queues::begin_block(Timeline* timeline) {
  timeline_ = timeline;
  queues_.clear();
  buffers_.clear();
  flags_.clear();
  stalls_ = {};
}

void Queues::end_block() {
  for (const auto& [key, flag] : flags_) {
    if (flag.unmatched_sets < 0)
      findings_.stop(Mistake::hang, flag.waiter,
                     "WaitFlag would wait for ever: no SetFlag of the same event and id matches it");
  }
  for (const Buffer& buffer : buffers_) {
    if (!buffer.taken) continue;
    findings_.add(Mistake::never_freed, buffer.taker, [] {
      return "the tensor that AllocTensor gives here is never freed; call FreeTensor when it has been used";
    });
  }
}

void Queues::hold(Pipe pipe, int64_t until) const {
  if (timeline_ != nullptr) timeline_->hold(pipe, until);
}

int Queues::make(const device::QueueShape& shape) {
  const auto id = static_cast<int>(queues_.size());
  queues_.push_back({shape, static_cast<int>(buffers_.size())});
  for (int64_t i = 0; i < shape.buffers; ++i) {
    const int64_t begin = shape.offset + i * shape.bytes;
    buffers_.push_back(
        {{begin, begin, begin + shape.bytes, static_cast<int32_t>(buffers_.size()), shape.space}, id});
  }
  return id;
}

Queues::Queue& Queues::queue_for(const Call& call, int queue) {
  if (queue < 0 || queue >= std::ssize(queues_) || queues_[queue].shape.buffers == 0)
    findings_.stop(Mistake::hang, call,
                   fmt::format("{} is called on a queue that InitBuffer has given no buffer", call.name));
  return queues_[queue];
}

// Each tensor takes one of the events between two pipelines, so a queue within one pipeline has no limit.
void Queues::check_held(const Call& call, const device::QueueShape& shape) {
  constexpr int64_t kMostHeld = 8;
  if (shape.producer == shape.consumer) return;
  const auto is_held = [&](const Buffer& one) {
    return one.taken && queues_[one.queue].shape.position == shape.position;
  };
  if (std::ssize(buffers_) <= kMostHeld || std::ranges::count_if(buffers_, is_held) <= kMostHeld) return;
  findings_.add(Mistake::buffer_overflow, call, [&] {
    return fmt::format(
        "the queues of one position may hold {} tensors at once, and this is one more; free one "
        "first, or take several as one",
        kMostHeld);
  });
}

Local Queues::allocate(const Call& call, int id) {
  Queue& queue = queue_for(call, id);
  for (int64_t tried = 0; tried < queue.shape.buffers; ++tried) {
    Buffer& buffer = buffers_[queue.first + queue.next];
    queue.next = queue.next + 1 == queue.shape.buffers ? 0 : queue.next + 1;
    if (buffer.taken) continue;
    buffer.taken = !queue.shape.plain;
    buffer.taker = call;
    check_held(call, queue.shape);
    hold(queue.shape.producer, buffer.time);
    return buffer.at;
  }
  findings_.stop(
      Mistake::hang, call,
      fmt::format(
          "AllocTensor would wait for ever, as the queue's {} taken: the tensor from {} is never freed "
          "before this; call FreeTensor",
          queue.shape.buffers == 1 ? "one buffer is" : fmt::format("{} buffers are all", queue.shape.buffers),
          place_of(buffers_[queue.first + queue.next].taker)));
}

void Queues::enqueue(const Call& call, int id, const Local& tensor) {
  Queue& queue = queue_for(call, id);
  // A TBuf's tensor has no slot, and is known by its place.
  const auto buffer =
      tensor.slot >= 0 && tensor.slot < std::ssize(buffers_)
          ? buffers_.begin() + tensor.slot
          : std::ranges::find(buffers_, tensor.begin, [](const Buffer& one) { return one.at.begin; });
  if (buffer == buffers_.end())
    findings_.stop(Mistake::out_of_bounds, call,
                   "the tensor of EnQue has no buffer; it must come from AllocTensor");
  if (queue.shape.depth > 0 && std::ssize(queue.waiting) >= queue.shape.depth) {
    findings_.add(Mistake::buffer_overflow, call, [&] {
      return fmt::format("EnQue finds the queue full: its depth is {}; DeQue first, or declare it deeper",
                         queue.shape.depth);
    });
  }
  buffer->time = end_of(queue.shape.producer);
  queue.waiting.push_back(buffer->at.slot);
}

Local Queues::dequeue(const Call& call, int id) {
  Queue& queue = queue_for(call, id);
  if (queue.waiting.empty())
    findings_.stop(Mistake::hang, call,
                   "DeQue would wait for ever, as the queue is empty; an EnQue must come before it");
  const Buffer& buffer = buffers_[queue.waiting.front()];
  queue.waiting.erase(queue.waiting.begin());
  hold(queue.shape.consumer, buffer.time);
  return buffer.at;
}

void Queues::release(const Local& tensor) {
  if (tensor.slot < 0 || tensor.slot >= std::ssize(buffers_)) return;
  Buffer& buffer = buffers_[tensor.slot];
  Queue& queue = queues_[buffer.queue];
  if (queue.shape.plain) return;
  buffer.taken = false;
  buffer.time = end_of(queue.shape.consumer);
  std::erase(queue.waiting, tensor.slot);
}

device::QueueState Queues::state(int id) const {
  if (id < 0 || id >= std::ssize(queues_)) return {};
  const Queue& queue = queues_[id];
  const std::span<const Buffer> own = std::span(buffers_).subspan(queue.first, queue.shape.buffers);
  return {static_cast<int>(queue.waiting.size()),
          static_cast<int>(std::ranges::count(own, false, &Buffer::taken))};
}

void Queues::set_flag(Pipe from, Pipe to, int event) {
  Flag& flag = flags_[{from, to, event}];
  flag.time = end_of(from);
  flag.stalls = stalls_of(from);
  if (flag.unmatched_sets++ >= 0) return;
  if (flag.stalls.contains(&flag) || stalls_of(Pipe::scalar).contains(&flag))
    findings_.stop(
        Mistake::hang, flag.waiter,
        "WaitFlag would wait for ever, as its SetFlag comes later and is held up by it; set the flag "
        "once before the first wait");
  for (Stalls& stalls : stalls_) stalls.erase(&flag);
  for (auto& entry : flags_) entry.second.stalls.erase(&flag);
  hold(to, flag.time);
}

void Queues::wait_flag(const Call& call, Pipe from, Pipe to, int event) {
  Flag& flag = flags_[{from, to, event}];
  if (flag.unmatched_sets == 0) flag.waiter = call;
  if (flag.unmatched_sets-- > 0) {
    stalls_of(to).merge(flag.stalls);
  } else {
    stalls_of(to).insert(&flag);
  }
  hold(to, flag.time);
}

}  // namespace ulplab::ascendc
