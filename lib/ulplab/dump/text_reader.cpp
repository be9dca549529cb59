#include <utility>

#include "ulplab/base/error.h"
#include "ulplab/dump/dump_reader.h"
#include "ulplab/dump/text_cells.h"
#include "ulplab/dump/text_layout.h"
#include "ulplab/dump/text_values.h"

namespace ulplab::dump {
namespace {

using Found = CellScanner::Found;

class TextReader final : public DumpReader {
 public:
  TextReader(InputFile file, const DumpName& name, Type dtype, const Purpose& purpose)
      : file_(std::move(file)),
        shown_(printable(name.path.string())),
        layout_(find_text_layout(start(), name, purpose.usual_columns)),
        scanner_(layout_.delimiters, layout_.spaces_separate),
        values_(dtype, layout_.bare_hex, purpose.is_input),
        line_(layout_.line) {
    rest_.remove_prefix(layout_.offset);
  }

  size_t read(std::span<Bits> values) override {
    size_t count = 0;
    try {
      count = read_cells(values);
    } catch (const Error& error) {
      fail("{}:{}: {}", shown_, line_, error.what());
    }
    try {
      if (count < values.size()) values_.check_unambiguous();
    } catch (const Error& error) {
      fail("{} {}", file_.name(), error.what());
    }
    return count;
  }

  std::optional<TextCells> cells() const override {
    return TextCells{layout_.first_cell, layout_.whole_rows};
  }

  Doubts doubts() const override {
    Doubts doubts = values_.doubts();
    if (layout_.doubtful_title > 0)
      doubts.warnings.push_back(fmt::format(
          "has a number among the words of line {}, which was skipped as a title", layout_.doubtful_title));
    if (may_start_with_header()) {
      doubts.header =
          fmt::format("{}:{}: {}", shown_, layout_.line, in_quotes(join(layout_.first_integers, ",")));
      doubts.header_stands_out = values_.has_decimals_beside(first_line_values_);
    }
    return doubts;
  }

 private:
  // A line of integers may number the columns from 0, or give the shape of the values below it.
  bool may_start_with_header() const {
    const Words& integers = layout_.first_integers;
    if (integers.empty()) return false;
    double elements = 1;
    for (const std::string& length : integers)
      elements *= static_cast<double>(parse_integer(length).value_or(0));
    return integers[0] == "0" || elements == static_cast<double>(values_.cells() - first_line_values_);
  }

  // Reads the first piece, and returns it up to the end of its last whole line or cell.
  std::string_view start() {
    refill();
    if (rest_.find('\0') != std::string_view::npos)
      fail("{} is not UTF-8 text, or UTF-16 with a byte order mark; if it holds raw values, name it .bin",
           file_.name());
    size_t end = rest_.find_last_of("\r\n");
    if (end == std::string_view::npos || end < rest_.size() / 2) end = rest_.find_last_of(" \t,;");
    return whole_ ? rest_ : rest_.substr(0, end);
  }

  void refill() {
    if (rest_.size() > kTextPiece)
      fail("a cell or comment is longer than the limit of {} KiB", kTextPiece / 1024);
    buffer_.erase(0, buffer_.size() - rest_.size());
    const std::string_view piece = file_.peek(kTextPiece);
    whole_ = piece.size() < kTextPiece;
    buffer_ += piece;
    file_.skip(piece.size());
    rest_ = buffer_;
  }

  size_t read_cells(std::span<Bits> values) {
    size_t count = 0;
    std::string_view cell;
    while (count < values.size()) {
      switch (scanner_.next(rest_, whole_, cell)) {
        case Found::cell:
          if (is_wanted(cell)) values[count++] = values_.parse(cell);
          ++column_;
          break;
        case Found::empty_cell:
          gap_ = gap_ || taken_ > 0;
          ++column_;
          break;
        case Found::end_of_line:
          end_line();
          ++line_;
          break;
        case Found::end_of_text:
          if (!whole_) {
            refill();
            break;
          }
          end_line();
          return count;
      }
    }
    return count;
  }

  bool is_wanted(std::string_view cell) {
    blank_ = false;
    if (layout_.cells > 0 && column_ >= layout_.cells && !cell.empty())
      fail("the line has more than the {} cells that the table starts with", layout_.cells);
    if (layout_.one_cell ? column_ != layout_.first_cell : column_ < layout_.first_cell) return false;
    // Empty cells before the values are a margin only if every line has as many.
    if (taken_ == 0 && std::exchange(margin_, column_).value_or(column_) != column_)
      fail(
          "the line starts with another number of empty cells than the one before; write a missing value as "
          "nan");
    if (gap_) fail("a value is missing before {}; write NaN as nan", in_quotes(cell));
    if (++taken_ > 1 && first_line_values_ == 1)
      fail("the line has several values, and line {} has one; remove what is not a value", layout_.line);
    return true;
  }

  void end_line() {
    // Without a delimiter, nothing shows which of a short line's cells is the missing one.
    const bool short_line = column_ < layout_.cells && layout_.spaces_separate;
    if (!blank_ && (taken_ == 0 || short_line))
      fail("a value is missing from column {}; write NaN as nan",
           (taken_ == 0 ? layout_.first_cell : column_) + 1);
    if (first_line_values_ == 0) first_line_values_ = taken_;
    column_ = 0;
    taken_ = 0;
    gap_ = false;
    blank_ = true;
  }

  InputFile file_;
  std::string shown_;
  std::string buffer_;
  std::string_view rest_;
  bool whole_ = false;  // whether the buffer holds the end of the file
  TextLayout layout_;
  CellScanner scanner_;
  TextValues values_;
  size_t first_line_values_ = 0;
  std::optional<size_t> margin_;  // the column of the last line's first value

  uint64_t line_;
  size_t column_ = 0;
  size_t taken_ = 0;  // values on this line
  bool gap_ = false;  // whether an empty cell follows those values
  bool blank_ = true;
};

}  // namespace

std::unique_ptr<DumpReader> read_text(InputFile file, const DumpName& name, Type dtype,
                                      const Purpose& purpose) {
  return std::make_unique<TextReader>(std::move(file), name, dtype, purpose);
}

}  // namespace ulplab::dump
