// Writes calls with the register API. Every value has a lane of the widest type, so none has to change
// places.

#include <fmt/ranges.h>

#include <map>

#include "ulplab/codegen/ascendc_parts.h"

namespace ulplab::codegen {
namespace {

// The calls that have another name on registers.
constexpr std::pair<std::string_view, std::string_view> kRegisterNames[] = {{"CompareScalar", "Compares"},
                                                                            {"FusedMulAdd", "MulDstAdd"},
                                                                            {"ShiftLeft", "ShiftLefts"},
                                                                            {"ShiftRight", "ShiftRights"}};

class LoopWriter {
 public:
  LoopWriter(const CallList& list, const BufferLayout& layout) : list_(list), layout_(layout) {
    std::map<std::string, int> counts;
    for (const TileTensor& tensor : list.tensors) {
      const std::string stem = tensor.kind == TileTensor::Kind::constant ? "c"
                               : tensor.type == Type::mask               ? "m"
                                                                         : "r";
      names_.push_back(tensor.kind == TileTensor::Kind::table ? "" : stem + std::to_string(counts[stem]++));
    }
  }

  Words write(const Words& marks) {
    const int lanes = kRepeatBits / list_.lane_bits;
    Words lines;
    Words constants;
    Words body = {fmt::format("Reg::MaskReg on = Reg::UpdateMask<uint{}_t>(left);", list_.lane_bits)};
    for (const TileBuffer& buffer : layout_.buffers)
      lines.push_back(fmt::format("__ubuf__ {0}* {1}At = (__ubuf__ {0}*){1}.GetPhyAddr();",
                                  cpp_type(buffer.holds.type), buffer.name));
    std::map<std::string, Words> by_type;
    for (int i = 0; i < std::ssize(list_.tensors); ++i) {
      const TileTensor& tensor = list_.tensors[i];
      const std::string type = cpp_type(tensor.type);
      if (tensor.kind == TileTensor::Kind::table) continue;
      by_type[tensor.type == Type::mask ? "Reg::MaskReg" : fmt::format("Reg::RegTensor<{}>", type)].push_back(
          names_[i]);
      if (tensor.kind == TileTensor::Kind::constant)
        constants.push_back(
            fmt::format("Reg::Duplicate({}, {});", names_[i], cpp_literal(tensor.type, tensor.bits[0])));
      if (tensor.kind == TileTensor::Kind::input)
        body.push_back(fmt::format("Reg::LoadAlign{}({}, {} + i * {});", spread(tensor.type, true), names_[i],
                                   address_of(i), lanes));
    }
    for (size_t i = 0; i < marks.size(); ++i)
      body.push_back(with_mark(statement_of(list_.calls[i]), marks[i]));
    body.push_back(fmt::format("Reg::StoreAlign{}({} + i * {}, {}, on);", spread(list_.result_type, false),
                               address_of(list_.result), lanes,
                               text_of({cpp_type(list_.result_type), list_.result})));
    for (const std::string& trait : traits_)
      lines.push_back(
          fmt::format("static constexpr Reg::CastTrait trait{} = {{{}}};", &trait - traits_.data(), trait));
    lines.push_back(fmt::format("const uint16_t repeats = (count + {}) / {};", lanes - 1, lanes));
    lines.insert(lines.end(), {"uint32_t left = count;", "__VEC_SCOPE__", "{"});
    for (const auto& [type, names] : by_type) {
      constexpr size_t kPerLine = 12;
      for (size_t i = 0; i < names.size(); i += kPerLine)
        lines.push_back(
            fmt::format("    {} {};", type,
                        fmt::join(std::span(names).subspan(i, std::min(kPerLine, names.size() - i)), ", ")));
    }
    for (const std::string& line : constants) lines.push_back("    " + line);
    lines.emplace_back("    for (uint16_t i = 0; i < repeats; ++i) {");
    for (const std::string& line : body) lines.push_back("        " + line);
    lines.insert(lines.end(), {"    }", "}"});
    return lines;
  }

 private:
  std::string address_of(int tensor) const { return layout_.buffers[layout_.buffer_of[tensor]].name + "At"; }

  // How narrow elements in memory go to their lanes, or come from them.
  std::string spread(Type type, bool loads) const {
    const int bits = std::max(width_of(type), 8);
    if (bits == list_.lane_bits) return "";
    const char* times = list_.lane_bits == 4 * bits ? "4" : "";
    return loads
               ? fmt::format("<{}, Reg::LoadDist::DIST_UNPACK{}_B{}>", cpp_type(type), times, bits)
               : fmt::format("<{}, Reg::StoreDist::DIST_PACK{}_B{}>", cpp_type(type), times, list_.lane_bits);
  }

  std::string text_of(const CallArgument& argument) const {
    if (argument.tensor < 0) return argument.text;
    const TileTensor& tensor = list_.tensors[argument.tensor];
    if (tensor.kind == TileTensor::Kind::table) return address_of(argument.tensor);
    const std::string& name = names_[argument.tensor];
    return argument.text == cpp_type(tensor.type)
               ? name
               : fmt::format("(Reg::RegTensor<{}>&){}", argument.text, name);
  }

  size_t trait_of(const VectorCall& call) {
    const Type from = call.conversion.first;
    const Type to = call.conversion.second;
    const bool is_exact = is_integer(from) == is_integer(to)
                              ? is_integer(to) || width_of(to) > width_of(from)
                              : is_integer(from) && width_of(to) > width_of(from);
    const std::string& mode = call.arguments[2].text;
    const bool may_overflow =
        is_integer(to) ? is_float(from) || width_of(to) < width_of(from) : is_float(from) && !is_exact;
    const std::string trait =
        fmt::format("Reg::RegLayout::{}, Reg::SatMode::{}, Reg::MaskMergeMode::ZEROING, {}",
                    width_of(to) == width_of(from) ? "UNKNOWN" : "ZERO",
                    !may_overflow    ? "UNKNOWN"
                    : is_integer(to) ? "SAT"
                                     : "NO_SAT",
                    is_exact                 ? "RoundMode::UNKNOWN"
                    : mode.ends_with("NONE") ? "RoundMode::CAST_RINT"
                                             : mode);
    if (!has_item(traits_, trait)) traits_.push_back(trait);
    return std::ranges::find(traits_, trait) - traits_.begin();
  }

  // The mask takes the place of the count, and a mode becomes a template argument.
  std::string statement_of(const VectorCall& call) {
    Words all = mapped(call.arguments, [&](const CallArgument& argument) { return text_of(argument); });
    const auto type = [&](size_t i) { return call.arguments[i].text; };
    const auto* const renamed =
        std::ranges::find(kRegisterNames, call.name, [](const auto& row) { return row.first; });
    std::string name = renamed != std::end(kRegisterNames) ? std::string(renamed->second) : call.name;
    all.back() = "on";
    if (name == "Copy") return fmt::format("{} = {};", all[0], all[1]);
    if (name == "Select") all = {all[0], all[2], all[3], all[1]};
    if (name == "Gather") all = {all[0], all[1], all[2], "on"};
    if (name.starts_with("Shift")) all[2] = "int16_t" + all[2].substr(all[2].find('('));
    if (name.starts_with("Compare")) {
      name += fmt::format("<{}, {}>", type(1), all[3]);
      all.erase(all.begin() + 3);
    }
    if (name == "Cast") {
      name = type(0) == type(1) ? fmt::format("Truncate<{}, {}>", type(0), all[2])
                                : fmt::format("Cast<{}, {}, trait{}>", type(0), type(1), trait_of(call));
      all.erase(all.begin() + 2);
    }
    return fmt::format("Reg::{}({});", name, join(all, ", "));
  }

  const CallList& list_;
  const BufferLayout& layout_;
  Words names_;  // by tensor
  Words traits_;
};

}  // namespace

Words register_loop(const CallList& list, const BufferLayout& layout, const Words& marks) {
  return LoopWriter(list, layout).write(marks);
}

}  // namespace ulplab::codegen
