// Runs the host's tiling function, and builds the kernel that its result selects.

#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kLargestWorkspace = int64_t{4} << 30;

// The shapes that are tried in turn for a bound input, until the tiling function takes one: as long as the
// launch, or as a row where there are rows; one element; the last dimension; and half of that in each row.
enum class Bound : uint8_t { usual, one, last, half };

std::vector<int64_t> shape_of(const Binding& binding, int64_t count, Bound form, bool has_rows,
                              std::vector<int64_t> shape) {
  const int64_t rows = Length{shape}.elements() / shape.back();
  if (binding.is_file && count != rows * shape.back() && (form == Bound::usual || count % rows != 0))
    return {count};
  if (binding.is_file) shape.back() = count / rows;
  if (binding.is_file || (form == Bound::usual && !has_rows)) return shape;
  if (form != Bound::half) return {form == Bound::one ? 1 : shape.back()};
  shape.back() = std::max<int64_t>(shape.back() / 2, 1);
  return shape;
}

TilingRequest tiling_request(const Request& request, const Reading& reading, const Parameters& all,
                             Given& given, const Length& length, Bound form) {
  TilingRequest asked;
  for (const auto& [argument, port, bound] : all) {
    const Role role = argument.role;
    if (role == Role::workspace || role == Role::tiling || role == Role::value) continue;
    Tensor tensor{role == Role::absent ? "" : std::string(host_name_of(argument.type)), length.shape};
    if (bound != nullptr) {
      const Binding binding = read_binding(*bound, argument.type, request);
      const int64_t count = std::ssize(binding.bytes) / size_of(argument.type);
      tensor.shape = shape_of(binding, count, form, request.launch.row.has_value(), length.shape);
    }
    const bool is_output =
        port != nullptr ? port->is_output : role == Role::output || role == Role::other_output;
    if (role == Role::output && request.form.one_output) tensor.shape.back() = 1;
    // A has the launch's shape, B is as wide as A is high, and a third input is their bias.
    if (const int64_t rows = length.elements() / length.shape.back();
        reading.multiplies && !asked.inputs.empty())
      tensor.shape = is_output                  ? std::vector{rows, rows}
                     : asked.inputs.size() == 1 ? std::vector{length.shape.back(), rows}
                                                : std::vector{rows};
    (is_output ? asked.outputs : asked.inputs).push_back(tensor);
  }
  for (Assignment* attribute : given.of("attr")) {
    asked.attributes[attribute->name] = attribute->value;
    attribute->used = true;
  }
  infer_shapes(reading.host, asked, *request.target);
  return asked;
}

// Unless the user, the tiling function or the file's own launch gives them, a type parameter is the dtype and
// a value the tiling key.
std::string template_arguments(const Request& request, const Reading& reading, const Tiling& tiling,
                               Type dtype) {
  const EntryPoint& entry = *reading.entry;
  const std::vector<std::string>& launched = reading.site.template_arguments;
  const bool takes_dtype =
      request.dtype && std::ranges::count(entry.template_parameters, "typename", &Variable::type) == 1;
  const std::string& wanted = request.files.entry;
  if (const size_t open = wanted.find('<'); open != std::string::npos) return wanted.substr(open);
  if (!entry.template_parameters.empty() && !tiling.template_arguments.empty() && !request.launch.tiling_key)
    return fmt::format("<{}>", join(tiling.template_arguments, ", "));
  std::vector<std::string> arguments;
  int values = 0;
  for (const Variable& parameter : entry.template_parameters) {
    const bool is_type = parameter.type == "typename";
    if (const size_t at = arguments.size();
        at < launched.size() && !launched[at].empty() && !(is_type && takes_dtype)) {
      arguments.push_back(launched[at]);
      continue;
    }
    if (!is_type && parameter.initialised) break;
    values += is_type ? 0 : 1;
    arguments.push_back(is_type ? std::string(name_of(element_of(dtype)))
                                : std::to_string(request.launch.tiling_key.value_or(tiling.key)));
  }
  if (values > 1)
    fail("{0} is a template; give its arguments in place of their names in '{1}#{0}<{2}>'",
         printable(entry.name), printable(request.files.kernel.string()),
         printable(join(names_of(entry.template_parameters), ", ")));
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

Tiling tile(const Request& request, const Reading& reading, const Parameters& all, Given& given,
            Length& length) {
  const Host& host = reading.host;
  Tiling tiling;
  if (!host.tiles) return tiling;
  Bound form = Bound::usual;
  const auto run = [&](const Length& at) {
    const TilingRequest asked = tiling_request(request, reading, all, given, at, form);
    Tiling result = run_tiling(host, asked, *request.target);
    size_t next = 0;
    for (const Assigned& one : all) {
      if (one.port == nullptr || !one.port->is_output) continue;
      const Length own{asked.outputs.at(next++).shape};
      if (one.argument.role == Role::output && own.elements() != usual_outputs(request, at.elements()))
        result.output_shape = own.shape;
    }
    return result;
  };
  // Many take only short rows, so the default shape is not the only one tried.
  std::vector<Length> lengths = {length};
  if (!length.known && !request.launch.row) lengths.push_back({{length.elements() / 256, 256}, length.from});
  std::optional<std::string> first_error;
  const auto tiles = [&](const Length& at) {
    for (const Bound one : {Bound::usual, Bound::one, Bound::last, Bound::half}) {
      try {
        form = one;
        tiling = run(at);
        length = at;
        return true;
      } catch (const TilingRefused& refusal) {
        if (!first_error) first_error = refusal.what();
        if (given.of("bind").empty()) break;
      } catch (const Error& error) {
        throw Error(first_error.value_or(error.what()));
      }
    }
    return false;
  };
  if (std::ranges::none_of(lengths, tiles)) {
    const bool may_bind = swept_in(all) > 1 && !reading.multiplies;
    fail("{}{}", first_error.value_or(""),
         may_bind ? fmt::format("; swept inputs have one shape, so fix one of another with {}",
                                option_text("bind"))
                  : "");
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

std::filesystem::path library_for(const Request& request, Reading& reading, const Tiling& tiling, Type dtype,
                                  int tiling_at) {
  const KernelSource& source = *reading.source;
  const Record* usual = default_tiling_struct(reading, tiling_at);
  // A key may have a struct of its own, while the branches for other keys take the default one.
  const Record* keyed = tiling.type != reading.host.tiling_type ? source.record(tiling.type) : nullptr;
  const Record* own = keyed != nullptr ? keyed : usual;
  const auto compiled = [&] {
    return source.library({*reading.entry, template_arguments(request, reading, tiling, dtype), own,
                           keyed != nullptr && source.asks_for(*keyed) ? usual : own, tiling_at,
                           reading.site});
  };
  try {
    return compiled();
  } catch (const NeedsClang&) {
    throw;
  } catch (const SourceError& error) {
    if (reading.site.arguments.empty()) throw;
    const std::string cause = error.what();
    reading.site = {};
    try {
      return compiled();
    } catch (const Error&) {
      throw SourceError(cause);
    }
  }
}

}  // namespace ulplab::ascendc
