#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ulplab/lower/lower.h"
#include "ulplab/number/operands.h"

namespace ulplab::exec {

using ir::Op;

// How the host runs a lowered program: a list of micro-ops of an accumulator machine.
//
// The accumulator is as many vector registers as the host can spare, so a chain of operations never leaves
// them, and only values that are needed later are stored. Every lane is 32 bits. Between operations a
// 16-bit float is held as the fp32 of the same value, and an i16 is sign-extended.

// Lanes in a slot, and the most that the machine runs at a time.
inline constexpr size_t kBlockLanes = 512;

// `acc` is the accumulator, and p and q are the micro-op's arguments.
enum class Code : uint8_t {
  // clang-format off
  load,                                // nothing but the micro-op's own load and store
  add, sub, mul, div, sqrt, square, min, max,
  sub_from, div_into,                  // p - acc, and p / acc
  at_most, at_least,                   // min and max, where p is a constant other than zero and NaN
  mad, neg_mad,                        // acc*p + q and -acc*p + q, fused
  mad_onto, neg_mad_onto,              // p*q + acc and -p*q + acc, fused
  mul_add, neg_mul_add, mul_add_onto, neg_mul_add_onto,  // the same four, with the product rounded
  mad_twice, mul_add_twice,            // two steps of Horner's rule: (acc*p + q)*p + r, for constant q and r
  int_add, int_sub, int_sub_from, int_mul, int_min, int_max,
  bit_and, bit_or, bit_xor, shl, sar, shr,
  lt, le, gt, ge, eq, int_lt, int_gt, int_eq,
  select, select_if, select_unless,    // acc ? p : q, p ? acc : q, and p ? q : acc
  int_to_float, round_fp16, round_bf16,
  quiet,                               // NaN becomes the constant p
  flush,                               // a magnitude below the constant p becomes zero
  pack_fp16, unpack_fp16,              // of a value that fp16 holds
  // clang-format on
};

struct Argument {
  int slot = -1;  // or, if negative, the constant below
  Bits constant = 0;
};

struct MicroOp {
  Code code = Code::load;
  int load = -1;   // the slot that the accumulator is loaded from first
  int store = -1;  // the slot that it is stored to afterwards
  Argument p{};
  Argument q{};
  Bits r = 0;
};

// An operation that works from slots to a slot.
struct BlockOp {
  enum class Kind : uint8_t {
    through_double,  // on held values: anything that needs more precision or another rounding
    estimate,        // on bit patterns
    lookup,
    tensix,  // a sum, a product or a multiply-add of Tenstorrent's, on bit patterns
    scalar,  // on bit patterns, by the scalar semantics
  };

  Kind kind = Kind::scalar;
  ir::Semantics semantics;
  std::vector<Bits> table{};  // for an estimate: the result in each cell of [1, 2), and for rsq of [2, 4)
};

struct Stage {
  std::vector<MicroOp> micro_ops;
  std::shared_ptr<const BlockOp> block_op{};  // after the micro-ops, on these slots
  std::array<int, 3> operands{-1, -1, -1};
  int result = -1;
};

// The first slots are the inputs, and the next is the result.
struct MachineCode {
  static constexpr int kResultSlot = kMostOperands;

  std::vector<Stage> stages;
  std::vector<std::pair<int, Bits>> filled;  // slots that hold a constant
  int slots = kResultSlot + 1;
};

struct Host {
  bool fused_multiply_add = false;
  bool mpfr_only = false;  // for Exp and Ln
};

// These run over at least `lanes` of each slot's kBlockLanes lanes, with the host's best instructions.
// `lanes` is a multiple of kWidestVector, and if it is that many, they touch no more. The result of a block
// operation is none of its operands.
void run_micro_ops(std::span<const MicroOp> micro_ops, Bits* const* slots, size_t lanes);
void run_block_op(const BlockOp& block_op, std::array<const Bits*, 3> operands, Bits* result, size_t lanes);
void run_tensix(const ir::Semantics& s, const Bits* a, const Bits* b, const Bits* c, Bits* result,
                size_t lanes);

// Whether those instructions have a fused multiply-add.
bool host_fuses();

}  // namespace ulplab::exec
