#include "ulplab/ascendc/source/host_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <csignal>
#include <future>
#include <set>

#include "ulplab/ascendc/source/host_files.h"
#include "ulplab/ascendc/source/toolchain.h"
#include "ulplab/base/error.h"
#include "ulplab/host/build_cache.h"
#include "ulplab/host/child.h"
#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kHostTimeLimit(10);
constexpr size_t kMostPorts = 256;  // as in sdk/ulplab_host/context.h
// For a target with no limit: the 910B's.
constexpr int64_t kUsualBufferBytes = 192 << 10;

// sdk/ulplab_host/main.h is the other end.
struct PrintedRecord {
  std::string kind;
  std::array<std::string, 3> text;
};

struct Answer {
  host::Child child;
  host::Ending ending;
  std::vector<PrintedRecord> records;

  const PrintedRecord* find(std::string_view kind) const {
    const auto found = std::ranges::find(records, kind, &PrintedRecord::kind);
    return found == records.end() ? nullptr : &*found;
  }
};

Answer ask(const fs::path& program, Words arguments) {
  const host::ScratchFolder scratch;
  const fs::path file = scratch.folder() / "answer";
  arguments.insert(arguments.begin(), program);
  Answer answer{{arguments, kHostTimeLimit, {"ULPLAB_ANSWER=" + file.string()}}, {}, {}};
  answer.ending = run_child(answer.child);
  const Words words = split(host::bytes_of(file).value_or(""), std::string_view("\0", 1));
  for (size_t i = 0; i + 4 < words.size(); i += 4)
    answer.records.push_back({words[i], {words[i + 1], words[i + 2], words[i + 3]}});
  return answer;
}

// How it ended, and what it said that may tell why.
std::string failure_of(const Answer& answer, const std::string& circumstances = "") {
  std::string text = answer.find("failed") != nullptr ? "failed" : ending_text(answer.ending, answer.child);
  if (answer.ending.how == host::Ending::How::signalled && answer.ending.code == SIGFPE)
    text = "divided by zero";
  text += circumstances;
  const std::string_view printed = trim(answer.ending.output);
  if (const PrintedRecord* error = answer.find("error")) {
    text += fmt::format("; at {}:{} it logged: {}", fs::path(error->text[0]).filename().string(),
                        error->text[1], error->text[2]);
  } else if (!printed.empty()) {
    text += fmt::format("; it last printed: {}", printed.substr(printed.rfind('\n') + 1, 200));
  }
  if (const PrintedRecord* note = answer.find("note")) text += "; " + note->text[0];
  return printable(text);
}

fs::path compile_host(const HostFiles& files, const HostSources& sources) {
  const auto unit = [&](const fs::path& file, host::Compilation::Product product) {
    host::Compilation compilation{product, host::include_line(file), sources.definitions,
                                  files.include_folders, files.name};
    compilation.definitions.push_back(fmt::format("ULPLAB_OPERATOR=\"{}\"", files.name));
    compilation.optimise = false;
    return compilation;
  };
  std::vector<std::future<fs::path>> objects;
  for (size_t i = 1; i < files.sources.size(); ++i) {
    const auto when = i <= 4 ? std::launch::async : std::launch::deferred;
    objects.push_back(std::async(when, [&, i, spelling = current_spelling()] {
      const SpellingScope scope(spelling);
      return compile_ascendc(unit(files.sources[i], host::Compilation::Product::object));
    }));
  }
  host::Compilation program = unit(files.sources.front(), host::Compilation::Product::program);
  program.text = "#include \"ulplab_host/main.h\"\n" + program.text;
  for (auto& object : objects) program.objects.push_back(object.get());
  return compile_ascendc(program);
}

// How a port's dtypes go with those of the others.
struct Typing {
  Port port;
  bool is_free = false;    // DataTypeList: each goes with every combination of the others
  std::string followed{};  // Follow: the same as this input
};

void combine_dtypes(std::vector<Typing>& ports) {
  constexpr size_t kMostCombinations = 4096;
  size_t paired = 1;
  for (const Typing& typing : ports)
    paired = std::max(paired, typing.is_free ? 1 : typing.port.dtypes.size());
  size_t combinations = paired;
  for (const Typing& typing : ports) {
    if (typing.is_free && !typing.port.dtypes.empty())
      combinations = std::min(kMostCombinations, combinations * typing.port.dtypes.size());
  }
  size_t stride = paired;
  for (Typing& typing : ports) {
    const Words listed = typing.port.dtypes;
    if (listed.empty()) continue;
    typing.port.dtypes.resize(combinations);
    for (size_t i = 0; i < combinations; ++i)
      typing.port.dtypes[i] = listed[(typing.is_free ? i / stride : i % paired) % listed.size()];
    if (typing.is_free) stride = std::min(kMostCombinations, stride * listed.size());
  }
  for (Typing& typing : ports) {
    const auto leader =
        std::ranges::find(ports, typing.followed, [](const Typing& other) { return other.port.name; });
    if (!typing.followed.empty() && leader != ports.end()) typing.port.dtypes = leader->port.dtypes;
  }
}

void read_definition(const Answer& answer, Host& host) {
  std::vector<Typing> ports;
  for (const auto& [kind, text] : answer.records) {
    if (kind == "input" || kind == "output")
      ports.push_back({{text[0], text[1] == "optional", text[2] == "zeroed", kind == "output"}});
    if (kind == "dtypes") {
      ports.back().port.dtypes = text[0].empty() ? Words() : split(text[0], ",");
      ports.back().is_free = text[1] == "free";
      ports.back().followed = text[2];
    }
    if (kind == "attribute") host.attributes.push_back({text[0], text[1]});
    if (kind == "default") host.attributes.back().default_value = text[0];
  }
  combine_dtypes(ports);
  for (const Typing& typing : ports)
    (typing.port.is_output ? host.outputs : host.inputs).push_back(typing.port);
}

std::optional<std::string> struct_registered_for(const Answer& answer, const std::string& name) {
  for (const auto& [kind, text] : answer.records) {
    if (kind == "registered" && text[0] == name) return text[1];
  }
  return {};
}

void read_structs(const Answer& answer, Host& host) {
  Words names;
  std::map<std::string, std::string> bodies;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [kind, text] : answer.records) {
    if (kind == "struct" && !has_item(names, text[0])) names.push_back(text[0]);
    if (kind == "field" && seen.emplace(text[0], text[1]).second)
      bodies[text[0]] += fmt::format("  {};\n", text[2]);
  }
  for (const std::string& name : names)
    host.tiling_structs += fmt::format("struct {} {{\n{}}};\n", name, bodies[name]);
  if (!names.empty()) host.tiling_type = struct_registered_for(answer, host.name).value_or(names.back());
}

void add_tensors(const char* kind, const std::vector<Tensor>& tensors, Words& arguments) {
  if (tensors.size() > kMostPorts) fail("an operator has at most {} {}s", kMostPorts, kind);
  for (const Tensor& tensor : tensors)
    arguments.insert(arguments.end(), {kind, tensor.dtype, fmt::format("{}", fmt::join(tensor.shape, ","))});
}

std::string circumstances_of(const TilingRequest& request, const target::Target& target) {
  Words inputs;
  for (const Tensor& tensor : request.inputs) {
    if (!tensor.dtype.empty())
      inputs.push_back(fmt::format("{} [{}]", tensor.dtype, fmt::join(tensor.shape, ", ")));
  }
  return fmt::format(" for {} on {}", inputs.empty() ? "no input" : join(inputs, ", "), target.name);
}

uint64_t number_in(const std::string& text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::optional<Host> build_host(const HostSources& sources) {
  const std::optional<HostFiles> files = find_host_files(sources);
  if (!files) return {};
  Host host{compile_host(*files, sources), files->sources.front(), files->name};
  const Answer answer = ask(host.program, {});
  const PrintedRecord* described = answer.find("described");
  if (described == nullptr)
    throw SourceError(fmt::format("{}: the definition of {} {}", printable(host.file.string()), host.name,
                                  failure_of(answer)));
  host.tiles = described->text[0] == "tiles";
  read_definition(answer, host);
  read_structs(answer, host);
  return host;
}

Tiling run_tiling(const Host& host, const TilingRequest& request, const target::Target& target) {
  const std::string file = printable(host.file.string());
  Tiling tiling;
  const std::vector<Attribute> attributes = attributes_with(host, request.attributes);
  const auto buffer_bytes = static_cast<int64_t>(target.buffer_bytes.value);
  Words arguments = {std::to_string(static_cast<int>(target.aicore.value)),
                     std::to_string(static_cast<int64_t>(target.cores.value)),
                     std::to_string(buffer_bytes > 0 ? buffer_bytes : kUsualBufferBytes)};
  add_tensors("input", request.inputs, arguments);
  add_tensors("output", request.outputs, arguments);
  for (const Attribute& attribute : attributes) {
    if (attribute.default_value) tiling.attributes[attribute.name] = *attribute.default_value;
    arguments.insert(arguments.end(),
                     {"attribute", attribute.default_value ? attribute.type : "", machine_text(attribute)});
  }
  if (!host.tiles)
    fail("{}: {} has no tiling function; pass its fields with {}", file, host.name, option_text("tiling"));

  const Answer answer = ask(host.program, arguments);
  if (const PrintedRecord* unset = answer.find("unset")) {
    const std::string name = printable(attributes.at(number_in(unset->text[0])).name);
    fail("{}: the tiling function reads the attribute {}, which has no default; pass {}", file, name,
         option_text("attr", name + "=VALUE"));
  }
  const PrintedRecord* launch = answer.find("launch");
  if (launch == nullptr)
    fail("{}: the tiling function {}", file, failure_of(answer, circumstances_of(request, target)));
  tiling.data = boost::algorithm::unhex(answer.find("data")->text[0]);
  tiling.blocks = static_cast<int64_t>(number_in(launch->text[0]));
  tiling.key = number_in(launch->text[1]);
  tiling.workspace_bytes = static_cast<int64_t>(std::min<uint64_t>(number_in(launch->text[2]), INT64_MAX));
  tiling.needs_atomic = answer.find("atomic") != nullptr;
  tiling.type =
      struct_registered_for(answer, fmt::format("{}_{}", host.name, tiling.key)).value_or(host.tiling_type);
  for (const auto& [kind, text] : answer.records) {
    if (kind == "template" && text[0] == launch->text[1]) tiling.template_arguments = split(text[1], ",");
  }
  return tiling;
}

}  // namespace ulplab::ascendc
