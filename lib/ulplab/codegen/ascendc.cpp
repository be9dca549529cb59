#include "ulplab/codegen/ascendc.h"

#include <cctype>

#include "ulplab/codegen/ascendc_buffers.h"
#include "ulplab/codegen/ascendc_text.h"
#include "ulplab/codegen/saturation.h"
#include "ulplab/number/value_text.h"

namespace ulplab::codegen {
namespace {

using Kind = TileTensor::Kind;

bool is_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

// A backslash or its trigraph at the end of a comment would take the next line in.
std::string comment(std::string_view text) {
  std::string line(trim(printable(text)));
  if (line.ends_with('\\') || line.ends_with("?\?/")) line += '.';
  return line.empty() ? "//" : "// " + line;
}

std::string indented(const Words& lines, size_t depth) {
  std::string text;
  for (const std::string& line : lines)
    text += (line.empty() ? "" : std::string(4 * depth, ' ')) + line + '\n';
  return text;
}

// The ASCII words of the kernel's name, the first starting with a letter.
Words name_words(const meter::Candidate& candidate) {
  std::string stem = lower_case(std::filesystem::path(candidate.kernel.source).stem().string());
  std::ranges::replace_if(
      stem, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, ' ');
  Words words = split(stem, " ");
  std::erase(words, "");
  if (words.empty() || std::isdigit(static_cast<unsigned char>(words[0][0])) != 0)
    words.insert(words.begin(), "op");
  return words;
}

// On one line and over x, y, z and w, whatever a kernel file calls its inputs.
std::string function_text(const meter::Candidate& candidate) {
  const std::string& text = candidate.kernel.function.text;
  const Words inputs = candidate.source && !candidate.options.function ? candidate.source->inputs : Words();
  std::string renamed;
  for (auto at = text.begin(); at != text.end();) {
    const auto end =
        is_word(*at) ? std::find_if(at, text.end(), [](char c) { return !is_word(c) && c != '.'; }) : at + 1;
    const std::string word(at, end);
    const auto input = std::ranges::find(inputs, word);
    const bool called = trim(std::string_view(end, text.end())).starts_with('(');
    renamed += input != inputs.end() && !called
                   ? std::string(1, std::string_view("xyzw").at(input - inputs.begin()))
               : trim(word).empty() ? " "
                                    : word;
    at = end;
  }
  return renamed;
}

struct TiledOperator {
  int64_t tile;
  CallList list;
  BufferLayout layout;
  int64_t buffer_bytes = 0;
};

TiledOperator at_tile(const meter::Candidate& candidate, int64_t tile) {
  const target::Target& target = *candidate.options.target;
  TiledOperator tiled{tile, calls_of(candidate.lowered(), target, tile), {}};
  tiled.layout = assign_buffers(tiled.list);
  for (const TileBuffer& buffer : tiled.layout.buffers)
    tiled.buffer_bytes += (buffer.queued ? 2 : 1) * buffer.bytes(tile);
  if (std::ranges::count(tiled.list.calls, "Select", &VectorCall::name) > 0)
    tiled.buffer_bytes += static_cast<int64_t>(target.select_scratch_bytes.value);
  return tiled;
}

// The elements in a repeat of the narrowest type. A Cast of bytes has the repeats of its wider type.
int64_t step_of(const lower::Lowered& program) {
  return std::ranges::any_of(
             program.steps,
             [](const lower::Step& step) { return width_of(step.type) == 16 || is_byte(step.type); })
             ? 128
             : 64;
}

// At the tile that was asked for, or the largest that fits.
TiledOperator at_fitting_tile(const meter::Candidate& candidate, Words& notes) {
  const target::Target& target = *candidate.options.target;
  const auto room = static_cast<int64_t>(target.buffer_bytes.value);
  const int64_t step = step_of(candidate.lowered());
  const int64_t asked = candidate.options.tile;
  TiledOperator tiled = at_tile(candidate, (asked + step - 1) / step * step);
  if (room == 0 || tiled.buffer_bytes <= room) {
    if (tiled.tile != asked)
      notes.push_back(fmt::format("the tile is {} elements, not {}, to be whole repeats", tiled.tile, asked));
    return tiled;
  }
  int64_t fits = 0;
  for (int64_t too_many = tiled.tile / step; fits + 1 < too_many;) {
    const int64_t middle = (fits + too_many) / 2;
    (at_tile(candidate, middle * step).buffer_bytes <= room ? fits : too_many) = middle;
  }
  if (fits == 0)
    fail(
        "the operator needs {} bytes of buffer for its smallest tile, and {} has {}; use smaller tables or "
        "fewer values",
        with_commas(at_tile(candidate, step).buffer_bytes), printable(target.name), with_commas(room));
  notes.push_back(fmt::format(
      "the tile is {} elements, as {} double-buffered would need {} bytes and {} has {}", fits * step, asked,
      with_commas(tiled.buffer_bytes), printable(target.name), with_commas(room)));
  return at_tile(candidate, fits * step);
}

class Writer {
 public:
  Writer(const meter::Candidate& candidate, const TiledOperator& tiled)
      : candidate_(candidate), tiled_(tiled) {}

  std::string text(const Words& heading) const {
    const Words words = name_words(candidate_);
    std::string name;
    for (const std::string& word : words) name += static_cast<char>(std::toupper(word[0])) + word.substr(1);
    Words ports;
    Words copy_ins;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued) ports.push_back(buffer.name);
      if (is_input(buffer))
        copy_ins.push_back(fmt::format("CopyIn({0}Queue, {0}Gm[offset], count, padded);", buffer.name));
    }
    const std::string init = indented(set_up(), 2);
    const std::string compute = indented(computation(), 2);
    std::string helpers;
    for (const HelperText& helper : kHelpers) {
      if ((init + compute).find(helper.use) != std::string::npos) helpers += helper.text;
    }
    const bool pads = candidate_.options.target->padded_copies.value;
    return fmt::format(kOperatorText, fmt::arg("heading", indented(heading, 0)), fmt::arg("Name", name),
                       fmt::arg("entry", join(words, "_") + "_custom"),
                       fmt::arg("step", step_of(candidate_.lowered())), fmt::arg("tile", tiled_.tile),
                       fmt::arg("tile_rule", tile_rule()), fmt::arg("scratch_formula", scratch_formula()),
                       fmt::arg("T", cpp_type(candidate_.options.dtype)),
                       fmt::arg("R", cpp_type(tiled_.list.result_type)),
                       fmt::arg("type_size", width_of(candidate_.options.dtype) / 8),
                       fmt::arg("addresses", "GM_ADDR " + join(ports, ", GM_ADDR ")),
                       fmt::arg("arguments", join(ports, ", ")), fmt::arg("init", init),
                       fmt::arg("copy_ins", indented(copy_ins, 3)), fmt::arg("compute", compute),
                       fmt::arg("copies", pads ? kPaddedCopies : kBlockCopies), fmt::arg("helpers", helpers),
                       fmt::arg("members", indented(members(), 1)));
  }

 private:
  const std::vector<TileBuffer>& buffers() const { return tiled_.layout.buffers; }
  static bool is_input(const TileBuffer& buffer) { return buffer.queued && buffer.name != "z"; }
  static char alias_of(const TileBuffer& port) { return is_input(port) ? 'T' : 'R'; }
  bool has_scratch() const { return !buffers().back().queued; }

  static std::string seen_as(const std::string& type, const TileBuffer& buffer) {
    return type == cpp_type(buffer.holds.type) ? buffer.name : fmt::format("As<{}>({})", type, buffer.name);
  }

  std::string tile_rule() const {
    int64_t most = 0;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.holds.one_repeat && (most == 0 || kMostRepeats * buffer.fixed_count() < most))
        most = kMostRepeats * buffer.fixed_count();
    }
    if (most == 0) return R"(TILE_LENGTH % STEP == 0, "a tile is whole repeats")";
    return fmt::format(
        R"(TILE_LENGTH % STEP == 0 && TILE_LENGTH <= {}, "a tile is whole repeats, and at most {}")", most,
        kMostRepeats);
  }

  std::string scratch_formula() const {
    int64_t each = 0;
    int64_t masks = 0;
    int64_t fixed = 0;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued) continue;
      if (buffer.holds.type == Type::mask) {
        ++masks;
      } else if (buffer.fixed_count() > 0) {
        fixed += buffer.bytes(tiled_.tile);
      } else {
        each += width_of(buffer.holds.type) / 8;
      }
    }
    std::string formula = fmt::format("{} * length", each);
    if (masks > 0) formula += fmt::format(" + (length + 255) / 256 * {}", 32 * masks);
    return fixed > 0 ? fmt::format("{} + {}", formula, fixed) : formula;
  }

  static void fill_table(const TileBuffer& table, Words& lines) {
    constexpr size_t kPerLine = 8;
    const std::string type = fmt::format("uint{}_t", width_of(table.holds.type));
    lines.push_back(fmt::format("const {} {}Bits[] = {{", type, table.name));
    for (size_t i = 0; i < table.holds.bits.size(); ++i) {
      if (i % kPerLine == 0) lines.emplace_back("   ");
      lines.back() += fmt::format(" {},", bits_text(table.holds.type, table.holds.bits[i]));
    }
    lines.emplace_back("};");
    lines.push_back(fmt::format("Fill({}, {}Bits);", seen_as(type, table), table.name));
  }

  Words set_up() const {
    Words lines;
    Words scratch = {"", "pipe.InitBuffer(tmp, TMP_SIZE);"};
    Words contents;
    for (const TileBuffer& buffer : buffers()) {
      const TileTensor& holds = buffer.holds;
      if (buffer.queued) {
        lines.push_back(fmt::format("{0}Gm.SetGlobalBuffer(reinterpret_cast<__gm__ {1}*>({0}), totalLength);",
                                    buffer.name, alias_of(buffer)));
        lines.push_back(fmt::format("pipe.InitBuffer({}Queue, BUFFER_NUM, TILE_LENGTH * sizeof({}));",
                                    buffer.name, alias_of(buffer)));
        continue;
      }
      const std::string count = buffer.fixed_count() > 0   ? std::to_string(buffer.fixed_count())
                                : holds.type == Type::mask ? "TILE_LENGTH / 8"
                                                           : "TILE_LENGTH";
      scratch.push_back(fmt::format("{} = Take<{}>({});", buffer.name, cpp_type(holds.type), count));
      if (holds.kind == Kind::table) fill_table(buffer, contents);
      if (holds.kind == Kind::constant)
        contents.push_back(fmt::format("Duplicate({}, {}, {});", buffer.name,
                                       cpp_literal(holds.type, holds.bits[0]), count));
    }
    if (has_scratch()) lines.insert(lines.end(), scratch.begin(), scratch.end());
    if (!contents.empty()) lines.emplace_back();
    lines.insert(lines.end(), contents.begin(), contents.end());
    return lines;
  }

  std::string call_text(const VectorCall& call) const {
    Words arguments;
    for (const auto& [text, tensor] : call.arguments)
      arguments.push_back(tensor < 0 ? text : seen_as(text, buffers()[tiled_.layout.buffer_of[tensor]]));
    return fmt::format("{}({});", call.name, join(arguments, ", "));
  }

  // Each call is marked with its value in the kernel's listing, and with the name that its source gives that.
  Words calls() const {
    constexpr size_t kCommentColumn = 60;
    const language::Source source = candidate_.source ? *candidate_.source : written_out(candidate_);
    const std::vector<lower::Step>& steps = candidate_.lowered().steps;
    Words lines;
    int listed = 0;
    for (const VectorCall& call : tiled_.list.calls) {
      std::string mark(call.purpose);
      if (call.step >= 0) {
        mark = fmt::format("v{}", ++listed);
        const int origin = steps[call.step].origin;
        const bool completes = call.step + 1 == std::ssize(steps) || steps[call.step + 1].origin != origin;
        if (completes && !source.names.at(origin).empty()) mark += ": " + source.names[origin];
      }
      lines.push_back(fmt::format("{:{}}  {}", call_text(call), kCommentColumn, comment(mark)));
    }
    return lines;
  }

  Words computation() const {
    const Words body = calls();
    Words lines;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued)
        lines.push_back(fmt::format("LocalTensor<{2}> {0} = {0}Queue.{1}<{2}>();", buffer.name,
                                    is_input(buffer) ? "DeQue" : "AllocTensor", alias_of(buffer)));
    }
    for (const HelperText& strides : kStrides) {
      const auto uses = [&](const VectorCall& call) { return call.arguments.back().text == strides.use; };
      if (std::ranges::any_of(tiled_.list.calls, uses))
        lines.push_back(
            fmt::format("const BinaryRepeatParams {}({});  // a constant is one repeat, read each time",
                        strides.use, strides.text));
    }
    lines.emplace_back();
    lines.insert(lines.end(), body.begin(), body.end());
    lines.insert(lines.end(), {"", "zQueue.EnQue(z);"});
    for (const TileBuffer& buffer : buffers()) {
      if (is_input(buffer)) lines.push_back(fmt::format("{0}Queue.FreeTensor({0});", buffer.name));
    }
    return lines;
  }

  Words members() const {
    Words lines;
    std::map<std::string, Words> by_type;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued)
        lines.push_back(fmt::format("TQue<TPosition::{}, BUFFER_NUM> {}Queue;",
                                    is_input(buffer) ? "VECIN" : "VECOUT", buffer.name));
      by_type[buffer.queued ? fmt::format("GlobalTensor<{}>", alias_of(buffer))
                            : fmt::format("LocalTensor<{}>", cpp_type(buffer.holds.type))]
          .push_back(buffer.queued ? buffer.name + "Gm" : buffer.name);
    }
    if (has_scratch()) lines.emplace_back("TBuf<TPosition::VECCALC> tmp;");
    for (const auto& [type, names] : by_type) lines.push_back(fmt::format("{} {};", type, join(names, ", ")));
    if (has_scratch()) lines.emplace_back("uint32_t taken = 0;");
    return lines;
  }

  const meter::Candidate& candidate_;
  const TiledOperator& tiled_;
};

Words heading_of(const meter::Candidate& candidate, const Exported& exported,
                 std::string_view target_argument) {
  Words lines = {"Exported by ulplab from " + candidate.kernel.name(),
                 fmt::format("A tile takes an estimated {} vector cycles and {} bytes of the Unified Buffer.",
                             with_commas(exported.cost.cycles), with_commas(exported.cost.buffer_bytes)),
                 "Launch it with any number of blocks. It has not been compiled with the vendor's compiler."};
  for (const std::string& note : exported.notes) lines.push_back(fmt::format("Note: {}.", note));
  if (std::ranges::count(candidate.lowered().steps, ir::Op::lookup, &lower::Step::op) > 0)
    lines.emplace_back(
        "Gather does not check its offsets: an input that the kernel is not built for may read past a "
        "table.");
  lines.insert(lines.end(), {"", "ulplab: function = " + function_text(candidate),
                             fmt::format("ulplab: dtype = {}", name_of(candidate.options.dtype)),
                             fmt::format("ulplab: target = {}", target_argument)});
  if (const Type result = candidate.options.result_type(); result != candidate.options.dtype)
    lines.insert(lines.end() - 1, fmt::format("ulplab: out_dtype = {}", dtype_name(result)));
  return mapped(lines, comment);
}

}  // namespace

Exported export_operator(const meter::Candidate& asked, std::string_view target_argument) {
  asked.lowered();
  if (asked.rows)
    fail("{} works on whole rows, and only a kernel of single values is exported",
         in_quotes(asked.kernel.source));
  if (const target::Target& chip = *asked.options.target; chip.is_scheduled())
    fail("{} runs no Ascend C; {}", printable(chip.name),
         chip.intrinsics.value == target::Intrinsics::none
             ? "give an Ascend target"
             : option_text("as", "c") + " writes its intrinsics");
  if (asked.options.modes.ftz)
    fail("an exported operator does not set the unit's modes; leave out {}, and give it to measure",
         option_text("ftz"));
  const meter::Candidate candidate = asked.options.modes.saturate ? asked : safe_when_saturating(asked);
  Exported exported;
  const TiledOperator tiled = at_fitting_tile(candidate, exported.notes);
  const target::Target& target = *candidate.options.target;
  exported.cost = {tiled.tile, static_cast<int64_t>(target.kernel_cycles.value), tiled.buffer_bytes, true,
                   candidate.cost()->provenance};
  for (const VectorCall& call : tiled.list.calls) {
    exported.cost.cycles += call.cycles;
    exported.extra_calls += call.step < 0 ? 1 : 0;
  }
  if (candidate.subject != asked.subject)
    exported.notes.push_back(
        fmt::format("the listing folds a sign in a way that changes bits when the unit saturates, so the "
                    "operator follows the "
                    "listing with {}, which has the kernel's bits in every mode",
                    option_text("saturate")));
  if (exported.extra_calls > 0)
    exported.notes.push_back(fmt::format(
        "the operator has {} more call{} than the listing, to copy or negate a tensor{}, so a tile takes {} "
        "cycles, not {}",
        exported.extra_calls, exported.extra_calls == 1 ? "" : "s",
        std::ranges::count(candidate.lowered().steps, ir::Op::bit_xor, &lower::Step::op) > 0
            ? " or to make an Xor"
            : "",
        with_commas(exported.cost.cycles),
        with_commas(cost_of(candidate.lowered(), target, tiled.tile).cycles)));
  exported.text = Writer(candidate, tiled).text(heading_of(candidate, exported, target_argument));
  return exported;
}

}  // namespace ulplab::codegen
