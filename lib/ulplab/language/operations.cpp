#include "ulplab/language/operations.h"

#include <array>

namespace ulplab {
namespace {

constexpr auto kSignatures = std::to_array<Signature>({
    {"+", Op::add, 2},
    {"-", Op::sub, 2},
    {"*", Op::mul, 2},
    {"/", Op::div, 2},
    {"abs", Op::abs, 1, "abs(x)"},
    {"min", Op::min, 2, "min(a, b)"},
    {"max", Op::max, 2, "max(a, b)"},
    {"mad", Op::mad, 3, "mad(a, b, c)"},
    {"poly", Op::mad, Signature::kAny, "poly(x, c0, c1, ...)"},
    {"rec", Op::rec, 1, "rec(x) or rec(x, 6x7)", true},
    {"rsq", Op::rsq, 1, "rsq(x) or rsq(x, 6x7)", true},
    {"newton", Op::newton, 2, "newton(a, y)"},
    {"sqrt", Op::sqrt, 1, "sqrt(x)"},
    {"exp", Op::exp, 1, "exp(x)"},
    {"ln", Op::ln, 1, "ln(x)"},
    {"fp16", Op::cast, 1, "fp16(x) or fp16(x, trunc)", true},
    {"bf16", Op::cast, 1, "bf16(x) or bf16(x, trunc)", true},
    {"fp32", Op::cast, 1, "fp32(x) or fp32(i, trunc)", true},
    {"i16", Op::cast, 1, "i16(x) or i16(x, trunc)", true},
    {"i32", Op::cast, 1, "i32(x) or i32(x, trunc)", true},
    {"rint", Op::integral, 1, "rint(x) or rint(x, ceil)", true},
    {"floor", Op::integral, 1, "floor(x)"},
    {"bits", Op::bitcast, 1, "bits(x)"},
    {"from_bits", Op::bitcast, 1, "from_bits(i) or from_bits(i, bf16)", true},
    {"&", Op::bit_and, 2},
    {"|", Op::bit_or, 2},
    {"<<", Op::shl, 2},
    {">>", Op::sar, 2},
    {"shr", Op::shr, 2, "shr(i, count)"},
    {"<", Op::lt, 2},
    {"<=", Op::le, 2},
    {">", Op::lt, 2},
    {">=", Op::le, 2},
    {"==", Op::eq, 2},
    {"!=", Op::ne, 2},
    {"select", Op::select, 3, "select(condition, a, b)"},
    {"lookup", Op::lookup, Signature::kAny, "lookup(i, v0, v1, ...)"},
});

}  // namespace

std::span<const Signature> signatures() { return kSignatures; }

}  // namespace ulplab
