#include "ulplab/codegen/ascendc_parts.h"

#include <cctype>

#include "ulplab/codegen/saturation.h"
#include "ulplab/number/value_text.h"

namespace ulplab::codegen {
namespace {

// The strides that read a constant of one repeat again and again.
constexpr std::pair<std::string_view, std::string_view> kStrides[] = {
    {"sameSrc0", "1, 1, 1, 8, 0, 8"}, {"sameSrc1", "1, 1, 1, 8, 8, 0"}, {"sameSources", "1, 1, 1, 8, 0, 0"}};

bool is_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

}  // namespace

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

int64_t step_of(const lower::Lowered& program) {
  return std::ranges::any_of(
             program.steps,
             [](const lower::Step& step) { return width_of(step.type) == 16 || is_byte(step.type); })
             ? 128
             : 64;
}

std::string capitalised(const Words& words) {
  std::string name;
  for (const std::string& word : words) name += static_cast<char>(std::toupper(word[0])) + word.substr(1);
  return name;
}

std::string with_mark(const std::string& statement, const std::string& mark) {
  constexpr size_t kCommentColumn = 60;
  return fmt::format("{:{}}  {}", statement, kCommentColumn, comment(mark));
}

meter::Candidate exportable(const meter::Candidate& asked, Words& notes) {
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
  meter::Candidate candidate = asked.options.modes.saturate ? asked : safe_when_saturating(asked);
  if (candidate.subject != asked.subject)
    notes.push_back(
        fmt::format("the listing folds a sign in a way that changes bits when the unit saturates, so the "
                    "export follows the listing with {}, which has the kernel's bits in every mode",
                    option_text("saturate")));
  return candidate;
}

Computation::Computation(const meter::Candidate& candidate, const CallStyle& style)
    : candidate_(candidate),
      style_(style),
      list_(calls_of(candidate.lowered(), *candidate.options.target, style)),
      layout_(assign_buffers(list_, style)) {}

std::string Computation::scratch_formula() const {
  int64_t each = 0;
  int64_t masks = 0;
  int64_t fixed = 0;
  for (const TileBuffer& buffer : buffers()) {
    if (buffer.queued) continue;
    if (buffer.holds.type == Type::mask) {
      ++masks;
    } else if (buffer.fixed_count() > 0) {
      fixed += buffer.bytes(tile());
    } else {
      each += width_of(buffer.holds.type) / 8;
    }
  }
  const bool is_ragged = style_.is_function && !list_.whole_repeats && each > 0;
  if (each + masks == 0) return std::to_string(fixed);
  std::string formula = fmt::format("{} * {}", each, is_ragged ? "((length + 31) / 32 * 32)" : "length");
  if (masks > 0) formula += fmt::format(" + (length + 255) / 256 * {}", 32 * masks);
  return fixed > 0 ? fmt::format("{} + {}", formula, fixed) : formula;
}

int64_t Computation::scratch_bytes() const {
  int64_t bytes = 0;
  for (const TileBuffer& buffer : buffers()) bytes += buffer.queued ? 0 : buffer.bytes(tile());
  return bytes;
}

int64_t Computation::longest() const {
  int64_t most = 0;
  for (const TileBuffer& buffer : buffers()) {
    const int64_t own = kMostRepeats * buffer.fixed_count();
    if (list_.whole_repeats && buffer.holds.one_repeat && (most == 0 || own < most)) most = own;
  }
  return most;
}

std::string Computation::count_of(const TileBuffer& buffer, const std::string& length) {
  return buffer.fixed_count() > 0          ? std::to_string(buffer.fixed_count())
         : buffer.holds.type == Type::mask ? length + " / 8"
                                           : length;
}

std::string Computation::seen_as(const std::string& type, const TileBuffer& buffer) {
  return type == cpp_type(buffer.holds.type) ? buffer.name
                                             : fmt::format("{}.ReinterpretCast<{}>()", buffer.name, type);
}

Words Computation::contents(const std::string& length) const {
  constexpr size_t kPerLine = 8;
  Words lines;
  for (const TileBuffer& buffer : buffers()) {
    const TileTensor& holds = buffer.holds;
    if (holds.kind == TileTensor::Kind::constant)
      lines.push_back(fmt::format("Duplicate({}, {}, {});", buffer.name,
                                  cpp_literal(holds.type, holds.bits[0]), count_of(buffer, length)));
    if (holds.kind != TileTensor::Kind::table) continue;
    const std::string type = fmt::format("uint{}_t", width_of(holds.type));
    lines.push_back(fmt::format("const {} {}Bits[] = {{", type, buffer.name));
    for (size_t i = 0; i < holds.bits.size(); ++i) {
      if (i % kPerLine == 0) lines.emplace_back("   ");
      lines.back() += fmt::format(" {},", bits_text(holds.type, holds.bits[i]));
    }
    lines.insert(lines.end(),
                 {"};", "PipeBarrier<PIPE_ALL>();",
                  fmt::format("for (uint32_t i = 0; i < {}; ++i) {{", holds.bits.size()),
                  fmt::format("    {}.SetValue(i, {}Bits[i]);", seen_as(type, buffer), buffer.name), "}",
                  "PipeBarrier<PIPE_ALL>();"});
  }
  return lines;
}

// Each call is marked with its value in the kernel's listing, and with the name that its source gives that.
Words Computation::marks() const {
  const language::Source source = candidate_.source ? *candidate_.source : written_out(candidate_);
  const std::vector<lower::Step>& steps = candidate_.lowered().steps;
  return mapped(list_.calls, [&](const VectorCall& call) {
    if (call.step < 0) return std::string(call.purpose);
    const auto listed = std::count_if(steps.begin(), steps.begin() + call.step + 1,
                                      [](const lower::Step& step) { return !step.instruction.empty(); });
    const int origin = steps[call.step].origin;
    const bool completes = call.step + 1 == std::ssize(steps) || steps[call.step + 1].origin != origin;
    return fmt::format("v{}{}", listed,
                       completes && !source.names.at(origin).empty() ? ": " + source.names[origin] : "");
  });
}

Words Computation::calls() const {
  const Words all = marks();
  if (list_.lane_bits > 0) return register_loop(list_, layout_, all);
  Words lines;
  for (const auto& [name, strides] : kStrides) {
    if (std::ranges::count(list_.calls, name,
                           [](const VectorCall& call) { return call.arguments.back().text; }) > 0)
      lines.push_back(fmt::format(
          "const BinaryRepeatParams {}({});  // a constant is one repeat, read each time", name, strides));
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const VectorCall& call = list_.calls[i];
    Words arguments;
    for (const auto& [text, tensor] : call.arguments)
      arguments.push_back(tensor < 0 ? text : seen_as(text, buffers()[layout_.buffer_of[tensor]]));
    if (call.counts) lines.emplace_back("SetMaskCount();");
    lines.push_back(with_mark(fmt::format("{}({});", call.name, join(arguments, ", ")), all[i]));
    if (call.counts) lines.insert(lines.end(), {"SetMaskNorm();", "ResetMask();"});
  }
  return lines;
}

void Computation::describe(int64_t buffer_bytes, Exported& exported) const {
  const target::Target& target = *candidate_.options.target;
  exported.cost = {tile(), static_cast<int64_t>(target.kernel_cycles.value) + list_.set_up_cycles,
                   buffer_bytes, true, candidate_.cost()->provenance};
  Words purposes;
  for (const VectorCall& call : list_.calls) {
    exported.cost.cycles += call.cycles;
    if (call.step >= 0 || call.cycles == 0) continue;
    ++exported.extra_calls;
    if (!has_item(purposes, call.purpose)) purposes.emplace_back(call.purpose);
  }
  Words causes = list_.differences;
  if (exported.extra_calls > 0)
    causes.push_back(fmt::format("it has {} than the listing, for {}",
                                 count_text(exported.extra_calls, "more call"), join(purposes, " and ")));
  const int64_t listed = cost_of(candidate_.lowered(), target, tile()).cycles;
  if (exported.cost.cycles != listed)
    exported.notes.push_back(fmt::format("a tile takes {} cycles, not {}, as {}",
                                         with_commas(exported.cost.cycles), with_commas(listed),
                                         join(causes, ", and ")));
}

Words Computation::cautions(const Exported& exported) const {
  Words lines = {
      "It has not been compiled with the vendor's compiler, and needs its automatic synchronisation."};
  for (const std::string& note : exported.notes) lines.push_back(fmt::format("Note: {}.", note));
  if (std::ranges::count(list_.calls, "Gather", &VectorCall::name) > 0)
    lines.emplace_back(
        "Gather does not check its offsets: an input that the kernel is not built for may read past a "
        "table.");
  return lines;
}

}  // namespace ulplab::codegen
