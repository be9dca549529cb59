// Any text is either refused or is a function. What the screens and the oracle then say of that function
// agrees with plain MPFR intervals, which carry no exponent apart.

#include <cstdlib>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/exact/screen.h"
#include "ulplab/number/rounding.h"

namespace ulplab {
namespace {

// Few mutations of a text are well formed, so a text that starts with '!' is a recipe for one that is.
std::string formula_from(std::string_view& bytes, int depth) {
  constexpr std::array kLeaves = {"x", "x", "x", "1", "2", "pi", "0.5", "0.3", "180", "(-x)"};
  constexpr std::array kCalls = {
      "exp",   "exp",   "log",     "tanh",  "cosh", "sinh",  "erf",  "erfc",  "sqrt", "cbrt",  "abs",
      "expm1", "log1p", "sin",     "cos",   "tan",  "exp2",  "log2", "atan",  "asin", "asinh", "acosh",
      "atanh", "sinpi", "sigmoid", "floor", "ceil", "trunc", "rint", "round", "sign", "mish",  "elu"};
  constexpr std::array kForms = {"({}+{})",         "({}-{})",
                                 "({}-{})",         "({}*{})",
                                 "({}*{})",         "({}/{})",
                                 "pow({},{})",      "min({},{})",
                                 "hypot({},{})",    "fmod({},{})",
                                 "({}<{})",         "({}>={})",
                                 "({}=={})",        "select({0}>1,{0},{1})",
                                 "select({},{},x)", "logaddexp({},{})"};
  if (bytes.empty()) return "x";
  const auto byte = static_cast<uint8_t>(bytes.front());
  bytes.remove_prefix(1);
  if (depth == 0 || byte % 3 == 0) return kLeaves.at(byte / 3 % kLeaves.size());
  const std::string a = formula_from(bytes, depth - 1);
  if (byte % 3 == 1) return fmt::format("{}({})", kCalls.at(byte / 3 % kCalls.size()), a);
  return fmt::format(fmt::runtime(kForms.at(byte / 3 % kForms.size())), a, formula_from(bytes, depth - 1));
}

void check_at(exact::Screen& screen, double x) {
  const auto require = [&](bool holds, std::string_view what) {
    if (holds) return;
    fmt::print(stderr, "{} of {} at {:a}\n", what, screen.function().text, x);
    std::abort();
  };
  exact::Patience patience{1000};
  const auto exact = try_to_decide(screen.function(), kFp32, {x}, exact::kFirstPrecision, &patience);
  if (!exact) return;
  const BigFloat f = approximate(screen.function(), x, 100);
  const double value = isnan(f) ? kFp32.to_double(exact->want) : f.to_double();
  const double slack = std::isfinite(value) ? std::abs(value) * 0x1p-52 : 0;
  const auto rounds = [&](double near) { return round_to(kFp32, near) == exact->want; };
  require(rounds(value) || rounds(value - slack) || rounds(value + slack), "want");
  const auto holds = [&](exact::Interval<double> bounds) {
    if (bounds.is_unknown()) return true;
    if (bounds.is_nan() || std::isnan(value)) return bounds.is_nan() == std::isnan(value);
    if (!bounds.straddles_zero() && bounds.is_negative() != std::signbit(value)) return false;
    return isnan(f) || (value + slack >= bounds.lo && value - slack <= bounds.hi);
  };
  require(holds(screen.at({x})), "the bounds at a point");
  for (const double last : {x * (1 + 0x1p-7), x * (1 + 0x1p-16)}) {
    for (const exact::Segment& segment : {screen.over(x, last), screen.over_widely(x, last)}) {
      require(holds(segment.bounds), "the bounds over a segment");
      if (isnan(f) || segment.bounds.is_unknown() || !segment.model.known()) continue;
      BigFloat miss(0, 200);
      for (int k = 0; k <= exact::TaylorModel::kDegree; ++k)
        mpfr_add_d(miss.get(), miss.get(), k % 2 == 0 ? segment.model.c[k] : -segment.model.c[k], MPFR_RNDN);
      mpfr_sub(miss.get(), miss.get(), f.get(), MPFR_RNDN);
      require(std::abs(miss.to_double()) <= segment.model.error + slack * 0x1p-46, "the model");
    }
  }
}

void check(std::string_view bytes) {
  const size_t choice = std::hash<std::string_view>()(bytes);
  exact::Expression function;
  try {
    function =
        exact::parse_expression(bytes.starts_with('!') ? formula_from(bytes = bytes.substr(1), 5) : bytes);
  } catch (const Error& error) {
    if (printable(error.what()) != error.what()) std::abort();
    return;
  }
  const auto is_slow = [](const exact::Expression::Node& node) {
    return node.function != nullptr && node.function->in_doubles == nullptr;
  };
  if (function.arity > 1 || function.over_rows() || function.nodes.size() > 60 ||
      std::ranges::any_of(function.nodes, is_slow))
    return;
  exact::Screen screen(function);
  constexpr std::array kInputs = {0x1.4p-130, 0x1.8p-40, 0.25,  1.0,      2.5,
                                  17.0,       90.0,      800.0, 0x1.1p20, 0x1.3p90};
  const double x = kInputs.at(choice % kInputs.size());
  check_at(screen, x);
  check_at(screen, -x);
}

}  // namespace
}  // namespace ulplab

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ulplab::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
