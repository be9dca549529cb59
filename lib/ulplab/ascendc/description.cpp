// The members of OperatorSubject that describe a launch, as text and as JSON.

#include <fmt/core.h>

#include <fmt/ranges.h>
#include <cmath>
#include <nlohmann/json.hpp>

#include "ulplab/ascendc/subject.h"
#include "ulplab/base/text.h"
#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {
namespace {

using Json = nlohmann::ordered_json;

std::string assignments(const NamedValues& values) {
  return join(mapped(values, [](const auto& one) { return one.first + "=" + one.second; }), ", ");
}

// A number, or a list of them, as JSON's own.
Json json_value(const std::string& text) {
  Json list = Json::parse("[" + text + "]", nullptr, false);
  const bool numbers = list.is_array() && !list.empty() && std::ranges::all_of(list, [](const Json& item) {
                         return item.is_number() || item.is_boolean();
                       });
  return !numbers ? Json(text) : list.size() == 1 ? list[0] : list;
}

Json json_values(const NamedValues& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = json_value(value);
  return json;
}

Json json_pipelines(const ByPipeline& cycles) {
  Json json;
  for (size_t i = 0; i < cycles.size(); ++i) json[std::string(kPipelineNames.at(i))] = cycles.at(i);
  return json;
}

std::string spoken(std::string_view pipeline) { return join(split(pipeline, "_"), "-"); }

std::string pipelines_text(const ByPipeline& cycles) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < cycles.size(); ++i)
    parts.push_back(fmt::format("{} {}", spoken(kPipelineNames.at(i)), with_commas(cycles.at(i))));
  return join(parts, ", ");
}

}  // namespace

std::optional<double> OperatorSubject::microseconds(int64_t cycles) const {
  const double clock = op_->plan().target->clock_mhz.value;
  return clock > 0 ? std::optional(static_cast<double>(cycles) / clock) : std::nullopt;
}

// `file` is as shown_path() gives it.
std::string OperatorSubject::file_name(const std::string& file) const {
  if (!names_from_ || file.empty()) return file;
  return std::filesystem::absolute(file).lexically_normal().lexically_relative(*names_from_).string();
}

std::string OperatorSubject::settings_text() const {
  const Plan& plan = op_->plan();
  const Setup& setup = op_->setup();
  std::vector<std::string> arguments;
  for (const Argument& argument : plan.arguments) {
    const std::string_view role = name_of(argument.role);
    arguments.push_back(argument.name == role ? argument.name : fmt::format("{}: {}", argument.name, role));
  }
  std::string text = fmt::format("({}): length {} (from {}), blocks {}, tiling key {}", join(arguments, ", "),
                                 plan.length, setup.length_from, plan.blocks, plan.key);
  if (!setup.host_file.empty()) text += fmt::format(", workspace {} bytes", setup.workspace_bytes);
  for (const auto& [label, values] :
       {std::pair{"tiling", &setup.tiling}, std::pair{"attributes", &setup.attributes},
        std::pair{"bound", &setup.bindings}}) {
    if (!values->empty()) text += fmt::format("; {} {}", label, assignments(*values));
    if (values == &setup.tiling && setup.invented_tiling)
      text += " (no file declares these, so write a float with a point, as in 2.0)";
  }
  return text + (setup.host_file.empty() ? "." : fmt::format("; host {}.", file_name(setup.host_file)));
}

score::Description OperatorSubject::description() const {
  const Timing& timing = op_->timing();
  const lower::Cost tile = op_->cost();
  const auto time = microseconds(timing.total_cycles);
  const auto capacity = static_cast<uint64_t>(op_->plan().target->buffer_bytes.value);
  const std::string bottleneck = spoken(timing.bottleneck());
  return {
      "an Ascend C operator",
      "explain lists its calls, and measure can write its timeline",
      {{"cycles",
        fmt::format("{}, for a tile of {}; vector {:.4f} an element", pipelines_text(timing.tile_cycles),
                    with_commas(timing.tile_elements), tile.per_element())},
       {"total time",
        fmt::format("{} cycles{} for {} elements on {} core{}", with_commas(timing.total_cycles),
                    time ? fmt::format(" ({:.3f} us)", *time) : "", with_commas(op_->plan().length),
                    timing.cores, timing.cores == 1 ? "" : "s")},
       {"bottleneck", fmt::format("{} (busy cycles: {})", bottleneck, pipelines_text(timing.busy_cycles))},
       {"peak buffer",
        fmt::format("{}{} bytes{}", with_commas(timing.buffer_bytes),
                    capacity > 0 ? " of " + with_commas(capacity) : "", tile.fits ? "" : " (does not fit)")}},
      score::LaunchSummary{op_->setup().entry, settings_text(), timing.total_cycles, bottleneck,
                           timing.busy_cycles[kVectorPipeline] == 0}};
}

std::optional<std::string> OperatorSubject::identity() const {
  Json keys;
  add_keys(keys);
  return op_->fingerprint() + keys.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void OperatorSubject::add_keys(Json& result) const {
  const Plan& plan = op_->plan();
  const Setup& setup = op_->setup();
  const Timing& timing = op_->timing();
  const auto time = microseconds(timing.total_cycles);
  Json arguments = Json::array();
  for (const Argument& argument : plan.arguments)
    arguments.push_back({{"name", argument.name}, {"role", name_of(argument.role)}});
  Json findings = Json::array();
  for (const Finding& finding : op_->findings()) {
    findings.push_back({{"class", name_of(finding.kind)},
                        {"warning", finding.warning},
                        {"file", file_name(finding.file)},
                        {"line", finding.line},
                        {"message", finding.message}});
  }
  result["operator"] = {{"entry", setup.entry},
                        {"file", file_name(host::shown_path(plan.file))},
                        {"host", setup.host_file.empty() ? Json() : Json(file_name(setup.host_file))},
                        {"arguments", arguments},
                        {"length", plan.length},
                        {"shape", setup.shape},
                        {"row", launch_.row ? Json(*launch_.row) : Json()},
                        {"eps", launch_.row ? json_value(eps_of(launch_)) : Json()},
                        {"blocks", plan.blocks},
                        {"tiling_key", plan.key},
                        {"workspace_bytes", setup.workspace_bytes},
                        {"tiling", json_values(setup.tiling)},
                        {"attributes", json_values(setup.attributes)},
                        {"bound", json_values(setup.bindings)},
                        {"cores", timing.cores},
                        {"tile_cycles", json_pipelines(timing.tile_cycles)},
                        {"busy_cycles", json_pipelines(timing.busy_cycles)},
                        {"total_cycles", timing.total_cycles},
                        {"total_us", time ? Json(*time) : Json()},
                        {"bottleneck", timing.bottleneck()},
                        {"peak_buffer_bytes", timing.buffer_bytes},
                        {"findings", findings}};
}

std::optional<std::string> OperatorSubject::timeline() const {
  std::vector<std::string> lines;
  const auto add = [&](const Json& event) {
    lines.push_back(event.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  // A core is a process, and a pipeline a thread of it. Viewers keep the id 0 for themselves.
  const auto thread_of = [](int64_t core, int64_t pipeline) { return (core + 1) * 10 + pipeline; };
  for (int64_t core = 0; core < op_->timing().cores; ++core) {
    add({{"name", "process_name"},
         {"ph", "M"},
         {"pid", core + 1},
         {"args", {{"name", fmt::format("core {}", core)}}}});
    for (int64_t i = 0; i < std::ssize(kPipelineNames); ++i)
      add({{"name", "thread_name"},
           {"ph", "M"},
           {"pid", core + 1},
           {"tid", thread_of(core, i)},
           {"args", {{"name", spoken(kPipelineNames.at(i))}}}});
  }
  // Perfetto holds whole nanoseconds, so times are rounded to those and neighbours never overlap. Without a
  // clock, a cycle counts as one nanosecond.
  const auto nanoseconds = [&](int64_t cycles) {
    const auto time = microseconds(cycles);
    return time ? std::round(*time * 1000) : static_cast<double>(cycles);
  };
  std::string last_file;
  std::string shown;
  for (const Event& event : op_->timeline()) {
    if (event.pipeline < 0) continue;
    if (event.file != last_file) shown = host::shown_path(last_file = event.file);
    const double start = nanoseconds(event.start);
    add({{"name", event.name},
         {"cat", kPipelineNames.at(event.pipeline)},
         {"ph", "X"},
         {"ts", start / 1000},
         {"dur", (nanoseconds(event.start + event.cycles) - start) / 1000},
         {"pid", event.core + 1},
         {"tid", thread_of(event.core, event.pipeline)},
         {"args",
          {{"block", event.block},
           {"start_cycle", event.start},
           {"cycles", event.cycles},
           {"elements", event.elements},
           {"source", fmt::format("{}:{}", shown, event.line)}}}});
  }
  return fmt::format(
      "{{\"displayTimeUnit\": \"ns\", \"otherData\": {{\"note\": \"Times are a model's estimate.\"}}, "
      "\"traceEvents\": [\n{}\n]}}\n",
      fmt::join(lines, ",\n"));
}

}  // namespace ulplab::ascendc
