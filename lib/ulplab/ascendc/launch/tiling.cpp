// Runs the host's tiling function, and builds the kernel that its result selects.

#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kLargestWorkspace = int64_t{4} << 30;

// With `scalars`, an input that is bound to a value has one element. Otherwise the value fills a whole
// tensor.
TilingRequest tiling_request(const Request& request, const Parameters& all, Given& given,
                             const Length& length, bool scalars) {
  TilingRequest asked;
  for (const auto& [argument, port, bound] : all) {
    const Role role = argument.role;
    if (role == Role::workspace || role == Role::tiling || role == Role::value) continue;
    Tensor tensor{role == Role::absent ? "" : std::string(host_name_of(argument.type)), length.shape};
    if (bound != nullptr) {
      const Binding binding = read_binding(*bound, argument.type, request);
      const int64_t count = std::ssize(binding.bytes) / size_of(argument.type);
      if (binding.is_file && count != length.elements()) tensor.shape = {count};
      if (!binding.is_file && request.launch.row) tensor.shape = {*request.launch.row};
      if (!binding.is_file && scalars) tensor.shape = {1};
    }
    const bool is_output =
        port != nullptr ? port->is_output : role == Role::output || role == Role::other_output;
    if (role == Role::output && request.rows.one_output) tensor.shape.back() = 1;
    (is_output ? asked.outputs : asked.inputs).push_back(tensor);
  }
  for (Assignment* attribute : given.of("attr")) {
    asked.attributes[attribute->name] = attribute->value;
    attribute->used = true;
  }
  return asked;
}

// Unless the user or the tiling function gives them, a type parameter is the dtype and a value the tiling
// key.
std::string template_arguments(const Request& request, const EntryPoint& entry, const Tiling& tiling,
                               Type dtype) {
  const std::string& wanted = request.files.entry;
  if (const size_t open = wanted.find('<'); open != std::string::npos) return wanted.substr(open);
  if (!entry.template_parameters.empty() && !tiling.template_arguments.empty() && !request.launch.tiling_key)
    return fmt::format("<{}>", join(tiling.template_arguments, ", "));
  std::vector<std::string> arguments;
  int values = 0;
  for (const Variable& parameter : entry.template_parameters) {
    const bool is_type = parameter.type == "typename";
    if (!is_type && parameter.initialised) break;
    values += is_type ? 0 : 1;
    arguments.push_back(is_type ? std::string(name_of(element_of(dtype)))
                                : std::to_string(request.launch.tiling_key.value_or(tiling.key)));
  }
  if (values > 1)
    fail("{0} is a template; give its arguments, as in '{1}#{0}<{2}>'", printable(entry.name),
         printable(request.files.kernel.string()), join(arguments, ", "));
  return entry.template_parameters.empty() ? "" : fmt::format("<{}>", join(arguments, ", "));
}

const Record* default_tiling_struct(const Reading& reading, int tiling_at) {
  const KernelSource& source = *reading.source;
  if (const Record* registered = source.registered_tiling()) return registered;
  if (const Record* from_host = source.record(reading.host.tiling_type)) return from_host;
  if (tiling_at < 0) return source.likely_tiling("tiling");
  const Variable& parameter = reading.entry->parameters[tiling_at];
  const Record* declared = source.record(parameter.type);
  return declared != nullptr ? declared : source.likely_tiling(parameter.name);
}

}  // namespace

Tiling tile(const Request& request, const Host& host, const Parameters& all, Given& given, Length& length) {
  Tiling tiling;
  if (!host.tiles) return tiling;
  bool scalars = false;
  const auto run = [&](const Length& at) {
    return run_tiling(host, tiling_request(request, all, given, at, scalars), *request.target);
  };
  try {
    tiling = run(length);
  } catch (const Error&) {
    if (given.of("bind").empty()) throw;
    scalars = true;
    tiling = run(length);
  }
  if (tiling.workspace_bytes < 0 || tiling.workspace_bytes > kLargestWorkspace)
    fail("the tiling function asks for {} bytes of workspace, and ulplab gives at most {}",
         tiling.workspace_bytes, with_commas(kLargestWorkspace));
  if (length.known) return tiling;
  // A function that gives the same result for another length is written for one length, which a probe finds.
  try {
    const Tiling other = run({{24, 4096}, ""});
    length.known = other.data != tiling.data || other.blocks != tiling.blocks;
  } catch (const Error&) {
    length.known = true;
  }
  return tiling;
}

std::filesystem::path library_for(const Request& request, const Reading& reading, const Tiling& tiling,
                                  Type dtype, int tiling_at) {
  const KernelSource& source = *reading.source;
  const Record* usual = default_tiling_struct(reading, tiling_at);
  // A key may have a struct of its own, while the branches for other keys take the default one.
  const Record* keyed = tiling.type != reading.host.tiling_type ? source.record(tiling.type) : nullptr;
  const Record* own = keyed != nullptr ? keyed : usual;
  return source.library({*reading.entry, template_arguments(request, *reading.entry, tiling, dtype), own,
                         keyed != nullptr && source.asks_for(*keyed) ? usual : own, tiling_at});
}

}  // namespace ulplab::ascendc
