#include "ulplab/dump/dump_set.h"

#include "ulplab/base/error.h"

namespace ulplab::dump {
namespace {

// The names that a table's header may have for each file's column.
Words usual_columns(size_t file, size_t inputs) {
  if (file == 0 && inputs > 0) return {"x", "input", "value"};
  if (file < inputs) return {"y"};
  if (inputs == 2) return {"got", "output", "value", "z"};
  return {"got", "output", "value", "y"};
}

Type dtype_of(const std::vector<DumpFile>& files, const std::vector<DumpName>& names) {
  const auto typed =
      std::ranges::find_if(files, [](const DumpFile& file) { return file.dtype().has_value(); });
  if (typed == files.end()) {
    for (const DumpFile& file : files) file.check_needs_no_dtype();
    return Type::fp32;
  }
  const Type dtype = typed->dtype().value_or(Type::fp32);
  for (size_t i = 0; i < files.size(); ++i) {
    if (const Type other = files[i].dtype().value_or(dtype); other != dtype)
      fail("the headers disagree on the dtype: {} is {}, and {} is {}; save both in the device's type",
           in_quotes(names[typed - files.begin()].text()), name_of(dtype), in_quotes(names[i].text()),
           name_of(other));
  }
  return dtype;
}

}  // namespace

DumpSet::DumpSet(const std::vector<DumpName>& inputs, const std::optional<DumpName>& got,
                 std::optional<Type> dtype)
    : names_(inputs) {
  if (inputs.size() > 2) fail("a function has one input or two, and {} input files are given", inputs.size());
  if (got) names_.push_back(*got);
  std::vector<DumpFile> files(names_.begin(), names_.end());
  dtype_ = dtype ? *dtype : dtype_of(files, names_);
  std::vector<std::optional<uint64_t>> sizes;
  for (size_t i = 0; i < files.size(); ++i) {
    readers_.push_back(std::move(files[i]).read_as(dtype_, usual_columns(i, inputs.size())));
    sizes.push_back(readers_.back()->size());
  }
  counts_.resize(files.size());
  check_sizes_agree(sizes);
  check_not_transposed();
  for (size_t i = 0; got && i < inputs.size(); ++i) check_differs_from_output(i);
}

void DumpSet::check_differs_from_output(size_t input) {
  const TextCells cells = readers_[input]->cells();
  const std::string file = printable(names_.back().path.string());
  if (!same_file(names_[input].path, names_.back().path) || cells.first != readers_.back()->cells().first)
    return;
  if (cells.several)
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

size_t DumpSet::read(size_t file, std::span<Bits> values) {
  const size_t count = readers_[file]->read(values);
  counts_[file] += count;
  return count;
}

uint64_t DumpSet::finish() {
  std::vector<Bits> rest(size_t{1} << 16U);
  for (size_t i = 0; i < files(); ++i) {
    while (read(i, rest) == rest.size()) {
    }
  }
  check_sizes_agree({counts_.begin(), counts_.end()});
  return counts_[0];
}

Words DumpSet::warnings() const {
  Words lines = warnings_;
  for (const auto& reader : readers_) {
    for (std::string& line : reader->warnings()) {
      if (!has_item(lines, line)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

void DumpSet::check_sizes_agree(const std::vector<std::optional<uint64_t>>& sizes) const {
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 0) fail("{} is empty: it holds no values", in_quotes(names_[i].text()));
    for (size_t k = 0; k < i; ++k) {
      if (!sizes[i] || !sizes[k] || sizes[i] == sizes[k]) continue;
      const bool twice = *sizes[i] == 2 * *sizes[k] || *sizes[k] == 2 * *sizes[i];
      fail("the lengths differ: {} has {} {} values, and {} has {}; {}", in_quotes(names_[k].text()),
           *sizes[k], name_of(dtype_), in_quotes(names_[i].text()), *sizes[i],
           twice ? "one may be of another dtype, have two columns or be truncated"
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
