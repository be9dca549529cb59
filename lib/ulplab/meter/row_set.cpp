#include "ulplab/meter/row_set.h"

#include <numeric>

#include "ulplab/base/mix.h"
#include "ulplab/meter/measure.h"
#include "ulplab/meter/values.h"

namespace ulplab::meter {
namespace {

constexpr uint64_t kMostRowElements = uint64_t{1} << 28U;

// The seeded numbers of one row.
struct Draw {
  Format format;
  exact::Interval<double> ends;
  uint64_t index;
  std::span<Bits> row;
  uint64_t seed;

  double uniform() { return static_cast<double>(mix(seed++) >> 11U) * 0x1p-53; }
  double around_zero() { return 2 * uniform() - 1; }
  // A number of either sign, whose exponent is uniform from `least` up to `most`.
  double sized(int least, int most) {
    const double significand = 1 + uniform();
    const double size = std::ldexp(significand, least + static_cast<int>(uniform() * (most - least)));
    return uniform() < 0.5 ? -size : size;
  }
  Bits held(double value) const {
    return round_to(format, std::clamp(value, -format.largest(), format.largest()));
  }
  void spread(double centre, double reach) {
    for (Bits& value : row) value = held(centre + around_zero() * reach);
  }
};

// Rows differ in spread by up to 8 times, so that their variances meet every cell of a seed table.
void draw_plain(Draw& d) {
  const double reach = (d.ends.hi - d.ends.lo) / 2;
  const double share = 0.5 + d.uniform() / 2;
  const double spread = reach * std::ldexp(share, -static_cast<int>(3 * d.uniform()));
  const double centre = d.ends.lo + reach + d.around_zero() * std::min(spread / 2, reach - spread);
  for (Bits& value : d.row)
    value = d.held(std::clamp(centre + d.around_zero() * spread, d.ends.lo, d.ends.hi));
}

// The variance is near one ULP of the squared mean. The sum of the squares fits the dtype, so these rows show
// cancellation and not overflow.
void draw_large_mean(Draw& d) {
  const int top = std::min(11, exponent_of(d.format.largest() / static_cast<double>(d.row.size())) / 2);
  const double mean = d.sized(top - 4, top);
  d.spread(mean, mean * d.sized(-d.format.precision / 2 - 3, 1 - d.format.precision / 2));
}

void draw_outlier(Draw& d) {
  d.spread(0, 1);
  const double outlier = d.sized(3, 6);
  d.row[static_cast<size_t>(d.uniform() * static_cast<double>(d.row.size()))] = d.held(outlier);
}

// The square of 300 overflows fp16.
void draw_constant(Draw& d) {
  constexpr std::array kFirst = {300.0, 1.0, 0.0};
  d.spread(d.index < kFirst.size() ? kFirst.at(d.index) : d.sized(-6, 10), 0);
}

// The squares of a row's values still add up in fp32, as every usual kernel needs.
void draw_huge(Draw& d) {
  const int top = std::min(d.format.emax + 1, 50);
  d.spread(0, d.sized(d.index == 0 ? top - 1 : top / 2, top));
}

void draw_tiny(Draw& d) {
  const int least = d.format.emin() - 2;
  d.spread(0, d.sized(least, d.index == 0 ? least + 1 : least / 2));
}

// Even rows are masked as in causal attention, and odd ones here and there. The first element never is.
void draw_masked(Draw& d) {
  draw_plain(d);
  const double kept = d.uniform();
  for (size_t i = 1; i < d.row.size(); ++i) {
    if ((d.index % 2 == 0 ? static_cast<double>(i) / static_cast<double>(d.row.size()) : d.uniform()) > kept)
      d.row[i] = round_to(d.format, -exact::kInfinity);
  }
}

struct RowFamily {
  std::string_view name;
  void (*draw)(Draw&);
};

constexpr auto kFamilies = std::to_array<RowFamily>({{"plain", draw_plain},
                                                     {"large_mean", draw_large_mean},
                                                     {"outlier", draw_outlier},
                                                     {"constant", draw_constant},
                                                     {"huge", draw_huge},
                                                     {"tiny", draw_tiny},
                                                     {"masked", draw_masked}});

// A mask of -inf is for a function that takes e to the power of its input, as softmax does.
std::vector<std::string> families_for(const exact::Expression& function) {
  std::vector<std::string> names = names_of(kFamilies);
  if (std::ranges::none_of(function.nodes, [](const exact::Expression::Node& node) {
        return node.function != nullptr && node.function->name.starts_with("exp");
      }))
    std::erase(names, "masked");
  return names;
}

std::vector<std::string> families_named(const exact::Expression& function, const Coverage& coverage) {
  std::vector<std::string> given;
  for (const std::string& list : coverage.families) {
    for (const std::string& name : split(lower_case(list), ",")) {
      if (name == "all") return families_for(function);
      if (find_named(kFamilies, name) == nullptr)
        throw Error(unknown_name("family of rows", name, names_of(kFamilies)));
      if (!has_item(given, name)) given.push_back(name);
    }
  }
  if (!given.empty()) return given;
  return coverage.ranges.empty() ? families_for(function) : std::vector<std::string>{"plain"};
}

exact::Interval<double> ends_of(Type dtype, const std::string& range) {
  const Format format = format_of(dtype);
  exact::Interval<double> ends{exact::kInfinity, -exact::kInfinity};
  for (const score::Axis::Run& run : score::parse_range(dtype, range).runs) {
    for (const Bits end : {run.first, run.last})
      ends = {std::min(ends.lo, format.to_double(end)), std::max(ends.hi, format.to_double(end))};
  }
  if (std::isinf(ends.lo) || std::isinf(ends.hi))
    fail("rows are drawn from a finite range, and {} is not one", in_quotes(range));
  return ends;
}

void check_coverage(const Candidate& candidate, const Coverage& coverage) {
  const std::string name = in_quotes(candidate.kernel.function.text);
  if (coverage.exhaustive)
    fail("{} is scored on seeded rows, so it takes no {}", name, option_text("exhaustive"));
  if (!coverage.values.empty() && (!coverage.ranges.empty() || !coverage.families.empty()))
    fail("{} gives the rows, so it takes no {} or {}", option_text("values"), option_text("range"),
         option_text("families"));
  axes_for(candidate, coverage);
}

}  // namespace

RowSet::RowSet(const Candidate& candidate, const Coverage& coverage)
    : format_(format_of(candidate.options.dtype)),
      arity_(candidate.arity),
      length_(candidate.rows.value().length) {
  check_coverage(candidate, coverage);
  for (int i = 0; i < arity_; ++i)
    ends_.push_back(ends_of(candidate.options.dtype,
                            coverage.ranges.empty() ? std::string(kPlainRange) : coverage.ranges[i]));
  const uint64_t usual =
      std::max((uint64_t{1} << 18U) / length_, std::clamp<uint64_t>((uint64_t{1} << 22U) / length_, 4, 64));
  const uint64_t rows = coverage.sample.value_or(usual);
  const uint64_t most = (coverage.values.empty() ? kMostRowElements : kMostValues) / length_;
  if (rows == 0 || rows > most)
    fail("{} counts rows here, and takes 1 to {} of this length, not {}", option_text("sample"),
         with_commas(most), with_commas(rows));
  if (!coverage.values.empty()) {
    Coverage listed = coverage;
    if (!reads_values(coverage)) listed.sample = rows * length_;
    values_ = std::make_shared<score::InputList>(read_values(listed, candidate.options));
    require_whole_rows(printable(join(coverage.values, " and ")), values_->size(), length_);
    parts_ = {{std::string(kValuesFamily), 0, values_->size() / length_}};
    return;
  }
  const exact::Expression& function = candidate.kernel.function;
  // Without a ULP, the errors of rows of different sizes cannot be compared.
  const bool plain_only = coverage.families.empty() && cancels(candidate.row_function());
  const std::vector<std::string> names = families_named(function, coverage);
  for (const std::string& name : names)
    parts_.push_back({name, 0, name == "plain" || names.size() == 1 ? rows : std::max<uint64_t>(rows / 4, 3),
                      !plain_only || name == "plain"});
}

uint64_t RowSet::rows() const {
  uint64_t total = 0;
  for (const Part& part : parts_) total += part.count;
  return total;
}

std::optional<RowSet::Part> RowSet::find(std::string_view name) const {
  const std::vector<std::string> words = split(lower_case(name), ":");
  const std::string& family = words.front();
  if (words.size() > 2 || (find_named(kFamilies, family) == nullptr && family != kValuesFamily))
    return std::nullopt;
  const std::optional<int64_t> index = words.size() == 1 ? 0 : parse_integer(words[1]);
  if (!index || *index < 0) fail("a row is named as in {}, and not {}", row_name(family, 3), in_quotes(name));
  const auto first = static_cast<uint64_t>(*index);
  if (family == kValuesFamily && !values_)
    fail("the row {} needs {}", in_quotes(name), option_text("values"));
  if (family == kValuesFamily && first >= values_->size() / length_)
    fail("there is no row {}; the last is {}", in_quotes(name),
         row_name(family, values_->size() / length_ - 1));
  const auto own = std::ranges::find(parts_, family, &Part::family);
  return Part{family, first, 1, own == parts_.end() || own->counted};
}

RowSet RowSet::only(std::vector<Part> parts) const {
  RowSet copy = *this;
  copy.parts_ = std::move(parts);
  return copy;
}

void RowSet::fill(const Part& part, score::Chunk& chunk) const {
  const RowFamily* family = find_named(kFamilies, part.family);
  for (int input = 0; input < arity_; ++input) {
    AlignedVector<Bits>& column = chunk.columns.at(input);
    column.resize(part.count * length_);
    if (family == nullptr) {
      for (size_t i = 0; i < column.size(); ++i) column[i] = (*values_)[part.first * length_ + i].at(input);
      continue;
    }
    const auto stream = static_cast<uint64_t>((family - kFamilies.data()) * kMostOperands + input) << 48U;
    for (uint64_t i = 0; i < part.count; ++i) {
      Draw draw{format_, ends_[input], part.first + i, std::span(column).subspan(i * length_, length_),
                mix(stream + part.first + i + 1)};
      // Only the first input is masked.
      (input > 0 && family->draw == draw_masked ? draw_plain : family->draw)(draw);
    }
  }
}

std::string row_name(std::string_view family, uint64_t index) { return fmt::format("{}:{}", family, index); }

void require_whole_rows(std::string_view what, uint64_t elements, uint64_t length) {
  if (elements % length != 0)
    fail("{} has {}, which is no whole number of rows of {}; check {}", what, count_text(elements, "element"),
         with_commas(length), option_text("row"));
}

dump::ArrayShape shape_of_outputs(std::string_view what, dump::ArrayShape inputs,
                                  const std::optional<RowSetting>& rows) {
  if (!rows) return inputs;
  const uint64_t elements = std::accumulate(inputs.begin(), inputs.end(), uint64_t{1}, std::multiplies<>());
  require_whole_rows(what, elements, rows->length);
  if (!rows->one_output) return inputs;
  if (inputs.size() > 1 && inputs.back() == rows->length) return {inputs.begin(), inputs.end() - 1};
  return {elements / rows->length};
}

dump::ArrayShape shape_of_outputs(std::string_view what, const dump::ArrayShape& inputs,
                                  const Candidate& candidate) {
  const std::optional<dump::ArrayShape> own = candidate.subject->output_shape(inputs);
  return own ? *own : shape_of_outputs(what, inputs, candidate.rows);
}

void check_rows_of(const dump::DumpSet& dumps, const Candidate& candidate) {
  const uint64_t length = candidate.rows.value().length;
  const std::string name = in_quotes(dumps.name(0).text());
  require_whole_rows(name, dumps.size().value_or(0), length);
  const dump::ArrayShape shape = dumps.shape().value_or(dump::ArrayShape());
  if (shape.size() > 1 && shape.back() != length && candidate.options.warn)
    candidate.options.warn(fmt::format("warning: {} has the shape {}, and is read as rows of {}", name,
                                       dump::shape_text(shape), with_commas(length)));
}

}  // namespace ulplab::meter
