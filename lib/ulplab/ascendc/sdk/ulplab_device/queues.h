// TPipe, which hands out the Unified Buffer, and the queues and buffers that it gives it to.
#pragma once

#include "tensors.h"

namespace AscendC {

template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  TQueBind() {}

  template <class T>
  LocalTensor<T> AllocTensor(dev_::Site site = {}) {
    return tensor<T>(dev_::core().allocate({"AllocTensor", site}, id_));
  }
  template <class T>
  void AllocTensor(LocalTensor<T>& result, dev_::Site site = {}) {
    result = AllocTensor<T>(site);
  }

  template <class T>
  bool EnQue(const LocalTensor<T>& given, dev_::Site site = {}) {
    dev_::core().enqueue({"EnQue", site}, id_, given.at());
    return true;
  }
  template <TPosition, TPosition, class T>
  bool EnQue(const LocalTensor<T>& given, dev_::Site site = {}) {
    return EnQue(given, site);
  }

  template <class T>
  LocalTensor<T> DeQue(dev_::Site site = {}) {
    return tensor<T>(dev_::core().dequeue({"DeQue", site}, id_));
  }
  // With no type, it only waits.
  void DeQue(dev_::Site site = {}) { DeQue<uint8_t>(site); }
  template <TPosition, TPosition, class T>
  LocalTensor<T> DeQue(dev_::Site site = {}) {
    return DeQue<T>(site);
  }
  template <class T>
  void DeQue(LocalTensor<T>& result, dev_::Site site = {}) {
    result = DeQue<T>(site);
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& given, dev_::Site site = {}) {
    dev_::core().release({"FreeTensor", site}, given.at());
  }

  int32_t GetTensorCountInQue() { return dev_::core().queue_state(id_).enqueued; }
  bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
  bool VacantInQue() { return GetTensorCountInQue() < depth; }
  bool HasIdleBuffer() { return dev_::core().queue_state(id_).idle > 0; }
  void FreeAllEvent() {}

  // Takes buffers from the top of its memory on, and moves that past them.
  void reserve(int64_t* tops, int64_t buffers, uint32_t bytes, bool plain, int64_t pool_end,
               dev_::Site site) {
    const int64_t each = AlignUp(int64_t{bytes}, ONE_BLK_SIZE);
    constexpr dev_::Space kSpace = dev_::space_of(kPosition);
    // Who fills a queue in each memory, and who empties it.
    using dev_::Pipe;
    constexpr Pipe kEnds[][2] = {
        {from == TPosition::GM || from == TPosition::VECIN ? Pipe::copy_in : Pipe::vector,
         to == TPosition::GM || to == TPosition::VECOUT ? Pipe::copy_out : Pipe::vector},
        {Pipe::copy_in, Pipe::load},
        {Pipe::load, Pipe::matrix},
        {Pipe::load, Pipe::matrix},
        {Pipe::matrix, Pipe::fixpipe},
        {Pipe::load, Pipe::matrix}};
    int64_t& top = tops[int(kSpace)];
    id_ = dev_::core().make_queue(
        {"InitBuffer", site}, {kEnds[int(kSpace)][0], kEnds[int(kSpace)][1], depth, top, buffers, each, plain,
                               pool_end, kSpace, int(kPosition)});
    first_ = {top, top, top + each, -1, kSpace};
    top += buffers * each;
  }

 protected:
  static constexpr TPosition kPosition = from == TPosition::GM ? to : from;

  template <class T>
  LocalTensor<T> tensor(const dev_::Local& at) const {
    return {at, at.end - at.offset, kPosition};
  }

  int id_ = -1;
  dev_::Local first_;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position, position, depth, mask> {};

template <TPosition position = TPosition::LCM>
class TBuf : public TQueBind<position, position, 0, 0> {
 public:
  template <class T>
  LocalTensor<T> Get() const {
    return this->template tensor<T>(this->first_);
  }
  template <class T>
  LocalTensor<T> Get(uint32_t count) const {
    return GetWithOffset<T>(count, 0);
  }
  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset) const {
    LocalTensor<T> part = Get<uint8_t>()[byteOffset].template ReinterpretCast<T>();
    part.SetSize(count);
    return part;
  }
};

}  // namespace AscendC

namespace ulplab::device {

// Hands out the buffer from `base_` on.
class Reserver {
 public:
  explicit Reserver(int64_t most_buffers) : most_(most_buffers) {}

  template <class Queue>
  bool InitBuffer(Queue& queue, uint8_t buffers, uint32_t bytes, Site site = {}) {
    queue.reserve(tops_, buffers, bytes, false, end_, site);
    return count(buffers, site);
  }
  template <AscendC::TPosition position>
  bool InitBuffer(AscendC::TBuf<position>& buffer, uint32_t bytes, Site site = {}) {
    buffer.reserve(tops_, 1, bytes, true, end_, site);
    return count(1, site);
  }

  bool InitBufPool(Reserver& pool, uint32_t bytes, Site site = {}) {
    pool.place(top(), bytes);
    AscendC::TBuf<>().reserve(tops_, 1, bytes, true, end_, site);
    return true;
  }
  bool InitBufPool(Reserver& pool, uint32_t bytes, const Reserver& shared) {
    pool.place(shared.base_, bytes);
    if (shared.end_ >= 0 && shared.end_ < pool.end_) pool.end_ = shared.end_;
    return true;
  }

  void Reset() {
    for (int64_t& top : tops_) top = 0;
    tops_[0] = base_;
    buffers_ = 0;
  }
  int64_t top() const { return tops_[0]; }

 private:
  bool count(int64_t buffers, Site site) {
    if (buffers_ <= most_ && buffers_ + buffers > most_)
      core().overfill({"InitBuffer", site},
                      end_ < 0
                          ? "makes more than the 64 buffers that a kernel may have"
                          : "makes more buffers than the bufIDSize of its TBufPool, which is 4 by default");
    buffers_ += buffers;
    return true;
  }

  void place(int64_t base, int64_t bytes) {
    base_ = base;
    Reset();
    end_ = base + AscendC::AlignUp(bytes, kBlockBytes);
  }

  int64_t base_ = 0;
  int64_t tops_[kSpaces] = {};
  int64_t end_ = -1;
  int64_t buffers_ = 0;
  int64_t most_;
};

}  // namespace ulplab::device

namespace AscendC {

template <TPosition position, uint32_t bufIDSize = 4>
struct TBufPool : dev_::Reserver {
  TBufPool() : Reserver(bufIDSize) {}
};

class TPipe : public dev_::Reserver {
 public:
  TPipe() : Reserver(64) { Init(); }

  void Init() {
    dev_::registers.pipe = this;
    Reset();
  }
  void Destroy() {}

  // An id is the lowest that is not taken.
  TEventID FetchEventID(HardEvent event) { return __builtin_ctz(~uint32_t{taken_[int(event)]}); }
  template <HardEvent event>
  TEventID FetchEventID() {
    return FetchEventID(event);
  }
  template <HardEvent event>
  TEventID AllocEventID() {
    const TEventID id = FetchEventID(event);
    taken_[int(event)] |= 1 << id;
    return id;
  }
  template <HardEvent event>
  void ReleaseEventID(TEventID id) {
    taken_[int(event)] &= ~(1 << id);
  }

 private:
  uint8_t taken_[64] = {};
};

// All the buffer that is left.
template <class T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& result) {
  const int64_t top = dev_::registers.pipe != nullptr ? dev_::registers.pipe->top() : 0;
  const int64_t left = dev_::core().buffer_bytes() - top;
  result = LocalTensor<T>(position, top, left > 0 ? left / sizeof(T) : 0);
  return left > 0;
}

enum class Hardware { GM, UB, L1, L0A, L0B, L0C, BIAS };

template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
 public:
  uint32_t GetCurAddr() const { return top_; }

  template <TPosition position, class T>
  LocalTensor<T> Alloc(uint32_t count) {
    const LocalTensor<T> result(position, top_, count);
    top_ += dev_::bytes_of<T>(count);
    return result;
  }
  template <TPosition position, class T, uint32_t count>
  LocalTensor<T> Alloc() {
    return Alloc<position, T>(count);
  }
  template <class T>
  LocalTensor<T> Alloc(uint32_t count) {
    using At = TPosition;
    constexpr At kPositions[] = {At::GM, At::VECCALC, At::A1, At::A2, At::B2, At::CO1, At::C2};
    return Alloc<kPositions[int(memory)], T>(count);
  }
  template <class T, uint32_t count>
  LocalTensor<T> Alloc() {
    return Alloc<T>(count);
  }

 private:
  uint32_t top_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return ulplab::device::registers.pipe; }

namespace AscendC {
using ::GetTPipePtr;
}
