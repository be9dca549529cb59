#include "ulplab/dump/dump_file.h"

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/dump/npy_header.h"
#include "ulplab/dump/npz.h"
#include "ulplab/dump/safetensors.h"
#include "ulplab/dump/tensor_log.h"

namespace ulplab::dump {
namespace {

constexpr size_t kSniffedBytes = 4096;

// Formats that are not read. They are recognised so that their headers are never scored as raw values.
struct ForeignFormat {
  std::string_view magic;
  std::string_view name;
};

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"\x1f\x8b\x08", "a gzip archive"},
    {"BZh91AY", "a bzip2 archive"},
    {"\3757zXZ", "an xz archive"},
    {"\x28\xb5\x2f\xfd", "a Zstandard archive"},
    {"\x80\x02\x8a\x0a\x6c\xfc", "a file of torch.save"},
    {"\x80\002cnumpy", "a Python pickle"},
    {"\x80\003cnumpy", "a Python pickle"},
    {"\x80\x04\x95", "a Python pickle"},
    {"\x80\x05\x95", "a Python pickle"},
    {"\x89HDF", "an HDF5 file"},
    {"MATLAB ", "a MATLAB file"},
    {"PAR1", "a Parquet file"},
    {"ARROW1", "an Arrow file"},
    {"GGUF", "a GGUF file"},
});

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

InputFile open_named(const DumpName& name) {
  if (!name.held) return InputFile(name.path);
  return {in_quotes(name.text()), name.held->size(), [bytes = name.held, at = size_t{0}]() mutable {
            std::string piece = bytes->substr(at, InputFile::kPiece);
            at += piece.size();
            return piece;
          }};
}

bool has_log_heading(InputFile& file) {
  return file.peek(kTextPiece).find(kLogHeading) != std::string_view::npos;
}

// The format that the content shows, whatever the file is called, or else the one that its extension names.
std::optional<DumpFormat> stated_format(const std::filesystem::path& path, InputFile& file) {
  const std::string_view start = file.peek(kSniffedBytes);
  if (start.starts_with(kNpyMagic)) return DumpFormat::npy;
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) return DumpFormat::npz;
  if (starts_as_safetensors(start)) return DumpFormat::safetensors;
  for (const ForeignFormat& foreign : kForeignFormats) {
    if (start.starts_with(foreign.magic))
      fail("{} is {}, which cannot be read; save the values in it as .npy, .npz, .safetensors, .bin or .csv",
           file.name(), foreign.name);
  }
  return has_log_heading(file) ? DumpFormat::tensor_log : format_by_extension(path);
}

DumpFormat format_of_file(const std::filesystem::path& path, InputFile& file) {
  if (file.peek(1).empty()) fail("{} is empty", file.name());
  const std::optional<DumpFormat> stated = stated_format(path, file);
  const std::string_view start = file.peek(kSniffedBytes);
  if (stated == DumpFormat::raw && is_plainly_text(start))
    fail("{} holds text, not raw values; name it .txt", file.name());
  if (stated == DumpFormat::text || stated == DumpFormat::tensor_log || (!stated && could_be_text(start))) {
    file = std::move(file).as_text();
    return has_log_heading(file) ? DumpFormat::tensor_log : DumpFormat::text;
  }
  if (stated) return *stated;
  // A pipe has no extension.
  const std::string extension = lower_case(path.extension().string());
  if (extension.empty() || extension == ".dat" || extension == ".data") return DumpFormat::raw;
  fail("{} is not .npy, .npz, safetensors or text; if it holds raw values and no header, name it .bin",
       file.name());
}

}  // namespace

DumpFile::DumpFile(DumpName name)
    : name_(std::move(name)), file_(open_named(name_)), format_(format_of_file(name_.path, file_)) {
  if (!name_.part.empty() && (format_ == DumpFormat::raw || format_ == DumpFormat::npy))
    fail("{} holds one array, so it has no column or array {}", file_.name(), in_quotes(name_.part));
  switch (format_) {
    case DumpFormat::raw:
    case DumpFormat::text: return;
    case DumpFormat::npz: file_ = open_npz_member(name_); [[fallthrough]];
    case DumpFormat::npy: layout_ = read_npy_header(file_); break;
    case DumpFormat::safetensors: layout_ = open_safetensor(file_, name_); break;
    case DumpFormat::tensor_log: log_ = read_tensor_log(std::move(file_), name_, layout_.type); break;
  }
  type_ = layout_.type;
}

void DumpFile::check_needs_no_dtype() const {
  const std::string file = in_quotes(name_.text());
  const std::string any = option_text("dtype") + " " + type_choices(input_types());
  if (format_ == DumpFormat::raw) fail("{} is raw data and does not say its dtype; give {}", file, any);
  if (!type_ || type_->dtype) return;
  if (type_->is_float64())
    fail("{} holds float64; if its values were widened from the device's type, give {}", file, any);
  std::vector<Type> readings = input_types();
  std::erase_if(readings, [&](Type type) { return !type_->has_patterns_of(type); });
  if (readings.empty())
    fail(
        "{} holds {} ({}), and an input is a float; save it in the device's type, or if it is a result, give "
        "{}",
        file, type_->text(), in_quotes(type_->name), option_text("out_dtype"));
  const std::string give = option_text("dtype") + " " + type_choices(readings);
  if (type_->kind == 'V')
    fail(
        "{} holds opaque bytes ({}), which is how NumPy saves any 8-bit float; give {}, or {} for a result "
        "of another type",
        file, in_quotes(type_->name), give, option_text("out_dtype"));
  fail("{} holds integers ({}); if they are bit patterns, give {}{}", file, in_quotes(type_->name), give,
       type_->as_result() ? ", and if they are a result, " + option_text("out_dtype", type_->text()) : "");
}

std::unique_ptr<DumpReader> DumpFile::read_as(Type dtype, const Purpose& purpose) && {
  if (format_ == DumpFormat::text) return read_text(std::move(file_), name_, dtype, purpose);
  if (format_ == DumpFormat::raw) layout_.type = stored_type(dtype);
  const StoredType& stored = layout_.type;
  // A float is read from a wider one, and an integer from any number. Each value must be exact. The decimals
  // of a log are too few to show that.
  const bool converts =
      is_float(dtype) ? stored.kind == 'f' && (purpose.rounds || stored.bytes > stored_type(dtype).bytes)
                      : stored.kind != 'V';
  layout_.rounds = purpose.rounds;
  if (stored.has_patterns_of(dtype) || (converts && !log_))
    return log_ ? std::move(log_) : read_array(std::move(file_), std::move(layout_), dtype);
  const std::string own = stored.kind == 'V'   ? "e4m3, e5m2 or hif8"
                          : stored.as_result() ? stored.text()
                                               : "int32";
  const bool may_be_result = !purpose.is_input && !stored.is_float64() &&
                             (stored.as_result() || stored.kind == 'V' || stored.bytes == 8);
  const std::string result = may_be_result ? ", or if the result is of another type than the inputs, give " +
                                                 option_text("out_dtype", own)
                                           : "";
  fail(
      "the header of {} says {} ({}), which contradicts dtype {}; correct the dtype, or save the file in "
      "{}{}",
      in_quotes(name_.text()), stored.text(), in_quotes(stored.name), dtype_name(dtype), dtype_name(dtype),
      result);
}

bool may_be_raw(const DumpName& name) {
  InputFile file = open_named(name);
  return name.part.empty() && stated_format(name.path, file).value_or(DumpFormat::raw) == DumpFormat::raw;
}

}  // namespace ulplab::dump
