#include "ulplab/dump/npy_header.h"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>
#include <set>

#include "ulplab/base/error.h"

namespace ulplab::dump {
namespace {

constexpr size_t kLongestHeader = size_t{1} << 20U;
constexpr size_t kAlignment = 64;

// The header is a Python dictionary: {'descr': '<f2', 'fortran_order': False, 'shape': (8, 2048), }
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  ArrayLayout parse() {
    std::set<std::string_view> keys;
    expect("{");
    while (!take("}")) {
      const std::string_view key = string();
      expect(":");
      value_of(key);
      keys.insert(key);
      if (!take(",") && !rest_.starts_with('}')) malformed("',' or '}'");
    }
    if (!trim(rest_).empty()) malformed("the end");
    for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
      if (!keys.contains(key))
        fail("{} has no '{}' in its .npy header; save it again with np.save", file_, key);
    }
    return layout_;
  }

 private:
  [[noreturn]] void malformed(std::string_view expected) const {
    fail("{} has a damaged .npy header: expected {} at {}; save it again with np.save", file_, expected,
         in_quotes(trim(rest_.substr(0, 24))));
  }

  bool take(std::string_view word) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) malformed(in_quotes(word));
  }

  std::string_view string() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) malformed("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void value_of(std::string_view key) {
    if (key == "descr") return element_type();
    if (key == "shape") return shape();
    if (key != "fortran_order")
      fail("{} has the unknown key {} in its .npy header; save it again with np.save", file_, in_quotes(key));
    layout_.fortran_order = take("True");
    if (!layout_.fortran_order && !take("False")) malformed("True or False");
  }

  void element_type() {
    if (take("[")) fail("{} holds a structured array; save the one field that you mean", file_);
    const std::string_view descr = string();
    layout_.type = type_of_descr(file_, descr);
    layout_.big_endian = descr.starts_with('>');
  }

  void shape() {
    expect("(");
    ArrayShape lengths;
    while (!take(")")) {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto length = parse_integer(digits);
      if (!length) malformed("a length");
      rest_.remove_prefix(digits.size());
      take("L");  // Python 2
      if (!take(",") && !rest_.starts_with(')')) malformed("',' or ')'");
      lengths.push_back(*length);
    }
    layout_.set_shape(file_, std::move(lengths));
  }

  std::string_view rest_;
  const std::string& file_;
  ArrayLayout layout_;
};

std::string header_bytes(InputFile& file, size_t count) {
  std::string bytes(count, '\0');
  if (file.read(bytes) < count) fail("{} is truncated within its .npy header; copy it again", file.name());
  return bytes;
}

}  // namespace

ArrayLayout read_npy_header(InputFile& file) {
  if (!kNpyMagic.starts_with(file.peek(kNpyMagic.size())))
    fail(
        "{} is not a .npy file: it does not start with NumPy's magic string; name raw data .bin and text "
        ".txt",
        file.name());
  const std::string start = header_bytes(file, kNpyMagic.size() + 2);
  const int major = static_cast<unsigned char>(start[kNpyMagic.size()]);
  const int minor = static_cast<unsigned char>(start.back());
  if (major < 1 || major > 3 || minor != 0)
    fail("{} is .npy version {}.{}, and only 1.0, 2.0 and 3.0 are known", file.name(), major, minor);
  const size_t length_bytes = major == 1 ? 2 : 4;
  const std::string field = header_bytes(file, length_bytes) + std::string(2, '\0');
  const size_t length = boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(field.data()));
  if (length > kLongestHeader)
    fail("{} has a .npy header of {} bytes, over the limit of 1 MiB", file.name(), with_commas(length));
  return HeaderParser(header_bytes(file, length), file.name()).parse();
}

std::string npy_header(Type dtype, const ArrayShape& shape) {
  // NumPy saves e5m2 as f1, but cannot load that.
  const std::string_view descr = dtype == Type::e5m2 ? "V1" : info(dtype).descr;
  const std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                             is_byte(dtype) ? '|' : '<', descr, shape_text(shape));
  const size_t before = kNpyMagic.size() + 4;
  const size_t length = (before + dictionary.size() + kAlignment) / kAlignment * kAlignment - before;
  return fmt::format("{}\x01{}{}{}{:<{}}\n", kNpyMagic, '\0', static_cast<char>(length % 256),
                     static_cast<char>(length / 256), dictionary, length - 1);
}

}  // namespace ulplab::dump
