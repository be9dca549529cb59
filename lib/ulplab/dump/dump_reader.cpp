#include "ulplab/dump/dump_reader.h"

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"

namespace ulplab::dump {
namespace {

constexpr size_t kSniffedBytes = 4096;

// Whether the bytes look like lines of numbers. No binary array of 16 values or more does so by chance.
bool is_plainly_text(std::string_view start) {
  return start.size() >= 32 && start.find_first_of("\r\n") != std::string_view::npos &&
         start.find_first_of(".x") != std::string_view::npos &&
         start.find_first_not_of("0123456789abcdefinx+-.,; \t\r\n") == std::string_view::npos;
}

bool could_be_text(std::string_view start) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  return utf16_order(start) || std::ranges::none_of(start, is_control);
}

DumpFormat format_of_file(const std::filesystem::path& path, InputFile& file) {
  const std::string_view start = file.peek(kSniffedBytes);
  if (start.empty()) fail("{} is empty", file.name());
  if (start.starts_with(kNpyMagic)) return DumpFormat::npy;
  const std::optional<DumpFormat> named = format_by_extension(path);
  if (named == DumpFormat::raw && is_plainly_text(start))
    fail("{} holds text, not raw values; name it .txt", file.name());
  if (named == DumpFormat::raw) return *named;
  if (start.starts_with("PK\x03\x04") || start.starts_with("\x1f\x8b\x08"))
    fail("{} is an archive (.npz, .pt, .xlsx, .zip or .gz); save the one array in it as .npy, .bin or .csv",
         file.name());
  if (named) return *named;
  if (could_be_text(start)) return DumpFormat::text;
  // A pipe has no extension.
  const std::string extension = lower_case(path.extension().string());
  if (extension.empty() || extension == ".dat" || extension == ".data") return DumpFormat::raw;
  fail("{} is neither .npy nor text; if it holds raw values and no header, name it .bin", file.name());
}

}  // namespace

DumpFile::DumpFile(DumpName name)
    : name_(std::move(name)), file_(name_.path), format_(format_of_file(name_.path, file_)) {
  if (!name_.column.empty() && format_ != DumpFormat::text)
    fail("{} is not text, so it has no column {}", file_.name(), in_quotes(name_.column));
  if (format_ == DumpFormat::npy) layout_ = read_npy_header(file_);
}

void DumpFile::check_needs_no_dtype() const {
  if (format_ == DumpFormat::raw)
    fail("{} is raw data and does not say its dtype; give {} {}", file_.name(), option_text("dtype"),
         type_choices(float_types()));
  if (format_ == DumpFormat::npy && !layout_.dtype)
    fail("{} holds integers ({}); if they are bit patterns, give {} {}", file_.name(),
         in_quotes(layout_.descr), option_text("dtype"),
         layout_.element_bytes == 2 ? "fp16 or bf16" : "fp32");
}

std::unique_ptr<DumpReader> DumpFile::read_as(Type dtype, const Words& usual_columns) && {
  if (format_ == DumpFormat::text) return read_text(std::move(file_), name_, dtype, usual_columns);
  const auto bytes = static_cast<size_t>(width_of(dtype) / 8);
  if (format_ == DumpFormat::raw) layout_ = {"", dtype, bytes};
  if (layout_.dtype.value_or(dtype) != dtype || layout_.element_bytes != bytes)
    fail(
        "the header of {} says {} ({}), which contradicts dtype {}; correct the dtype, or save the file in "
        "{}",
        file_.name(),
        layout_.dtype ? name_of(*layout_.dtype) : fmt::format("{}-bit integers", 8 * layout_.element_bytes),
        in_quotes(layout_.descr), name_of(dtype), name_of(dtype));
  layout_.dtype = dtype;
  return read_array(std::move(file_), std::move(layout_));
}

}  // namespace ulplab::dump
