#include "ulplab/report/operator_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ulplab/ascendc/operator.h"
#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/base/text.h"
#include "ulplab/report/json.h"
#include "ulplab/host/source_file.h"

namespace ulplab {
namespace {

using ascendc::kPipelineNames;

std::string assignments(const ascendc::NamedValues& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{}={}", name, value));
  return join(parts, ", ");
}

// A number, or a list of them, as JSON's own.
Json json_value(const std::string& text) {
  Json list = Json::parse("[" + text + "]", nullptr, false);
  const bool numbers = list.is_array() && !list.empty() && std::ranges::all_of(list, [](const Json& item) {
                         return item.is_number() || item.is_boolean();
                       });
  return !numbers ? Json(text) : list.size() == 1 ? list[0] : list;
}

Json json_values(const ascendc::NamedValues& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = json_value(value);
  return json;
}

Json json_pipelines(const ascendc::ByPipeline& cycles) {
  Json json;
  for (size_t i = 0; i < cycles.size(); ++i) json[std::string(kPipelineNames.at(i))] = cycles.at(i);
  return json;
}

std::string spoken(std::string_view pipeline) { return join(split(pipeline, "_"), "-"); }

std::string pipelines_text(const ascendc::ByPipeline& cycles) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < cycles.size(); ++i)
    parts.push_back(fmt::format("{} {}", spoken(kPipelineNames.at(i)), with_commas(cycles.at(i))));
  return join(parts, ", ");
}

// Nothing where the target has no clock.
std::optional<double> microseconds(const Candidate& candidate, int64_t cycles) {
  const double clock = candidate.options.target->clock_mhz.value;
  return clock > 0 ? std::optional(static_cast<double>(cycles) / clock) : std::nullopt;
}

// All but the entry point's name.
std::string launch_text(const Candidate& candidate) {
  const ascendc::Plan& plan = candidate.op->plan();
  const ascendc::Setup& setup = candidate.op->setup();
  std::vector<std::string> arguments;
  for (const ascendc::Argument& argument : plan.arguments) {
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
  return text + (setup.host_file.empty() ? "." : fmt::format("; host {}.", setup.host_file));
}

}  // namespace

std::vector<std::string> launch_notes(std::span<const Candidate> candidates) {
  std::map<std::string, std::set<std::string>> entries;
  std::map<std::string, std::set<std::string>> all_options;
  std::set<std::string> all_builds;
  std::set<std::string> scalar_only;
  for (const Candidate& candidate : candidates) {
    if (!candidate.op) continue;
    const std::string options =
        fmt::format("{} on {}", name_of(candidate.options.dtype), candidate.options.target->name);
    entries[launch_text(candidate)].insert(candidate.op->setup().entry);
    all_options[launch_text(candidate)].insert(options);
    all_builds.insert(options);
    if (candidate.op->timing().busy_cycles[ascendc::kVectorPipeline] == 0)
      scalar_only.insert(candidate.op->setup().entry);
  }
  std::vector<std::string> notes;
  notes.reserve(entries.size());
  for (const auto& [text, names] : entries) {
    const std::string when =
        all_options[text] == all_builds ? "" : fmt::format(", in {},", fmt::join(all_options[text], " and "));
    notes.push_back(fmt::format("Launch{} of {}{}", when, fmt::join(names, ", "), text));
  }
  if (!scalar_only.empty()) {
    notes.push_back(
        fmt::format("No vector call is made by {}. Scalar arithmetic is this machine's C++ and C library, "
                    "and is not timed.",
                    fmt::join(scalar_only, ", ")));
  }
  return notes;
}

void add_core_lines(const Candidate& candidate, Table& card) {
  const ascendc::Timing& timing = candidate.op->timing();
  const auto time = microseconds(candidate, timing.total_cycles);
  const auto capacity = static_cast<uint64_t>(candidate.options.target->buffer_bytes.value);
  card.rows.push_back(
      {"cycles",
       fmt::format("{}, for a tile of {}; vector {:.4f} an element", pipelines_text(timing.tile_cycles),
                   with_commas(timing.tile_elements), candidate.cost->per_element())});
  card.rows.push_back(
      {"total time",
       fmt::format("{} cycles{} for {} elements on {} core{}", with_commas(timing.total_cycles),
                   time ? fmt::format(" ({:.3f} us)", *time) : "", with_commas(candidate.op->plan().length),
                   timing.cores, timing.cores == 1 ? "" : "s")});
  card.rows.push_back({"bottleneck", fmt::format("{} (busy cycles: {})", bottleneck_text(candidate),
                                                 pipelines_text(timing.busy_cycles))});
  card.rows.push_back({"peak buffer", fmt::format("{}{} bytes{}", with_commas(timing.buffer_bytes),
                                                  capacity > 0 ? " of " + with_commas(capacity) : "",
                                                  candidate.cost->fits ? "" : " (does not fit)")});
  card.rows.push_back({"mistakes", mistakes_text(candidate)});
}

std::string launch_cycles_text(const Candidate& candidate) {
  return candidate.op ? std::to_string(candidate.op->timing().total_cycles) : "-";
}

std::string bottleneck_text(const Candidate& candidate) {
  return spoken(candidate.op->timing().bottleneck());
}

std::string mistakes_text(const Candidate& candidate) {
  if (!candidate.op) return "-";
  std::set<std::string> kinds;
  for (const ascendc::Finding& finding : candidate.op->findings()) {
    if (!finding.warning) kinds.emplace(name_of(finding.kind));
  }
  return kinds.empty() ? "none" : join({kinds.begin(), kinds.end()}, ", ");
}

std::vector<std::string> launch_words(const KernelOptions& options) {
  const LaunchOptions& launch = options.launch;
  std::vector<std::string> words;
  const auto add = [&](const char* option, const std::vector<std::string>& values) {
    for (const std::string& value : values) words.insert(words.end(), {option, value});
  };
  if (launch.length) add("--length", {*launch.length});
  if (launch.blocks) add("--blocks", {std::to_string(*launch.blocks)});
  if (launch.tiling_key) add("--tiling-key", {std::to_string(*launch.tiling_key)});
  if (launch.row) add("--row", {std::to_string(*launch.row)});
  if (launch.eps) add("--eps", {*launch.eps});
  add("--tiling", launch.tiling);
  add("--attr", launch.attributes);
  add("--args", launch.arguments);
  add("-D", launch.definitions);
  for (const std::string& folder : launch.include_folders) add("-I", {(options.folder / folder).string()});
  for (const std::string& binding : launch.bindings) {
    const size_t start = binding.find('=') + 1;
    const std::filesystem::path file = options.folder / binding.substr(start);
    std::error_code ignored;
    add("--bind",
        {std::filesystem::exists(file, ignored) ? binding.substr(0, start) + file.string() : binding});
  }
  return words;
}

Json json_operator(const Candidate& candidate) {
  const ascendc::Plan& plan = candidate.op->plan();
  const ascendc::Setup& setup = candidate.op->setup();
  const ascendc::Timing& timing = candidate.op->timing();
  const auto time = microseconds(candidate, timing.total_cycles);
  const LaunchOptions& launch = candidate.options.launch;
  Json arguments = Json::array();
  for (const ascendc::Argument& argument : plan.arguments)
    arguments.push_back({{"name", argument.name}, {"role", name_of(argument.role)}});
  Json findings = Json::array();
  for (const ascendc::Finding& finding : candidate.op->findings()) {
    findings.push_back({{"class", name_of(finding.kind)},
                        {"warning", finding.warning},
                        {"file", finding.file},
                        {"line", finding.line},
                        {"message", finding.message}});
  }
  return {{"entry", setup.entry},
          {"file", shown_path(plan.file)},
          {"host", setup.host_file.empty() ? Json() : Json(setup.host_file)},
          {"arguments", arguments},
          {"length", plan.length},
          {"shape", setup.shape},
          {"row", launch.row ? Json(*launch.row) : Json()},
          {"eps", launch.row ? json_value(ascendc::eps_of(launch)) : Json()},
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

std::string report_trace(const Candidate& candidate) {
  std::vector<std::string> lines;
  const auto add = [&](const Json& event) {
    lines.push_back(event.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  // A core is a process, and a pipeline a thread of it. Viewers keep the id 0 for themselves.
  const auto thread_of = [](int64_t core, int64_t pipeline) { return (core + 1) * 10 + pipeline; };
  for (int64_t core = 0; core < candidate.op->timing().cores; ++core) {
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
  // Whole nanoseconds, as Perfetto holds them, so that neighbours never overlap. With no clock a cycle is
  // one.
  const auto nanoseconds = [&](int64_t cycles) {
    const auto time = microseconds(candidate, cycles);
    return time ? std::round(*time * 1000) : static_cast<double>(cycles);
  };
  std::string last_file;
  std::string shown;
  for (const ascendc::Event& event : candidate.op->timeline()) {
    if (event.pipeline < 0) continue;
    if (event.file != last_file) shown = shown_path(last_file = event.file);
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

}  // namespace ulplab
