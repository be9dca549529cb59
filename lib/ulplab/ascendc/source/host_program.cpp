#include "ulplab/ascendc/source/host_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <csignal>
#include <future>
#include <set>
#include <thread>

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
constexpr double kUsualBufferBytes = 192 << 10;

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
std::string failure_of(const Host& host, const Answer& answer, const std::string& circumstances = "") {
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
  const bool may_lack = answer.find("error") == nullptr && !host.left_out.empty();
  return printable(text) +
         (may_lack ? "; a part of the host is left out, as it does not build: " + host.left_out : "");
}

// Sets the host's program, and what is left out of it.
void compile_host(const HostFiles& files, const HostSources& sources, Host& host) {
  using Product = host::Compilation::Product;
  host::Compilation program{Product::program,      "",         sources.definitions,
                            files.include_folders, files.name, false};
  program.definitions.push_back(fmt::format("ULPLAB_OPERATOR=\"{}\"", files.name));
  // The files after the first `needed` are left out if they do not compile.
  const auto add = [&](const std::vector<fs::path>& paths, size_t needed) {
    std::vector<host::Compilation> units(paths.size(), program);
    std::vector<std::future<fs::path>> objects(paths.size());
    const size_t at_once = std::max(std::thread::hardware_concurrency(), 2U) + 1;
    for (size_t i = 0; i < paths.size() + at_once; ++i) {
      try {
        if (i >= at_once) program.objects.push_back(objects[i - at_once].get());
      } catch (const SourceError& error) {
        if (i - at_once < needed) throw;
        if (host.left_out.empty()) host.left_out = error.what();
      }
      if (i >= paths.size()) continue;
      units[i].product = Product::object;
      units[i].objects.clear();
      units[i].text =
          (paths[i] == host.file ? "#include \"ulplab_host/main.h\"\n" : "") + host::include_line(paths[i]);
      objects[i] = std::async(std::launch::async, [&, i, spelling = current_spelling()] {
        const SpellingScope scope(spelling);
        return compile_ascendc(units[i]);
      });
    }
  };
  std::string unlinked;
  const auto links = [&] {
    try {
      host.program = compile_ascendc(program);
    } catch (const SourceError& error) {
      if (files.helpers.empty() && files.of_dependencies.empty()) throw;
      unlinked = error.what();
    }
    return !host.program.empty();
  };
  std::vector<fs::path> own = files.sources;
  own.insert(own.end(), files.helpers.begin(), files.helpers.end());
  add(own, files.sources.size());
  if (links()) return;
  // What is missing may be another operator's, or may be called only for another chip.
  add(files.of_dependencies, 0);
  if (!files.of_dependencies.empty() && links()) return;
  if (host.left_out.empty()) host.left_out = unlinked;
  program.flags = {"-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-Wl,-z,muldefs"};
  host.program = compile_ascendc(program);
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

Answer call(const Host& host, const char* function, const TilingRequest& request,
            const target::Target& target) {
  const double buffer = target.buffer_bytes.value;
  const std::array chip = {target.aicore.value,
                           target.cores.value,
                           static_cast<double>(target.cube_cores()),
                           buffer > 0 ? buffer : kUsualBufferBytes,
                           target.l0a_bytes.value,
                           target.l0b_bytes.value,
                           target.l0c_bytes.value,
                           target.l1_bytes.value};
  Words arguments = {function, fmt::format("{:.0f}", fmt::join(chip, ","))};
  add_tensors("input", request.inputs, arguments);
  add_tensors("output", request.outputs, arguments);
  for (const Attribute& attribute : attributes_with(host, request.attributes))
    arguments.insert(arguments.end(),
                     {"attribute", attribute.default_value ? attribute.type : "", machine_text(attribute)});
  return ask(host.program, arguments);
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
  Host host{{}, files->sources.front(), files->name};
  compile_host(*files, sources, host);
  const Answer answer = ask(host.program, {});
  const PrintedRecord* described = answer.find("described");
  if (described == nullptr)
    throw SourceError(fmt::format("{}: the definition of {} {}",
                                  printable(host::shown_path(host.file.string())), host.name,
                                  failure_of(host, answer)));
  host.tiles = described->text[0] == "tiles";
  if (!host.tiles && !host.left_out.empty()) throw SourceError(host.left_out);
  host.infers = described->text[1] == "infers";
  read_definition(answer, host);
  read_structs(answer, host);
  return host;
}

void infer_shapes(const Host& host, TilingRequest& request, const target::Target& target) {
  if (!host.infers) return;
  auto output = request.outputs.begin();
  for (const auto& [kind, text] : call(host, "infer", request, target).records) {
    output =
        std::find_if(output, request.outputs.end(), [](const Tensor& one) { return !one.dtype.empty(); });
    if (kind != "shape" || output == request.outputs.end()) continue;
    const std::vector<int64_t> shape =
        mapped(split(text[0].empty() ? "1" : text[0], ","),
               [](const std::string& size) { return parse_integer(size).value_or(0); });
    double elements = 1;
    for (const int64_t size : shape) elements *= static_cast<double>(std::max<int64_t>(size, 0));
    if (elements > 0 && elements < 0x1p40) output->shape = shape;
    ++output;
  }
}

Tiling run_tiling(const Host& host, const TilingRequest& request, const target::Target& target) {
  const std::string file = printable(host::shown_path(host.file.string()));
  Tiling tiling;
  const std::vector<Attribute> attributes = attributes_with(host, request.attributes);
  for (const Attribute& attribute : attributes) {
    if (attribute.default_value) tiling.attributes[attribute.name] = *attribute.default_value;
  }
  if (!host.tiles)
    fail("{}: {} has no tiling function; pass its fields with {}", file, host.name, option_text("tiling"));

  const Answer answer = call(host, "tile", request, target);
  if (const PrintedRecord* unset = answer.find("unset")) {
    const std::string name = printable(attributes.at(number_in(unset->text[0])).name);
    fail("{}: the tiling function reads the attribute {}, which has no default; pass {}", file, name,
         option_text("attr", name + "=VALUE"));
  }
  const PrintedRecord* launch = answer.find("launch");
  if (launch == nullptr) {
    const std::string message = fmt::format("{}: the tiling function {}", file,
                                            failure_of(host, answer, circumstances_of(request, target)));
    if (answer.ending.how == host::Ending::How::timed_out) throw Error(message);
    throw TilingRefused(message);
  }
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
