#include "ulplab/score/axis.h"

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

Axis every_pattern(Format format) { return {{{0, format.sign_bit() | (format.sign_bit() - 1)}}}; }

Axis axis_between(Format format, int64_t first, int64_t last) {
  const auto pattern = [](int64_t ordinal) { return static_cast<Bits>(std::max<int64_t>(ordinal, 0)); };
  Axis axis;
  if (last >= 0) axis.runs.push_back({pattern(first), pattern(last)});
  if (first <= 0)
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
  const int64_t first = format.ordinal(round_to(format, lo, Rounding::ceil));
  const int64_t last = format.ordinal(round_to(format, hi, Rounding::floor));
  if (first > last) fail("range {} is empty: it holds no {} value", in_quotes(text), name_of(dtype));
  return axis_between(format, first, last);
}

std::vector<Axis> parse_axes(Type dtype, int arity, std::span<const std::string> ranges) {
  std::vector<Axis> axes(arity, every_pattern(format_of(dtype)));
  for (size_t i = 0; i < ranges.size(); ++i) axes.at(i) = parse_range(dtype, ranges[i]);
  return axes;
}

}  // namespace ulplab::score
