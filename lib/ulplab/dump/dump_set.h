#pragma once

#include "ulplab/dump/dump_reader.h"
#include "ulplab/dump/narrow_types.h"

namespace ulplab::dump {

// The type of a device's output, where that is not the dtype.
struct OutputType {
  std::optional<Type> given{};
  std::function<std::optional<Type>(Type dtype)> of_kernel{};  // is asked if none is given
};

// Files whose values correspond element by element: the inputs, and optionally a device's output.
class DumpSet {
 public:
  // `dtype` defaults to that of the headers. If none has one, it is what `usual_dtype` returns, or else fp32
  // if all files are text. Throws on any error that can be found before the values are read. `rounds` is as
  // in Purpose.
  DumpSet(const std::vector<DumpName>& inputs, const std::optional<DumpName>& got, std::optional<Type> dtype,
          const std::function<Type()>& usual_dtype = {}, bool rounds = false, const OutputType& output = {});

  Type dtype() const { return dtype_; }
  Type out_dtype() const { return out_dtype_.value_or(dtype_); }
  size_t files() const { return readers_.size(); }

  // The number of elements, and their shape, if a file gives it.
  std::optional<uint64_t> size() const;
  std::optional<ArrayShape> shape() const;

  std::optional<int64_t> last_dimension() const;
  const DumpName& name(size_t file) const { return names_.at(file); }

  // As DumpReader::read(). Inputs are numbered first. Threads may read different files at the same time.
  size_t read(size_t file, std::span<Bits> values);

  // Reads the rest of every file, and returns their length. Throws if the lengths differ or are 0.
  uint64_t finish();

  // Both are complete after finish().
  Words warnings() const;
  bool has_too_few_digits() const;

 private:
  void check_sizes_agree(const std::vector<std::optional<uint64_t>>& sizes) const;
  void check_not_transposed() const;
  void check_differs_from_output(size_t input);
  void check_no_headers();
  void warn_if_widened();

  std::vector<DumpName> names_;
  Type dtype_ = Type::fp32;
  std::optional<Type> out_dtype_;
  std::vector<Type> types_;  // by file
  std::vector<std::unique_ptr<DumpReader>> readers_;
  std::vector<uint64_t> counts_;
  std::vector<NarrowTypes> narrow_;  // for each file, unless a type was given
  Words warnings_;
};

}  // namespace ulplab::dump
