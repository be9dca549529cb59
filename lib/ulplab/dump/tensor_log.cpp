#include "ulplab/dump/tensor_log.h"

#include "ulplab/base/error.h"
#include "ulplab/dump/text_values.h"

namespace ulplab::dump {
namespace {

constexpr size_t kLongestLogLine = size_t{16} << 20U;

// The value of `key` in a heading: "desc=5, addr=0, data_type=float16, position=UB, dump_size=32".
std::string_view field_of(std::string_view heading, std::string_view key) {
  const size_t at = heading.find(key);
  if (at == std::string_view::npos) return {};
  heading.remove_prefix(at + key.size());
  return heading.substr(0, heading.find_first_of(", \t"));
}

// Removes the next cell from a line of values. It is empty at the end of the line.
std::string_view next_log_cell(std::string_view& line) {
  constexpr std::string_view kBetween = ", \t[]";
  line.remove_prefix(std::min(line.find_first_not_of(kBetween), line.size()));
  const std::string_view cell = line.substr(0, line.find_first_of(kBetween));
  line.remove_prefix(cell.size());
  return cell;
}

bool holds_only_values(std::string_view line) {
  std::string_view cell = next_log_cell(line);
  if (cell.empty()) return false;
  while (spells_value(cell)) cell = next_log_cell(line);
  return cell.empty();
}

class LogReader final : public DumpReader {
 public:
  LogReader(InputFile file, DumpName name) : file_(std::move(file)), name_(std::move(name)) {
    desc_ = name_.part.substr(name_.part.starts_with("desc=") ? 5 : 0);
    if (!next_block()) fail("{}: {}", file_.name(), unknown_name("desc", desc_, other_descs_));
    type_ = type_of_name(file_.name(), type_name_);
    if (type_.is_float64()) fail("{} holds float64, which DumpTensor does not print", file_.name());
    if (type_.bytes > sizeof(Bits))
      fail("{} holds {}; dump the tensor in a type of at most 32 bits", file_.name(), type_.text());
    if (type_.dtype) text_.emplace(*type_.dtype, false, false);
  }

  const StoredType& type() const { return type_; }

  size_t read(std::span<Bits> values) override {
    size_t count = 0;
    while (count < values.size() && !ended_) {
      const std::string_view cell = next_log_cell(rest_);
      if (cell.empty()) {
        ended_ = !next_line_of_block() && !next_block();
      } else if (cell != "-" || block_.count != block_.size) {  // dashes fill a shape that the data does not
        values[count++] = parse(cell);
        ++block_.count;
      }
    }
    return count;
  }

  Doubts doubts() const override {
    const std::string advice =
        fmt::format("dump its bits, with ReinterpretCast<uint{}_t>()", 8 * type_.bytes);
    Doubts doubts = text_ ? text_->doubts(advice) : Doubts();
    if (stray_line_ > 0)
      doubts.warnings.push_back(fmt::format(
          "has values outside any DumpTensor block, as on line {}; they were left out", stray_line_));
    return doubts;
  }

 private:
  struct Block {
    uint64_t line = 0;  // of its heading
    std::optional<int64_t> size{};
    int64_t count = 0;
    int64_t depth = 0;  // of brackets
    bool bracketed = false;

    bool is_whole() const { return depth == 0 && (size ? count == size : bracketed); }
  };

  [[noreturn]] void fail_on(uint64_t line, std::string_view cause) const {
    fail("{}:{}: {}", printable(name_.path.string()), line, cause);
  }

  Bits parse(std::string_view cell) {
    if (block_.count == block_.size)
      fail_on(line_, fmt::format("{} follows the {} of the block's dump_size", in_quotes(cell),
                                 count_text(block_.count, "value")));
    try {
      if (text_) return text_->parse(cell);
    } catch (const Error& error) {
      fail_on(line_, error.what());
    }
    const int64_t patterns = int64_t{1} << (8 * type_.bytes);
    const int64_t integer = parse_integer(cell).value_or(patterns);
    if (integer < -patterns / 2 || integer >= patterns)
      fail_on(line_, fmt::format("{} is not a value of {}", in_quotes(cell), in_quotes(type_.name)));
    return type_.kind == 'b' && integer != 0 ? 1 : static_cast<Bits>((integer + patterns) % patterns);
  }

  // The next line that is not blank.
  std::optional<std::string_view> next_line() {
    for (size_t wanted = 256;;) {
      const std::string_view text = file_.peek(wanted);
      if (text.empty()) return std::nullopt;
      const size_t end = std::min(text.find_first_of("\r\n"), text.size());
      if (end > kLongestLogLine) fail_on(line_ + 1, "the line is longer than the limit of 16 MiB");
      if (end + 1 >= wanted) {
        wanted = std::min(4 * wanted, kLongestLogLine + 2);
        continue;
      }
      file_.skip(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
      ++line_;
      if (const std::string_view line = trim(text.substr(0, end)); !line.empty()) return line;
    }
  }

  // Returns false if the block is whole. Throws if it breaks off.
  bool next_line_of_block() {
    if (block_.is_whole()) return false;
    const std::optional<std::string_view> line = next_line();
    if (line && line->starts_with("shape is ") && block_.count == 0) {
      // A shape that is smaller than dump_size is printed whole, and the rest is not.
      if (line->find("greater than") != std::string_view::npos) block_.size.reset();
      return true;
    }
    std::string_view words = line.value_or("");
    const std::string_view first = next_log_cell(words);
    if (!line || !(first.empty() || first == "-" || is_decimal_digit(first[0]) || spells_value(first)))
      fail_on(block_.line,
              fmt::format("the block breaks off after {}{}; the log is truncated, or other output is "
                          "mixed into it",
                          count_text(block_.count, "value"),
                          block_.size ? fmt::format(", and its dump_size is {}", *block_.size) : ""));
    rest_ = *line;
    block_.bracketed = block_.bracketed || rest_.starts_with('[');
    block_.depth += std::ranges::count(rest_, '[') - std::ranges::count(rest_, ']');
    return true;
  }

  // Goes to the next heading of the chosen desc. Returns false if there is none.
  bool next_block() {
    bool in_other_block = false;
    while (const std::optional<std::string_view> line = next_line()) {
      const size_t at = line->find(kLogHeading);
      if (at == std::string_view::npos) {
        if (stray_line_ == 0 && !in_other_block && holds_only_values(*line)) stray_line_ = line_;
        continue;
      }
      const std::string_view heading = line->substr(at);
      const std::string_view desc = field_of(heading, "desc=");
      if (name_.part.empty() && block_.line == 0) desc_ = desc;
      if (desc == desc_) return start_block(heading);
      if (name_.part.empty())
        fail_on(line_, fmt::format("the log has blocks of desc {} and of desc {}; choose one, as in {}:{}",
                                   in_quotes(desc_), in_quotes(desc), printable(name_.path.string()),
                                   printable(desc_)));
      in_other_block = true;
      if (const std::string shown = printable(desc.substr(0, 20));
          other_descs_.size() <= kMostNamesShown && !has_item(other_descs_, shown))
        other_descs_.push_back(shown);
    }
    return false;
  }

  bool start_block(std::string_view heading) {
    const std::string_view type = field_of(heading, "data_type=");
    const std::string_view size = field_of(heading, "dump_size=");
    if (type.empty() || (!size.empty() && parse_integer(size).value_or(-1) < 0))
      fail_on(line_, "the heading has no data_type, or a dump_size that is not a count; copy the log again");
    if (block_.line == 0) type_name_ = type;
    if (type != type_name_)
      fail_on(line_, fmt::format("desc {} has blocks of {} and of {}; give each tensor a desc of its own",
                                 in_quotes(desc_), in_quotes(type_name_), in_quotes(type)));
    block_ = {line_, parse_integer(size)};
    return true;
  }

  InputFile file_;
  DumpName name_;
  std::string desc_;
  Words other_descs_;
  std::string type_name_;
  StoredType type_;
  std::optional<TextValues> text_;  // absent for integers
  Block block_;
  uint64_t line_ = 0;
  std::string_view rest_;  // of that line
  uint64_t stray_line_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<DumpReader> read_tensor_log(InputFile file, const DumpName& name, StoredType& type) {
  auto reader = std::make_unique<LogReader>(std::move(file), name);
  type = reader->type();
  return reader;
}

}  // namespace ulplab::dump
