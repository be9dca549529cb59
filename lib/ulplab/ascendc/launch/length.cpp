// Decides how many elements a launch has, and in what shape.

#include <fmt/ranges.h>

#include <numeric>

#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kDefaultRows = 64;
constexpr int64_t kLongestScaled = int64_t{1} << 36;

int64_t elements_in(const std::vector<int64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

// Reads 16384 or 8x2048. A plain multiple of 2048 becomes rows of 2048, as in the vendor's samples.
std::vector<int64_t> parse_shape(std::string_view text) {
  constexpr int64_t kSampleRow = 2048;
  constexpr size_t kMostDimensions = 8;
  std::vector<int64_t> shape;
  for (const std::string& piece : split(lower_case(text), "x")) {
    const int64_t size = parse_integer(piece).value_or(0);
    if (size < 1 || size > kLongestScaled / elements_in(shape) || shape.size() == kMostDimensions)
      fail("{} takes 1 to {} elements, as a number or as a shape such as 8x2048, not {}",
           option_text("length"), with_commas(kLongestScaled), in_quotes(text));
    shape.push_back(size);
  }
  if (shape.size() == 1 && shape[0] % kSampleRow == 0) return {shape[0] / kSampleRow, kSampleRow};
  return shape;
}

std::vector<int64_t> row_shape(const score::LaunchOptions& launch, std::optional<int64_t> length) {
  const int64_t row = launch.row.value();
  if (!length) return {std::min(kDefaultRows, kLongestLaunch / row), row};
  if (*length % row != 0)
    fail("a launch has {} elements, which is no whole number of rows of {}; change {} or {}", *length, row,
         option_text("row"), option_text("length"));
  return {*length / row, row};
}

}  // namespace

int64_t Length::elements() const { return elements_in(shape); }

bool names_the_length(std::string_view name) {
  const std::string letters = letters_of(name);
  const std::string rest =
      letters.starts_with("total") ? letters.substr(std::string_view("total").size()) : letters;
  return letters == "total" ||
         is_one_of(rest, {"length", "len", "size", "num", "count", "n", "numel", "elements", "elems",
                          "numelements", "nelements", "elementnum", "elemnum", "elementcount", "datanum"});
}

Length length_from_options(const score::LaunchOptions& launch, Given& given) {
  Length length{parse_shape(launch.length.value_or("16384")),
                launch.length ? option_text("length") : "the default", launch.length.has_value()};
  for (const char* key : {"tiling", "args"}) {
    for (const Assignment* field : given.of(key)) {
      const std::optional<int64_t> count = parse_integer(field->value);
      // Only a name such as totalLength surely counts the elements of all blocks.
      if (length.known || !count || !letters_of(field->name).starts_with("total") ||
          !names_the_length(field->name))
        continue;
      if (*count < 1 || *count > kLongestScaled)
        fail("{} {}: a launch has 1 to {} elements, not {}", option_text(key), field->name,
             with_commas(kLongestScaled), *count);
      length = {parse_shape(field->value), field->name, true};
    }
  }
  if (launch.row && (!length.known || length.shape.back() != *launch.row))
    length.shape = row_shape(launch, length.known ? std::optional(length.elements()) : std::nullopt);
  return length;
}

std::vector<int64_t> shorten(score::LaunchOptions& launch) {
  Given given(launch);
  const Length asked = length_from_options(launch, given);
  if (asked.elements() <= kLongestLaunch) return {};
  // Halving keeps the shares of the blocks and of their tiles, and leaves the rows whole for as long as it
  // can.
  std::vector<int64_t> shape = asked.shape;
  while (elements_in(shape) > kLongestLaunch / 2) {
    int64_t& size = *std::ranges::find_if(shape, [](int64_t one) { return one > 1; });
    size = (size + 1) / 2;
  }
  launch.length = fmt::to_string(fmt::join(shape, "x"));
  for (auto* items : {&launch.tiling, &launch.arguments, &launch.bindings}) {
    for (std::string& item : *items) {
      item += ',';
      item =
          join(split(item, fmt::format("={},", asked.elements())), fmt::format("={},", elements_in(shape)));
      item.pop_back();
    }
  }
  return asked.shape;
}

Length probed_length(const score::LaunchOptions& launch, const Length& assumed, int64_t covered, Type dtype) {
  // DataCopy drops the tail of a row that is no whole number of blocks.
  const int64_t short_by = (assumed.elements() - covered) * size_of(element_of(dtype));
  if (launch.row && short_by > 0 && short_by < device::kBlockBytes) return assumed;
  return {launch.row ? row_shape(launch, covered) : parse_shape(std::to_string(covered)), "a probe launch",
          true};
}

}  // namespace ulplab::ascendc
