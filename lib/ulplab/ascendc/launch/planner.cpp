#include "ulplab/ascendc/launch/planner.h"

#include <cmath>
#include <cstring>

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
  if (request.form.row_is_guess && !reading.host.tiles && !reading.multiplies)
    fail("{} has no tiling function, so it needs the length of a row, as in {}",
         printable(reading.entry->name), option_text("row", "1024"));
  if (launch.row) given = Given(with_row_defaults(launch, request.form, *reading.entry, reading.host));
  Parameters all = roles_of(*reading.entry, reading.host, given);
  Length length = length_from_options(launch, given);
  Plan plan{{}, request.target, request.modes};
  plan.row = launch.row.value_or(0);
  plan.multiplies = reading.multiplies;
  for (const Assigned& one : all) {
    if (request.form.one_output && one.argument.role == Role::in_place)
      fail(
          "the function has one value for a row, so its output cannot be the input {}; give the roles with "
          "{}",
          in_quotes(one.argument.name), option_text("args", "input,output"));
  }
  set_types(request, reading, all, plan);
  const Type dtype = plan.dtype;
  Tiling tiling = tile(request, reading, all, given, length);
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

// Settles the types by a probe launch.
Probe probe_types(const Request& request, BuiltKernel& built) {
  Plan plan = built.plan;
  lay_out_probe(request, built.reading.host, built.tiling, built.all, plan);
  const Port* output = built.all[plan.output()].port;
  const bool host_types_output = output != nullptr && !output->dtypes.empty();
  Probe found =
      probe_launch(plan, request.form, request.dtype,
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
  return found;
}

// A launch that is too long for a probe may have blocks that are not, and then the first stands for them all.
Probe probe_any_length(const Request& request, BuiltKernel& built) {
  try {
    return probe_types(request, built);
  } catch (const WrongDtype&) {
    throw;
  } catch (const Error& whole) {
    if (built.length.known || built.plan.blocks == 1 || built.plan.multiplies) throw;
    built.plan.first_block_only = true;
    Probe first;
    try {
      first = probe_types(request, built);
    } catch (const Error&) {
      throw Error(whole.what());
    }
    const Use& output =
        first.uses[std::ranges::find_if(built.all,
                                        [](const Assigned& one) { return is_scored(one.argument.role); }) -
                   built.all.begin()];
    if (first.length * built.plan.blocks <= kLongestLaunch || output.moved < output.written) throw;
    return first;
  }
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
  std::vector<Layout> layouts = layouts_of(plan);
  if (!layouts.empty() && layouts[0].argument < 0) {
    if (!request.launch.blocks) std::memcpy(&plan.blocks, layouts[0].defaults.data(), sizeof plan.blocks);
    layouts.erase(layouts.begin());
  }
  if (plan.blocks < 1 || plan.blocks > kMostBlocks)
    fail("the launch has {} blocks, and ulplab runs at most {}", plan.blocks, kMostBlocks);
  const NamedValues fields = set_values(request.launch, reading, tiling, layouts, given, all, length);
  const bool may_be_gate = request.form.arity == 2 && swept_in(all) == 1;
  Probe probe;
  if (!length.known || !types_are_settled(request, reading.host, all) || !tiling.output_shape.empty() ||
      plan.multiplies || may_be_gate)
    probe = probe_any_length(request, built);
  const std::optional<Matrices> matrices = plan.multiplies ? matrices_in(request, probe, all) : std::nullopt;
  if (matrices) {
    length = {{matrices->m, matrices->depth}, "a probe launch", true};
  } else if (!length.known) {
    length = probed_length(request.launch, length, probe.length, plan.dtype);
  } else if (plan.blocks > 1 && probe.length == length.elements() * plan.blocks) {
    warn_of_block_length(fields, length.elements(), plan.blocks, warn);
  }
  plan.outputs = plan.length = length.elements();
  if (!matrices) set_results(request, tiling, probe, length, all, plan);
  lay_out(request, reading.host, tiling, all, plan);

  if (!request.length_from.empty()) length.from = request.length_from;
  Setup setup{reading.entry->name, host::shown_path(reading.host.file.string()), length.shape, length.from,
              fields};
  if (matrices) set_product(request, *matrices, plan, setup);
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

Planned plan_launch(Request request, const WarningSink& warn) {
  const Length asked{shorten(request.launch)};
  Planned planned;
  try {
    planned = plan_with(request, warn, false);
  } catch (const NeedsClang&) {
    if (!host::can_turn_to_clang()) throw;
    planned = plan_with(request, warn, true);
  }
  Setup& setup = planned.setup;
  setup.length = setup.simulated_length = Length{setup.shape}.elements();
  if (!asked.shape.empty()) {
    setup.shape = asked.shape;
    setup.length = asked.elements();
    setup.time_scale = static_cast<double>(setup.length) / static_cast<double>(setup.simulated_length);
  }
  if (const Plan& plan = planned.plan; plan.first_block_only) {
    setup.shape[0] *= plan.blocks;
    setup.length *= plan.blocks;
    setup.time_scale = std::ceil(static_cast<double>(plan.blocks) / plan.target->cores.value);
  }
  return planned;
}

}  // namespace ulplab::ascendc
