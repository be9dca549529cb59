#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <cstring>

#include "ulplab/base/error.h"
#include "ulplab/dump/dump_reader.h"
#include "ulplab/number/rounding.h"

namespace ulplab::dump {
namespace {

using boost::endian::order;

template <class Word, order kOrder>
Word word_at(const char* bytes, size_t i) {
  return boost::endian::endian_load<Word, sizeof(Word), kOrder>(
      reinterpret_cast<const unsigned char*>(bytes) + i * sizeof(Word));
}

template <class Word, order kOrder>
void decode_as(const char* bytes, std::span<Bits> values) {
  for (size_t i = 0; i < values.size(); ++i) values[i] = word_at<Word, kOrder>(bytes, i);
}

void decode_words(const ArrayLayout& layout, const char* bytes, std::span<Bits> values) {
  if (layout.type.bytes == 1) return decode_as<uint8_t, order::little>(bytes, values);
  if (layout.type.bytes == 2) {
    (layout.big_endian ? decode_as<uint16_t, order::big> : decode_as<uint16_t, order::little>)(bytes, values);
  } else {
    (layout.big_endian ? decode_as<uint32_t, order::big> : decode_as<uint32_t, order::little>)(bytes, values);
  }
}

// The NaN of `format` with the sign and the leading fraction bits of a wider one, so that widening is undone.
Bits narrowed_nan(Format format, uint64_t word, int width, int fraction_bits) {
  if (!format.is_binary() || fraction_bits < format.fraction_bits()) return format.quiet_nan();
  const Bits payload = (word >> (fraction_bits - format.fraction_bits())) & (format.min_normal() - 1);
  const Bits nan = format.infinity() | payload;
  return (word >> (width - 1) != 0 ? format.sign_bit() : 0) | (format.is_nan(nan) ? nan : format.quiet_nan());
}

// Throws unless the elements take exactly this many bytes.
void check_length(const InputFile& file, const ArrayLayout& layout, uint64_t bytes) {
  if (!layout.elements) {
    if (bytes % layout.type.bytes == 0) return;
    fail("{} is truncated or is not {}: its {} bytes are not a multiple of {}", file.name(),
         layout.type.text(), with_commas(bytes), layout.type.bytes);
  }
  const uint64_t needed = *layout.elements * layout.type.bytes;
  if (bytes < needed)
    fail("{} is truncated: shape {} needs {} bytes of data, and it has {}; copy it again", file.name(),
         shape_text(layout.shape), with_commas(needed), with_commas(bytes));
  if (bytes > needed)
    fail("{} goes on after the {} elements of shape {}; save one array to a file", file.name(),
         with_commas(*layout.elements), shape_text(layout.shape));
}

class ArrayReader : public DumpReader {
 public:
  ArrayReader(InputFile file, ArrayLayout layout, Type dtype)
      : file_(std::move(file)), layout_(std::move(layout)), dtype_(dtype), size_(layout_.elements) {
    if (const std::optional<uint64_t> left = file_.left()) size_ = *left / layout_.type.bytes;
  }

  size_t read(std::span<Bits> values) override {
    bytes_.resize(values.size() * layout_.type.bytes);
    const size_t count = file_.read(bytes_);
    bytes_read_ += count;
    const bool too_many = layout_.elements && bytes_read_ > *layout_.elements * layout_.type.bytes;
    if (count < bytes_.size() || too_many) check_length(file_, layout_, bytes_read_);
    decode(bytes_.data(), values.first(count / layout_.type.bytes));
    return count / layout_.type.bytes;
  }

  std::optional<uint64_t> size() const override { return size_; }

  std::optional<ArrayShape> shape() const override {
    return layout_.elements ? std::optional(layout_.shape) : std::nullopt;
  }

  Doubts doubts() const override {
    Doubts doubts;
    if (rounded_ > 0)
      doubts.warnings.push_back(fmt::format("is {}, and {} had to be rounded to {}", layout_.type.text(),
                                            count_text(rounded_, "value"), dtype_name(dtype_)));
    return doubts;
  }

 protected:
  // Gives the next elements in C order their patterns in the dtype.
  void decode(const char* bytes, std::span<Bits> values) {
    const StoredType& stored = layout_.type;
    if (stored.bytes == sizeof(uint64_t)) {
      const auto load = layout_.big_endian ? word_at<uint64_t, order::big> : word_at<uint64_t, order::little>;
      for (size_t i = 0; i < values.size(); ++i) {
        const uint64_t word = load(bytes, i);
        values[i] = narrowed(stored.is_float64() ? std::bit_cast<double>(word)
                                                 : static_cast<double>(static_cast<int64_t>(word)),
                             word, 52);
      }
      return;
    }
    decode_words(layout_, bytes, values);
    if (stored.kind == 'b')
      std::ranges::replace_if(
          values, [](Bits byte) { return byte > 1; }, 1);
    if (stored.has_patterns_of(dtype_)) return;
    const Format format =
        stored.dtype ? format_of(*stored.dtype)
                     : whole_format(static_cast<int>(8 * stored.bytes),
                                    stored.kind == 'i' ? Coding::signed_integer : Coding::unsigned_integer);
    for (Bits& value : values) value = narrowed(format.to_double(value), value, format.fraction_bits());
  }

  InputFile file_;
  ArrayLayout layout_;
  std::vector<char> bytes_;

 private:
  // `word` is the value as it is stored.
  Bits narrowed(double value, uint64_t word, int fraction_bits) {
    const Format format = format_of(dtype_);
    const uint64_t index = narrowed_++;
    if (std::isnan(value) && layout_.rounds) return format.quiet_nan();
    if (std::isnan(value) && !format.is_whole())
      return narrowed_nan(format, word, static_cast<int>(8 * layout_.type.bytes), fraction_bits);
    const Bits bits = round_to(format, value);
    if (format.to_double(bits) != value && rounded_++ == 0 && !layout_.rounds)
      fail(
          "the header of {0} says {1}, and {2} does not hold its element {3}, which is {4}; correct the "
          "dtype, or "
          "save the file in {2}",
          file_.name(), layout_.type.text(), dtype_name(dtype_), index, value);
    return bits;
  }

  Type dtype_;
  std::optional<uint64_t> size_;
  uint64_t bytes_read_ = 0;
  uint64_t narrowed_ = 0;
  uint64_t rounded_ = 0;
};

// Reads a Fortran-order array in C order, one slab at a time. A slab is some steps along one axis, with all
// of the later axes. Its elements are fetched in file order.
class TransposingReader final : public ArrayReader {
 public:
  TransposingReader(InputFile file, ArrayLayout layout, Type dtype, size_t slab_bytes)
      : ArrayReader(std::move(file).on_disk(), std::move(layout), dtype),
        capacity_(slab_bytes / layout_.type.bytes) {
    uint64_t in_file = 1;
    for (const uint64_t length : layout_.shape) {
      if (length == 1) continue;
      axes_.push_back({length, in_file, total_ / in_file / length});
      in_file *= length;
    }
  }

  size_t read(std::span<Bits> values) override {
    size_t done = 0;
    while (done < values.size() && position_ < total_) {
      if (position_ == slab_end_) gather();
      const size_t count = std::min<uint64_t>(values.size() - done, slab_end_ - position_);
      decode(&bytes_[(position_ - slab_start_) * layout_.type.bytes], values.subspan(done, count));
      position_ += count;
      done += count;
    }
    return done;
  }

 private:
  struct ArrayAxis {
    uint64_t length;
    uint64_t in_file;  // the stride in the file, in elements
    uint64_t in_c;
  };

  static constexpr size_t kWindowBytes = 16384;

  void gather() {
    const auto cut =
        std::ranges::find_if(axes_, [&](const ArrayAxis& axis) { return axis.in_c <= capacity_; });
    uint64_t first = 0;
    for (const ArrayAxis& axis : axes_) first += position_ / axis.in_c % axis.length * axis.in_file;
    std::vector<ArrayAxis> box(cut, axes_.end());
    box[0].length = std::min(cut->length - position_ / cut->in_c % cut->length, capacity_ / cut->in_c);
    slab_start_ = position_;
    slab_end_ = position_ + box[0].length * box[0].in_c;
    bytes_.resize((slab_end_ - slab_start_) * layout_.type.bytes);
    if (layout_.type.bytes == 1) return copy_box<1>(box, first, 0);
    if (layout_.type.bytes == 2) return copy_box<2>(box, first, 0);
    layout_.type.bytes == 4 ? copy_box<4>(box, first, 0) : copy_box<8>(box, first, 0);
  }

  template <size_t kBytes>
  void copy_box(std::span<const ArrayAxis> box, uint64_t from, uint64_t to) {
    const ArrayAxis axis = box.back();
    for (uint64_t i = 0; i < axis.length; ++i, from += axis.in_file, to += axis.in_c) {
      if (box.size() > 1) {
        copy_box<kBytes>(box.first(box.size() - 1), from, to);
        continue;
      }
      if (from - window_start_ >= window_count_) move_window(from);
      std::memcpy(&bytes_[to * kBytes], &window_[(from - window_start_) * kBytes], kBytes);
    }
  }

  void move_window(uint64_t element) {
    window_start_ = element;
    window_count_ = file_.read_at(element * layout_.type.bytes, window_) / layout_.type.bytes;
    if (window_count_ == 0) fail("{} was truncated while it was read", file_.name());
  }

  uint64_t capacity_;
  uint64_t total_ = layout_.elements.value_or(0);
  std::vector<ArrayAxis> axes_;
  uint64_t position_ = 0;
  uint64_t slab_start_ = 0;
  uint64_t slab_end_ = 0;
  std::array<char, kWindowBytes> window_{};
  uint64_t window_start_ = 0;
  uint64_t window_count_ = 0;
};

}  // namespace

std::unique_ptr<DumpReader> read_array(InputFile file, ArrayLayout layout, Type dtype, size_t slab_bytes) {
  if (const std::optional<uint64_t> left = file.left()) check_length(file, layout, *left);
  const auto long_axes = std::ranges::count_if(layout.shape, [](uint64_t length) { return length > 1; });
  if (!layout.fortran_order || long_axes < 2 || layout.elements == 0)
    return std::make_unique<ArrayReader>(std::move(file), std::move(layout), dtype);
  if (!file.left())
    fail("{} is in Fortran order, which cannot be read from a pipe; give a file", file.name());
  return std::make_unique<TransposingReader>(std::move(file), std::move(layout), dtype, slab_bytes);
}

}  // namespace ulplab::dump
