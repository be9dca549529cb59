#include "ulplab/kernels/setting.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/number/value_text.h"

namespace ulplab::kernels {

bool Domain::has_infinity() const { return std::isinf(lo) || std::isinf(hi); }

Domain Domain::magnitudes() const {
  return {has_zero() ? 0 : least, std::max(-lo, hi), least, most, has_nan};
}

Domain Domain::held(double first, double last) const {
  const double largest = std::max(std::abs(first), std::abs(last));
  return {std::clamp(lo, first, last), std::clamp(hi, first, last), std::min(least, largest),
          std::min(most, largest), has_nan};
}

Domain parse_domain(std::string_view text, Type dtype) {
  const Format format = format_of(dtype);
  const bool all = text == "all";
  const std::vector<std::string> ends = split(all ? "-inf..inf" : text, "..");
  if (ends.size() != 2) fail("domain {} is not LO..HI or all", in_quotes(text));
  const double first = parse_real(format, ends[0]);
  const double last = parse_real(format, ends[1]);
  if (!(first < last)) fail("domain {} is empty or reversed; LO must be below HI", in_quotes(text));
  Domain domain{format.to_double(round_to(format, first, Rounding::floor)),
                format.to_double(round_to(format, last, Rounding::ceil))};
  domain.least = domain.has_zero() ? format.to_double(1) : std::min(std::abs(domain.lo), std::abs(domain.hi));
  domain.most = std::min(std::max(-domain.lo, domain.hi), format.to_double(format.max_finite()));
  domain.has_nan = all;
  return domain;
}

std::string compute_trouble(Type compute, Type dtype) {
  if (holds_all(format_of(compute), format_of(dtype))) return "";
  return fmt::format("compute={} needs {}, not {}; the arithmetic is in the dtype or in fp32",
                     name_of(compute), option_text("dtype", name_of(compute)), name_of(dtype));
}

Setting::Setting(const target::Target& target, Type dtype, Parameters given)
    : target_(target),
      dtype_(dtype),
      result_(dtype),
      given_(std::move(given)),
      compute_(parse_float_type(word("compute", "fp32"))),
      domain_(parse_domain(word("domain", "all"), dtype)) {
  if (const std::string trouble = compute_trouble(compute_, dtype); !trouble.empty()) throw Error(trouble);
}

double Setting::goal() const {
  constexpr double kBesideExactArithmetic = 0.018;
  const double own = power_of_two(-format_of(dtype_).precision) * (widened() ? kBesideExactArithmetic : 0.25);

  return std::max(own, power_of_two(-format_of(result_).precision) * kBesideExactArithmetic);
}

bool Setting::native(std::string_view default_method) { return word("method", default_method) == "native"; }

bool Setting::guard(std::string_view part) {
  const auto method = used_.find("method");
  const std::string value = word("guard", method != used_.end() && method->second == "native" ? "off" : "on");
  return value == "on" || value == part;
}

std::string Setting::word(std::string_view name, std::string_view fallback) {
  const auto given = given_.find(name);
  return used_.try_emplace(std::string(name), given != given_.end() ? given->second : fallback).first->second;
}

int Setting::integer(std::string_view name, const std::function<int()>& fallback) {
  const bool known = given_.contains(name) || used_.contains(name);
  return std::stoi(word(name, known ? "" : std::to_string(fallback())));
}

}  // namespace ulplab::kernels
