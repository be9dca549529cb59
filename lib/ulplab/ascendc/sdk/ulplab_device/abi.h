// What an operator asks of the simulated core. This file alone is compiled into both.
#pragma once

#include <cstdint>

namespace ulplab::device {

inline constexpr int kBlockBytes = 32;
inline constexpr int kRepeatBytes = 256;

// clang-format off
enum class Element : uint8_t {
  fp16, bf16, fp32, fp64, i8, u8, i16, u16, i32, u32, i64, u64, boolean, e4m3, e5m2, hif8, i4, other,
};
// clang-format on

// Two of i4 share a byte.
inline constexpr int kElementSizes[] = {2, 2, 4, 8, 1, 1, 2, 2, 4, 4, 8, 8, 1, 1, 1, 1, 1, 1};

constexpr int size_of(Element type) { return kElementSizes[static_cast<int>(type)]; }

// As a default argument, the place of the call.
struct Site {
  struct Here {};
  Site(Here /*tag*/ = {}, const char* path = __builtin_FILE(), int number = __builtin_LINE())
      : file(path), line(number) {}

  const char* file;
  int line;
};

struct Call {
  const char* name = nullptr;
  Site site{{}, "", 0};
};

// A core's memories. The last two are ulplab's own: they hold the vector registers, and the values within a
// library function.
enum class Space : uint8_t { buffer, l1, l0a, l0b, l0c, bias, registers, scratch };
inline constexpr int kSpaces = 8;

// An address in one of those, with the ends of the allocation that it was derived from.
struct Local {
  int64_t offset = 0;
  int64_t begin = -1;  // negative for a tensor that was never given memory
  int64_t end = -1;
  int32_t slot = -1;  // of a queue's buffer
  Space space = Space::buffer;

  Local operator+(int64_t bytes) const { return {offset + bytes, begin, end, slot, space}; }
};

// A tensor with its strides, which count 32-byte blocks, or a scalar.
struct Operand {
  Local at{};
  Element type = Element::other;
  uint32_t block_stride = 1;
  uint32_t repeat_stride = 8;
  bool is_scalar = false;
  uint32_t bits = 0;
};

// The elements that a call works on: the first `count`, or else those of the mask in each repeat.
struct Extent {
  int64_t count = -1;
  bool packed = false;  // the count form, which has no strides
  int64_t repeats = 0;
  uint64_t mask[2] = {0, 0};
  uint64_t mask_count = 0;  // where the mask was given as a number of elements
  bool unset = false;       // a count form that does not set the mask, which is not counting
};

// clang-format off
enum class Opcode : uint8_t {
  add, sub, mul, div, max, min, bit_and, bit_or, add_relu, sub_relu,
  adds, muls, maxs, mins, leaky_relu, shift_left, shift_right,
  abs, exp, ln, sqrt, rsqrt, reciprocal, relu, bit_not,
  axpy, mul_add_dst, fused_mul_add, fused_mul_add_relu,
  cast, duplicate, copy, compare, compares, select, gather,
  reduce_sum, reduce_max, reduce_min,
  bit_xor, neg, truncate, mmad,
  library,  // the function that the call names
};
// clang-format on

// The values of RoundMode, CMPMODE, SELMODE and ReduceOrder.
enum class CastMode : uint8_t { none, rint, floor, ceil, round, trunc, odd, hybrid };
enum class Comparison : uint8_t { lt, gt, eq, le, ge, ne };
enum class SelectMode : uint8_t { same_mask, scalar, tensor };
enum class Order : uint8_t { value_index, index_value, value, index };

// A shift's mode is its count, plus this if it rounds.
inline constexpr int kRoundingShift = 128;

// The mode of Div, Sqrt, Exp, Ln, Reciprocal and Rsqrt is a sum of these.
inline constexpr int kKeepsSubnormals = 1;
inline constexpr int kCorrectlyRounded = 2;

// A Cast's mode may have one of these added: a float result saturates, or an integer keeps its low bits.
inline constexpr int kSaturatingCast = 16;
inline constexpr int kWrappingCast = 32;

// The mode of Gelu and its kin is a sum of these.
inline constexpr int kHighPrecision = 1;
inline constexpr int kHighPerformance = 2;

// dst = opcode(a, b), element by element. An operand that is not used has the type `other`.
struct Vector {
  Opcode opcode;
  int mode;
  Operand dst;
  Operand a;
  Operand b;
  Extent extent;
  Operand c{};  // of a library function
};

// How often a move repeats, and the bytes by which each side goes on.
struct Steps {
  int64_t count = 1;
  int64_t dst = 0;
  int64_t src = 0;
};

// Pieces of `bytes` each, from one of a core's memories to another.
struct Move {
  Local dst;
  Local src;
  Element type;
  int64_t bytes;
  Steps inner{};
  Steps outer{};
  int alignment = 1;       // that both starts must have
  int64_t charged = 0;     // the bytes whose copy it costs
  bool overreads = false;  // a register is loaded whole, so it may pass the memory's end
};

// c = a b, plus what c holds or a row of biases, in the layouts of the matrix unit.
struct Product {
  Operand c;
  Operand a;
  Operand b;
  Operand bias;
  int64_t m;
  int64_t n;
  int64_t k;
  bool accumulates;
  bool vector;        // a is one plain row
  bool aligns_depth;  // the lines of a float a are padded to 16 elements, and not to 8
};

// What is reduced to each result.
enum class Group : uint8_t { all, repeat, block, pair };

struct Reduction {
  Opcode opcode;
  Group group;
  Order order;
  Operand dst;  // its repeat_stride counts the results of one repeat
  Operand src;
  Extent extent;
  Local work;  // where the group is all
};

// Rows of bytes. In the Unified Buffer each row starts on a block.
struct Transfer {
  Element type = Element::other;
  int64_t rows = 1;
  int64_t row_bytes = 0;
  int64_t src_gap = 0;  // bytes between one row and the next
  int64_t dst_gap = 0;
  int64_t dropped_bytes = 0;  // asked for, and lost by rounding down to blocks
  bool padded = false;        // DataCopyPad
  int left_bytes = 0;
  int right_bytes = 0;
  bool has_pad_value = false;
  uint64_t pad_value = 0;
  bool adds = false;       // an atomic copy out
  bool of_matrix = false;  // to or from fractals: any number of rows, of any length, on every chip
};

enum class Pipe : uint8_t { scalar, copy_in, vector, copy_out, load, matrix, fixpipe, all };

struct QueueShape {
  Pipe producer;
  Pipe consumer;
  int depth;  // 0 for no limit
  int64_t offset;
  int64_t buffers;
  int64_t bytes;     // of each
  bool plain;        // a TBuf, which need not be freed
  int64_t pool_end;  // negative where it is taken from no TBufPool
  Space space;
  int position;
};

struct QueueState {
  int enqueued = 0;
  int idle = 0;
};

// What a call needs of the chip: that its target does not list it as missing, or that it has the calls that
// came with the register API, or that API itself.
enum class Need : uint8_t { listed, newer, registers };

class Core {
 public:
  virtual int64_t block_index() = 0;
  virtual int64_t block_count() = 0;
  virtual bool tiling_key_is(uint64_t key) = 0;
  virtual uint8_t* workspace() = 0;
  virtual int64_t buffer_bytes() = 0;
  [[noreturn]] virtual void stop(const Call& call, const char* cause) = 0;
  virtual void overfill(const Call& call, const char* cause) = 0;
  // Reports a mistake, and returns false, if the chip lacks what is named.
  virtual bool has(const Call& call, const char* what, Need need = Need::listed) = 0;
  // Later calls go to this pipeline, where vector calls cost nothing. Pipe::all ends that.
  virtual void divert(Pipe pipe) = 0;

  virtual int make_queue(const Call& call, const QueueShape& shape) = 0;
  virtual Local allocate(const Call& call, int queue) = 0;
  virtual void enqueue(const Call& call, int queue, const Local& tensor) = 0;
  virtual Local dequeue(const Call& call, int queue) = 0;
  virtual void release(const Call& call, const Local& tensor) = 0;
  virtual QueueState queue_state(int queue) = 0;

  virtual void set_flag(const Call& call, Pipe from, Pipe to, int event) = 0;
  virtual void wait_flag(const Call& call, Pipe from, Pipe to, int event) = 0;
  virtual void barrier(const Call& call) = 0;
  virtual void sync_blocks(const Call& call) = 0;

  virtual void declare_global(const void* address, Element type, int64_t bytes) = 0;
  virtual void copy_in(const Call& call, const Local& dst, const void* src, const Transfer& transfer) = 0;
  virtual void copy_out(const Call& call, void* dst, const Local& src, const Transfer& transfer) = 0;
  virtual void copy_local(const Call& call, const Local& dst, const Local& src, const Transfer& transfer) = 0;

  virtual void get_local(const Call& call, const Local& at, Element type, void* value) = 0;
  virtual void set_local(const Call& call, const Local& at, Element type, const void* value) = 0;
  virtual void get_global(const Call& call, const void* at, Element type, void* value) = 0;
  virtual void set_global(const Call& call, void* at, Element type, const void* value) = 0;
  // These bytes, to read and write unchecked.
  virtual void* expose(const Call& call, const Local& at, int64_t bytes) = 0;
  // The same with no effect on what is known of them, nor on time; and the way back from such a pointer.
  virtual uint8_t* pointer_to(const Call& call, const Local& at, int64_t bytes) = 0;
  virtual Local address_of(const Call& call, const void* pointer) = 0;

  virtual void compute(const Call& call, const Vector& vector) = 0;
  virtual void compare(const Call& call, const Vector& vector) = 0;
  virtual void select(const Call& call, const Vector& vector, const Local& mask) = 0;
  virtual void gather(const Call& call, const Vector& vector) = 0;  // a is the table, b the offsets
  virtual void broadcast(const Call& call, const Vector& vector) = 0;
  virtual void reduce(const Call& call, const Reduction& reduction) = 0;
  virtual void move(const Call& call, const Move& move) = 0;
  virtual void multiply(const Call& call, const Product& product) = 0;

  // The mask register. In Select it stands for a scalar source, or else for the mask, which is then not used.
  virtual void compare_to_register(const Call& call, const Vector& vector) = 0;
  virtual void load_register(const Call& call, const Local& from) = 0;
  virtual void store_register(const Call& call, const Local& to) = 0;
  virtual void select_by_register(const Call& call, const Vector& vector, const Local& mask) = 0;

 protected:
  ~Core() = default;
};

// Is told the layout of a tiling struct, or of another argument that is passed by value.
class Describer {
 public:
  virtual void value(int argument, const void* defaults, int64_t bytes) = 0;
  virtual void field(const char* name, int64_t offset, Element type, int64_t count) = 0;

 protected:
  ~Describer() = default;
};

// What a compiled operator exports, under the name ulplab_entry. An argument is a pointer into global memory,
// or to a value.
struct Entry {
  void (*describe)(Describer& describer);
  void (*run_block)(Core& core, void* const* arguments);
};

}  // namespace ulplab::device
