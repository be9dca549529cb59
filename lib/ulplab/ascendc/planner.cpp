#include "ulplab/ascendc/planner.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "ulplab/ascendc/build_cache.h"
#include "ulplab/ascendc/compiler_errors.h"
#include "ulplab/ascendc/core/chip.h"
#include "ulplab/ascendc/kernel_source.h"
#include "ulplab/ascendc/probe.h"
#include "ulplab/ascendc/roles.h"
#include "ulplab/ascendc/row_launch.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr std::string_view kDefaultLength = "16384";
constexpr int64_t kDefaultBlocks = 8;
constexpr int64_t kDefaultWorkspace = int64_t{64} << 20;
constexpr int64_t kLargestWorkspace = int64_t{4} << 30;

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

class Planner {
 public:
  Planner(const Request& request, const WarningSink& warn, bool by_clang)
      : request_(request), warn_(warn), launch_(request.launch), given_(launch_), dtype_(request.dtype) {
    settings_.subject = request.files.kernel.string();
    settings_.definitions = launch_.definitions;
    settings_.by_clang = by_clang;
    for (const std::string& folder : launch_.include_folders) {
      std::error_code ignored;
      if (!std::filesystem::is_directory(request.folder / folder, ignored))
        fail("-I {} is no folder", in_quotes(folder));
      settings_.include_folders.push_back(request.folder / folder);
    }
    std::ranges::copy(request.files.include_folders, std::back_inserter(settings_.include_folders));
  }

  Planned run() {
    if (const auto& folder = request_.files.host_folder) take_host(*folder);
    stand_in_for_generated_header();
    read_source();
    choose_shape();
    if (launch_.row && (!length_known_ || setup_.shape.back() != *launch_.row))
      setup_.shape =
          row_shape(launch_, length_known_ ? std::optional(elements_in(setup_.shape)) : std::nullopt);
    type_tensors();
    tile();
    const uint64_t key = launch_.tiling_key.value_or(tiling_.key);
    if (key != 0) {
      define("TILING_KEY_VAR", fmt::format("{}UL", key));
      read_again();
    }
    find_tiling_struct();
    plan_ = {build(),      request_.target, request_.modes, dtype_.value_or(Type::fp32),
             entry_->file, entry_->line};
    plan_.blocks = launch_.blocks.value_or(tiling_.blocks > 0 ? tiling_.blocks : kDefaultBlocks);
    plan_.key = key;
    if (plan_.blocks > kMostBlocks)
      fail("the launch has {} blocks, and ulplab runs at most {}", plan_.blocks, kMostBlocks);
    set_values();
    if (!typed_by_host() || !length_known_ || (!request_.dtype && host_->outputs[0].dtypes.size() > 1))
      probe();
    lay_out(elements_in(setup_.shape));
    setup_.entry = entry_->name;
    setup_.host_file = host_ ? shown_path(host_->file.string()) : "";
    return {std::move(plan_), std::move(setup_)};
  }

  // After a failure: another dtype that may suit an operator whose dtype was only guessed.
  std::optional<Type> second_guess() const { return second_guess_; }
  bool is_built() const { return !plan_.library.empty(); }

 private:
  // One whose own code does not build is left out, where the options stand in for it.
  void take_host(const std::filesystem::path& folder) {
    try {
      host_ = build_host(
          {folder, request_.files.kernel.stem().string(), settings_.definitions, settings_.include_folders});
    } catch (const SourceError& error) {
      if (launch_.tiling.empty())
        fail("{}; to leave the host out, pass its fields with --tiling", error.what());
      if (warn_) warn_(fmt::format("warning: the host is left out, as it does not build: {}", error.what()));
    }
  }

  // The vendor's build writes NAME_tiling_data.h, whose structs are declared here in another way. A real file
  // of that name is found first.
  void stand_in_for_generated_header() {
    const std::string text = bytes_of(request_.files.kernel).value_or("");
    if (text.find("__NPU_TILING__") == std::string::npos && (!host_ || host_->tiling_structs.empty())) return;
    if (const auto folder = empty_tiling_headers(text)) settings_.include_folders.push_back(*folder);
  }

  std::filesystem::path build() {
    // Many operators use DTYPE_X in one place and half in another.
    if (!request_.dtype && guessed_) second_guess_ = dtype_ == Type::fp16 ? Type::fp32 : Type::fp16;
    std::filesystem::path library =
        source_->library({*entry_, template_arguments(), tiling_record_, default_record_, tiling_argument()});
    second_guess_.reset();
    return library;
  }

  bool typed_by_host() const {
    return std::ranges::any_of(
        all_, [](const Assigned& one) { return one.port != nullptr && !one.port->dtypes.empty(); });
  }

  // Unless -D does.
  void define(const std::string& name, std::string_view value) {
    const auto same = [&](const std::string& other) { return other.substr(0, other.find('=')) == name; };
    if (std::ranges::none_of(settings_.definitions, same))
      settings_.definitions.push_back(fmt::format("{}={}", name, value));
  }

  Element type_of(const Port& port) const {
    return port.dtypes.empty()
               ? element_of(dtype_.value_or(Type::fp32))
               : element_named_by_host(port.dtypes[std::min(combination_, port.dtypes.size() - 1)]);
  }

  // Of the host's combinations of types, the first whose first input and output have the dtype.
  void choose_combination() {
    if (!host_ || host_->outputs.empty() || host_->inputs.empty() || host_->outputs[0].dtypes.empty()) return;
    const Port& output = host_->outputs[0];
    std::vector<std::string> offered;
    for (combination_ = 0; combination_ < output.dtypes.size(); ++combination_) {
      const std::optional<Type> own = dtype_of(type_of(output));
      const auto has_it = [&](const Port& port) { return type_of(port) == type_of(output); };
      if (!own || std::ranges::none_of(host_->inputs, has_it)) continue;
      if (dtype_.value_or(*own) == own) {
        dtype_ = own;
        return;
      }
      if (std::ranges::count(offered, ulplab::name_of(*own)) == 0)
        offered.emplace_back(ulplab::name_of(*own));
    }
    const std::string file = printable(shown_path(host_->file.string()));
    if (offered.empty())
      fail("{}: {} has no form from fp16, bf16 or fp32 to the same type, which is what ulplab scores", file,
           printable(host_->name));
    fail("{}: the tensors of {} are {}, which contradicts --dtype {}", file, printable(host_->name),
         join(offered, " or "), ulplab::name_of(dtype_.value_or(Type::fp32)));
  }

  // The entry point's arguments say which macros the vendor's build would define, so the file is read twice.
  void read_source() {
    choose_combination();
    define("__CCE_AICORE__", fmt::format("{}", request_.target->aicore.value));
    if (host_) {
      for (const auto* ports : {&host_->inputs, &host_->outputs}) {
        for (const Port& port : *ports) {
          define("DTYPE_" + upper_case(port.name), name_of(type_of(port)));
          define("ORIG_DTYPE_" + upper_case(port.name), host_name_of(type_of(port)));
          define("FORMAT_" + upper_case(port.name), "FORMAT_ND");
        }
      }
    }
    const std::string likely = host_ ? host_->name : "";
    const KernelSource first(request_.files.kernel, settings_);
    if (!dtype_ && !first.open_dtypes().empty() && first.is_written_for_half()) dtype_ = Type::fp16;
    const Element type = element_of(dtype_.value_or(Type::fp32));
    for (const std::string& macro : first.open_dtypes()) define(macro, name_of(type));
    guessed_ = dtype_.has_value() || !first.open_dtypes().empty();
    for (const Variable& parameter : first.entry(request_.files.entry, likely).parameters) {
      const std::string macro = "DTYPE_" + upper_case(parameter.name);
      if (!parameter.pointer || parameter.name.empty()) continue;
      if (dtype_ && first.lets_define(macro)) define(macro, name_of(type));
      define("ORIG_" + macro, host_name_of(type));
    }
    declarations_ = first.standard_includes() + first.tiling_aliases() + tiling_declarations(first);
    read_again();
    if (launch_.row) given_ = Given(with_row_defaults(launch_, *entry_, host_ ? &*host_ : nullptr));
    all_ = roles_of(*entry_, host_ ? &*host_ : nullptr, given_);
  }

  void read_again() {
    source_.emplace(request_.files.kernel, settings_, declarations_);
    entry_ = &source_->entry(request_.files.entry, host_ ? host_->name : "");
  }

  void find_tiling_struct() {
    const int argument = tiling_argument();
    const Record* found = source_->registered_tiling();
    if (found == nullptr && host_) found = source_->record(host_->tiling_type);
    if (found == nullptr && argument >= 0) found = source_->record(entry_->parameters[argument].type);
    if (found == nullptr)
      found = source_->likely_tiling(argument >= 0 ? entry_->parameters[argument].name : "tiling");
    // A key may have a struct of its own, beside branches that take the default.
    const Record* keyed =
        host_ && tiling_.type != host_->tiling_type ? source_->record(tiling_.type) : nullptr;
    tiling_record_ = keyed != nullptr ? keyed : found;
    default_record_ = keyed != nullptr && source_->asks_for(*keyed) ? found : tiling_record_;
  }

  // The structs that the vendor's build would make from the host's, or else one made from how it is used.
  std::string tiling_declarations(const KernelSource& source) {
    if (host_ && !host_->tiling_type.empty())
      return source.record(host_->tiling_type) == nullptr ? host_->tiling_structs : "";
    const std::string type = source.open_tiling_type();
    if (source.registered_tiling() != nullptr || (type.empty() && source.likely_tiling("tiling") != nullptr))
      return "";
    std::vector<Variable> members = source.tiling_members(type);
    // Read through a plain pointer, it is what --tiling lists, in that order.
    const std::vector<Variable>& parameters =
        source.entry(request_.files.entry, host_ ? host_->name : "").parameters;
    const bool lists_all =
        members.empty() && !(host_ && host_->tiles) &&
        std::ranges::all_of(parameters, [](const Variable& one) { return one.pointer || !one.of_record; });
    const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    for (const Assignment* field : given_.of("--tiling")) {
      const std::string& name = field->name;
      if ((lists_all || (!members.empty() && source.reads_member(name))) &&
          std::ranges::all_of(name, is_in_name) && find_named(parameters, name) == nullptr &&
          find_named(members, name) == nullptr)
        members.push_back({name, ""});
    }
    setup_.invented_tiling = !members.empty();
    return members.empty() ? "" : invented_struct(type.empty() ? kInventedTiling : type, members, given_);
  }

  int tiling_argument() const {
    const auto found =
        std::ranges::find(all_, Role::tiling, [](const Assigned& one) { return one.argument.role; });
    return found == all_.end() ? -1 : static_cast<int>(found - all_.begin());
  }

  void choose_shape() {
    setup_.shape = parse_shape(launch_.length.value_or(std::string(kDefaultLength)));
    setup_.length_from = launch_.length ? "--length" : "the default";
    length_known_ = launch_.length.has_value();
    for (const char* option : {"--tiling", "--args"}) {
      for (const Assignment* field : given_.of(option)) {
        const std::optional<int64_t> length = parse_integer(field->value);
        if (length_known_ || !names_the_length(field->name, true) || !length) continue;
        if (*length < 1 || *length > kLongestLaunch)
          fail("{} {}: a launch has 1 to {} elements, not {}", option, field->name,
               with_commas(kLongestLaunch), *length);
        setup_.shape = parse_shape(field->value);
        setup_.length_from = field->name;
        length_known_ = true;
      }
    }
  }

  // A parameter such as `__gm__ half* x` says it, even where no call of the API does.
  void follow_pointer_types() {
    for (size_t i = 0; i < all_.size(); ++i) {
      const Variable& parameter = entry_->parameters[i];
      const Role role = all_[i].argument.role;
      for (const Type type : {Type::fp16, Type::bf16, Type::fp32}) {
        if (parameter.type != name_of(element_of(type)) || (!is_swept(role) && !is_scored(role))) continue;
        if (dtype_.value_or(type) != type)
          fail("{}:{}: {} points to {}, which contradicts the dtype {}", printable(shown_path(entry_->file)),
               entry_->line, printable(parameter.name), parameter.type,
               ulplab::name_of(dtype_.value_or(type)));
        dtype_ = type;
      }
    }
  }

  void type_tensors() {
    follow_pointer_types();
    for (Assigned& one : all_) {
      Argument& argument = one.argument;
      argument.optional = one.port != nullptr && one.port->optional;
      argument.type = one.port != nullptr ? type_of(*one.port) : element_of(dtype_.value_or(Type::fp32));
      if (!is_swept(argument.role) && !is_scored(argument.role)) continue;
      if (argument.type != element_of(dtype_.value_or(Type::fp32))) {
        fail("{}: {} is {}, which contradicts the dtype {}; fix it with --bind {}=VALUE",
             printable(entry_->name), printable(argument.name), name_of(argument.type),
             ulplab::name_of(dtype_.value_or(Type::fp32)), printable(argument.name));
      }
    }
  }

  TilingRequest tiling_request(const std::vector<int64_t>& shape) {
    TilingRequest request;
    for (const Assigned& one : all_) {
      const Role role = one.argument.role;
      if (role == Role::workspace || role == Role::tiling || role == Role::value) continue;
      Tensor tensor{role == Role::absent ? "" : std::string(host_name_of(one.argument.type)), shape};
      if (one.binding != nullptr) {
        const Binding binding = read_binding(*one.binding, one.argument.type, request_.folder);
        const int64_t count = std::ssize(binding.bytes) / size_of(one.argument.type);
        if (binding.is_file && count != elements_in(shape)) tensor.shape = {count};
        if (!binding.is_file && launch_.row) tensor.shape = {*launch_.row};
        if (!binding.is_file && binds_scalars_) tensor.shape = {1};
      }
      const bool is_output =
          one.port != nullptr
              ? one.port >= host_->outputs.data() && one.port < host_->outputs.data() + host_->outputs.size()
              : role == Role::output || role == Role::other_output;
      (is_output ? request.outputs : request.inputs).push_back(tensor);
    }
    for (Assignment* attribute : given_.of("--attr")) {
      request.attributes[attribute->name] = attribute->value;
      attribute->used = true;
    }
    return request;
  }

  // A value that is bound fills a whole tensor, unless the tiling function takes only a single element there.
  Tiling first_tiling() {
    try {
      return run_tiling(*host_, tiling_request(setup_.shape), *request_.target);
    } catch (const Error&) {
      if (given_.of("--bind").empty()) throw;
      binds_scalars_ = true;
      return run_tiling(*host_, tiling_request(setup_.shape), *request_.target);
    }
  }

  void tile() {
    if (!host_ || !host_->tiles) return;
    tiling_ = first_tiling();
    setup_.attributes = {tiling_.attributes.begin(), tiling_.attributes.end()};
    setup_.workspace_bytes = tiling_.workspace_bytes;
    if (tiling_.workspace_bytes < 0 || tiling_.workspace_bytes > kLargestWorkspace)
      fail("the tiling function asks for {} bytes of workspace, and ulplab gives at most {}",
           tiling_.workspace_bytes, with_commas(kLargestWorkspace));
    if (length_known_) return;
    // A tiling function that gives the same for another length is written for one length, which a probe
    // finds.
    try {
      const Tiling other = run_tiling(*host_, tiling_request({24, 4096}), *request_.target);
      length_known_ = other.data != tiling_.data || other.blocks != tiling_.blocks;
    } catch (const Error&) {
      length_known_ = true;
    }
  }

  // A type parameter is the dtype, and a single value the tiling key.
  std::string template_arguments() const {
    const std::string& wanted = request_.files.entry;
    if (const size_t open = wanted.find('<'); open != std::string::npos) return wanted.substr(open);
    if (!entry_->template_parameters.empty() && !tiling_.template_arguments.empty() && !launch_.tiling_key)
      return fmt::format("<{}>", join(tiling_.template_arguments, ", "));
    std::vector<std::string> arguments;
    int values = 0;
    for (const Variable& parameter : entry_->template_parameters) {
      const bool is_type = parameter.type == "typename";
      if (!is_type && parameter.initialised) break;
      values += is_type ? 0 : 1;
      arguments.push_back(is_type ? std::string(name_of(element_of(dtype_.value_or(Type::fp32))))
                                  : std::to_string(launch_.tiling_key.value_or(tiling_.key)));
    }
    if (values > 1)
      fail("{0} is a template; give its arguments, as in '{1}#{0}<{2}>'", printable(entry_->name),
           printable(request_.files.kernel.string()), join(arguments, ", "));
    return entry_->template_parameters.empty() ? "" : fmt::format("<{}>", join(arguments, ", "));
  }

  // Whether the kernel needs a value that nothing has given.
  bool is_missing(const Layout& layout, const Field& field) const {
    const Variable& parameter = entry_->parameters[layout.argument];
    if (field.name == parameter.name && source_->record(parameter.type) == nullptr && !parameter.pointer)
      return true;
    const std::string_view bytes =
        std::string_view(layout.defaults).substr(field.offset, field.count * size_of(field.type));
    return bytes.find_first_not_of('\0') == std::string_view::npos &&
           source_->reads_member(field.name.substr(field.name.rfind('.') + 1));
  }

  void set_values() {
    const Outcome described = outcome_from(Forked(place_of(plan_), [&](Guard& guard) {
                                             return [&](const std::string&) {
                                               return to_bytes({.layouts = describe(plan_.library, guard)});
                                             };
                                           }).ask());
    const int tiling = tiling_argument();
    if (tiling >= 0) all_[tiling].argument.contents = tiling_.data;
    std::vector<std::string> names;
    std::vector<std::string> missing;
    std::vector<std::string> example;
    for (const Layout& layout : described.layouts) {
      const bool is_struct =
          layout.argument == tiling ||
          (tiling < 0 && source_->record(entry_->parameters[layout.argument].type) != nullptr);
      const bool from_host = is_struct && !tiling_.data.empty();
      std::string& bytes = all_[layout.argument].argument.contents =
          from_host ? tiling_.data : layout.defaults;
      bytes.resize(std::max(bytes.size(), layout.defaults.size()));
      for (const Field& field : layout.fields) {
        bool set = set_from(given_, field, bytes, from_host) || from_host;
        if (const auto value = row_value(field.name, launch_, elements_in(setup_.shape)); value && !set) {
          set_field(field, *value, bytes);
          set = true;
        }
        if (!set && names_the_length(field.name) && !dtype_of(field.type)) {
          set_field(field, std::to_string(elements_in(setup_.shape)), bytes);
          set = length_known_ = true;
        }
        if (!set && is_missing(layout, field)) missing.push_back(field.name);
        if (set || is_missing(layout, field))
          example.push_back(fmt::format("{}={}", field.name, set ? field_text(field, bytes) : "VALUE"));
        names.push_back(field.name);
        std::string& text = setup_.tiling.emplace_back(field.name, field_text(field, bytes)).second;
        // Passed again, it must give the field the same type.
        if (setup_.invented_tiling && dtype_of(field.type) && parse_integer(text)) text += ".0";
      }
    }
    given_.require_used("--tiling", "tiling field", names);
    given_.require_used("--bind", "value to bind", names);
    given_.require_used("--attr", "attribute", names);
    if (tiling >= 0 && all_[tiling].argument.contents.empty() && source_->casts(all_[tiling].argument.name)) {
      fail(
          "{}: {} reads its tiling data through a pointer, and no tiling function gives any; pass its 32-bit "
          "fields in "
          "order, as in --tiling totalLength=16384,tileNum=8",
          place_of(plan_), printable(entry_->name));
    }
    if (!missing.empty()) {
      fail("{}: {} needs a value for {}, and no tiling function gives one; pass --tiling {}", place_of(plan_),
           printable(entry_->name), printable(join(missing, ", ")), printable(join(example, ",")));
    }
  }

  // Sizes the arguments for this length, or with 0, for a probe.
  void lay_out(int64_t length) {
    plan_.probing = length == 0;
    plan_.length = plan_.probing ? kLongestLaunch : length;
    plan_.arguments.clear();
    setup_.bindings.clear();
    for (const Assigned& one : all_) {
      Argument& argument = plan_.arguments.emplace_back(one.argument);
      argument.bytes = plan_.length * size_of(argument.type);
      if (argument.role == Role::workspace)
        argument.bytes = host_ && host_->tiles ? tiling_.workspace_bytes : kDefaultWorkspace;
      if (argument.role == Role::tiling || argument.role == Role::value)
        argument.bytes = std::max<int64_t>(std::ssize(argument.contents), 4096);
      if (argument.role == Role::absent) argument.bytes = 0;
      argument.zeroed = one.port != nullptr && one.port->zeroed && tiling_.needs_atomic;
      if (one.binding == nullptr) continue;
      Binding binding = read_binding(*one.binding, argument.type, request_.folder);
      if (binding.is_file && std::ssize(binding.bytes) > argument.bytes) {
        const int64_t count = std::ssize(binding.bytes) / size_of(argument.type);
        fail(
            "--bind {}: the file has {} elements, and a launch has {}; pass --length {}, or give the file as "
            "a second --input",
            printable(argument.name), with_commas(count), with_commas(plan_.length), count);
      }
      if (binding.is_file && !plan_.probing) argument.bytes = std::ssize(binding.bytes);
      // The tiling function is told of one row for any value. One with another name may be a residual, so it
      // keeps the memory of a whole launch.
      if (!binding.is_file && !plan_.probing && launch_.row && affine_named(argument.name))
        argument.bytes = *launch_.row * size_of(argument.type);
      argument.contents = std::move(binding.bytes);
      setup_.bindings.emplace_back(argument.name, one.binding->value);
    }
  }

  void probe() {
    // A file cannot be read before its type is known.
    std::vector<const Assignment*> bindings;
    bindings.reserve(all_.size());
    const Assignment one_value{"--bind", "", "1"};
    for (Assigned& one : all_)
      bindings.push_back(std::exchange(
          one.binding, one.binding != nullptr && one.port == nullptr ? &one_value : one.binding));
    lay_out(0);
    for (size_t i = 0; i < all_.size(); ++i) all_[i].binding = bindings[i];
    const Probe found = probe_launch(plan_, request_.dtype, !length_known_);
    if (guessed_ && found.dtype != plan_.dtype) {
      second_guess_ = found.dtype;
      fail("{}: the operator takes its tensors as {}, which contradicts the {} that it is built for",
           place_of(plan_), ulplab::name_of(found.dtype), ulplab::name_of(plan_.dtype));
    }
    plan_.dtype = found.dtype;
    for (size_t i = 0; i < all_.size(); ++i) {
      if (all_[i].port == nullptr) all_[i].argument.type = found.types[i];
    }
    if (length_known_) return warn_of_block_length(found.length);
    // DataCopy drops the tail of a row that is no whole number of blocks.
    const int64_t short_by = (elements_in(setup_.shape) - found.length) * size_of(element_of(plan_.dtype));
    if (launch_.row && short_by > 0 && short_by < device::kBlockBytes) return;
    setup_.shape = launch_.row ? row_shape(launch_, found.length) : parse_shape(std::to_string(found.length));
    setup_.length_from = "a probe launch";
  }

  // Some operators mean one block's elements by a name such as totalLength.
  void warn_of_block_length(int64_t covered) const {
    const int64_t length = elements_in(setup_.shape);
    if (!warn_ || plan_.blocks == 1 || covered != length * plan_.blocks) return;
    for (const auto& [name, value] : setup_.tiling) {
      if (!names_the_length(name) || parse_integer(value) != length) continue;
      warn_(fmt::format(
          "warning: the {0} blocks take {1} elements each; if {2} counts one block's, pass --tiling {2}={1} "
          "--length {3}",
          plan_.blocks, length, printable(name), covered));
    }
  }

  const Request& request_;
  const WarningSink& warn_;
  const LaunchOptions& launch_;
  Given given_;
  std::optional<Type> dtype_;
  Compilation settings_;
  std::optional<Host> host_;
  size_t combination_ = 0;
  std::optional<KernelSource> source_;
  const EntryPoint* entry_ = nullptr;
  std::string declarations_;
  bool guessed_ = false;  // the build needed a dtype before a launch could show it
  std::optional<Type> second_guess_;
  const Record* tiling_record_ = nullptr;
  const Record* default_record_ = nullptr;
  std::vector<Assigned> all_;
  bool length_known_ = false;
  bool binds_scalars_ = false;
  Tiling tiling_;
  Plan plan_;
  Setup setup_;
};

Planned plan_with(const Request& request, const WarningSink& warn, bool by_clang) {
  Planner planner(request, warn, by_clang);
  try {
    return planner.run();
  } catch (const Error& first) {
    if (!planner.second_guess()) throw;
    Request typed = request;
    typed.dtype = planner.second_guess();
    Planner again(typed, warn, by_clang);
    try {
      return again.run();
    } catch (const Error&) {
      if (again.is_built()) throw;
      throw Error(first);
    }
  }
}

}  // namespace

Planned plan_launch(const Request& request, const WarningSink& warn) {
  try {
    return plan_with(request, warn, false);
  } catch (const Error& error) {
    if (!std::string_view(error.what()).ends_with(kNeedsClang) || !can_turn_to_clang()) throw;
    return plan_with(request, warn, true);
  }
}

}  // namespace ulplab::ascendc
