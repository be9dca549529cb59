// Each call, against a model in plain C++. A test is one operator, and each of its cases one block.

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "ascendc/core_rig.h"
#include "ulplab/ascendc/core/element.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {
namespace {

using ascendc::Element;
using enum Element;

constexpr int kTensorBytes = 4096;

constexpr std::string_view kFrame = R"(#include "kernel_operator.h"
using namespace AscendC;
#define CASE(number, To, From, ...) \
  case number: [&](LocalTensor<To> d, LocalTensor<From> a, LocalTensor<From> b) {{ \
    using T = From; \
    GlobalTensor<T> g; \
    g.SetGlobalBuffer((T*)in.GetPhyAddr(1024)); \
    __VA_ARGS__; \
  }}(held[0].Get<To>(), held[1].Get<From>(), held[2].Get<From>()); break;
extern "C" __global__ __aicore__ void cases(GM_ADDR x, GM_ADDR z) {{
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((float*)x + 3072 * GetBlockIdx());
  out.SetGlobalBuffer((float*)z + 3072 * GetBlockIdx());
  TPipe pipe;
  TBuf<> held[4];
  for (auto& one : held) pipe.InitBuffer(one, 4096);
  LocalTensor<uint8_t> m = held[3].Get<uint8_t>();
  for (int i = 0; i < 3; ++i) DataCopy(held[i].Get<float>(), in[1024 * i], 1024);
  switch (GetBlockIdx()) {{
{}  }}
  for (int i = 0; i < 3; ++i) DataCopy(out[1024 * i], held[i].Get<float>(), 1024);
}})";

struct Tensor {
  Element type;
  std::string bytes = std::string(kTensorBytes, '\0');

  int size() const { return size_of(type); }
  bool is_signed() const { return type == i8 || type == i16 || type == i32; }

  uint32_t bits(int i) const {
    uint32_t word = 0;
    std::memcpy(&word, &bytes.at(i * size()), size());
    return word;
  }
  void set_bits(int i, uint32_t word) { std::memcpy(&bytes.at(i * size()), &word, size()); }

  double operator[](int i) const {
    if (const auto dtype = ascendc::dtype_of(type)) return format_of(*dtype).to_double(bits(i));
    const double span = std::ldexp(1, 8 * size());
    return is_signed() && bits(i) >= span / 2 ? bits(i) - span : bits(i);
  }
  // An integer wraps.
  void set(int i, double value, Rounding mode = Rounding::rint) {
    const auto dtype = ascendc::dtype_of(type);
    set_bits(i, dtype ? round_to(format_of(*dtype), value, mode) : static_cast<int64_t>(value));
  }
  double rounded(double value) const {
    Tensor one{type, "....."};
    one.set(0, value);
    return one[0];
  }
};

// The destination and the two sources. In the operator, `m` is scratch and `g` the global copy of `a`.
struct Tensors {
  Tensor d;
  Tensor a;
  Tensor b;
};

struct CallCase {
  Element to;
  Element from;
  std::string code;
  std::function<void(Tensors&)> model;
};

// Quarters from -8 to 8 but not 0, so that ties and equal pairs are common, or any value of that size.
Tensor seeded(Element type, std::mt19937& random) {
  Tensor tensor{type};
  for (int i = 0; i < kTensorBytes / tensor.size(); ++i) {
    const double size = random() % 2 == 0 ? (1 + random() % 32) / 4.0 : (1 + random() % 80000) / 10007.0;
    if (ascendc::dtype_of(type)) {
      tensor.set(i, random() % 2 == 0 ? size : -size);
    } else {
      tensor.set(i, static_cast<int32_t>(random()) >> (random() % 4 == 0 ? 29 : type == i32 ? 8 : 0));
    }
  }
  return tensor;
}

class CoreCalls : public CoreTest {
 protected:
  void add(Element to, Element from, std::string code, std::function<void(Tensors&)> model) {
    cases_.push_back({to, from, std::move(code), std::move(model)});
  }
  void add(Element type, std::string code, std::function<void(Tensors&)> model) {
    add(type, type, std::move(code), std::move(model));
  }

  // Gives what ulplab says on stderr.
  std::string run_cases(const std::string& target = "ascend-910b") {
    std::mt19937 random(6);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    std::string text;
    std::string input;
    std::vector<Tensors> wanted;
    for (const CallCase& one : cases_) {
      text += fmt::format("CASE({}, {}, {}, {})\n", wanted.size(), ascendc::name_of(one.to),
                          ascendc::name_of(one.from), one.code);
      wanted.push_back({seeded(one.to, random), seeded(one.from, random), seeded(one.from, random)});
      input += wanted.back().d.bytes + wanted.back().a.bytes + wanted.back().b.bytes;
      one.model(wanted.back());
    }
    const Outcome outcome = run_ulplab(
        {"run", folder.write("cases.cpp", fmt::format(kFrame, text)), "--dtype", "fp32", "--target", target,
         "--blocks", std::to_string(cases_.size()), "--length", std::to_string(input.size() / 4), "--input",
         folder.write("x.bin", input), "--output", folder.path("z.bin")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    if (outcome.status != 0) return outcome.err;
    const std::string output = contents_of(folder.path("z.bin"));
    size_t at = 0;
    for (size_t i = 0; i < wanted.size(); ++i) {
      for (const Tensor* want : {&wanted[i].d, &wanted[i].a, &wanted[i].b}) {
        const Tensor got{want->type, output.substr(at, kTensorBytes)};
        at += kTensorBytes;
        if (got.bytes == want->bytes) continue;
        const int k = (std::ranges::mismatch(got.bytes, want->bytes).in1 - got.bytes.begin()) / got.size();
        ADD_FAILURE() << fmt::format("{} from {}: element {} is {}, not {}", cases_[i].code,
                                     ascendc::name_of(cases_[i].from), k, got[k], (*want)[k]);
      }
    }
    return outcome.err;
  }

 private:
  std::vector<CallCase> cases_;
};

// The mask and the repeats of a call, and the block and repeat strides of d, a and b.
struct Form {
  std::array<uint64_t, 2> mask;
  int repeats;
  std::array<int, 3> block{1, 1, 1};
  std::array<int, 3> repeat{8, 8, 8};
  int count = 1 << 20;

  std::string params(int operands) const {
    return operands == 3 ? fmt::format("{{{}, {}, {}, {}, {}, {}}}", block[0], block[1], block[2], repeat[0],
                                       repeat[1], repeat[2])
                         : fmt::format("{{{}, {}, {}, {}}}", block[0], block[1], repeat[0], repeat[1]);
  }
  std::string declaration() const { return fmt::format("uint64_t k[2] = {{{}u, {}u}}; ", mask[0], mask[1]); }

  // Calls `visit` with each active lane's number, and its element in d, a and b.
  void each(const Tensors& t, const std::function<void(int, int, int, int)>& visit) const {
    const int per_repeat = 256 / std::max(t.d.size(), t.a.size());
    for (int lane = 0; lane < std::min(count, repeats * per_repeat); ++lane) {
      const int place = lane % per_repeat;
      const auto element = [&](int k, int size) {
        const int per_block = 32 / size;
        return (lane / per_repeat * repeat.at(k) + place / per_block * block.at(k)) * per_block +
               place % per_block;
      };
      if ((mask.at(place / 64) >> (place % 64) & 1U) != 0)
        visit(lane, element(0, t.d.size()), element(1, t.a.size()), element(2, t.b.size()));
    }
  }
};

constexpr uint64_t kAll = ~uint64_t{0};
constexpr Form kSparse{{0x69a5f00f12345679, 0x8000ff00abcd0001}, 3, {2, 1, 3}, {17, 9, 0}};

// Of an element of each of a, b and the old d.
using Formula = std::function<double(const Tensor& d, double a, double b, double old)>;

struct Elementwise {
  std::string name;
  std::string operands;  // after d
  std::vector<Element> types;
  Formula formula;
};

#define FORMULA(expression)                                                 \
  []([[maybe_unused]] const Tensor& d, double a, [[maybe_unused]] double b, \
     [[maybe_unused]] double old) -> double { return expression; }

std::vector<Elementwise> elementwise_calls() {
  const std::vector floats = {fp16, fp32};
  const std::vector numbers = {fp16, fp32, i16, i32};
  const std::vector halves = {i16, u16};
  const auto whole = [](double value) { return static_cast<int64_t>(value); };
  return {
      {"Add", "a, b", numbers, FORMULA(a + b)},
      {"Sub", "a, b", numbers, FORMULA(a - b)},
      {"Mul", "a, b", numbers, FORMULA(a * b)},
      {"Div", "a, b", floats, FORMULA(a / b)},
      {"Max", "a, b", numbers, FORMULA(std::max(a, b))},
      {"Min", "a, b", numbers, FORMULA(std::min(a, b))},
      {"AddRelu", "a, b", floats, FORMULA(std::max(0.0, a + b))},
      {"SubRelu", "a, b", floats, FORMULA(std::max(0.0, a - b))},
      {"Adds", "a, 3", numbers, FORMULA(a + 3)},
      {"Muls", "a, -3", numbers, FORMULA(a * -3)},
      {"Maxs", "a, 2", numbers, FORMULA(std::max(a, 2.0))},
      {"Mins", "a, 2", numbers, FORMULA(std::min(a, 2.0))},
      {"LeakyRelu", "a, 0.1", floats, FORMULA(a < 0 ? a * d.rounded(0.1) : a)},
      {"Abs", "a", floats, FORMULA(std::abs(a))},
      {"Exp", "a", floats, FORMULA(std::exp(a))},
      {"Ln", "a", floats, FORMULA(std::log(a))},
      {"Log", "a", floats, FORMULA(std::log(a))},
      {"Sqrt", "a", floats, FORMULA(std::sqrt(a))},
      {"Relu", "a", {fp16, fp32, i32}, FORMULA(std::max(0.0, a))},
      {"Axpy", "a, 1.5", floats, FORMULA(d.rounded(a * 1.5) + old)},
      {"MulAddDst", "a, b", floats, FORMULA(d.rounded(a * b) + old)},
      {"FusedMulAdd", "a, b", floats, FORMULA(d.rounded(a * old) + b)},
      {"FusedMulAddRelu", "a, b", floats, FORMULA(std::max(0.0, d.rounded(a * old) + b))},
      {"Not", "a", halves, [=](const Tensor&, double a, double, double) { return ~whole(a); }},
      {"And", "a, b", halves, [=](const Tensor&, double a, double b, double) { return whole(a) & whole(b); }},
      {"Or", "a, b", halves, [=](const Tensor&, double a, double b, double) { return whole(a) | whole(b); }},
      {"ShiftRight", "a, 3", {i16, u16, i32, u32}, FORMULA(std::floor(a / 8))},
      {"ShiftLeft", "a, 9", {u16, u32}, FORMULA(a * 512)},
      {"ShiftLeft",
       "a, 9",
       {i16, i32},
       [=](const Tensor& d, double a, double, double) {
         const int64_t sign = int64_t{1} << (8 * d.size() - 1);
         return (whole(a * 512) & (sign - 1)) | (whole(a) & sign);
       }},
  };
}

std::function<void(Tensors&)> first(int count, const Formula& formula) {
  return [=](Tensors& t) {
    for (int i = 0; i < count; ++i) t.d.set(i, formula(t.d, t.a[i], t.b[i], t.d[i]));
  };
}

std::function<void(Tensors&)> over(const Form& form, const Formula& formula) {
  return [=](Tensors& t) {
    form.each(t, [&](int, int d, int a, int b) { t.d.set(d, formula(t.d, t.a[a], t.b[b], t.d[d])); });
  };
}

TEST_F(CoreCalls, ElementwiseCallsTakeACountOrMasksAndStrides) {
  for (const Elementwise& call : elementwise_calls()) {
    for (const Element type : call.types) {
      add(type, fmt::format("{}(d, {}, 777)", call.name, call.operands), first(777, call.formula));
      if (call.name == "Log") continue;
      add(type,
          fmt::format("{}{}(d, {}, k, 3, {})", kSparse.declaration(), call.name, call.operands,
                      kSparse.params(call.operands == "a, b" ? 3 : 2)),
          over(kSparse, call.formula));
    }
    add(call.types[0], fmt::format("a = d; {}(d, {}, 777)", call.name, call.operands), [=](Tensors& t) {
      for (int i = 0; i < 777; ++i) t.d.set(i, call.formula(t.d, t.d[i], t.b[i], t.d[i]));
    });
  }
  EXPECT_EQ(run_cases(), "");
}

TEST_F(CoreCalls, MasksCountElementsOrBits) {
  const Formula sum = FORMULA(a + b);
  const Formula plus_one = FORMULA(a + 1);
  const auto nothing = [](Tensors&) {};
  for (const Element type : {fp16, fp32}) {
    const int per_repeat = 256 / size_of(type);
    add(type, "Add(d, a, b, 256 / sizeof(T), 9, BinaryRepeatParams())", first(9 * per_repeat, sum));
    add(type, "Add(d, a, b, 20, 4, {1, 1, 1, 8, 8, 8})", over({{0xfffff, 0}, 4}, sum));
    add(type, "Add(d, a, b, 64, 2, {1, 0, 1, 8, 1, 0})", over({{kAll, 0}, 2, {1, 0, 1}, {8, 1, 0}}, sum));
    add(type, "Add(d, a, b, 64, 0, {1, 1, 1, 8, 8, 8})", nothing);
    add(type, "Add(d, a, b, 0, 4, {1, 1, 1, 8, 8, 8})", nothing);
    add(type, "Add(d, a, b, 0)", nothing);
    // Each repeat reads what the last one wrote.
    add(type, "Add(d, a, d, 64, 5, {1, 1, 1, 0, 8, 0})",
        over({{kAll, 0}, 5, {1, 1, 1}, {0, 8, 0}}, FORMULA(a + old)));
    add(type, "Add(d[32], a[64], b[16], 5)", [](Tensors& t) {
      for (int i = 0; i < 5; ++i) t.d.set(32 + i, t.a[64 + i] + t.b[16 + i]);
    });
    add(type, "SetVectorMask<T>(5, 6); Adds<T, false>(d, a, 1, MASK_PLACEHOLDER, 2, {}); ResetMask()",
        over({{6, 5}, 2}, plus_one));
    add(type, "SetVectorMask<T>(3); ResetMask(); Adds<T, T, false>(d, a, 1, MASK_PLACEHOLDER, 2, {})",
        first(2 * per_repeat, plus_one));
    const std::string counter = "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(130); ";
    const Form counted{{kAll, kAll}, 3, {2, 2, 0}, {16, 16, 0}, 130};
    add(type, counter + "Adds<T, false>(d, a, 1, 1)", first(130, plus_one));
    add(type, counter + "Adds<T, false>(d, a, 1, MASK_PLACEHOLDER, 1, {2, 2, 16, 16})",
        over(counted, plus_one));
    add(type, "SetMaskCount(); SetVectorMask<T>(0, 130); Adds<T, false>(d, a, 1, 0, 1, {})",
        first(130, plus_one));
    add(type, "SetMaskCount(); Adds(d, a, 1, 130, 1, {2, 2, 16, 16})", over(counted, plus_one));
    add(type, "SetMaskCount(); uint64_t k[2] = {130, 0}; Adds(d, a, 1, k, 1, {2, 2, 16, 16})",
        over(counted, plus_one));
    add(type, counter + "SetMaskNorm(); Adds(d, a, 1, 3, 2, {})", over({{7, 0}, 2}, plus_one));
  }
  add(i16, "ShiftRight(d, a, 5, 128, 1, {}, true)", first(128, FORMULA(std::floor(a / 32 + 0.5))));
  add(i32, "ShiftRight(d, a, 32, 64)", first(64, FORMULA(a < 0 ? -1 : 0)));
  add(u16, "ShiftRight(d, a, 16, 64)", first(64, FORMULA(a * 0)));
  add(u32, "ShiftLeft(d, a, 32, 64)", first(64, FORMULA(a * 0)));
  add(u32, "ShiftLeft(d, a, 0, 64)", first(64, FORMULA(a)));
  add(fp32, fp16, "Axpy(d, a, half(3), 64, 2, {1, 1, 8, 4})", first(128, FORMULA(a * 3 + old)));
  add(fp32, fp16, "MulAddDst(d, a, b, 100)", first(100, FORMULA(a * b + old)));
  EXPECT_EQ(run_cases(), "");
}

TEST_F(CoreCalls, AMaskPastTheRepeatIsTheWholeRepeat) {
  add(fp32, "Abs(d, a, 128, 2, {})", first(128, FORMULA(std::abs(a))));
  EXPECT_THAT(run_cases(), testing::HasSubstr("warning: the mask of Abs is 128"));
}

TEST_F(CoreCalls, AndCountsHalvesOfWiderIntegers) {
  add(i32, "And(d, a, b, 200)", [](Tensors& t) {
    for (int i = 0; i < 100; ++i) t.d.set_bits(i, t.a.bits(i) & t.b.bits(i));
  });
  EXPECT_THAT(run_cases(), testing::HasSubstr("unsupported: ascend-910b has no And for int32_t"));
}

double integral(double value, Rounding mode) {
  return mode == Rounding::floor   ? std::floor(value)
         : mode == Rounding::ceil  ? std::ceil(value)
         : mode == Rounding::round ? std::round(value)
         : mode == Rounding::trunc ? std::trunc(value)
                                   : std::rint(value);
}

TEST_F(CoreCalls, CastRoundsInEachMode) {
  const std::map<std::string, Rounding> modes = {{"RINT", Rounding::rint},
                                                 {"FLOOR", Rounding::floor},
                                                 {"CEIL", Rounding::ceil},
                                                 {"ROUND", Rounding::round},
                                                 {"TRUNC", Rounding::trunc}};
  const auto cast = [&](Element to, Element from, const std::string& name, Rounding mode) {
    add(to, from, fmt::format("Cast(d, a, RoundMode::CAST_{}, 777)", name), [=](Tensors& t) {
      const double top = std::ldexp(1, 8 * t.d.size() - (t.d.is_signed() ? 1 : 0));
      for (int i = 0; i < 777; ++i) {
        const double whole = integral(t.a[i], mode) + 0.0;
        t.d.set(i,
                to == from              ? whole
                : ascendc::dtype_of(to) ? t.a[i]
                                        : std::clamp(whole, to == u8 ? 0 : -top, top - 1),
                mode);
      }
    });
  };
  for (const auto& [name, mode] : modes) {
    for (const Element to : {fp16, bf16, fp32, i16, i32}) cast(to, fp32, name, mode);
    for (const Element to : {i8, u8, i16, i32}) cast(to, fp16, name, mode);
    cast(i32, bf16, name, mode);
    cast(fp16, i16, name, mode);
    cast(fp32, i32, name, mode);
  }
  cast(fp16, fp32, "ODD", Rounding::odd);
  for (const Element from : {fp16, bf16, i16, i32}) cast(fp32, from, "NONE", Rounding::rint);
  for (const Element from : {fp32, i8, u8, i16}) cast(fp16, from, "NONE", Rounding::rint);
  for (const Element to : {i8, u8}) cast(to, fp16, "NONE", Rounding::rint);
  cast(i16, i32, "NONE", Rounding::rint);
  add(i8, fp16, "Muls(a, a, 64, 128); Cast(d, a, RoundMode::CAST_RINT, 128)", [](Tensors& t) {
    for (int i = 0; i < 128; ++i) {
      t.a.set(i, t.a[i] * 64);
      t.d.set(i, std::clamp(std::rint(t.a[i]), -128.0, 127.0));
    }
  });
  add(fp16, i32, "SetDeqScale(half(0x1p-10)); Cast(d, a, RoundMode::CAST_NONE, 99)",
      first(99, FORMULA(a / 1024)));
  add(fp32, fp16, "Cast(d, a, RoundMode::CAST_NONE, 64, 5, {1, 1, 8, 4})", first(320, FORMULA(a)));
  add(fp16, fp32, "Cast<half, float>(d, a, RoundMode::CAST_NONE, 64, 5, {1, 1, 4, 8})",
      first(320, FORMULA(a)));
  add(fp16, fp32, kSparse.declaration() + "Cast(d, a, RoundMode::CAST_NONE, k, 3, " + kSparse.params(2) + ")",
      over(kSparse, FORMULA(a)));
  add(fp16, fp32, "Cast(a.ReinterpretCast<half>(), a, RoundMode::CAST_NONE, 1024)", [](Tensors& t) {
    Tensor narrow{fp16, t.a.bytes};
    for (int i = 0; i < 1024; ++i) narrow.set(i, t.a[i]);
    t.a.bytes = narrow.bytes;
  });
  EXPECT_EQ(run_cases(), "");
}

// A bit of d for each element, the first in the lowest.
std::function<void(Tensors&)> bits(int count, const std::function<bool(double, double)>& holds) {
  return [=](Tensors& t) {
    for (int i = 0; i < count; ++i)
      t.d.set_bits(i / 8, (i % 8 == 0 ? 0 : t.d.bits(i / 8)) | (holds(t.a[i], t.b[i]) ? 1U << (i % 8) : 0));
  };
}

TEST_F(CoreCalls, CompareGivesBitsThatSelectTakes) {
  const std::vector<std::tuple<std::string, std::string, std::function<bool(double, double)>>> modes = {
      {"LT", "<", std::less()},        {"GT", ">", std::greater()},        {"EQ", "==", std::equal_to()},
      {"LE", "<=", std::less_equal()}, {"GE", ">=", std::greater_equal()}, {"NE", "!=", std::not_equal_to()}};
  for (const Element type : {fp16, fp32}) {
    const int per_repeat = 256 / size_of(type);
    for (const auto& [mode, sign, holds] : modes) {
      const auto with_two = [holds = holds](double a, double) { return holds(a, 2); };
      add(u8, type, fmt::format("Compare(d, a, b, CMPMODE::{}, 640)", mode), bits(640, holds));
      add(u8, type, fmt::format("d = a {} b", sign), bits(16 * per_repeat, holds));
      add(u8, type, fmt::format("CompareScalar(d, a, 2, CMPMODE::{}, 640)", mode), bits(640, with_two));
      // This chip takes no notice of a comparison's mask.
      add(u8, type, fmt::format("Compares<T, uint8_t>(d, a, 2, CMPMODE::{}, 7, 3, {{}})", mode),
          bits(3 * per_repeat, with_two));
    }
    const std::string less = "Compare(m, a, b, CMPMODE::LT, 1024); ";
    add(type, less + "Select(d, m, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 777)",
        first(777, FORMULA(std::min(a, b))));
    add(type, less + "Select(d, m.ReinterpretCast<uint32_t>(), a, 5, SELMODE::VSEL_TENSOR_SCALAR_MODE, 777)",
        first(777, FORMULA(a < b ? a : 5)));
    add(type, less + "Select(d, m, d, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 777)",
        first(777, FORMULA(a < b ? old : b)));
    add(type, less + "Select(d, m, a, b, SELMODE::VSEL_CMPMASK_SPR, 777)", [=](Tensors& t) {
      for (int i = 0; i < 777; ++i) t.d.set(i, t.a[i % per_repeat] < t.b[i % per_repeat] ? t.a[i] : t.b[i]);
    });
    add(type,
        less + kSparse.declaration() + "Select(d, m, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, k, 3, " +
            kSparse.params(3) + ")",
        [](Tensors& t) {
          kSparse.each(
              t, [&](int lane, int d, int a, int b) { t.d.set(d, t.a[lane] < t.b[lane] ? t.a[a] : t.b[b]); });
        });
    add(type, "d = a + b", first(16 * per_repeat, FORMULA(a + b)));
    add(type, "d = a - b", first(16 * per_repeat, FORMULA(a - b)));
    add(type, "d = a * d", first(16 * per_repeat, FORMULA(a * old)));
    add(type, "d.SetSize(48); d = a / b", first(48, FORMULA(a / b)));
  }
  add(u8, i32, "Compare(d, a, b, CMPMODE::EQ, 640)", bits(640, std::equal_to()));
  add(u16, "d = a & b", first(2048, FORMULA(static_cast<int>(a) & static_cast<int>(b))));
  add(u16, "d = a | b", first(2048, FORMULA(static_cast<int>(a) | static_cast<int>(b))));
  EXPECT_EQ(run_cases(), "");
}

TEST_F(CoreCalls, The950FusesAndTakesAnyCountAndMoreTypes) {
  add(bf16, "Add(d, a, b, 777)", first(777, FORMULA(a + b)));
  add(bf16, "Muls(d, a, 0.1, 777)", first(777, FORMULA(a * d.rounded(0.1))));
  add(fp16, "MulAddDst(d, a, b, 777)", first(777, FORMULA(a * b + old)));
  add(fp32, "Reciprocal(d, a, 777)", first(777, FORMULA(1 / a)));
  add(fp32, "Rsqrt(d, a, 777)", first(777, FORMULA(1 / d.rounded(std::sqrt(a)))));
  add(fp32, "Relu(d, a, 777)", first(777, FORMULA(std::max(0.0, a))));
  add(u32, "Not(d, a, 777)", first(777, FORMULA(-1 - a)));
  add(u8, i16, "Compare(d, a, b, CMPMODE::LT, 40)", bits(40, std::less()));
  add(fp32, "ReduceMax(d, a, b, 2)", [](Tensors& t) { t.d.set(0, std::max(t.a[0], t.a[1])); });
  EXPECT_EQ(run_cases("ascend-950"), "");
}

std::function<void(Tensors&)> moved(int count, const std::function<int(int)>& source_of) {
  return [=](Tensors& t) {
    for (int i = 0; i < count; ++i) {
      if (source_of(i) >= 0) t.d.set_bits(i, t.a.bits(source_of(i)));
    }
  };
}

TEST_F(CoreCalls, MovesKeepTheBits) {
  for (const Element type : {fp16, bf16, fp32, i16, u16, i32, u32}) {
    const int block = 32 / size_of(type);
    add(type, "Duplicate(d, 7, 777)", first(777, FORMULA(a * 0 + 7)));
    add(type, kSparse.declaration() + "Duplicate<T>(d, 7, k, 3, 2, 17)", over(kSparse, FORMULA(a * 0 + 7)));
    add(type, kSparse.declaration() + "Copy(d, a, k, 3, CopyRepeatParams(2, 1, 17, 9))",
        over(kSparse, FORMULA(a)));
    add(type, "Brcb(d, a, 3, {1, 8})", moved(24 * block, [=](int i) { return i / block; }));
    const std::string offsets =
        "auto o = m.ReinterpretCast<uint32_t>(); for (int i = 0; i < 512; ++i) o.SetValue(i, i * 7 % 500 * "
        "sizeof(T)); ";
    add(type, offsets + "Gather(d, a, o, 4 * sizeof(T), 300)",
        moved(300, [](int i) { return 4 + i * 7 % 500; }));
    add(type, offsets + "Gather(d, a, o, 0, 256 / sizeof(T), 3, 8)",
        moved(24 * block, [](int i) { return i * 7 % 500; }));
    add(type, "d.SetValue(3, a.GetValue(5)); d(4) = a(6); d[2].SetValue(3, g.GetValue(7))",
        moved(6, [](int i) { return i < 3 ? -1 : i + 2; }));
    for (const std::string source : {"a", "g"}) {
      add(type, "DataCopy(d, " + source + "[32], 64)", moved(64, [](int i) { return i + 32; }));
      // Three rows of two blocks, with gaps of one block in the source and two in the destination.
      add(type, "DataCopy(d, " + source + ", {3, 2, 1, 2})", moved(10 * block, [=](int i) {
            return i % (4 * block) < 2 * block ? i / (4 * block) * 3 * block + i % (4 * block) : -1;
          }));
    }
    add(type, "DataCopy(d, g[3], 32)", moved(32, [](int i) { return i + 3; }));
    add(type, "DataCopyPad(d, g, {2, 5 * sizeof(T), 2 * sizeof(T), 0, 0}, {false, 0, 0, 0})",
        moved(2 * block, [=](int i) { return i / block * 7 + (i % block < 5 ? i % block : 0); }));
    const auto padded = [=](double value) {
      return [=](Tensors& t) {
        for (int i = 0; i < block; ++i) t.d.set(i, i >= 2 && i < 5 ? t.a[i - 2] : value);
      };
    };
    add(type,
        "DataCopyPad(d, g, DataCopyExtParams{1, 3 * sizeof(T), 0, 0, 0}, DataCopyPadExtParams<T>{true, 2, 1, "
        "9})",
        padded(9));
    add(type, "SetPadValue(T(8)); DataCopyPad(d, g, {1, 3 * sizeof(T), 0, 0, 0}, {false, 2, 1, 0})",
        padded(8));
    add(type, "DataCopyPad(d, g, DataCopyParams{1, 3 * sizeof(T), 0, 0}, DataCopyPadParams{true, 2, 1, 0})",
        padded(0));
    // Out to the input's own memory, and back.
    add(type, "DataCopyPad(g, b, {2, 3 * sizeof(T), 1, sizeof(T), 0}); DataCopy(d, g, 32)", [=](Tensors& t) {
      for (int i = 0; i < 32; ++i)
        t.d.set(i, i < 3 ? t.b[i] : i >= 4 && i < 7 ? t.b[2 * block + i - 4] : t.a[i]);
    });
    add(type, "InitGlobalMemory(g, 32, 6); DataCopy(d, g, 32)", first(32, FORMULA(a * 0 + 6)));
    add(type, "Fill(g, 32, 5); DataCopy(d, g, 32)", first(32, FORMULA(a * 0 + 5)));
    if (type != u16 && type != u32)
      add(type, "SetAtomicAdd<T>(); DataCopy(g, b, 64); SetAtomicNone(); DataCopy(d, g, 64)",
          first(64, FORMULA(a + b)));
  }
  EXPECT_EQ(run_cases(), "");
}

// Neighbours first, rounding each sum.
double tree_sum(const Tensor& tensor, int from, int count) {
  if (count == 1) return tensor[from];
  const int left = static_cast<int>(std::bit_ceil(static_cast<unsigned>(count))) / 2;
  return tensor.rounded(tree_sum(tensor, from, left) + tree_sum(tensor, from + left, count - left));
}

// The first of the largest, or with a negative sign, of the least.
int extreme(const Tensor& tensor, int from, int count, int sign) {
  int best = 0;
  for (int i = 1; i < count; ++i) best = sign * tensor[from + i] > sign * tensor[from + best] ? i : best;
  return best;
}

TEST_F(CoreCalls, SumsAreTrees) {
  for (const Element type : {fp16, fp32}) {
    const int width = 256 / size_of(type);
    const auto sums = [](int results, int each, int from_step, int to_step) {
      return [=](Tensors& t) {
        for (int i = 0; i < results; ++i) t.d.set(i * to_step, tree_sum(t.a, i * from_step, each));
      };
    };
    add(type, "ReduceSum(d[1], a, b, 777)", [=](Tensors& t) {
      t.d.set(1, 0);
      for (int i = 0; i < 777; i += width) t.d.set(1, t.d[1] + tree_sum(t.a, i, std::min(width, 777 - i)));
    });
    add(type, "ReduceSum<T>(d, a, m.ReinterpretCast<T>(), 256 / sizeof(T), 7, 8)", sums(1, 7 * width, 0, 0));
    add(type, "WholeReduceSum(d, a, 37, 4, 3, 1, 16)", sums(4, 37, 2 * width, 3));
    add(type, "ReduceRepeat<ReduceType::SUM, T>(d, a, 37, 4, 1, 1, 8)", sums(4, 37, width, 1));
    add(type, "RepeatReduceSum(d, a, 4, 37, 0, 1, 2, 8)", sums(4, 37, width, 2));
    add(type,
        "SetMaskCount(); SetVectorMask<T>(0, 256); WholeReduceSum<T, false>(d, a, MASK_PLACEHOLDER, 1, 1, 1, "
        "8)",
        sums(256 / width, width, width, 1));
    add(type, "BlockReduceSum(d, a, 3, 256 / sizeof(T), 1, 1, 8)", sums(24, width / 8, width / 8, 1));
    add(type, "ReduceDataBlock<ReduceType::SUM>(d, a, 128 / sizeof(T), 1, 1, 2, 8)",
        sums(4, width / 8, width / 4, 1));
    add(type, "PairReduceSum(d, a, 3, 256 / sizeof(T), 1, 1, 8)", sums(3 * width / 2, 2, 2, 1));
    add(type, "ReducePairElem<ReduceType::SUM>(d, a, 10, 1, 1, 1, 8)", sums(5, 2, 2, 1));
    add(type, "uint64_t k[2] = {0x11, 0}; WholeReduceSum(d, a, k, 1, 1, 1, 8)",
        [](Tensors& t) { t.d.set(0, t.a[0] + t.a[4]); });
  }
  EXPECT_EQ(run_cases(), "");
}

TEST_F(CoreCalls, ExtremesComeWithTheFirstIndex) {
  for (const Element type : {fp16, fp32}) {
    const int width = 256 / size_of(type);
    for (const int sign : {1, -1}) {
      const std::string name = sign > 0 ? "Max" : "Min";
      // `layout` has a v for a value and an i for an index, and a 0 for the upper half of one.
      const auto extremes = [=](int results, int each, const std::string& layout) {
        return [=](Tensors& t) {
          int at = 0;
          for (int from = 0; from < results * each; from += each) {
            const int index = extreme(t.a, from, each, sign);
            for (const char part : layout)
              t.d.set_bits(at++, part == 'v' ? t.a.bits(from + index) : part == 'i' ? index : 0);
          }
        };
      };
      add(type, "Reduce" + name + "(d, a, m.ReinterpretCast<T>(), 777)", extremes(1, 777, "v"));
      add(type, "Reduce" + name + "(d, a, m.ReinterpretCast<T>(), 777, true)", extremes(1, 777, "vi"));
      add(type, "Reduce" + name + "<T>(d, a, m.ReinterpretCast<T>(), 256 / sizeof(T), 7, 8, true)",
          extremes(1, 7 * width, "vi"));
      const std::string whole = "WholeReduce" + name + "(d, a, 256 / sizeof(T), 4, 1, 1, 8";
      add(type, whole + ")", extremes(4, width, "vi"));
      add(type, whole + ", ReduceOrder::ORDER_INDEX_VALUE)", extremes(4, width, "iv"));
      add(type, whole + ", ReduceOrder::ORDER_ONLY_VALUE)", extremes(4, width, "v"));
      add(type, whole + ", ReduceOrder::ORDER_ONLY_INDEX)", extremes(4, width, type == fp16 ? "i0" : "i"));
      add(type, "BlockReduce" + name + "(d, a, 2, 256 / sizeof(T), 1, 1, 8)", extremes(16, width / 8, "v"));
    }
  }
  EXPECT_EQ(run_cases(), "");
}

TEST_F(CoreCalls, ScalarsConvertAsTheLabRounds) {
  for (const Element narrow : {fp16, bf16}) {
    // From the subnormals to past the largest value.
    for (const int power : {-135, -126, -25, -14, 0, 13, 125}) {
      add(narrow, fp32,
          fmt::format("for (int i = 0; i < 1024; ++i) d.SetValue(i, a.GetValue(i) * 0x1p{})", power),
          first(1024, [=](const Tensor&, double a, double, double) { return std::ldexp(a, power); }));
    }
    add(fp32, narrow, "for (int i = 0; i < 999; ++i) d.SetValue(i, float(a.GetValue(i)))",
        first(999, FORMULA(a)));
    add(narrow, "for (int i = 0; i < 999; ++i) d.SetValue(i, -a.GetValue(i) * b.GetValue(i))",
        first(999, FORMULA(-a * b)));
  }
  EXPECT_EQ(run_cases(), "");
}

}  // namespace
}  // namespace ulplab::test
