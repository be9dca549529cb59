#include "ulplab/ascendc/launch/planner.h"

#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/launch/probe.h"
#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/ascendc/launch/stages.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kDefaultBlocks = 8;

// The operator has failed with a dtype that was only guessed, and may work with this other one.
struct WrongDtype : Error {
  WrongDtype(const std::string& message, Type next) : Error(message), other(next) {}
  Type other;
};

// What the stages have found by the time that the kernel is a library. The parameters point into the first
// two.
struct BuiltKernel {
  Given given;
  Reading reading;
  Parameters all;
  Length length;
  Tiling tiling;
  Plan plan;
};

BuiltKernel build_kernel(const Request& request, const WarningSink& warn, bool by_clang) {
  const score::LaunchOptions& launch = request.launch;
  Given given(launch);
  Reading reading = read_operator(request, given, by_clang, warn);
  if (launch.row) given = Given(with_row_defaults(launch, request.rows, *reading.entry, reading.host));
  Parameters all = roles_of(*reading.entry, reading.host, given);
  Length length = length_from_options(launch, given);
  Plan plan{{}, request.target, request.modes};
  plan.row = launch.row.value_or(0);
  plan.one_output = request.rows.one_output;
  for (const Assigned& one : all) {
    if (plan.one_output && one.argument.role == Role::in_place)
      fail(
          "the function has one value for a row, so its output cannot be the input {}; give the roles with "
          "{}",
          in_quotes(one.argument.name), option_text("args", "input,output"));
  }
  set_types(request, reading, all, plan);
  const Type dtype = plan.dtype;
  Tiling tiling = tile(request, reading.host, all, given, length);
  const uint64_t key = launch.tiling_key.value_or(tiling.key);
  if (key != 0) read_for_key(request, key, reading);

  plan.file = reading.entry->file;
  plan.line = reading.entry->line;
  plan.blocks = launch.blocks.value_or(tiling.blocks > 0 ? tiling.blocks : kDefaultBlocks);
  plan.key = key;
  try {
    plan.library = library_for(request, reading, tiling, dtype, tiling_argument(all));
  } catch (const NeedsClang&) {
    throw;
  } catch (const Error& error) {
    if (request.dtype || !reading.needs_dtype) throw;
    // Many operators use DTYPE_X in one place and half in another.
    throw WrongDtype(error.what(), dtype == Type::fp16 ? Type::fp32 : Type::fp16);
  }
  return {std::move(given),  std::move(reading), std::move(all),
          std::move(length), std::move(tiling),  std::move(plan)};
}

// The host may give no types, or several of which the kernel is written for only one.
bool types_are_settled(const Request& request, const Host& host, const Parameters& all) {
  const auto is_typed = [](const Assigned& one) { return one.port != nullptr && !one.port->dtypes.empty(); };
  return std::ranges::any_of(all, is_typed) && (request.dtype || host.outputs[0].dtypes.size() <= 1);
}

// Settles the types by a probe launch, and returns the number of elements that its blocks cover.
int64_t probe_types(const Request& request, BuiltKernel& built) {
  Plan plan = built.plan;
  plan.probing = true;
  plan.length = kLongestLaunch;
  lay_out(request, built.reading.host, built.tiling, built.all, plan);
  const Port* output = built.all[plan.output()].port;
  const bool host_types_output = output != nullptr && !output->dtypes.empty();
  const Probe found =
      probe_launch(plan, request.dtype,
                   host_types_output && plan.out_dtype != plan.dtype ? plan.out_dtype : request.out_dtype,
                   !built.length.known);
  if (built.reading.needs_dtype && found.dtype != plan.dtype)
    throw WrongDtype(
        fmt::format("{}: the operator takes its tensors as {}, which contradicts the {} that it is built for",
                    plan.place(), ulplab::name_of(found.dtype), ulplab::name_of(plan.dtype)),
        found.dtype);
  built.plan.dtype = found.dtype;
  if (!host_types_output) built.plan.out_dtype = found.out_dtype;
  for (size_t i = 0; i < built.all.size(); ++i) {
    if (built.all[i].port == nullptr || (i == plan.output() && !host_types_output))
      built.all[i].argument.type = found.types[i];
  }
  return found.length;
}

// Some operators mean one block's elements by a name such as totalLength.
void warn_of_block_length(const NamedValues& fields, int64_t length, int64_t blocks,
                          const WarningSink& warn) {
  for (const auto& [name, value] : fields) {
    if (!warn || !names_the_length(name) || parse_integer(value) != length) continue;
    warn(fmt::format("warning: the {} blocks take {} elements each; if {} counts one block's, pass {} {}",
                     blocks, length, printable(name),
                     option_text("tiling", fmt::format("{}={}", printable(name), length)),
                     option_text("length", std::to_string(length * blocks))));
  }
}

Planned complete_plan(const Request& request, BuiltKernel built, const WarningSink& warn) {
  auto& [given, reading, all, length, tiling, plan] = built;
  if (plan.blocks > kMostBlocks)
    fail("the launch has {} blocks, and ulplab runs at most {}", plan.blocks, kMostBlocks);
  const NamedValues fields =
      set_values(request.launch, reading, tiling, layouts_of(plan), given, all, length);
  if (!length.known || !types_are_settled(request, reading.host, all)) {
    const int64_t covered = probe_types(request, built);
    if (!length.known) {
      length = probed_length(request.launch, length, covered, plan.dtype);
    } else if (plan.blocks > 1 && covered == length.elements() * plan.blocks) {
      warn_of_block_length(fields, length.elements(), plan.blocks, warn);
    }
  }
  plan.length = length.elements();
  lay_out(request, reading.host, tiling, all, plan);

  Setup setup{reading.entry->name, host::shown_path(reading.host.file.string()), length.shape, length.from,
              fields};
  setup.attributes = {tiling.attributes.begin(), tiling.attributes.end()};
  for (const Assigned& one : all) {
    if (one.binding != nullptr) setup.bindings.emplace_back(one.argument.name, one.binding->value);
  }
  setup.workspace_bytes = tiling.workspace_bytes;
  setup.invented_tiling = reading.invented_tiling;
  return {std::move(plan), std::move(setup)};
}

Planned plan_with(Request request, const WarningSink& warn, bool by_clang) {
  try {
    return complete_plan(request, build_kernel(request, warn, by_clang), warn);
  } catch (const WrongDtype& first) {
    request.dtype = first.other;
    std::optional<BuiltKernel> built;
    try {
      built = build_kernel(request, warn, by_clang);
    } catch (const Error&) {
      throw Error(first.what());
    }
    return complete_plan(request, std::move(*built), warn);
  }
}

}  // namespace

Planned plan_launch(const Request& request, const WarningSink& warn) {
  try {
    return plan_with(request, warn, false);
  } catch (const NeedsClang&) {
    if (!host::can_turn_to_clang()) throw;
    return plan_with(request, warn, true);
  }
}

}  // namespace ulplab::ascendc
