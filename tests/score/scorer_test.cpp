#include <cmath>

#include "kernels/recipe_helpers.h"
#include "support/lab.h"
#include "support/operands.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/meter/host_function.h"
#include "ulplab/report/reports.h"
#include "ulplab/score/edges.h"

namespace ulplab::test {
namespace {

using MpfrFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

meter::Candidate with_function(std::string_view kernel, Type dtype, const std::string& function,
                               lower::Modes modes = {}) {
  meter::KernelOptions options = options_for(dtype);
  if (!function.empty()) options.function = function;
  options.modes = modes;
  return request::prepare(kernel, options).at(0);
}

// The definitions, written out as a plain loop over MPFR that shares nothing with the scorer.
score::Accuracy by_definition(const meter::Candidate& candidate, MpfrFunction function, double atol = -1) {
  const Format f = format_of(candidate.options.dtype);
  score::Accuracy total;
  for (Bits x = 0; x < 65536; ++x) {
    const Bits got = candidate.lowered().trace(std::array{x})[candidate.lowered().result];
    BigFloat exact(0, 320);
    function(exact.get(), BigFloat(f.to_double(x)).get(), MPFR_RNDN);
    const Bits want = round_with_mpfr(f, exact);
    BigFloat difference(0, 320);
    mpfr_sub_d(difference.get(), exact.get(), f.to_double(got), MPFR_RNDA);
    if (f.is_finite(want) && abs(difference) <= atol) {
      ++total.excused;
    } else if (f.is_nan(got) != f.is_nan(want)) {
      ++total.faults[0];
    } else if (f.is_nan(got) || (f.is_inf(got) && got == want)) {
      ++total.distance[0];
    } else if (f.is_inf(got) || f.is_inf(want)) {
      ++total.faults[1];
    } else if (f.is_zero(got) && f.magnitude(want) > 1) {
      ++total.faults[2];
    } else if (f.is_zero(got) && f.is_zero(want) && got != want) {
      ++total.faults[3];
    } else {
      const int64_t d = std::abs(f.ordinal(got) - f.ordinal(want));
      ++total.distance[d <= 2 ? d : d <= 10 ? 3 : d <= 100 ? 4 : 5];
      const int64_t e = exact == 0.0 ? f.emin() : std::max<int64_t>(mpfr_get_exp(exact.get()) - 1, f.emin());
      const double size = std::abs(exact.to_double());
      mpfr_sub_d(exact.get(), exact.get(), f.to_double(got), MPFR_RNDN);
      const double error = std::abs(exact.to_double());
      const score::Errors errors = {std::ldexp(error, static_cast<int>(f.precision - 1 - e)),
                                    f.is_normal(want) ? error / size : -1, error};
      ++total.with_ulp;
      total.ulp_sum += errors[score::kUlp];
      for (const score::Metric m : score::kMetrics) {
        if (errors[m] > total.peaks[m].error) total.peaks[m] = {errors[m], {x, 0}, got, want};
      }
    }
  }
  return total;
}

void expect_same(const score::Accuracy& fast, const score::Accuracy& exact, Format format) {
  EXPECT_EQ(fast.distance, exact.distance);
  EXPECT_EQ(fast.faults, exact.faults);
  EXPECT_EQ(fast.skipped, exact.skipped);
  EXPECT_EQ(fast.excused, exact.excused);
  EXPECT_EQ(fast.with_ulp, exact.with_ulp);
  const score::Errors one_ulp = {
      1, power_of_two(-format.precision),
      power_of_two(format.ulp_exponent(exponent_of(format.to_double(exact.peaks[score::kAbsolute].want))))};
  for (const score::Metric m : score::kMetrics) {
    EXPECT_NEAR(fast.peaks[m].error, exact.peaks[m].error, 1e-6 * std::max(one_ulp[m], exact.peaks[m].error))
        << m;
  }
  const double mean = exact.mean_ulp().value_or(0);
  EXPECT_NEAR(fast.mean_ulp().value_or(0), mean, 1e-6 * std::max(1.0, mean));
}

void expect_screen_agrees(const meter::Candidate& candidate, const score::Axis& axis,
                          meter::Coverage coverage = {}) {
  SCOPED_TRACE(testing::Message() << candidate.kernel.name() << " ~ " << candidate.kernel.function.text
                                  << " in " << name_of(candidate.options.dtype) << " from " << std::hex
                                  << axis.runs[0].first);
  const score::Accuracy fast = measure(candidate, score::InputSet({axis}), coverage, {}).accuracy;
  coverage.mpfr_only = true;
  const score::Accuracy exact = measure(candidate, score::InputSet({axis}), coverage, {}).accuracy;
  expect_same(fast, exact, format_of(candidate.options.result_type()));
  ASSERT_EQ(fast.fault_intervals.size(), exact.fault_intervals.size());
  for (size_t i = 0; i < fast.fault_intervals.size(); ++i) {
    EXPECT_EQ(fast.fault_intervals[i].first, exact.fault_intervals[i].first);
    EXPECT_EQ(fast.fault_intervals[i].last, exact.fault_intervals[i].last);
  }
  if (axis.size() == 65536 && candidate.options.dtype != Type::fp32) {
    EXPECT_EQ(fast.peaks[score::kUlp].input, exact.peaks[score::kUlp].input);
  }
}

// Mostly right, but with runs of outputs that are a little off, far off, zero and NaN.
meter::Candidate flawed(const std::string& function, float (*right)(float), Type dtype, Type result) {
  const auto body = [right](float x) {
    const Bits bits = std::bit_cast<Bits>(x);
    const std::array<float, 8> factors = {1, 1, 1, 1.07F, 1, -3, 0, std::nanf("")};
    return right(x) * factors.at((bits >> 10U ^ bits >> 21U) % factors.size());
  };
  const meter::KernelOptions options{.dtype = dtype, .target = {}, .function = function, .out_dtype = result};
  return prepare_on_host("flawed", meter::host_runner<1>(body, options), 1, options);
}

class EveryResultType : public testing::TestWithParam<Type> {};

TEST_P(EveryResultType, ScreenAgreesWithMpfrFromEveryNarrowDtype) {
  for (const Type dtype : input_types()) {
    if (dtype == Type::fp32) continue;
    const Format format = format_of(dtype);
    SCOPED_TRACE(name_of(dtype));
    const Bits one = format.one();
    const score::Axis axis =
        is_byte(dtype) ? score::every_pattern(format) : score::Axis{{{0, 255}, {one - 1024, one + 7168}}};
    expect_screen_agrees(flawed(
                             "-x", [](float x) { return -x; }, dtype, GetParam()),
                         axis);
    expect_screen_agrees(flawed("log(x)", logf, dtype, GetParam()), axis,
                         {.ignore_subnormals = true, .atol = 0.01});
  }
}

TEST_P(EveryResultType, ScreenAgreesWithMpfrOverConsecutiveFp32Inputs) {
  const Format result = format_of(GetParam());
  const auto around = [](double x) {
    const Bits middle = round_to(kFp32, x) & ~Bits{1023};
    return score::Axis{{{middle - std::min<Bits>(middle, 4096), middle + 4095}}};
  };
  const double least = result.to_double(1);
  const double tie = 2 + result.ulp_at(2) / 2;
  const double overflow = std::min(result.largest() + result.ulp_at(result.largest()) / 2, 0x1p128);
  const meter::Candidate cast = flawed(
      "x", [](float x) { return x; }, Type::fp32, GetParam());
  for (const double x : {0.0, least / 2, 1.0, -tie, 12345.6, 0x1p22, overflow, -overflow})
    expect_screen_agrees(cast, around(x));
  expect_screen_agrees(cast, around(least * 3), {.ignore_subnormals = true});
  expect_screen_agrees(cast, around(1.3), {.atol = 0.05});
  const meter::Candidate power = flawed("exp2(x)", exp2f, Type::fp32, GetParam());
  for (const double x : {-1e-9, std::log2(tie), -200.0}) expect_screen_agrees(power, around(x));
  expect_screen_agrees(flawed("sqrt(x)", sqrtf, Type::fp32, GetParam()), around(-2));
  expect_screen_agrees(flawed("sin(x)", sinf, Type::fp32, GetParam()), around(1e9));
}

INSTANTIATE_TEST_SUITE_P(Scorer, EveryResultType, testing::ValuesIn(result_types()),
                         [](const auto& test) { return std::string(dtype_name(test.param)); });

TEST(Scorer, ExcusesWhatTheDefinitionDoes) {
  for (const auto& [kernel, dtype, function] :
       std::initializer_list<std::tuple<const char*, Type, MpfrFunction>>{
           {"sinh:method=vendor", Type::fp16, mpfr_sinh},
           {"log:guard=off,degree=2", Type::bf16, mpfr_log},
           {"exp:compute=fp16,guard=off,degree=2", Type::fp16, mpfr_exp}}) {
    const meter::Candidate candidate = candidate_of(kernel, dtype);
    for (const double atol : {0.0, 1e-3, 100.0}) {
      SCOPED_TRACE(testing::Message() << kernel << " within " << atol);
      expect_same(measure(candidate, {.atol = atol}).accuracy, by_definition(candidate, function, atol),
                  format_of(dtype));
    }
  }
}

// Each run of inputs takes another way through the scorer: whole blocks, the curve, lanes, a line or MPFR.
TEST(Scorer, ExcusesInFp32AsMpfrDoes) {
  struct Case {
    const char* kernel;
    float from;
    double atol;
    bool ftz = false;
    bool ignore_subnormals = false;
  };
  for (const Case& one : std::initializer_list<Case>{{"exp", 3, 1e-6},
                                                     {"exp", 0.693F, 5e-8},
                                                     {"exp", 80, 1e-6},
                                                     {"exp:degree=2", -1, 1e-4},
                                                     {"exp", -87.33F, 1.17e-38, true},
                                                     {"exp", -87.33F, 1e-6, true, true},
                                                     {"exp", -103.97F, 1e-6, false, true},
                                                     {"exp", 88.72F, 1e38},
                                                     {"sinh:method=vendor", 1e-8F, 1.0001e-8},
                                                     {"sinh", 1e-20F, 0},
                                                     {"sinh", 1e-20F, 1.667e-61},
                                                     {"tanh", 23.37F, 1e-20},
                                                     {"silu", 1e20F, 1e-6},
                                                     {"silu", 1e20F, 0},
                                                     {"sqrt", 4e30F, 1e-6},
                                                     {"log", 0.9999F, 1e-12}}) {
    SCOPED_TRACE(one.atol);
    const Bits first = std::bit_cast<Bits>(one.from) & ~Bits{0xfff};
    expect_screen_agrees(with_function(one.kernel, Type::fp32, "", {.ftz = one.ftz}),
                         {{{first, first + 0x2010}}},
                         {.ignore_subnormals = one.ignore_subnormals, .atol = one.atol});
  }
}

TEST(Scorer, ExcusesAlikeAtEveryVectorWidth) {
  const meter::Candidate candidate = candidate_of("exp", Type::fp32);
  const meter::Coverage coverage{.ranges = {"2.7:2.8"}, .atol = 5e-7};
  const score::Accuracy first = measure(candidate, coverage).accuracy;
  EXPECT_GT(first.excused, 0);
  EXPECT_GT(first.with_ulp, 0);
  on_every_simd_target([&] {
    const score::Accuracy again = measure(candidate, coverage).accuracy;
    EXPECT_EQ(again.excused, first.excused);
    EXPECT_EQ(again.ulp_sum, first.ulp_sum);
  });
}

TEST(Scorer, FollowsTheDefinitions) {
  const auto reciprocal = [](mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_ui_div(y, 1, x, mode);
  };
  for (const auto& [kernel, dtype, function] :
       std::initializer_list<std::tuple<const char*, Type, MpfrFunction>>{
           {"recip:compute=fp16,guard=off,seed=magic,steps=1", Type::fp16, reciprocal},
           {"recip", Type::bf16, reciprocal},
           {"sinh:method=native,compute=fp16", Type::fp16, mpfr_sinh},
           {"log:guard=off,degree=2", Type::bf16, mpfr_log},
           {"exp:compute=fp16,guard=off,degree=2", Type::fp16, mpfr_exp}}) {
    SCOPED_TRACE(kernel);
    const meter::Candidate candidate = candidate_of(kernel, dtype);
    const score::Accuracy expected = by_definition(candidate, function);
    const score::Accuracy found = measure(candidate, {}).accuracy;
    expect_same(found, expected, format_of(dtype));
    EXPECT_EQ(found.peaks[score::kUlp].input, expected.peaks[score::kUlp].input);
    EXPECT_DOUBLE_EQ(found.peaks[score::kUlp].error, expected.peaks[score::kUlp].error);
    EXPECT_EQ(found.inputs(), 65536);
  }
}

class EachBuiltIn : public testing::TestWithParam<std::string> {};

std::vector<std::string> one_input_recipes() {
  std::vector<std::string> names;
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    if (recipe.arity == 1) names.emplace_back(recipe.name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Screen, EachBuiltIn, testing::ValuesIn(one_input_recipes()),
                         [](const auto& p) { return p.param; });

// A variant with larger errors than the default's. sin and cos have no native method.
std::string plain_variant_of(const std::string& name) {
  return is_circular(name) ? ":degree=3,guard=off" : ":method=native";
}

TEST_P(EachBuiltIn, AgreesWithMpfrOnEvery16BitInput) {
  for (const Type dtype : {Type::fp16, Type::bf16}) {
    for (const std::string& variant : Words{"", plain_variant_of(GetParam())})
      expect_screen_agrees(candidate_of(GetParam() + variant, dtype), score::every_pattern(kFp16));
  }
}

// Where inputs or results turn subnormal, zero, infinite or NaN, at 1, and where plateaus begin.
std::vector<Bits> thresholds_of(const exact::Expression& function) {
  std::vector<Bits> sizes = {0,           kFp32.min_normal(), 0x33000000, 0x39800000,      0x3eb17218,
                             kFp32.one(), 0x41100000,         0x418aa123, kFp32.infinity()};
  std::vector<Bits> centres;
  for (const Bits size : sizes) centres.insert(centres.end(), {size, size | kFp32.sign_bit()});
  // Edges that are far from a power of two are the function's own thresholds.
  for (const score::Input& edge : score::edge_inputs(kFp32, {score::every_pattern(kFp32)}, function)) {
    const bool new_place =
        std::ranges::none_of(centres, [&](Bits c) { return std::abs(int64_t{c} - edge[0]) < 64; });
    if (new_place && kFp32.is_normal(edge[0]) && (edge[0] + 16) % kFp32.min_normal() > 32)
      centres.push_back(edge[0]);
  }
  return centres;
}

score::Axis slice_around(Bits centre, Bits reach) {
  return {{{centre < reach ? 0 : centre - reach, centre + reach}}};
}

TEST_P(EachBuiltIn, AgreesWithMpfrAroundEveryFp32Threshold) {
  for (const std::string& variant : Words{"", ":guard=off", plain_variant_of(GetParam())}) {
    const meter::Candidate candidate = candidate_of(GetParam() + variant, Type::fp32);
    for (const Bits centre : thresholds_of(candidate.kernel.function))
      expect_screen_agrees(candidate, slice_around(centre, 1100));
  }
}

TEST(Scorer, AgreesWithMpfrWhereDoublesCancelOrOverflow) {
  const char* gelu_slope = "0.5*erfc(-x/sqrt(2)) + x*exp(-x^2/2)/sqrt(2*pi)";
  for (const auto& [kernel, function, x] : std::initializer_list<std::tuple<const char*, const char*, float>>{
           {"erf", gelu_slope, -0.7518F},
           {"gelu", gelu_slope, -3e30F},
           {"exp", "1 - (1*tanh(x/2))^2", -30.1F},
           {"sinh", "log(cosh(x)) / x * 2", 3e-20F},
           {"sinh", "2 * (sqrt(1 + x/2) - 1)", 3e-39F},
           {"tanh:method=linear", "sinh(x)/cosh(x)", 3e10F},
           {"sigmoid", "2*sigmoid(x)*(1 + x*(1 - sigmoid(x)))", 944},
           {"sinh", "3 * (1/tanh(x) - 1/x)", 3e-20F},
           {"exp", "1/x - 1/expm1(x)", 3e-20F},
           {"sinh", "((1 + x)^3 - 1) / 2", 7e-16F},
           {"exp", "1 - cos(x)", 3e20F},
           {"recip", "log(x + 1) - log(x)", 3e20F},
           {"tanh", "sin(pi*x)", -3e20F},
           {"exp", "sin(pi*x)", -3e20F},
           {"tanh", "tan(pi*x)", 1.5F}})
    expect_screen_agrees(with_function(kernel, Type::fp32, function),
                         slice_around(std::bit_cast<Bits>(x), 300));
}

meter::Candidate from_libm(const std::string& symbol, const std::string& function) {
  return request::prepare("libm.so.6#" + symbol, {.target = {}, .function = function}).at(0);
}

TEST(Scorer, AgreesWithMpfrOnSpecialFunctionsAndHugeAngles) {
  for (const auto& [symbol, function, inputs] :
       std::initializer_list<std::tuple<const char*, const char*, std::vector<float>>>{
           {"lgammaf", "lgamma", {1, 3e-30F, -2.457F, -3, -77.5F, -9e6F, -3e7F, 4.085e36F}},
           {"lgammaf", "lngamma", {-0.3F, -1, -1000}},
           {"tgammaf", "gamma", {1.4616F, 35.04F, -41.5F, -300, -3e7F}},
           {"j0f", "j0", {3e-20F, 2.404826F, 1024, -3e9F}},
           {"j1f", "j1", {3e-20F, -5000}},
           {"y0f", "y0", {0.893577F, 3e30F, -1}},
           {"y1f", "y1", {3e-20F, 70000}},
           {"logf", "digamma", {1.4616F, 3e9F, -500.2F}},
           {"expf", "eint", {0.3725F, -100}},
           {"sinhf", "li2", {3e-9F, 1}},
           {"sinf", "sin", {3e8F, -3e38F}},
           {"cosf", "cos", {7e15F}}}) {
    for (const float x : inputs)
      expect_screen_agrees(from_libm(symbol, function), slice_around(std::bit_cast<Bits>(x), 200));
  }
}

TEST(Scorer, AgreesWithMpfrOnWholeRowsOfPairs) {
  for (const auto& [kernel, dtype, range] : {std::tuple{"div:guard=off", Type::fp16, "0x1p-24:0x1p-24"},
                                             std::tuple{"div:steps=0", Type::fp16, "-60000:-60000"},
                                             std::tuple{"div:guard=off", Type::bf16, "0:0"}}) {
    meter::Coverage coverage{{range, "-inf:inf"}};
    coverage.exhaustive = true;
    const meter::Candidate candidate = candidate_of(kernel, dtype);
    coverage.mpfr_only = true;
    const score::Accuracy exact = measure(candidate, coverage).accuracy;
    coverage.mpfr_only = false;
    on_every_simd_target([&, format = format_of(dtype)] {
      expect_same(measure(candidate, coverage).accuracy, exact, format);
    });
  }
}

// The first two inputs of the fp32 list share a slot of the memo.
TEST(Scorer, AnInputThatComesAgainIsJudgedAsBefore) {
  std::mt19937 random(11);
  std::vector<Bits> inputs = {0x3fc00000, 0x3fc20010};
  while (inputs.size() < 50) inputs.push_back(kFp32.one() + random() % (1U << 25U));
  score::InputList list(1);
  for (int i = 0; i < 3000; ++i) list.push_back({inputs[i % inputs.size()]});
  const score::InputSet set(kFp32, list);
  for (const char* function : {"lgamma", "lgamma(x/3*3) + sin(exp(20*x))*1e-7"}) {
    const meter::Candidate candidate = from_libm("lgammaf", function);
    expect_same(measure(candidate, set, {}, {}).accuracy,
                measure(candidate, set, {.mpfr_only = true}, {}).accuracy, kFp32);
  }
}

TEST(Scorer, AgreesWithMpfrOnSeededFp32Slices) {
  struct Case {
    const char* kernel;
    const char* function;
  };
  std::mt19937 random(10);
  for (const Case& c : std::initializer_list<Case>{{"recip:steps=1", ""},
                                                   {"rsqrt:steps=0", ""},
                                                   {"exp:degree=4", ""},
                                                   {"log:degree=8", ""},
                                                   {"sinh", "x"},
                                                   {"sinh", "sin"},
                                                   {"exp", "1/(1-x)"},
                                                   {"exp", "x/(1+exp(-x))"},
                                                   {"sinh", "x*1.5"},
                                                   {"sinh", "max(x, 0.1*x)"},
                                                   {"exp", "sin(x)/x"},
                                                   {"sinh", "tanh"}}) {
    for (int i = 0; i < 10; ++i) {
      const Bits centre = i < 2 ? 0x00654321U << i : random_operand(Type::fp32, random) | 0x5000;
      meter::Coverage coverage;
      coverage.ignore_subnormals = i % 3 == 1;
      expect_screen_agrees(with_function(c.kernel, Type::fp32, c.function, {i % 4 == 3, false}),
                           slice_around(centre & ~0x8000U, 4000), coverage);
    }
  }
}

TEST(Scorer, AgreesWithMpfrOnPairs) {
  for (const Type dtype : kDtypes) {
    meter::Coverage coverage;
    coverage.sample = 10000;
    const meter::Candidate candidate = candidate_of("div:guard=off", dtype);
    const score::Accuracy fast = measure(candidate, coverage).accuracy;
    coverage.mpfr_only = true;
    expect_same(fast, measure(candidate, coverage).accuracy, format_of(dtype));
  }
}

// Right everywhere but at one input, which no shortcut may pass over.
TEST(Scorer, FindsOneWrongOutputAmongMillions) {
  for (const auto& entry : std::initializer_list<std::pair<Bits, Bits>>{{0xc2b00f34, 0x7fc00000},
                                                                        {0x12345678, 0x3f7ffffd},
                                                                        {0xd2345678, 0x80000000},
                                                                        {0x52345678, 0x7f7fffff},
                                                                        {0x7fd45678, 0},
                                                                        {0x3f345678, 0xc0000000},
                                                                        {0xc2c45678, 0x00800000}}) {
    const meter::Candidate candidate =
        altered(candidate_of("exp:method=native", Type::fp32), [entry](const Columns& inputs, auto got) {
          const auto x = inputs[0];
          if (entry.first >= x.front() && entry.first <= x.back())
            got[entry.first - x.front()] = entry.second;
        });
    const score::Accuracy found =
        measure(candidate, score::InputSet({slice_around(entry.first, 1 << 20)}), {}, {}).accuracy;
    EXPECT_EQ(found.misrounded() + found.fault_count(), 1) << std::hex << entry.first;
    EXPECT_EQ(found.fault_count() > 0 ? found.fault_intervals[0].first[0] : found.peaks[score::kUlp].input[0],
              entry.first);
  }
}

TEST(Scorer, PrintsTheSameOnAnyThreadCountAndVectorWidth) {
  for (const auto& [kernel, range] :
       {std::pair{"exp", "-104:-80"}, std::pair{"sinh:method=native", "0.0001:0.0002"},
        std::pair{"recip:guard=off", "2e-39:2e-38"}, std::pair{"exp", "1e-30:1.3e-30"},
        std::pair{"sin", "130000:150000"}}) {
    const meter::Candidate candidate = candidate_of(kernel, Type::fp32, "ascend-950");
    const meter::Coverage coverage{{range}};
    const auto printed = [&](int threads) {
      const meter::Result result = measure(candidate, coverage, {threads});
      return report::report_measure({&result, 1}, {render::OutputFormat::json});
    };
    const std::string first = printed(1);
    EXPECT_EQ(printed(7), first);
    on_every_simd_target([&] { EXPECT_EQ(printed(2), first); });
  }
}

TEST(Scorer, ATieGoesToTheLowestPattern) {
  // An unguarded reciprocal makes the same error in every binade and for both signs.
  const score::Peak once =
      measure(candidate_of("recip:guard=off", Type::fp32), {{"0x1p-4:0x1p-3"}}).accuracy.peaks[score::kUlp];
  const score::Peak often =
      measure(candidate_of("recip:guard=off", Type::fp32), {{"0x1p-4:16"}}).accuracy.peaks[score::kUlp];
  EXPECT_EQ(often.input, once.input);
  const score::Peak negative =
      measure(candidate_of("recip:guard=off", Type::fp32), {{"-16:-0x1p-4"}}).accuracy.peaks[score::kUlp];
  EXPECT_EQ(negative.input[0], once.input[0] | kFp32.sign_bit());
}

TEST(Scorer, TheVerdictOnABudgetIsExact) {
  // exp of a tiny x gives 1. Each reference is at the budget from that, or 1e-30 to one side of it.
  const auto over = [](const std::string& function, const std::string& range, score::Budget budget) {
    meter::Coverage coverage{{range}};
    coverage.budgets = {budget};
    return measure(with_function("exp", Type::fp32, function), coverage).accuracy.over_budget[0].has_value();
  };
  EXPECT_TRUE(over("1 + 0x1p-23 + x", "1e-30:1.0001e-30", {score::kUlp, 1}));
  EXPECT_FALSE(over("1 + 0x1p-23 - x", "1e-30:1.0001e-30", {score::kUlp, 1}));
  EXPECT_FALSE(over("1 + 0x1p-23", "1e-30:1.0001e-30", {score::kUlp, 1}));
  EXPECT_TRUE(over("1.25 + x", "1e-30:1.0001e-30", {score::kAbsolute, 0.25}));
  EXPECT_FALSE(over("2 - x", "1e-30:1.0001e-30", {score::kRelative, 0.5}));
  EXPECT_TRUE(over("2 + x", "1e-30:1.0001e-30", {score::kRelative, 0.5}));
  EXPECT_TRUE(over("exp", "1e-30:1.0001e-30", {score::kUlp, 0}));
  EXPECT_FALSE(over("exp", "0:0", {score::kUlp, 0}));
}

// silu of a huge x gives x, and no double tells these references from that.
TEST(Scorer, AnAbsoluteBudgetIsExactWhereFIsHuge) {
  const auto over = [](const std::string& function) {
    meter::Coverage coverage{{"1e20:2e20"}};
    coverage.budgets = {{score::kAbsolute, 0x1p-10}};
    return measure(with_function("silu", Type::fp32, function), coverage).accuracy.over_budget[0].has_value();
  };
  EXPECT_FALSE(over("silu"));
  EXPECT_FALSE(over("x + 0x1p-11"));
  EXPECT_TRUE(over("x + 0x1p-9"));
  EXPECT_TRUE(over("x + 0x1p-10 * (x / 1.00001e20)"));
}

}  // namespace
}  // namespace ulplab::test
