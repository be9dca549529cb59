#include "ulplab/dump/dump_set.h"

#include "ulplab/base/error.h"
#include "ulplab/dump/dump_file.h"
#include "ulplab/number/operands.h"

namespace ulplab::dump {
namespace {

// The names that a table's header may have for each file's column.
Words usual_columns(size_t file, size_t inputs) {
  if (file == 0 && inputs > 0) return {"x", "input", "value"};
  const Words names = {"x", "y", "z", "w"};
  if (file < inputs) return {names.at(file)};
  if (inputs > 2) return {"got", "output", "value"};
  return {"got", "output", "value", inputs == 2 ? "z" : "y"};
}

bool names_a_dtype(const DumpFile& file) { return file.type() && file.type()->dtype; }

// The files from `inputs` on are outputs.
Type dtype_of(std::span<const DumpFile> files, const std::vector<DumpName>& names, size_t inputs,
              const std::function<Type()>& usual_dtype) {
  const auto typed = std::ranges::find_if(files, names_a_dtype);
  if (typed == files.end()) {
    if (usual_dtype) return usual_dtype();
    for (const DumpFile& file : files) file.check_needs_no_dtype();
    return Type::fp32;
  }
  const StoredType first = typed->type().value_or(StoredType());
  for (size_t i = 0; i < files.size(); ++i) {
    const StoredType other = files[i].type().value_or(first);
    // NumPy would have named e5m2, so opaque bytes beside it are not taken for that.
    if (other.kind == 'V') files[i].check_needs_no_dtype();
    if (other.dtype == first.dtype || (!other.dtype && !other.is_float64())) continue;
    const std::string narrower = (other.bytes < first.bytes ? other : first).text();
    fail("the headers disagree on the dtype: {} is {}, and {} is {}; save both in the device's type{}{}",
         in_quotes(names[typed - files.begin()].text()), first.text(), in_quotes(names[i].text()),
         other.text(),
         other.bytes == first.bytes ? "" : ", or if one was widened, give " + option_text("dtype", narrower),
         i < inputs || !other.dtype ? ""
                                    : "; for a result of another type than the inputs, give " +
                                          option_text("out_dtype", other.text()));
  }
  return first.dtype.value_or(Type::fp32);
}

constexpr std::string_view kHeaderAdvice =
    "may be a value, or a header that gives a shape or numbers the columns; remove a header, as with pandas' "
    "header=False, or give a value a decimal point";

}  // namespace

DumpSet::DumpSet(const std::vector<DumpName>& inputs, const std::optional<DumpName>& got,
                 std::optional<Type> dtype, const std::function<Type()>& usual_dtype, bool rounds,
                 const OutputType& output)
    : names_(inputs), out_dtype_(output.given) {
  if (inputs.size() > kMostOperands)
    fail("a function has at most {} inputs, and {} input files are given", kMostOperands, inputs.size());
  if (got) names_.push_back(*got);
  std::vector<DumpFile> files(names_.begin(), names_.end());
  const auto dtype_by = [&](size_t count) {
    return dtype ? *dtype : dtype_of(std::span(files).first(count), names_, inputs.size(), usual_dtype);
  };
  // The output's header has a say in the dtype, unless the output has a type of its own.
  const bool by_output =
      got && names_a_dtype(files.back()) && std::none_of(files.begin(), files.end() - 1, names_a_dtype);
  if (got && !out_dtype_ && output.of_kernel && (dtype || !by_output))
    out_dtype_ = output.of_kernel(dtype_by(inputs.size()));
  dtype_ = dtype_by(out_dtype_ ? inputs.size() : files.size());
  if (!dtype && !out_dtype_) narrow_.resize(files.size(), NarrowTypes(dtype_));
  std::vector<std::optional<uint64_t>> sizes;
  for (size_t i = 0; i < files.size(); ++i) {
    types_.push_back(i < inputs.size() ? dtype_ : out_dtype());
    readers_.push_back(
        std::move(files[i]).read_as(types_[i], {usual_columns(i, inputs.size()), i < inputs.size(), rounds}));
    sizes.push_back(readers_.back()->size());
  }
  counts_.resize(files.size());
  check_sizes_agree(sizes);
  check_not_transposed();
  for (size_t i = 0; got && i < inputs.size(); ++i) check_differs_from_output(i);
}

void DumpSet::check_differs_from_output(size_t input) {
  const std::optional<TextCells> cells = readers_[input]->cells();
  const std::string file = printable(names_.back().path.string());
  if (!same_file(names_[input].path, names_.back().path) ||
      (cells ? cells->first != readers_.back()->cells().value_or(TextCells()).first
             : names_[input].part != names_.back().part))
    return;
  if (cells && cells->several)
    fail(
        "'{0}' is both the input and the output, and has several values a line; choose columns, as in {0}:1 "
        "and {0}:2",
        file);
  warnings_.push_back(fmt::format("the same values of '{}' are both the input and the output", file));
}

std::optional<uint64_t> DumpSet::size() const {
  for (const auto& reader : readers_) {
    if (reader->size()) return reader->size();
  }
  return std::nullopt;
}

std::optional<ArrayShape> DumpSet::shape() const {
  for (const auto& reader : readers_) {
    if (reader->shape()) return reader->shape();
  }
  return std::nullopt;
}

std::optional<int64_t> DumpSet::last_dimension() const {
  const ArrayShape dimensions = shape().value_or(ArrayShape());
  return dimensions.empty() ? std::nullopt : std::optional(static_cast<int64_t>(dimensions.back()));
}

size_t DumpSet::read(size_t file, std::span<Bits> values) {
  const size_t count = readers_[file]->read(values);
  counts_[file] += count;
  if (!narrow_.empty()) narrow_[file].see(values.first(count));
  return count;
}

uint64_t DumpSet::finish() {
  std::vector<Bits> rest(size_t{1} << 16U);
  for (size_t i = 0; i < files(); ++i) {
    while (read(i, rest) == rest.size()) {
    }
  }
  check_sizes_agree({counts_.begin(), counts_.end()});
  check_no_headers();
  warn_if_widened();
  return counts_[0];
}

// A first line that may be a header is a value if another file, of the same length, has no such line.
void DumpSet::check_no_headers() {
  const std::vector<Doubts> all = mapped(readers_, &DumpReader::doubts);
  const auto odd = std::ranges::find_if(all, &Doubts::header_stands_out);
  if (odd == all.end() || std::ranges::any_of(all, [](const Doubts& one) { return one.header.empty(); }))
    return;
  if (std::ranges::all_of(all, &Doubts::header_stands_out)) fail("{} {}", odd->header, kHeaderAdvice);
  warnings_.push_back(fmt::format("{} was scored, and {}", odd->header, kHeaderAdvice));
}

void DumpSet::warn_if_widened() {
  if (narrow_.empty()) return;
  const NarrowTypes& last = narrow_.back();
  std::vector<Type> shared = last.types();
  for (const NarrowTypes& file : narrow_)
    std::erase_if(shared, [&](Type type) { return !has_item(file.types(), type); });
  const std::string narrow = type_choices(last.likely_among(shared.empty() ? last.types() : shared));
  if (narrow.empty()) return;
  warnings_.push_back(fmt::format(
      "{} is read as {}, and every value in it is exact in {}; {}", in_quotes(names_.back().text()),
      name_of(dtype_), narrow,
      shared.empty()
          ? fmt::format(
                "if the device returned that type, its rounding counts as error, and if not, give {} {}",
                option_text("dtype"), name_of(dtype_))
          : fmt::format("if they were widened, give {} {}", option_text("dtype"), narrow)));
}

Words DumpSet::warnings() const {
  Words lines = warnings_;
  for (size_t i = 0; i < files(); ++i) {
    for (const std::string& warning : readers_[i]->doubts().warnings) {
      const std::string line = in_quotes(names_[i].text()) + " " + warning;
      if (!has_item(lines, line)) lines.push_back(line);
    }
  }
  return lines;
}

bool DumpSet::has_too_few_digits() const {
  return std::ranges::any_of(readers_, [](const auto& reader) { return reader->doubts().too_few_digits; });
}

void DumpSet::check_sizes_agree(const std::vector<std::optional<uint64_t>>& sizes) const {
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 0) fail("{} is empty: it holds no values", in_quotes(names_[i].text()));
    for (size_t k = 0; k < i; ++k) {
      if (!sizes[i] || !sizes[k] || sizes[i] == sizes[k]) continue;
      const bool twice = *sizes[i] == 2 * *sizes[k] || *sizes[k] == 2 * *sizes[i];
      const std::string header = readers_[sizes[i] > sizes[k] ? i : k]->doubts().header;
      fail("the lengths differ: {} has {} {} values, and {} has {}; {}", in_quotes(names_[k].text()),
           *sizes[k], dtype_name(types_[k]), in_quotes(names_[i].text()), *sizes[i],
           !header.empty() ? fmt::format("one is truncated, or else {} {}", header, kHeaderAdvice)
           : twice         ? "one may be of another dtype, have two columns or be truncated"
                           : "one is truncated or padded, or they are from different runs");
    }
  }
}

// Refuses shapes that are permutations of each other. Other shapes of equal size count as a reshape.
void DumpSet::check_not_transposed() const {
  const auto long_axes = [&](size_t file) {
    ArrayShape shape = readers_[file]->shape().value_or(ArrayShape());
    std::erase(shape, 1);
    return shape;
  };
  for (size_t i = 1; i < files(); ++i) {
    const ArrayShape first = long_axes(0);
    const ArrayShape other = long_axes(i);
    if (first != other && std::ranges::is_permutation(first, other))
      fail("{} has shape {} and {} has {}, so one may be transposed; save both in one shape",
           in_quotes(names_[0].text()), shape_text(first), in_quotes(names_[i].text()), shape_text(other));
  }
}

}  // namespace ulplab::dump
