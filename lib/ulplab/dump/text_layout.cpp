#include "ulplab/dump/text_layout.h"

#include <cmath>
#include <cstdlib>
#include <set>
#include <span>
#include <utility>

#include "ulplab/base/error.h"
#include "ulplab/dump/text_cells.h"
#include "ulplab/dump/text_values.h"

namespace ulplab::dump {
namespace {

using Cells = std::vector<std::string_view>;
constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMostLines = 4096;
constexpr std::string_view kDigits = "0123456789";

const Words kIndexNames = {"index", "idx", "i", "id", "n", "no", "row", "unnamed: 0"};
// What programs print in place of a value, after any sign.
const Words kStandIns = {"na",     "n/a",       "<na>", "null", "none", "nil",  "missing",
                         "masked", "undefined", "qnan", "snan", "nanq", "nans", "nanf",
                         "inff",   "\u221e",    "?",    "-",    ""};

struct Line {
  std::string_view text;  // for a comment, the text after the #
  size_t offset;
  uint64_t number;
  bool comment;
};

bool is_among(std::string_view cell, const Words& names) { return has_item(names, lower_case(cell)); }

Cells cells_of(std::string_view line, std::string_view delimiters, bool spaces_separate) {
  CellScanner scanner(delimiters, spaces_separate);
  Cells cells;
  std::string_view cell;
  for (CellScanner::Found found{};
       (found = scanner.next(line, true, cell)) != CellScanner::Found::end_of_text;)
    cells.push_back(found == CellScanner::Found::cell ? cell : "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// The cells of a line of a table. An empty `delimiter` means that spaces separate them.
Cells cells_of(const Line& line, std::string_view delimiter) {
  return cells_of(line.text, delimiter, delimiter.empty());
}

// The cells that are not empty, whatever separates them.
Cells words_of(const Line& line, std::string_view delimiters = ",;") {
  Cells words = cells_of(line.text, delimiters, true);
  std::erase(words, "");
  return words;
}

std::string delimiter_of(const Line& line) {
  for (const char* delimiter : {";", "\t", ","}) {
    if (line.text.find(delimiter) != kNowhere && cells_of(line, delimiter).size() > 1) return delimiter;
  }
  return "";
}

// Whether the line may be a row of a table of this width. Its last cells may be empty, or left out.
bool is_row(const Line& line, std::string_view delimiter, size_t width) {
  const size_t cells = cells_of(line, delimiter).size();
  return cells == width || (cells < width && !delimiter.empty() && line.text.find(delimiter) != kNowhere);
}

// The first lines that are not blank.
std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  uint64_t number = 1;
  for (size_t at = 0; at < text.size() && lines.size() < kMostLines; ++number) {
    const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    const std::string_view line = text.substr(at, end - at);
    const bool comment = trim(line).starts_with('#') && !starts_with_spreadsheet_error(trim(line));
    if (line.find_first_not_of(" \t,;[]") != kNowhere)
      lines.push_back({comment ? line.substr(line.find('#') + 1) : line, at, number, comment});
    at = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

// Whether it starts with the Unicode minus or a full-width digit.
bool is_wide_number(std::string_view word) {
  return word.starts_with("\u2212") || (word >= "\uff10" && word < "\uff1a");
}

// Whether a digit and a decimal point come before a digit, or before the # of 1.#QNAN.
bool has_point_at(std::string_view text, size_t at) {
  return at > 0 && at < text.size() - 1 && text[at] == '.' && is_decimal_digit(text[at - 1]) &&
         (is_decimal_digit(text[at + 1]) || text[at + 1] == '#');
}

// Whether the word is ordinary text, and neither a value nor a damaged one such as 1.2.3, 1.5x, (1.5) or N/A.
bool is_prose(std::string_view word) {
  if (spells_value(word) || word.starts_with('#')) return false;
  if (is_among(word.substr(word.find_first_of("+-") == 0 ? 1 : 0), kStandIns)) return false;
  const auto is_letter = [&](char c) {
    return is_ascii_letter(c) || (static_cast<unsigned char>(c) >= 0x80 && !is_wide_number(word));
  };
  const size_t digit = word.find_first_of(kDigits);
  const bool starts_as_number =
      is_wide_number(word) || (digit != kNowhere && std::ranges::none_of(word.substr(0, digit), is_letter));
  return !starts_as_number || (std::ranges::count_if(word, is_letter) > 3 &&
                               !has_point_at(word, word.find_first_not_of(kDigits, digit)));
}

bool is_digits(std::string_view word) { return !word.empty() && word.find_first_not_of(kDigits) == kNowhere; }

bool is_count(std::string_view word) { return is_digits(word) && word[0] != '0'; }

// Counts the words that are values, other than plain digits, which a title may well hold.
ptrdiff_t count_measures(const Cells& words) {
  return std::ranges::count_if(words,
                               [](std::string_view word) { return spells_value(word) && !is_digits(word); });
}

bool is_title(const Line& line) {
  const Cells words = words_of(line);
  const auto prose = std::ranges::count_if(words, is_prose);
  if (line.comment || prose == 0) return line.comment;
  return is_prose(words[0]) ? count_measures(words) <= prose : 2 * prose >= std::ssize(words);
}

bool has_value(const Line& line) { return std::ranges::any_of(words_of(line), spells_value); }

// Whether the line holds a value other than plain digits, or a decimal within a word, as in x=1.5.
bool holds_decimal(const Line& line) {
  for (size_t at = 0; at < line.text.size(); ++at) {
    if (has_point_at(line.text, at)) return true;
  }
  return count_measures(words_of(line)) > 0;
}

// 1.200,5 as 1200,5. Any other word is returned as it is.
std::string without_thousands_points(std::string_view word) {
  std::string plain(word);
  for (size_t end = plain.find(','); end != kNowhere && end > 4 && plain[end - 4] == '.'; end -= 4) {
    if (plain[end - 5] != '0' || plain.find_first_of("123456789") < end - 5) plain.erase(end - 4, 1);
  }
  return plain;
}

// Whether the names run like c0, c1, c2 or 0, 1, 2, which marks the columns of one array.
bool is_series(std::span<const std::string_view> names) {
  const std::string_view stem = names[0].substr(0, names[0].find_last_not_of(kDigits) + 1);
  const int64_t first = parse_integer(names[0].substr(stem.size())).value_or(-1);
  for (size_t i = 0; i < names.size(); ++i) {
    if (first < 0 || first > 1 || names[i] != fmt::format("{}{}", stem, first + i)) return false;
  }
  return true;
}

// A cell as a number, where an integer is read in `base`. Any other cell gives NaN.
double number_in(std::string_view cell, int base) {
  const std::string text(cell);
  char* end = nullptr;
  const double number = base == 10 ? std::strtod(text.c_str(), &end)
                                   : static_cast<double>(std::strtoull(text.c_str(), &end, base));
  return *end == '\0' ? number : std::numeric_limits<double>::quiet_NaN();
}

// Whether the first cells of the rows may count the rows, or give the position of each row's first value.
bool starts_with_index(const std::vector<Cells>& rows) {
  if (rows.size() < 2 || rows[0].size() < 2) return false;
  const auto in_all = [&](const auto& test) { return std::ranges::all_of(rows, test); };
  const bool integers = in_all([](const Cells& row) { return parse_integer(row[0]).has_value(); });
  const auto width = static_cast<double>(rows[0].size());
  bool steady = false;
  for (const int base : {10, 16}) {
    const double start = number_in(rows[0][0], base);
    const double step = number_in(rows[1][0], base) - start;
    double next = start;
    if (!in_all(
            [&](const Cells& row) { return number_in(row[0], base) == std::exchange(next, next + step); }))
      continue;
    if (step == 1 && (start == 0 || start == 1) && (integers || rows.size() >= 8)) return true;
    // The values of an evenly spaced array run on from one row to the next.
    if (std::abs((number_in(rows[0][1], base) - start) * width / step - 1) < 1e-3) return false;
    // An offset counts elements or bytes.
    steady = steady || ((base == 16 || integers) && rows.size() > 2 &&
                        has_item(std::array{1.0, width - 1, 2 * (width - 1), 4 * (width - 1)}, step));
  }
  const auto decimals = std::ranges::count_if(
      rows, [](const Cells& row) { return row.back().find_first_of(".,") != kNowhere; });
  return steady || (integers && 2 * decimals > std::ssize(rows));
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view start, const DumpName& name)
      : name_(name), file_(printable(name.path.string())), lines_(lines_of(start)) {
    // A line with no value, such as a date, counts as a title and not as damaged data if a title follows it.
    for (size_t i = 0; i < lines_.size() && (is_title(lines_[i]) || !has_value(lines_[i])); ++i) {
      if (!lines_[i].comment && is_title(lines_[i]) && !has_value(lines_[i])) titles_ = i;
    }
  }

  TextLayout find(const Words& usual_columns) {
    if (name_.part.empty()) {
      if (!find_header(usual_columns, false)) find_all_values(usual_columns);
    } else if (const auto number = parse_integer(name_.part)) {
      find_numbered_column(*number);
    } else if (!find_header({lower_case(name_.part)}, true)) {
      fail_for_column();
    }
    layout_.offset = lines_[first_].offset;
    layout_.line = lines_[first_].number;
    const Cells words = words_of(lines_[first_], layout_.delimiters);
    layout_.whole_rows = !layout_.one_cell && words.size() > 1;
    layout_.bare_hex = holds_bare_hex();
    if (first_ == next_uncommented(0) && !words.empty() &&
        (words[0] == "0" ? is_series(words) : std::ranges::all_of(words, is_count)))
      layout_.first_integers.assign(words.begin(), words.end());
    return layout_;
  }

 private:
  [[noreturn]] void fail_at(size_t line, std::string_view cause) const {
    fail("{}:{}: {}", file_, lines_[line].number, cause);
  }

  size_t next_uncommented(size_t line) const {
    while (line < lines_.size() && lines_[line].comment) ++line;
    return line;
  }

  std::vector<Line> value_lines() const {
    std::vector<Line> lines(lines_.begin() + static_cast<ptrdiff_t>(first_), lines_.end());
    std::erase_if(lines, [](const Line& line) { return line.comment; });
    return lines;
  }

  void take_table(const std::string& delimiter, size_t cells, size_t first_cell, bool one_cell) {
    layout_ = {0, 0, delimiter, delimiter.empty(), first_cell, one_cell, cells};
  }

  // Looks for a header with one of these names. Unless the user `asked` for it, it must clearly be a header.
  bool find_header(const Words& names, bool asked) {
    for (size_t i = 0; i < lines_.size() && (asked || i < titles_ || is_title(lines_[i])); ++i) {
      const std::string delimiter = delimiter_of(lines_[i]);
      const Cells header = cells_of(lines_[i], delimiter);
      const auto named = [&](std::string_view cell) { return is_among(cell, names); };
      first_ = next_uncommented(i + 1);
      if (std::ranges::count_if(header, named) != 1 || first_ == lines_.size()) continue;
      const size_t column = std::ranges::find_if(header, named) - header.begin();
      const Cells below = cells_of(lines_[first_], delimiter);
      if (is_title(lines_[first_]) && (column >= below.size() || !spells_value(below[column]))) continue;
      if (!asked &&
          (delimiter.empty() || !is_row(lines_[first_], delimiter, header.size()) || is_series(header)))
        continue;
      take_table(delimiter, header.size(), column, true);
      return true;
    }
    return false;
  }

  [[noreturn]] void fail_for_column() const {
    Words known;
    for (size_t i = 0; i < lines_.size() && is_title(lines_[i]); ++i) {
      const Cells header = cells_of(lines_[i], delimiter_of(lines_[i]));
      if (std::ranges::any_of(header, spells_value)) continue;
      known.clear();
      for (const std::string_view cell : header) known.push_back(printable(cell.substr(0, 40)));
      if (std::ranges::count(header, lower_case(name_.part), lower_case) > 0)
        fail_at(i, fmt::format("{} does not head one column of values; choose it by its number from 1",
                               in_quotes(name_.part)));
    }
    fail("{}: {}", file_, unknown_name("column", name_.part, known));
  }

  void find_numbered_column(int64_t number) {
    if (number < 1) fail("{}: columns are numbered from 1", file_);
    const auto column = static_cast<size_t>(number - 1);
    const auto holds_value = [&](size_t line, const std::string& delimiter) {
      const Cells cells = cells_of(lines_[line], delimiter);
      return column < cells.size() && spells_value(cells[column]);
    };
    for (first_ = next_uncommented(0); first_ < lines_.size(); first_ = next_uncommented(first_ + 1)) {
      const std::string delimiter = delimiter_of(lines_[first_]);
      const Cells cells = cells_of(lines_[first_], delimiter);
      // A line with words in it is a title, unless the next line has the same number of cells and words too.
      const size_t next = next_uncommented(first_ + 1);
      const bool labelled =
          holds_value(first_, delimiter) &&
          (next == lines_.size() || (is_title(lines_[next]) && holds_value(next, delimiter) &&
                                     cells_of(lines_[next], delimiter).size() == cells.size()));
      if (((first_ < titles_ || is_title(lines_[first_])) && !labelled) || is_pandas_header(first_)) continue;
      return take_table(delimiter, cells.size(), column, true);
    }
    fail("{} has no values in column {}", file_, number);
  }

  // Recognises a header such as ",0" or ",0,1,2": a data frame's unnamed index and numbered columns.
  bool is_pandas_header(size_t line) const {
    const std::string delimiter = delimiter_of(lines_[line]);
    const Cells cells = cells_of(lines_[line], delimiter);
    return cells.size() > 1 && cells[0].empty() && cells[1] == "0" &&
           is_series(std::span(cells).subspan(1)) && line + 1 < lines_.size() &&
           !lines_[line + 1].text.starts_with(delimiter);
  }

  // ", as in FILE:4", if only that column has values that cannot be an index. Otherwise empty.
  std::string column_hint() const {
    std::set<size_t> columns;
    for (const Line& line : lines_) {
      const Cells cells = line.comment ? Cells() : cells_of(line, delimiter_of(line));
      for (size_t i = 0; i < cells.size(); ++i) {
        if (count_measures({cells[i]}) > 0) columns.insert(i + 1);
      }
    }
    return columns.size() == 1 ? fmt::format(", as in {}:{}", file_, *columns.begin()) : "";
  }

  void find_all_values(const Words& usual_columns) {
    for (first_ = 0; first_ < lines_.size(); ++first_) {
      const std::string_view text = lines_[first_].text;
      if (!lines_[first_].comment &&
          (text.find("array([") != kNowhere || text.find("tensor([") != kNowhere)) {
        fail_at(first_, "this is a printed array, which leaves out digits; save it with np.save or tofile");
      }
      if (first_ >= titles_ && !is_title(lines_[first_]) && !is_pandas_header(first_)) break;
    }
    if (first_ == lines_.size())
      fail("{} starts with no line of values; if they are one column of a table, choose it by its number{}",
           file_, column_hint());
    // A header is the line above the values, or an earlier one that has a name such as x.
    for (size_t line = first_; line-- > 0;) {
      const auto is_usual = [&](std::string_view word) { return is_among(word, usual_columns); };
      const bool likely = line + 1 == first_ || std::ranges::any_of(words_of(lines_[line]), is_usual);
      if (likely && !(lines_[line].comment && has_value(lines_[line])) && take_header(line)) return;
    }
    if (first_ > 0 && !lines_[first_ - 1].comment && holds_decimal(lines_[first_ - 1]))
      layout_.doubtful_title = lines_[first_ - 1].number;
    layout_.delimiters = commas_separate() ? ",;" : ";";
    check_no_index();
  }

  // Whether the line names the columns below it. Throws if it names several kinds of value.
  bool take_header(size_t line) {
    // np.savetxt writes a header with any comment mark, and with any delimiter, whichever the values have.
    Line unmarked = lines_[line];
    unmarked.text.remove_prefix(std::min(unmarked.text.find_first_not_of("#%/!"), unmarked.text.size()));
    std::string delimiter = delimiter_of(unmarked);
    const Cells header = cells_of(unmarked, delimiter);
    // A title may have commas too, so a short row must have a delimiter for each name, and several values.
    const auto fits = [&] {
      const size_t cells = cells_of(lines_[first_], delimiter).size();
      return cells == header.size() ||
             (cells > 1 && is_row(lines_[first_], delimiter, header.size()) &&
              std::ranges::count(lines_[first_].text, delimiter[0]) + 1 >= std::ssize(header));
    };
    const bool alike = fits();
    if (!alike) delimiter = delimiter_of(lines_[first_]);
    if (header.size() < 2 || !fits()) return false;
    const auto first = std::ranges::find_if(
        header, [](std::string_view cell) { return !cell.empty() && !is_among(cell, kIndexNames); });
    const std::span<const std::string_view> names(first, header.end());
    // Under a title of two words, 1,5 is more likely to have a decimal comma.
    if (!alike && delimiter == "," && spells_value(trim(lines_[first_].text))) return false;
    if (names.size() != 1 && (names.empty() || !is_series(names)))
      fail_at(line,
              fmt::format("the header {} names {} columns; choose one, as in {}:{}",
                          in_quotes(trim(lines_[line].text)), header.size(), file_,
                          alike ? printable(header.back().substr(0, 40)) : std::to_string(header.size())));
    take_table(delimiter, header.size(), first - header.begin(), names.size() == 1);
    return true;
  }

  // Whether commas separate cells, as opposed to being decimal commas. Throws if they could be either.
  bool commas_separate() const {
    std::string_view example;
    bool decimal = false;
    for (const Line& line : value_lines()) {
      const Cells words = words_of(line, ";");
      for (const std::string_view word : words) {
        const size_t comma = word.find(',');
        if (comma == kNowhere) continue;
        if (!spells_value(without_thousands_points(word))) return true;
        if (example.empty()) example = word;
        // These mark a decimal comma: nobody writes an integer as 05 or -0, or uses two kinds of separator.
        const bool leading_zero =
            word[comma + 1] == '0' && word.find_first_of(kDigits, comma + 2) == comma + 2;
        decimal = decimal || words.size() > 1 || leading_zero || word.starts_with("-0,") ||
                  line.text.find_first_of(";\"") != kNowhere;
      }
    }
    if (example.empty() || decimal) return false;
    fail_at(first_,
            fmt::format("{} may be one value with a decimal comma, or two; write decimal points, or choose "
                        "a column, as in {}:2",
                        in_quotes(example), file_));
  }

  void check_no_index() const {
    std::vector<Cells> rows;
    for (const Line& line : value_lines()) {
      if (Cells words = words_of(line, layout_.delimiters); !words.empty()) rows.push_back(std::move(words));
    }
    if (rows.empty() || rows[0].size() < 2) return;
    const bool labelled =
        is_digits(rows[0][0]) && trim(lines_[first_].text).starts_with(fmt::format("[{}]", rows[0][0]));
    if (!labelled && !starts_with_index(rows)) return;
    fail_at(
        first_,
        fmt::format("the first column counts the lines or the values, or is written unlike the others, so {} "
                    "may be an index or a value; remove it, or choose the column of values{}",
                    in_quotes(rows[0][0]), rows[0].size() == 2 ? fmt::format(", as in {}:2", file_) : ""));
  }

  // Whether most cells are hex digits with no 0x, and at least one of them cannot be a decimal.
  bool holds_bare_hex() const {
    size_t patterns = 0;
    size_t total = 0;
    bool plainly = false;
    for (const Line& line : value_lines()) {
      const Cells cells = cells_of(line.text, layout_.delimiters, layout_.spaces_separate);
      for (size_t i = layout_.first_cell; i < cells.size() && (!layout_.one_cell || i == layout_.first_cell);
           ++i) {
        total += cells[i].empty() ? 0 : 1;
        patterns += is_bare_pattern(cells[i], 16) || is_bare_pattern(cells[i], 32) ? 1 : 0;
        plainly = plainly || is_plainly_hex(cells[i]);
      }
    }
    return plainly && 2 * patterns > total;
  }

  const DumpName& name_;
  std::string file_;
  std::vector<Line> lines_;
  size_t titles_ = 0;  // lines before this one are titles, whatever they hold
  size_t first_ = 0;   // the first line of values
  TextLayout layout_;
};

}  // namespace

TextLayout find_text_layout(std::string_view start, const DumpName& name, const Words& usual_columns) {
  return LayoutFinder(start, name).find(usual_columns);
}

}  // namespace ulplab::dump
