// Fills the tiling data and the arguments that are passed by value.

#include <algorithm>

#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

void set_field(const Field& field, std::string_view text, std::string& bytes) {
  const std::vector<std::string> items = split(text, ",");
  if (std::ssize(items) > field.count)
    fail("it holds {}, not {}", count_text(field.count, "value"), items.size());
  const size_t size = size_of(field.type);
  for (size_t i = 0; i < items.size(); ++i)
    bytes.replace(field.offset + i * size, size, encode(field.type, items[i]));
}

// Sets the field if the options give it a value: NAME=V, and for an array NAME=V,V or NAME[I]=V. Only the
// tiling option can override a field that the tiling function has set.
bool set_from_options(Given& given, const Field& field, std::string& bytes, bool from_host) {
  std::vector<Field> parts = {field};
  for (int64_t i = 0; i < field.count && field.count > 1; ++i)
    parts.push_back(
        {fmt::format("{}[{}]", field.name, i), field.offset + i * size_of(field.type), field.type});
  bool any = false;
  for (const Field& part : parts) {
    const Assignment* item = given.take(part.name, from_host ? "tiling" : "");
    if (item == nullptr) continue;
    try {
      set_field(part, item->value, bytes);
    } catch (const Error& error) {
      fail("{} {}: {}", option_text(item->key), printable(item->name), error.what());
    }
    any = true;
  }
  return any;
}

// Sets the field if its name says what it holds: the length, or in a launch over rows, their shape or eps.
bool set_by_name(const score::LaunchOptions& launch, const Field& field, std::string& bytes, Length& length) {
  std::optional<std::string> value = row_value(field.name, launch, length.elements());
  if (!value && names_the_length(field.name) && !dtype_of(field.type)) {
    value = std::to_string(length.elements());
    length.known = true;
  }
  if (value) set_field(field, *value, bytes);
  return value.has_value();
}

std::string field_text(const Field& field, std::string_view bytes) {
  std::vector<std::string> items;
  items.reserve(field.count);
  for (int64_t i = 0; i < field.count; ++i)
    items.push_back(decode(field.type, bytes.substr(field.offset + i * size_of(field.type))));
  return join(items, ",");
}

// Whether the kernel reads this field, and it has no default.
bool needs_value(const Reading& reading, const Layout& layout, const Field& field) {
  const Variable& parameter = reading.entry->parameters[layout.argument];
  if (field.name == parameter.name && reading.source->record(parameter.type) == nullptr && !parameter.pointer)
    return true;
  const std::string_view bytes =
      std::string_view(layout.defaults).substr(field.offset, field.count * size_of(field.type));
  return bytes.find_first_not_of('\0') == std::string_view::npos &&
         reading.source->reads_member(field.name.substr(field.name.rfind('.') + 1));
}

}  // namespace

NamedValues set_values(const score::LaunchOptions& launch, const Reading& reading, const Tiling& tiling,
                       const std::vector<Layout>& layouts, Given& given, Parameters& all, Length& length) {
  const EntryPoint& entry = *reading.entry;
  const int tiling_at = tiling_argument(all);
  if (tiling_at >= 0) all[tiling_at].argument.contents = tiling.data;
  NamedValues values;
  std::vector<std::string> names;
  std::vector<std::string> missing;
  std::vector<std::string> example;
  for (const Layout& layout : layouts) {
    const bool is_tiling = tiling_at >= 0
                               ? layout.argument == tiling_at
                               : reading.source->record(entry.parameters[layout.argument].type) != nullptr;
    const bool from_host = is_tiling && !tiling.data.empty();
    std::string& bytes = all[layout.argument].argument.contents = from_host ? tiling.data : layout.defaults;
    bytes.resize(std::max(bytes.size(), layout.defaults.size()));
    // The file's own launch gives way to a length that the user asks for.
    const bool from_site = reading.site.gives(layout.argument);
    for (const Field& field : layout.fields) {
      const bool set = set_from_options(given, field, bytes, from_host) || from_host ||
                       (from_site && !(launch.length && names_the_length(field.name))) ||
                       set_by_name(launch, field, bytes, length) || from_site;
      const bool is_missing = !set && needs_value(reading, layout, field);
      std::string text = field_text(field, bytes);
      if (is_missing) missing.push_back(field.name);
      if (set || is_missing) example.push_back(fmt::format("{}={}", field.name, set ? text : "VALUE"));
      // If the user passes this text again, it must give the field the same type.
      if (reading.invented_tiling && dtype_of(field.type) && parse_integer(text)) text += ".0";
      names.push_back(field.name);
      values.emplace_back(field.name, text);
    }
  }
  given.require_used("tiling", "tiling field", names);
  given.require_used("bind", "value to bind", names);
  given.require_used("attr", "attribute", names);
  const std::string kernel = host::file_and_line(entry.file, entry.line) + ": " + printable(entry.name);
  if (tiling_at >= 0 && all[tiling_at].argument.contents.empty() &&
      reading.source->casts(all[tiling_at].argument.name))
    fail(
        "{} reads its tiling data through a pointer, and no tiling function gives any; pass its 32-bit "
        "fields in order, as in {}",
        kernel, option_text("tiling", "totalLength=16384,tileNum=8"));
  if (!missing.empty())
    fail("{} needs a value for {}, and no tiling function gives one; pass {}", kernel,
         printable(join(missing, ", ")), option_text("tiling", printable(join(example, ","))));
  return values;
}

}  // namespace ulplab::ascendc
