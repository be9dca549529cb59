#include "ulplab/dump/safetensors.h"

#include <boost/endian/conversion.hpp>
#include <nlohmann/json.hpp>

#include "ulplab/base/error.h"

namespace ulplab::dump {
namespace {

constexpr size_t kLengthBytes = 8;
constexpr size_t kLongestJson = size_t{4} << 20U;

struct TensorEntry {
  std::string name;
  std::string dtype;
  ArrayShape shape;
  uint64_t begin;
  uint64_t end;
};

[[noreturn]] void fail_for_header(const InputFile& file, std::string_view cause) {
  fail("{} has a damaged safetensors header: {}; save it again", file.name(), cause);
}

nlohmann::json read_json_header(InputFile& file) {
  const std::string_view start = file.peek(kLengthBytes + 1);
  if (start.size() <= kLengthBytes || start.back() != '{')
    fail("{} is truncated or is not a safetensors file; if it holds raw values and no header, name it .bin",
         file.name());
  const uint64_t length =
      boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(start.data()));
  if (length > kLongestJson)
    fail("{} has a safetensors header of {} bytes, over the limit of 4 MiB", file.name(),
         with_commas(length));
  file.skip(kLengthBytes);
  const std::string_view text = file.peek(length);
  if (text.size() < length) fail("{} is truncated within its safetensors header; copy it again", file.name());
  nlohmann::json header = nlohmann::json::parse(text, nullptr, false);
  if (!header.is_object()) fail_for_header(file, "it is not a JSON object");
  file.skip(length);
  return header;
}

// The tensors in the order of their data, which they must cover with no gap and no overlap.
std::vector<TensorEntry> read_entries(InputFile& file) {
  const auto is_counts = [](const nlohmann::json& list) {
    return list.is_array() && std::all_of(list.begin(), list.end(), [](const nlohmann::json& item) {
             return item.is_number_unsigned();
           });
  };
  nlohmann::json header = read_json_header(file);
  header.erase("__metadata__");
  std::vector<TensorEntry> entries;
  for (const auto& item : header.items()) {
    nlohmann::json& tensor = item.value();
    if (!tensor.is_object() || !tensor["dtype"].is_string() || !is_counts(tensor["shape"]) ||
        !is_counts(tensor["data_offsets"]) || tensor["data_offsets"].size() != 2)
      fail_for_header(file, in_quotes(item.key()) + " needs a dtype, a shape and two data_offsets");
    entries.push_back(
        {item.key(), tensor["dtype"], tensor["shape"], tensor["data_offsets"][0], tensor["data_offsets"][1]});
  }
  std::ranges::sort(entries, {}, [](const TensorEntry& entry) { return std::pair(entry.begin, entry.end); });
  uint64_t end = 0;
  for (const TensorEntry& entry : entries) {
    if (entry.begin != end || entry.end < end)
      fail_for_header(file, "there is a gap or an overlap at the data of " + in_quotes(entry.name));
    end = entry.end;
  }
  if (const uint64_t left = file.left().value_or(end); left != end)
    fail("{} {}: its tensors take {} bytes, and it has {}; copy it again", file.name(),
         left < end ? "is truncated" : "goes on after its data", with_commas(end), with_commas(left));
  return entries;
}

}  // namespace

bool starts_as_safetensors(std::string_view start) {
  const auto has = [&](std::string_view key) { return start.find(key) != std::string_view::npos; };
  return start.size() > kLengthBytes && start[kLengthBytes] == '{' &&
         (has("\"dtype\"") || has("\"data_offsets\"") || has("\"__metadata__\"")) &&
         start[kLengthBytes - 1] == '\0';
}

ArrayLayout open_safetensor(InputFile& file, const DumpName& name) {
  const std::vector<TensorEntry> entries = read_entries(file);
  if (entries.empty()) fail("{} is empty: it holds no tensor", file.name());
  const TensorEntry& tensor = entries[choose_part(name, "tensor", mapped(entries, &TensorEntry::name))];
  const std::string shown = in_quotes(name.text());
  ArrayLayout layout{type_of_name(shown, tensor.dtype)};
  layout.set_shape(shown, tensor.shape);
  const uint64_t bytes = tensor.end - tensor.begin;
  if (layout.elements.value_or(0) * layout.type.bytes != bytes)
    fail_for_header(file, fmt::format("{} has {} bytes, which do not fit its shape {}",
                                      in_quotes(tensor.name), with_commas(bytes), shape_text(tensor.shape)));
  file.skip(tensor.begin);
  file = std::move(file).part(shown, bytes);
  return layout;
}

}  // namespace ulplab::dump
