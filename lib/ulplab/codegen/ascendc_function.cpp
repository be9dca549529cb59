// A kernel as one inline function on local tensors.

#include "ulplab/codegen/ascendc_parts.h"
#include "ulplab/codegen/c_function.h"

namespace ulplab::codegen {
namespace {

Words body_of(const Computation& computation) {
  Words lines = {"using namespace AscendC;"};
  bool is_first = true;
  const TileBuffer* before = nullptr;
  for (const TileBuffer& buffer : computation.buffers()) {
    if (buffer.queued) continue;
    if (before != nullptr)
      lines.push_back(fmt::format("{} ({} * sizeof({}) + 31) / 32 * 32;",
                                  std::exchange(is_first, false) ? "uint32_t taken =" : "taken +=",
                                  Computation::count_of(*before, "count"), cpp_type(before->holds.type)));
    lines.push_back(fmt::format("LocalTensor<{0}> {1} = tmp{2}.ReinterpretCast<{0}>();",
                                cpp_type(buffer.holds.type), buffer.name,
                                before != nullptr ? "[taken]" : ""));
    before = &buffer;
  }
  for (const Words& part : {computation.contents("count"), computation.calls()}) {
    if (!part.empty()) lines.emplace_back();
    lines.insert(lines.end(), part.begin(), part.end());
  }
  return lines;
}

}  // namespace

Exported export_function(const meter::Candidate& asked, const std::optional<std::string>& given_name,
                         const std::function<std::string()>& error) {
  Exported exported;
  const meter::Candidate candidate = exportable(asked, exported.notes);
  const target::Target& target = *candidate.options.target;
  const std::string name = given_name ? checked_name(*given_name)
                                      : "Ulplab" + capitalised(name_words(candidate)) +
                                            capitalised({std::string(name_of(candidate.options.dtype))});
  const int64_t step = step_of(candidate.lowered());
  const Computation computation(candidate, {(candidate.options.tile + step - 1) / step * step, true});
  computation.describe(computation.scratch_bytes(), exported);

  Words inputs;
  Words parameters;
  for (const TileBuffer& buffer : computation.buffers()) {
    if (!buffer.queued) continue;
    const bool is_input = buffer.holds.kind == TileTensor::Kind::input;
    if (is_input) inputs.push_back(buffer.name);
    parameters.insert(
        is_input ? parameters.end() : parameters.begin(),
        fmt::format("const AscendC::LocalTensor<{}>& {}", cpp_type(buffer.holds.type), buffer.name));
  }
  std::string counts = computation.list().whole_repeats
                           ? fmt::format("a multiple of {}, as Compare drops anything less", step)
                           : "any number";
  if (computation.longest() > 0) counts += fmt::format(", and at most {}", computation.longest());
  const bool selects = std::ranges::count(computation.list().calls, "Select", &VectorCall::name) > 0;
  const std::string formula = function_text(candidate);
  const bool is_name = formula.size() > 1 && formula.find_first_of("()+-*/^<>=. ") == std::string::npos;
  Words heading = {
      fmt::format("Exported by ulplab from {}, in {} for {}", candidate.kernel.name(),
                  candidate.options.types_text(), target.name),
      "",
      fmt::format("Formula: dst = {}{}", formula, is_name ? fmt::format("({})", join(inputs, ", ")) : ""),
      "Error:   " + error(),
      fmt::format("Cycles:  an estimated {} for {} elements", with_commas(exported.cost.cycles),
                  with_commas(computation.tile())),
      computation.scratch_bytes() == 0
          ? "Scratch: none, so tmp may be empty"
          : fmt::format("Scratch: {}TmpSize(count) bytes of tmp, which is {} for {} elements", name,
                        with_commas(computation.scratch_bytes()), with_commas(computation.tile())),
      "",
      fmt::format("count is {}. The tensors may not overlap, and {} {} kept.", counts, join(inputs, ", "),
                  inputs.size() == 1 ? "is" : "are")};
  if (selects && target.select_scratch_bytes.value > 0)
    heading.push_back(fmt::format("Select needs {} bytes of the Unified Buffer to be left free.",
                                  with_commas(static_cast<int64_t>(target.select_scratch_bytes.value))));
  std::ranges::copy(computation.cautions(exported), std::back_inserter(heading));
  exported.text = fmt::format(R"({0}
#pragma once

#include "kernel_operator.h"

constexpr uint64_t {1}TmpSize(uint64_t length)
{{
    return {2};
}}

__aicore__ inline void {1}({3},
    const AscendC::LocalTensor<uint8_t>& tmp, uint32_t count)
{{
{4}}}
)",
                              indented(mapped(heading, comment), 0), name, computation.scratch_formula(),
                              join(parameters, ",\n    "), indented(body_of(computation), 1));
  return exported;
}

}  // namespace ulplab::codegen
