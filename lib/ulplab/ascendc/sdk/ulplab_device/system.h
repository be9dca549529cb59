// The language's own words, blocks, synchronisation and debugging.
#pragma once

#include "constants.h"
#include "scalars.h"

// ulplab defines this as a word that it can find the entry points by.
#ifndef __global__
#define __global__
#endif
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __cube__
#define __schedmode__(...)
#define __mix__(...)
#define __gm__
#define __ubuf__
#define __cbuf__
#define __local_mem__
#define __BLOCK_LOCAL__
#define __forceinline__
#define __noinline__
#define GM_ADDR __gm__ uint8_t*

// Launch code stands behind these.
#ifndef __CCE_KT_TEST__
#define __CCE_KT_TEST__ 1
#endif
#ifndef ASCENDC_CPU_DEBUG
#define ASCENDC_CPU_DEBUG 1
#endif

// As in a release build for the device, these are empty.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
#define ascendc_assert(...)
#undef assert
#define assert(...)
#define KERNEL_TASK_TYPE_DEFAULT(...)
#define KERNEL_TASK_TYPE(...)

#define likely(condition) (condition)
#define unlikely(condition) (condition)
#define ASCEND_IS_AIV (!ULPLAB_MULTIPLIES)
#define ASCEND_IS_AIC (ULPLAB_MULTIPLIES)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR 0
#endif
#define TILING_KEY_IS(key) (::ulplab::device::core().tiling_key_is(key))

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// From the C library, whose headers would bring in names that operators may use for their own.
extern "C" int printf(const char*, ...);
extern "C" void exit(int) noexcept;

namespace AscendC {
class TPipe;
}

namespace ulplab::device {

struct CopyLoops {
  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

// What a block sets for its later calls.
struct Registers {
  Core* core = nullptr;
  AscendC::TPipe* pipe = nullptr;
  uint64_t mask[2] = {~0ULL, ~0ULL};
  uint64_t mask_number = 0;  // the last mask that was set as one number
  bool counts = false;       // the mask is a count of elements
  bool atomic_add = false;
  bool has_pad_value = false;
  uint64_t pad_value = 0;
  CopyLoops copy_loops[2] = {{1, 1}, {1, 1}};  // out and in
  float dequantise_scale = 1;
  uint64_t control = 1ULL << 60 | 1ULL << 48;
  Operand last_sum{};  // where ReduceSum has put its result

  // ulplab's own: see scratch.h and registers.h.
  int64_t scratch_top = 0;
  Pipe diverted = Pipe::all;
  uint64_t taken[8] = {};
  uint64_t comparisons = 0;
  bool has_loaded = false;
};

inline Registers registers;
inline bool has_register_code = false;

inline bool control_bit(int bit) { return (registers.control >> bit & 1) != 0; }

inline Core& core() {
  if (registers.core == nullptr) {
    printf("An Ascend C operator runs only inside ulplab: give its file to ulplab measure or run.\n");
    exit(2);
  }
  return *registers.core;
}

constexpr Pipe pipe_of(pipe_t pipe) {
  constexpr Pipe kByPipe[] = {Pipe::scalar,  Pipe::vector,   Pipe::matrix, Pipe::load,
                              Pipe::copy_in, Pipe::copy_out, Pipe::scalar, Pipe::fixpipe};
  return kByPipe[pipe];
}

// Sets the first fields of a struct of parameters.
template <int kFields, class... Numbers>
void fill_in(int64_t* const (&fields)[kFields], Numbers... numbers) {
  static_assert(sizeof...(Numbers) <= kFields, "ulplab does not have this form of the parameters");
  int next = 0;
  ((*fields[next++] = static_cast<int64_t>(numbers)), ...);
}

}  // namespace ulplab::device

inline void set_flag(pipe_t from, pipe_t to, int event, ulplab::device::Site site = {}) {
  using namespace ulplab::device;
  core().set_flag({"SetFlag", site}, pipe_of(from), pipe_of(to), event);
}

inline void wait_flag(pipe_t from, pipe_t to, int event, ulplab::device::Site site = {}) {
  using namespace ulplab::device;
  core().wait_flag({"WaitFlag", site}, pipe_of(from), pipe_of(to), event);
}

// Each pipeline runs in order already.
inline void pipe_barrier(pipe_t pipe, ulplab::device::Site site = {}) {
  if (pipe == PIPE_ALL) ulplab::device::core().barrier({"PipeBarrier", site});
}

inline int64_t get_block_idx() { return ulplab::device::core().block_index(); }
inline int64_t get_block_num() { return ulplab::device::core().block_count(); }

// Set as each block starts.
inline int64_t block_idx;
inline int64_t block_num;

namespace AscendC {

// Operators see this name too, so it is one that they would not choose.
namespace dev_ = ::ulplab::device;

inline int64_t GetBlockIdx() { return get_block_idx(); }
inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRation() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
// The scalar unit takes no time here.
inline int64_t GetSystemCycle() { return 0; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// No part of the workspace is the system's.
inline uint8_t* GetSysWorkSpacePtr() { return dev_::core().workspace(); }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkSpace(uint8_t*) {}
inline void SetSysWorkspaceForce(uint8_t*) {}
inline void InitSocState() {}

// The pipeline that sets the flag, times 8, plus the one that waits.
#define ULPLAB_EVENTS(from)                                                              \
  from##_S = PIPE_##from * 8, from##_V, from##_M, from##_MTE1, from##_MTE2, from##_MTE3, \
  from##_FIX = PIPE_##from * 8 + PIPE_FIX
enum class HardEvent : uint8_t {
  // clang-format off
  ULPLAB_EVENTS(S), ULPLAB_EVENTS(V), ULPLAB_EVENTS(M), ULPLAB_EVENTS(MTE1), ULPLAB_EVENTS(MTE2),
  ULPLAB_EVENTS(MTE3), ULPLAB_EVENTS(FIX),
  // clang-format on
};
using TEventID = int8_t;

template <HardEvent event>
void SetFlag(int32_t eventID, dev_::Site site = {}) {
  set_flag(pipe_t(int(event) / 8), pipe_t(int(event) % 8), eventID, site);
}

template <HardEvent event>
void WaitFlag(int32_t eventID, dev_::Site site = {}) {
  wait_flag(pipe_t(int(event) / 8), pipe_t(int(event) % 8), eventID, site);
}

template <pipe_t pipe>
void PipeBarrier(dev_::Site site = {}) {
  pipe_barrier(pipe, site);
}

template <pipe_t from, pipe_t to>
struct TQueSync {
  void SetFlag(TEventID id, dev_::Site site = {}) { set_flag(from, to, id, site); }
  void WaitFlag(TEventID id, dev_::Site site = {}) { wait_flag(from, to, id, site); }
};

template <bool isAIVOnly = true>
void SyncAll(dev_::Site site = {}) {
  dev_::core().sync_blocks({"SyncAll", site});
}

// There is no cache to model.
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };
enum class CacheRwMode { READ = 1, WRITE, RW };

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_ALL, class Tensor>
void DataCacheCleanAndInvalid(const Tensor&) {}
inline void ICachePreLoad(int64_t) {}

// The scalar unit's accesses are in order already.
enum class MemDsbT { ALL, DDR, UB, SEQ };
template <MemDsbT memory>
void DataSyncBarrier() {}

// A sweep makes thousands of launches, so what an operator prints is dropped.
template <class... Arguments>
void printf(const char*, Arguments&&...) {}
template <class... Arguments>
void PRINTF(const char*, Arguments&&...) {}
template <class... Arguments>
void DumpTensor(Arguments&&...) {}
template <class... Arguments>
void DumpAccChkPoint(Arguments&&...) {}
inline void PrintTimeStamp(uint32_t) {}

inline void Trap(dev_::Site site = {}) { dev_::core().stop({"Trap", site}, "stops the operator"); }

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};
template <class T, class... Listed>
constexpr bool SupportType() {
  return (std::is_same_v<T, Listed> || ...);
}
template <bool condition, class A, class B>
struct Conditional : std::conditional<condition, A, B> {};

using ::int4b_t;

// Of the control register, only bit 60 is simulated: when it is 0, a Cast on registers goes by its SatMode.
template <int8_t first, int8_t last>
int64_t GetCtrlSpr() {
  return dev_::registers.control >> first & ~0ULL >> (63 - last + first);
}
template <int8_t first, int8_t last>
void SetCtrlSpr(int64_t value) {
  dev_::registers.control ^= (GetCtrlSpr<first, last>() ^ (value & ~0ULL >> (63 - last + first))) << first;
}

template <int8_t first, int8_t last>
void ResetCtrlSpr() {
  SetCtrlSpr<first, last>(dev_::Registers().control >> first);
}

namespace Std {
using namespace ::std;
using dev_::builtins::abs;
using dev_::builtins::max;
using dev_::builtins::min;
using dev_::builtins::sqrt;
}  // namespace Std

// As with min and max, an operator's own function of one of these names is preferred.
template <class A, class B, class... None,
          class = std::enable_if_t<std::is_integral_v<A> && std::is_integral_v<B>>>
constexpr auto DivCeil(A a, B b, None...) {
  return (a + b - 1) / b;
}
template <class A, class B, class... None>
constexpr auto CeilDivision(A a, B b, None...) -> decltype(DivCeil(a, b)) {
  return DivCeil(a, b);
}
template <class A, class B, class... None>
constexpr auto Ceil(A a, B b, None...) -> decltype(DivCeil(a, b)) {
  return DivCeil(a, b);
}
template <class A, class B, class... None>
constexpr auto AlignUp(A a, B b, None...) -> decltype(DivCeil(a, b)) {
  return DivCeil(a, b) * b;
}

}  // namespace AscendC

// The namespace's first name.
namespace tik2 = AscendC;

using AscendC::g_coreType;
using AscendC::GetSysWorkSpacePtr;
using AscendC::PRINTF;
