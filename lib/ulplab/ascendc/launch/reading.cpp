// Reads an operator's host and kernel, and stands in for what the vendor's build would generate.

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>

#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/ascendc/source/neighbours.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

host::Compilation settings_for(const Request& request, bool by_clang) {
  host::Compilation settings;
  settings.subject = request.files.kernel.string();
  settings.definitions = request.launch.definitions;
  settings.by_clang = by_clang;
  for (const std::string& folder : request.launch.include_folders) {
    if (std::error_code ignored; !std::filesystem::is_directory(request.folder / folder, ignored))
      fail("{} {} is no folder", option_text("include"), in_quotes(folder));
    settings.include_folders.push_back(request.folder / folder);
  }
  std::ranges::copy(request.files.include_folders, std::back_inserter(settings.include_folders));
  return settings;
}

// A host that does not build is left out, if the options give the tiling fields in its place.
Host host_of(const Request& request, const host::Compilation& settings, const WarningSink& warn) {
  if (!request.files.host_folder) return {};
  try {
    return build_host({*request.files.host_folder, request.files.kernel.stem().string(), settings.definitions,
                       settings.include_folders, request.target->is_like_950()})
        .value_or(Host());
  } catch (const SourceError& error) {
    if (request.launch.tiling.empty() && dynamic_cast<const Refused*>(&error) != nullptr) throw;
    if (request.launch.tiling.empty())
      fail("{}; to leave the host out, pass its fields with {}", error.what(), option_text("tiling"));
    if (warn) warn(fmt::format("warning: the host is left out, as it does not build: {}", error.what()));
    return {};
  }
}

// The vendor's build writes NAME_tiling_data.h. Its structs are declared in another way here, so an empty
// header stands in for it. A real file of that name is found first.
void stand_in_for_generated_header(const std::string& kernel_text, const Host& host,
                                   host::Compilation& settings) {
  if (kernel_text.find("__NPU_TILING__") == std::string::npos && host.tiling_structs.empty()) return;
  std::vector<host::HeaderText> headers;
  for (const std::string& name : host::included_names(kernel_text)) {
    if (name.ends_with("_tiling_data.h") && name.find('/') == std::string::npos)
      headers.push_back({name, ""});
  }
  if (!headers.empty()) settings.include_folders.push_back(unpack_headers(headers));
}

Host with_combination_first(Host host, size_t combination) {
  for (auto* ports : {&host.inputs, &host.outputs}) {
    for (Port& port : *ports) {
      if (combination < port.dtypes.size()) std::swap(port.dtypes[0], port.dtypes[combination]);
    }
  }
  return host;
}

// Whether the user binds the input, or it is a norm's gamma or beta.
bool is_bound(const Port& port, const score::LaunchOptions& launch) {
  return Given(launch).take(port.name, "bind") != nullptr || (launch.row && affine_named(port.name));
}

// Takes the first of the host's combinations of types in which an input has the dtype and the first output
// the type of the result. One whose output is of the dtype goes before the others, and so does one whose
// swept inputs are all of one float type.
Reading choose_combination(const Host& host, const Request& request) {
  if (host.outputs.empty() || host.inputs.empty() || host.outputs[0].dtypes.empty())
    return {host, request.dtype};
  const Type usual = request.dtype.value_or(Type::fp32);
  Words inputs;
  Words outputs;  // that go with the dtype
  const auto note = [](Words& names, Type type) {
    if (!has_item(names, dtype_name(type))) names.emplace_back(dtype_name(type));
  };
  for (const auto& [mixed, uniform] : {std::pair{false, true}, {false, false}, {true, true}, {true, false}}) {
    for (size_t combination = 0; combination < host.outputs[0].dtypes.size(); ++combination) {
      Host typed = with_combination_first(host, combination);
      const Element output = type_of(typed.outputs[0], usual);
      for (const Port& port : typed.inputs) {
        const std::optional<Type> own = dtype_of(type_of(port, usual));
        if (!own || !result_type_of(output) || mixed == (element_of(*own) == output)) continue;
        note(inputs, *own);
        const auto differs = [&](const Port& other) {
          const Element type = type_of(other, usual);
          return !other.optional && !is_bound(other, request.launch) && type != element_of(*own) &&
                 std::ranges::count(other.dtypes, host_name_of(element_of(*own))) > 0;
        };
        if (uniform && std::ranges::any_of(typed.inputs, differs)) continue;
        if (request.dtype.value_or(*own) != own) continue;
        if (!request.out_dtype || can_hold(output, *request.out_dtype)) return {std::move(typed), own};
        note(outputs, *result_type_of(output));
      }
    }
  }
  const std::string file = printable(host::shown_path(host.file.string()));
  if (inputs.empty())
    fail(
        "{}: {} has no form from {} to one of these, int8, uint8, int32 or bool, which is what ulplab scores",
        file, printable(host.name), type_choices(input_types()));
  if (!outputs.empty())
    fail("{}: the output of {} is {}, which contradicts {}", file, printable(host.name),
         join(outputs, " or "), option_text("out_dtype", dtype_name(request.out_dtype.value_or(usual))));
  fail("{}: the tensors of {} are {}, which contradicts {}", file, printable(host.name), join(inputs, " or "),
       option_text("dtype", ulplab::name_of(usual)));
}

// Defines the macro, unless the user or an earlier step has.
void define(host::Compilation& settings, const std::string& name, std::string_view value) {
  const auto same = [&](const std::string& other) { return other.substr(0, other.find('=')) == name; };
  if (std::ranges::none_of(settings.definitions, same))
    settings.definitions.push_back(fmt::format("{}={}", name, value));
}

void define_port_types(host::Compilation& settings, const std::vector<Port>& ports, Type dtype) {
  for (const Port& port : ports) {
    const std::string name = boost::to_upper_copy(port.name, std::locale::classic());
    define(settings, "DTYPE_" + name, name_of(type_of(port, dtype)));
    define(settings, "ORIG_DTYPE_" + name, host_name_of(type_of(port, dtype)));
    define(settings, "FORMAT_" + name, "FORMAT_ND");
  }
}

void define_parameter_types(host::Compilation& settings, const KernelSource& source, const EntryPoint& entry,
                            std::optional<Type> dtype) {
  const Element type = element_of(dtype.value_or(Type::fp32));
  for (const std::string& macro : source.open_dtypes()) define(settings, macro, name_of(type));
  for (const Variable& parameter : entry.parameters) {
    if (!parameter.pointer || parameter.name.empty()) continue;
    const std::string macro = "DTYPE_" + boost::to_upper_copy(parameter.name, std::locale::classic());
    if (dtype && source.lets_define(macro)) define(settings, macro, name_of(type));
    define(settings, "ORIG_" + macro, host_name_of(type));
  }
}

// `given` is a copy, since finding the roles uses its items up.
void define_output_type(host::Compilation& settings, const Reading& reading, Given given, Type type) {
  for (const Assigned& one : roles_of(*reading.entry, reading.host, given)) {
    if (one.argument.role != Role::output) continue;
    const std::string macro = "DTYPE_" + boost::to_upper_copy(one.argument.name, std::locale::classic());
    if (reading.source->lets_define(macro)) define(settings, macro, name_of(element_of(type)));
    define(settings, "ORIG_" + macro, host_name_of(element_of(type)));
  }
}

// A member is a float if it is eps, or if its value is no whole number.
std::string invented_struct(std::string_view name, const std::vector<Variable>& members, Given& given) {
  constexpr size_t kShortestArray = 8;
  const std::vector<Assignment*> values = given.of("tiling");
  std::string text = fmt::format("struct {} {{\n", name);
  for (const Variable& member : members) {
    const auto value = std::ranges::find(values, member.name, &Assignment::name);
    const std::vector<std::string> items = split(value != values.end() ? (*value)->value : "0", ",");
    std::string_view type = names_eps(member.name) ? "float" : "uint32_t";
    for (const std::string& item : items) {
      const std::optional<int64_t> whole = parse_integer(item);
      if (whole && (*whole < 0 || *whole > UINT32_MAX) && type != "float") type = "int64_t";
      if (!whole && item.find_first_of(".eEpn") != std::string::npos && lower_case(item) != "true" &&
          lower_case(item) != "false")
        type = "float";
    }
    const size_t count = std::max(items.size(), member.array ? kShortestArray : 1);
    text += fmt::format("  {} {}{};\n", type, member.name, count > 1 ? fmt::format("[{}]", count) : "");
  }
  return text + "};\n";
}

// Where no file declares the tiling struct, one that is made from how the kernel uses it. Otherwise nothing.
std::string invented_tiling(const KernelSource& source, const EntryPoint& entry, const Host& host,
                            Given& given) {
  const std::string type = source.open_tiling_type();
  if (!host.tiling_type.empty() || source.registered_tiling() != nullptr ||
      (type.empty() && source.likely_tiling("tiling") != nullptr))
    return "";
  std::vector<Variable> members = source.tiling_members(type);
  // A kernel that reads the data through a plain pointer gets all the fields of the tiling option, in order.
  const bool lists_all =
      members.empty() && !host.tiles && std::ranges::all_of(entry.parameters, [](const Variable& one) {
        return one.pointer || !one.of_record;
      });
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (const Assignment* field : given.of("tiling")) {
    const std::string& name = field->name;
    if ((lists_all || (!members.empty() && source.reads_member(name))) &&
        std::ranges::all_of(name, is_in_name) && find_named(entry.parameters, name) == nullptr &&
        find_named(members, name) == nullptr)
      members.push_back({name, ""});
  }
  return members.empty() ? "" : invented_struct(type.empty() ? kInventedTiling : type, members, given);
}

void read_kernel(const Request& request, const host::Compilation& settings, const std::string& declarations,
                 Reading& reading) {
  reading.source = std::make_unique<KernelSource>(request.files.kernel, settings, declarations);
  reading.entry = &reading.source->entry(request.files.entry, reading.host.name);
  if (is_asc(request.files.kernel)) reading.site = reading.source->site_of(*reading.entry);
}

}  // namespace

Element type_of(const Port& port, Type dtype) {
  return port.dtypes.empty() ? element_of(dtype) : element_named_by_host(port.dtypes[0]);
}

// The entry point's parameters say which macros the vendor's build would define, so the kernel is read twice.
Reading read_operator(const Request& request, Given& given, bool by_clang, const WarningSink& warn) {
  host::Compilation settings = settings_for(request, by_clang);
  Reading reading = choose_combination(host_of(request, settings, warn), request);
  const Host& host = reading.host;
  stand_in_for_generated_header(host::bytes_of(request.files.kernel).value_or(""), host, settings);
  define(settings, "__CCE_AICORE__", fmt::format("{}", request.target->aicore.value));
  constexpr std::array kLibraries = {"0", "310", "910", "950"};  // in the order of target::Library
  define(settings, "ULPLAB_MATH_LIBRARY", kLibraries.at(static_cast<size_t>(request.target->library.value)));
  if (request.files.root)
    std::ranges::copy(installed_layout(*request.files.root, request.files.kernel),
                      std::back_inserter(settings.include_folders));
  define_port_types(settings, host.inputs, reading.dtype.value_or(Type::fp32));
  define_port_types(settings, host.outputs, request.out_dtype.value_or(reading.dtype.value_or(Type::fp32)));
  read_kernel(request, settings, "", reading);

  const KernelSource& first = *reading.source;
  const bool has_open_dtypes = !first.open_dtypes().empty();
  if (!reading.dtype && has_open_dtypes && first.is_written_for_half()) reading.dtype = Type::fp16;
  reading.needs_dtype = reading.dtype.has_value() || has_open_dtypes;
  if (request.out_dtype) define_output_type(settings, reading, given, *request.out_dtype);
  define_parameter_types(settings, first, *reading.entry, reading.dtype);
  reading.multiplies = first.mentions("Mmad");
  if (reading.multiplies) define(settings, "ULPLAB_MULTIPLIES", "true");
  const std::string invented = invented_tiling(first, *reading.entry, host, given);
  reading.invented_tiling = !invented.empty();
  const std::string from_host = first.record(host.tiling_type) == nullptr ? host.tiling_structs : "";
  read_kernel(request, settings, first.standard_includes() + first.tiling_aliases() + from_host + invented,
              reading);
  return reading;
}

void read_for_key(const Request& request, uint64_t key, Reading& reading) {
  host::Compilation settings = reading.source->settings();
  define(settings, "TILING_KEY_VAR", fmt::format("{}UL", key));
  read_kernel(request, settings, reading.source->declarations(), reading);
}

}  // namespace ulplab::ascendc
