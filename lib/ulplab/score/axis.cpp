#include "ulplab/score/axis.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/number/rounding.h"
#include "ulplab/number/value_text.h"

namespace ulplab::score {

std::optional<uint64_t> Axis::index_of(Bits bits) const {
  uint64_t before = 0;
  for (const Run& run : runs) {
    if (bits >= run.first && bits <= run.last) return before + bits - run.first;
    before += run.size();
  }
  return std::nullopt;
}

Axis every_pattern(Format format) { return {{{0, ~Bits{0} >> (32 - format.width)}}}; }

std::vector<Bits> ends_of(Format format, const Axis& axis) {
  std::vector<Bits> ends;
  if (format.is_binary()) {
    for (const Axis::Run& run : axis.runs) ends.insert(ends.end(), {run.first, run.last});
    for (const Bits size : {Bits{0}, format.max_finite(), format.infinity()})
      ends.insert(ends.end(), {size, size | format.sign_bit()});
  } else {
    for (uint64_t i = 0; i < axis.size(); ++i) ends.push_back(axis.at(i));
  }
  std::erase_if(ends, [&](Bits x) { return format.is_nan(x) || !axis.index_of(x); });
  return ends;
}

Axis axis_between(Format format, int64_t first, int64_t last) {
  const auto pattern = [](int64_t ordinal) { return static_cast<Bits>(std::max<int64_t>(ordinal, 0)); };
  Axis axis;
  if (format.is_tapered()) {
    for (Bits x = 0; x >> format.width == 0; ++x) {
      if (format.is_nan(x) || format.ordinal(x) < first || format.ordinal(x) > last) continue;
      if (axis.runs.empty() || axis.runs.back().last + 1 != x) axis.runs.push_back({x, x});
      axis.runs.back().last = x;
    }
    return axis;
  }
  if (last >= 0) axis.runs.push_back({pattern(first), pattern(last)});
  if (format.is_whole() && first < 0)
    axis.runs.push_back({format.from_ordinal(first), format.from_ordinal(std::min<int64_t>(last, -1))});
  if (format.is_binary() && first <= 0)
    axis.runs.push_back({format.sign_bit() | pattern(-last), format.sign_bit() | pattern(-first)});
  return axis;
}

Axis parse_range(Type dtype, std::string_view text) {
  const Format format = format_of(dtype);
  std::vector<std::string> ends;
  for (const std::string& piece : split(text, ":")) {
    if (!ends.empty() && lower_case(ends.back()) == "bits") {
      ends.back() += ":" + piece;
    } else {
      ends.push_back(piece);
    }
  }
  if (ends.size() != 2 || ends[0].empty() || ends[1].empty())
    fail("range {} is not LO:HI, as in 1:2 or 0:inf", in_quotes(text));
  const double lo = parse_real(format, ends[0]);
  const double hi = parse_real(format, ends[1]);
  if (std::isnan(lo) || std::isnan(hi))
    fail("range {} has NaN as an end; leave out {} to include NaN", in_quotes(text), option_text("range"));
  if (lo > hi) fail("range {} is reversed; write {}:{}", in_quotes(text), ends[1], ends[0]);
  const double least = format.has_infinity ? lo : std::max(lo, format.to_double(format.lowest()));
  const double most = format.has_infinity ? hi : std::min(hi, format.largest());
  const auto position = [&](double end, Rounding mode) {
    return format.ordinal(round_to(format, format.is_whole() ? round_to_integral(end, mode) : end, mode));
  };
  const int64_t first = position(least, Rounding::ceil);
  const int64_t last = position(most, Rounding::floor);
  if (least > most || first > last)
    fail("range {} is empty: it holds no {} value", in_quotes(text), dtype_name(dtype));
  return axis_between(format, first, last);
}

std::vector<Axis> parse_axes(Type dtype, int arity, std::span<const std::string> ranges) {
  std::vector<Axis> axes(arity, every_pattern(format_of(dtype)));
  for (size_t i = 0; i < ranges.size(); ++i) axes.at(i) = parse_range(dtype, ranges[i]);
  return axes;
}

}  // namespace ulplab::score
