#include "ulplab/codegen/ascendc.h"

#include "ulplab/codegen/ascendc_parts.h"
#include "ulplab/codegen/ascendc_text.h"

namespace ulplab::codegen {
namespace {

using Kind = TileTensor::Kind;

Computation at_tile(const meter::Candidate& candidate, int64_t tile) { return {candidate, {tile, false}}; }

// The queues are double-buffered.
int64_t buffer_bytes_of(const Computation& tiled, const target::Target& target) {
  int64_t bytes = 0;
  for (const TileBuffer& buffer : tiled.buffers())
    bytes += (buffer.queued ? 2 : 1) * buffer.bytes(tiled.tile());
  const bool selects = std::ranges::count(tiled.list().calls, "Select", &VectorCall::name) > 0;
  return bytes + (selects ? static_cast<int64_t>(target.select_scratch_bytes.value) : 0);
}

// At the tile that was asked for, or the largest that fits.
Computation at_fitting_tile(const meter::Candidate& candidate, Words& notes) {
  const target::Target& target = *candidate.options.target;
  const auto room = static_cast<int64_t>(target.buffer_bytes.value);
  const int64_t step = step_of(candidate.lowered());
  const int64_t asked = candidate.options.tile;
  const auto bytes_at = [&](int64_t tile) { return buffer_bytes_of(at_tile(candidate, tile), target); };
  const int64_t whole = (asked + step - 1) / step * step;
  if (room == 0 || bytes_at(whole) <= room) {
    if (whole != asked)
      notes.push_back(fmt::format("the tile is {} elements, not {}, to be whole repeats", whole, asked));
    return at_tile(candidate, whole);
  }
  int64_t fits = 0;
  for (int64_t too_many = whole / step; fits + 1 < too_many;) {
    const int64_t middle = (fits + too_many) / 2;
    (bytes_at(middle * step) <= room ? fits : too_many) = middle;
  }
  if (fits == 0)
    fail(
        "the operator needs {} bytes of buffer for its smallest tile, and {} has {}; use smaller tables or "
        "fewer values",
        with_commas(bytes_at(step)), printable(target.name), with_commas(room));
  notes.push_back(fmt::format(
      "the tile is {} elements, as {} double-buffered would need {} bytes and {} has {}", fits * step, asked,
      with_commas(bytes_at(whole)), printable(target.name), with_commas(room)));
  return at_tile(candidate, fits * step);
}

class Writer {
 public:
  Writer(const meter::Candidate& candidate, const Computation& tiled)
      : candidate_(candidate), tiled_(tiled) {}

  std::string text(const Words& heading) const {
    const Words words = name_words(candidate_);
    const bool pads = tiled_.list().whole_repeats;
    Words ports;
    Words copy_ins;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued) ports.push_back(buffer.name);
      if (is_input(buffer))
        copy_ins.push_back(
            fmt::format("CopyIn({0}Queue, {0}Gm[offset], count{1});", buffer.name, pads ? ", padded" : ""));
    }
    const std::string init = indented(set_up(), 2);
    const std::string compute = indented(computation(), 2);
    const bool moves_bytes = candidate_.options.target->padded_copies.value;
    const std::string copies =
        fmt::format(fmt::runtime(moves_bytes ? kPaddedCopies : kBlockCopies),
                    fmt::arg("parameter", pads ? ",\n        uint32_t padded" : ""),
                    fmt::arg("end", pads ? "padded" : "count"), fmt::arg("fill", pads ? kFillText : ""));
    return fmt::format(
        kOperatorText, fmt::arg("heading", indented(heading, 0)), fmt::arg("Name", capitalised(words)),
        fmt::arg("step_rule", pads ? kPaddedRule : kPlainRule), fmt::arg("padding", pads ? kPaddingText : ""),
        fmt::arg("computed", pads ? "padded" : "count"), fmt::arg("entry", join(words, "_") + "_custom"),
        fmt::arg("step", step_of(candidate_.lowered())), fmt::arg("tile", tiled_.tile()),
        fmt::arg("tile_rule", tile_rule()), fmt::arg("scratch_formula", tiled_.scratch_formula()),
        fmt::arg("T", cpp_type(candidate_.options.dtype)), fmt::arg("R", cpp_type(tiled_.list().result_type)),
        fmt::arg("type_size", width_of(candidate_.options.dtype) / 8),
        fmt::arg("addresses", "GM_ADDR " + join(ports, ", GM_ADDR ")),
        fmt::arg("arguments", join(ports, ", ")), fmt::arg("init", init),
        fmt::arg("copy_ins", indented(copy_ins, 3)), fmt::arg("compute", compute), fmt::arg("copies", copies),
        fmt::arg("helpers", has_scratch() ? kTakeText : ""), fmt::arg("members", indented(members(), 1)));
  }

 private:
  const std::vector<TileBuffer>& buffers() const { return tiled_.buffers(); }
  static bool is_input(const TileBuffer& buffer) { return buffer.holds.kind == Kind::input; }
  static char alias_of(const TileBuffer& port) { return is_input(port) ? 'T' : 'R'; }
  bool has_scratch() const { return !buffers().back().queued; }

  std::string tile_rule() const {
    const int64_t most = tiled_.longest();
    if (most == 0) return R"(TILE_LENGTH % STEP == 0, "a tile is whole repeats")";
    return fmt::format(
        R"(TILE_LENGTH % STEP == 0 && TILE_LENGTH <= {}, "a tile is whole repeats, and at most {}")", most,
        kMostRepeats);
  }

  Words set_up() const {
    Words lines;
    Words scratch = {"", "pipe.InitBuffer(tmp, TMP_SIZE);"};
    const Words contents = tiled_.contents("TILE_LENGTH");
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued) {
        lines.push_back(fmt::format("{0}Gm.SetGlobalBuffer(reinterpret_cast<__gm__ {1}*>({0}), totalLength);",
                                    buffer.name, alias_of(buffer)));
        lines.push_back(fmt::format("pipe.InitBuffer({}Queue, BUFFER_NUM, TILE_LENGTH * sizeof({}));",
                                    buffer.name, alias_of(buffer)));
        continue;
      }
      scratch.push_back(fmt::format("{} = Take<{}>({});", buffer.name, cpp_type(buffer.holds.type),
                                    Computation::count_of(buffer, "TILE_LENGTH")));
    }
    if (has_scratch()) lines.insert(lines.end(), scratch.begin(), scratch.end());
    if (!contents.empty()) lines.emplace_back();
    lines.insert(lines.end(), contents.begin(), contents.end());
    return lines;
  }

  Words computation() const {
    const Words body = tiled_.calls();
    Words lines;
    for (const TileBuffer& buffer : buffers()) {
      if (buffer.queued)
        lines.push_back(fmt::format("LocalTensor<{2}> {0} = {0}Queue.{1}<{2}>();", buffer.name,
                                    is_input(buffer) ? "DeQue" : "AllocTensor", alias_of(buffer)));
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
  const Computation& tiled_;
};

Words heading_of(const meter::Candidate& candidate, const Computation& tiled, const Exported& exported,
                 std::string_view target_argument) {
  Words lines = {"Exported by ulplab from " + candidate.kernel.name(),
                 fmt::format("A tile takes an estimated {} vector cycles and {} bytes of the Unified Buffer.",
                             with_commas(exported.cost.cycles), with_commas(exported.cost.buffer_bytes)),
                 "Launch it with any number of blocks."};
  std::ranges::copy(tiled.cautions(exported), std::back_inserter(lines));
  lines.insert(lines.end(), {"", "ulplab: function = " + function_text(candidate),
                             fmt::format("ulplab: dtype = {}", name_of(candidate.options.dtype)),
                             fmt::format("ulplab: target = {}", target_argument)});
  if (const Type result = candidate.options.result_type(); result != candidate.options.dtype)
    lines.insert(lines.end() - 1, fmt::format("ulplab: out_dtype = {}", dtype_name(result)));
  return mapped(lines, comment);
}

}  // namespace

Exported export_operator(const meter::Candidate& asked, std::string_view target_argument) {
  Exported exported;
  const meter::Candidate candidate = exportable(asked, exported.notes);
  const Computation tiled = at_fitting_tile(candidate, exported.notes);
  tiled.describe(buffer_bytes_of(tiled, *candidate.options.target), exported);
  exported.text = Writer(candidate, tiled).text(heading_of(candidate, tiled, exported, target_argument));
  return exported;
}

}  // namespace ulplab::codegen
