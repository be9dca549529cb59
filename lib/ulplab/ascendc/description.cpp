// The members of Operator that describe a launch, as text and as JSON.

#include <fmt/ranges.h>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "ulplab/ascendc/core/element_program.h"
#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/operator.h"
#include "ulplab/base/text.h"
#include "ulplab/host/cache.h"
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

Json json_pipelines(const ByPipeline& cycles, size_t count) {
  Json json;
  for (size_t i = 0; i < count; ++i) json[std::string(kPipelineNames.at(i))] = cycles.at(i);
  return json;
}

// A 16-bit integer is most often half of a wider value, so its neighbour is shown too where they differ.
std::string result_bits(const Event& event) {
  size_t size = std::min<size_t>(size_of(event.type), event.result.size());
  const bool halves = event.type == Element::i16 || event.type == Element::u16;
  if (halves && event.result.size() >= 4 && event.result.substr(0, 2) != event.result.substr(2, 2)) size = 4;
  uint64_t bits = 0;
  std::memcpy(&bits, event.result.data(), size);
  return fmt::format("0x{:0{}x}", bits, 2 * size);
}

std::string spoken(std::string_view pipeline) { return join(split(pipeline, "_"), "-"); }

std::string pipelines_text(const ByPipeline& cycles, size_t count) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < count; ++i)
    parts.push_back(fmt::format("{} {}", spoken(kPipelineNames.at(i)), with_commas(cycles.at(i))));
  return join(parts, ", ");
}

}  // namespace

std::optional<double> Operator::microseconds(int64_t cycles) const {
  const double clock = plan_.target->clock_mhz.value;
  return clock > 0 ? std::optional(static_cast<double>(cycles) / clock) : std::nullopt;
}

// `file` is as shown_path() gives it.
std::string Operator::file_name(const std::string& file) const {
  if (!names_from_ || file.empty()) return file;
  return std::filesystem::absolute(file).lexically_normal().lexically_relative(*names_from_).string();
}

std::string Operator::settings_text() const {
  std::vector<std::string> arguments;
  for (const Argument& argument : plan_.arguments) {
    const std::string_view role = name_of(argument.role);
    arguments.push_back(argument.name == role ? argument.name : fmt::format("{}: {}", argument.name, role));
  }
  std::string text = fmt::format("({}): length {} (from {}), blocks {}, tiling key {}", join(arguments, ", "),
                                 setup_.length, setup_.length_from, plan_.blocks, plan_.key);
  if (reshapes()) text += fmt::format(", output {}", fmt::join(plan_.output_shape, "x"));
  if (plan_.half > 0) text += fmt::format("; x and y are the halves of each {} inputs", 2 * plan_.half);
  if (!plan_.picks.empty()) text += "; its diagonal is scored";
  if (!setup_.host_file.empty()) text += fmt::format(", workspace {} bytes", setup_.workspace_bytes);
  for (const auto& [label, values] :
       {std::pair{"tiling", &setup_.tiling}, std::pair{"attributes", &setup_.attributes},
        std::pair{"bound", &setup_.bindings}}) {
    if (!values->empty()) text += fmt::format("; {} {}", label, assignments(*values));
    if (values == &setup_.tiling && setup_.invented_tiling)
      text += " (no file declares these, so write a float with a point, as in 2.0)";
  }
  return text + (setup_.host_file.empty() ? "." : fmt::format("; host {}.", file_name(setup_.host_file)));
}

score::Description Operator::description() const {
  const lower::Cost tile = *cost();
  const auto time = microseconds(timing_.total_cycles);
  const auto capacity = static_cast<uint64_t>(plan_.target->buffer_bytes.value);
  const std::string bottleneck = spoken(timing_.bottleneck());
  return {
      "an Ascend C operator",
      "explain lists its calls, and measure can write its timeline",
      {{"cycles",
        fmt::format("{}, for a tile of {}; {} {:.4f} an element",
                    pipelines_text(timing_.tile_cycles, pipelines()), with_commas(timing_.tile_elements),
                    plan_.multiplies ? "vector and matrix" : "vector", tile.per_element())},
       {"total time", fmt::format("{} cycles{} for {} elements on {}{}", with_commas(timing_.total_cycles),
                                  time ? fmt::format(" ({:.3f} us)", *time) : "", with_commas(setup_.length),
                                  count_text(timing_.cores, "core"),
                                  setup_.simulated_length < setup_.length
                                      ? ", scaled from " + with_commas(setup_.simulated_length)
                                      : "")},
       {"bottleneck",
        fmt::format("{} (busy cycles: {})", bottleneck, pipelines_text(timing_.busy_cycles, pipelines()))},
       {"peak buffer",
        fmt::format("{}{} bytes{}", with_commas(timing_.buffer_bytes),
                    capacity > 0 ? " of " + with_commas(capacity) : "", tile.fits ? "" : " (does not fit)")}},
      score::LaunchSummary{setup_.entry, settings_text(), timing_.total_cycles, bottleneck,
                           timing_.busy_cycles[kVectorPipeline] == 0 && !plan_.multiplies}};
}

std::optional<std::string> Operator::identity() const {
  Json keys = {{"library", plan_.library.filename().string()}};
  add_keys(keys);
  for (const Argument& argument : plan_.arguments)
    keys["memory"].push_back(
        {name_of(argument.type), argument.bytes, argument.zeroed, host::content_hash(argument.contents)});
  return keys.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void Operator::add_keys(Json& result) const {
  const auto time = microseconds(timing_.total_cycles);
  Json arguments = Json::array();
  for (const Argument& argument : plan_.arguments)
    arguments.push_back({{"name", argument.name}, {"role", name_of(argument.role)}});
  Json findings = Json::array();
  for (const Finding& finding : sorted_findings())
    findings.push_back({{"class", name_of(finding.kind)},
                        {"warning", finding.warning},
                        {"file", file_name(finding.file)},
                        {"line", finding.line},
                        {"message", finding.message}});
  result["operator"] = {{"entry", setup_.entry},
                        {"file", file_name(host::shown_path(plan_.file))},
                        {"host", setup_.host_file.empty() ? Json() : Json(file_name(setup_.host_file))},
                        {"arguments", arguments},
                        {"length", setup_.length},
                        {"simulated_length", setup_.simulated_length},
                        {"shape", setup_.shape},
                        {"output_shape", reshapes() ? Json(plan_.output_shape) : Json()},
                        {"row", launch_.row ? Json(plan_.row) : Json()},
                        {"eps", launch_.row ? json_value(eps_of(launch_)) : Json()},
                        {"blocks", plan_.blocks},
                        {"tiling_key", plan_.key},
                        {"workspace_bytes", setup_.workspace_bytes},
                        {"tiling", json_values(setup_.tiling)},
                        {"attributes", json_values(setup_.attributes)},
                        {"bound", json_values(setup_.bindings)},
                        {"cores", timing_.cores},
                        {"tile_cycles", json_pipelines(timing_.tile_cycles, pipelines())},
                        {"busy_cycles", json_pipelines(timing_.busy_cycles, pipelines())},
                        {"total_cycles", timing_.total_cycles},
                        {"total_us", time ? Json(*time) : Json()},
                        {"bottleneck", timing_.bottleneck()},
                        {"peak_buffer_bytes", timing_.buffer_bytes},
                        {"findings", findings}};
}

std::vector<score::Finding> Operator::findings() const {
  return mapped(sorted_findings(), [](const Finding& found) {
    return score::Finding{std::string(name_of(found.kind)), found.warning, found.text()};
  });
}

std::optional<score::CallTrace> Operator::calls(std::span<const Bits> input,
                                                ir::AssumedRounding rounding) const {
  std::array<std::vector<Bits>, kMostOperands> x;
  for (size_t k = 0; k < input.size(); ++k) x.at(k).assign(plan_.length, input[k]);
  score::CallTrace trace{{}, std::vector<Bits>(plan_.outputs)};
  const Outcome outcome =
      Worker(plan_, rounding, false).run({x[0], x[1], x[2], x[3]}, trace.outputs, Watch::history);
  std::map<std::string, std::vector<std::string>> files;
  for (const Event& event : outcome.events) {
    std::vector<std::string>& lines = files[event.file];
    if (lines.empty()) lines = split(host::bytes_of(event.file).value_or(""), "\n");
    std::vector<std::string> operands;
    for (const int source : event.sources) operands.push_back(fmt::format("v{}", source + 1));
    if (!event.scalar.empty()) operands.push_back(event.scalar);
    trace.calls.push_back({host::shown_path(event.file), event.line, event.name,
                           std::string(event.type == Element::boolean ? "mask" : name_of(event.type)),
                           operands, decode(event.type, event.result), result_bits(event), event.cycles,
                           event.line >= 1 && event.line <= std::ssize(lines) ? lines[event.line - 1] : ""});
  }
  if (!plan_.is_arranged())
    trace.program = element_program(plan_, rounding, outcome.events, input, trace.outputs[0]);
  return trace;
}

std::optional<std::string> Operator::timeline() const {
  std::vector<std::string> lines;
  const auto add = [&](const Json& event) {
    lines.push_back(event.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  // A core is a process, and a pipeline a thread of it. Viewers keep the id 0 for themselves. Perfetto writes
  // the id straight after the name, so a name must not end in a number, and it does not show `otherData`.
  const auto thread_of = [](int64_t core, int64_t pipeline) { return (core + 1) * 10 + pipeline; };
  for (int64_t core = 0; core < timing_.cores; ++core) {
    add({{"name", "process_name"},
         {"ph", "M"},
         {"pid", core + 1},
         {"args", {{"name", fmt::format("core {} (estimated)", core)}}}});
    for (int64_t i = 0; std::cmp_less(i, pipelines()); ++i)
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
  for (const Event& event : every_call()) {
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
