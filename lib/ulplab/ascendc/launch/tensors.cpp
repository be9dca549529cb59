// Gives each argument its memory, and each bound input its contents.

#include <algorithm>
#include <utility>

#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"
#include "ulplab/dump/dump_file.h"
#include "ulplab/dump/dump_set.h"
#include "ulplab/number/value_text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kDefaultWorkspace = int64_t{64} << 20;

bool is_number(const std::string& text) {
  try {
    parse_real(kFp32, text);
    return true;
  } catch (const Error&) {
    return lower_case(text) == "true" || lower_case(text) == "false";
  }
}

std::string file_contents(const dump::DumpName& name, Element type, const WarningSink& warn) {
  const std::optional<Type> dtype = result_type_of(type);
  if (!dtype || (!is_float(*dtype) && dump::may_be_raw(name))) {
    std::error_code ignored;
    const uintmax_t size = std::filesystem::file_size(name.path, ignored);
    if (!dump::may_be_raw(name) || size % size_of(type) != 0 ||
        size > static_cast<uintmax_t>(kLongestLaunch * size_of(type)))
      fail("a tensor of {} is read only from a raw file of at most {} whole elements", name_of(type),
           with_commas(kLongestLaunch));
    return host::bytes_of(name.path).value_or("");
  }
  dump::DumpSet dumps({name}, std::nullopt, dtype);
  std::string bytes;
  std::vector<Bits> piece(size_t{1} << 16U);
  for (size_t count = piece.size(); count == piece.size();) {
    count = dumps.read(0, piece);
    for (size_t i = 0; i < count; ++i) bytes.append(reinterpret_cast<const char*>(&piece[i]), size_of(type));
    if (std::ssize(bytes) > kLongestLaunch * size_of(type))
      fail("{} has over {} elements, the most that a launch has", in_quotes(name.text()),
           with_commas(kLongestLaunch));
  }
  dumps.finish();
  for (const std::string& warning : warn ? dumps.warnings() : Words()) warn("warning: " + warning);
  return bytes;
}

void bind_input(const Request& request, const Assignment& given, const Plan& plan, Argument& argument) {
  Binding binding = read_binding(given, argument.type, request);
  if (binding.is_file && std::ssize(binding.bytes) > argument.bytes) {
    const int64_t count = std::ssize(binding.bytes) / size_of(argument.type);
    fail("{} {}: the file has {} elements, and a launch has {}; pass {}, or give the file as a second {}",
         option_text("bind"), printable(argument.name), with_commas(count), with_commas(plan.length),
         option_text("length", std::to_string(count)), option_text("input"));
  }
  if (binding.is_file && !plan.probing) argument.bytes = std::ssize(binding.bytes);
  // The tiling function is told that every bound value is one row. Only gamma and beta get so little memory,
  // as an input with another name may be a residual, which is as long as the launch.
  if (!binding.is_file && !plan.probing && !plan.multiplies && request.launch.row && request.form.is_norm &&
      affine_named(argument.name))
    argument.bytes = *request.launch.row * size_of(argument.type);
  argument.contents = std::move(binding.bytes);
}

}  // namespace

Binding read_binding(const Assignment& binding, Element type, const Request& request) {
  try {
    if (is_number(binding.value)) return {encode(type, binding.value)};
    const dump::DumpName name = dump::parse_dump_name(binding.value, request.folder);
    if (std::error_code ignored; !std::filesystem::exists(name.path, ignored))
      fail("{} is no number and no file", in_quotes(binding.value));
    std::string bytes = file_contents(name, type, request.warn);
    if (bytes.empty()) fail("{} holds no value", in_quotes(binding.value));
    return {std::move(bytes), true};
  } catch (const Error& error) {
    fail("{} {}: {}", option_text(binding.key), printable(binding.name), error.what());
  }
}

void lay_out(const Request& request, const Host& host, const Tiling& tiling, const Parameters& all,
             Plan& plan) {
  plan.arguments.clear();
  for (const Assigned& one : all) {
    Argument& argument = plan.arguments.emplace_back(one.argument);
    const int64_t count = argument.role == Role::output              ? plan.outputs
                          : plan.half > 0 && is_swept(argument.role) ? 2 * plan.length
                                                                     : plan.length;
    if (argument.bytes == 0) argument.bytes = count * size_of(argument.type);
    if (argument.role == Role::workspace)
      argument.bytes = host.tiles ? tiling.workspace_bytes : kDefaultWorkspace;
    if (argument.role == Role::tiling || argument.role == Role::value)
      argument.bytes = std::max<int64_t>(std::ssize(argument.contents), 4096);
    if (argument.role == Role::absent) argument.bytes = 0;
    argument.zeroed = one.port != nullptr && one.port->zeroed && tiling.needs_atomic;
    if (one.binding != nullptr) bind_input(request, *one.binding, plan, argument);
  }
}

void lay_out_probe(const Request& request, const Host& host, const Tiling& tiling, Parameters all,
                   Plan& plan) {
  plan.probing = true;
  plan.outputs = plan.length = kLongestLaunch;
  std::map<size_t, const Assignment*> untyped;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].binding != nullptr && all[i].port == nullptr)
      untyped[i] = std::exchange(all[i].binding, nullptr);
  }
  lay_out(request, host, tiling, all, plan);
  if (untyped.empty()) return;
  std::vector<Use> uses(all.size());
  try {
    uses = launch_once(plan).uses;
  } catch (const Error&) {
    // Zeros may be no input that it takes, and then the probe itself shows the types.
  }
  Request quiet = request;
  quiet.warn = {};
  for (const auto& [i, binding] : untyped) {
    Argument& argument = plan.arguments[i];
    // A raw file has the same bytes whatever its type, and the launch reports a value that fits none.
    for (const Element type :
         {type_shown(uses[i]).value_or(argument.type), Element::fp16, Element::bf16, Element::u8}) {
      try {
        argument.contents = read_binding(*binding, type, quiet).bytes;
        argument.bytes = std::max(argument.bytes, std::ssize(argument.contents));
        break;
      } catch (const Error&) {
        argument.contents = encode(argument.type, "1");
      }
    }
  }
}

}  // namespace ulplab::ascendc
