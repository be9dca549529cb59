#include "ulplab/codegen/c_function.h"

#include <cctype>
#include <set>

#include "ulplab/codegen/intrinsics.h"
#include "ulplab/kernels/kernel.h"
#include "ulplab/number/value_text.h"

namespace ulplab::codegen {
namespace {

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string function_name(const meter::Candidate& candidate, const std::optional<std::string>& given) {
  if (!given) {
    std::string name = "ulplab_" + std::filesystem::path(candidate.kernel.source).stem().string();
    std::ranges::replace_if(name, std::not_fn(is_name_character), '_');
    return name;
  }
  return checked_name(*given);
}

bool has_same_bits(const lower::Step& a, const lower::Step& b) {
  const auto key = [](const lower::Step& it) {
    return std::tuple(ir::Operation(it), it.operands, it.flush, it.fused, it.assumed, it.dump != nullptr,
                      it.nan_is_unequal, it.integral_keeps_negative_zero, it.multiply_add, it.nan_rule,
                      it.dialect, it.segments ? *it.segments : ir::Segments{});
  };
  return key(a) == key(b);
}

const InstructionSet& checked_instruction_set(const meter::Candidate& candidate) {
  const lower::Lowered& lowered = candidate.lowered();
  const target::Target& target = *candidate.options.target;
  if (target.intrinsics.value == target::Intrinsics::none)
    fail("{} has no C intrinsics; give {} or {}", printable(target.name),
         option_text("target", "arm-neoverse-v2"), option_text("target", "x86-avx512"));
  if (candidate.rows)
    fail("{} works on whole rows, and only a kernel of single values is exported",
         in_quotes(candidate.kernel.source));
  if (candidate.options.modes.ftz || candidate.options.modes.saturate)
    fail("an exported function does not set the processor's modes; leave out {}",
         option_text(candidate.options.modes.ftz ? "ftz" : "saturate"));
  const InstructionSet& set = instruction_set(target.intrinsics.value);
  for (const ir::Instruction& it : without_dead_code(candidate.kernel.program).instructions) {
    if (it.table)
      fail("{} has no table of {}, so the kernel cannot be exported; use the chip's own", set.chip,
           name_of(it.table));
  }
  const lower::Lowered on_chip =
      lower::lower(candidate.kernel.program, target::load_target(set.chip), {}, kernels::software_routine);
  const auto own = std::ranges::mismatch(lowered.steps, on_chip.steps, has_same_bits).in1;
  if (own != lowered.steps.end())
    fail("{} computes the {} in another way than {} does, so the exported function would not give its bits",
         printable(target.name), info(own->op).description, set.chip);
  return set;
}

class FunctionWriter {
 public:
  FunctionWriter(const meter::Candidate& candidate, const InstructionSet& set, std::string name)
      : candidate_(candidate), program_(candidate.lowered()), set_(set), name_(std::move(name)) {}

  std::string text() {
    const std::string functions = set_.lanes == 0 ? with_predicate() : with_tail();
    const std::optional<lower::Iteration> iteration = candidate_.cost()->iteration;
    const std::string estimate =
        iteration ? fmt::format("// The model estimates {}.\n", iteration_text(*iteration)) : "";
    return fmt::format(R"(// {} in {} on {}, written by ulplab.
{}// Compile it with -O2 {} -ffp-contract=off, and never with fast-math.
// It needs the default floating-point modes: rounding to nearest, and no flushing.

#include <{}>
#include <stddef.h>
#include <stdint.h>

// A product that is fused into a sum would change the bits.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#endif
{}{})",
                       printable(candidate_.kernel.name()), candidate_.options.types_text(),
                       printable(candidate_.options.target->name), estimate, set_.flags, set_.header,
                       helpers_, functions);
  }

 private:
  struct Fields {
    std::string a{}, b{}, c{};
    std::string_view t{}, m{};
    size_t k = 0;
  };

  std::string filled(std::string_view pattern, const Fields& it) const {
    return fmt::format(fmt::runtime(pattern), fmt::arg("a", it.a), fmt::arg("b", it.b), fmt::arg("c", it.c),
                       fmt::arg("t", it.t), fmt::arg("m", it.m), fmt::arg("k", it.k),
                       fmt::arg("name", name_));
  }

  const InstructionSet::TypeSpelling& spelling(Type type) const {
    const auto found = std::ranges::find(set_.types, type, &InstructionSet::TypeSpelling::type);
    if (found == set_.types.end()) fail("an exported function has no {} values", dtype_name(type));
    return *found;
  }

  int lane_bits() const {
    return std::ranges::any_of(program_.steps, [](const auto& step) { return width_of(step.type) == 32; })
               ? 32
               : 16;
  }

  const InstructionSet::TypeSpelling& in_memory(Type type) const {
    const auto widened = std::ranges::find(set_.widened_types, type, &InstructionSet::TypeSpelling::type);
    return widened != set_.widened_types.end() && lane_bits() == 32 ? *widened : spelling(type);
  }

  std::string call(const ir::Operation& operation, Fields fields) {
    const auto fits = [&](const InstructionSet::Spelling& row) {
      return row.op == operation.op && row.type.value_or(operation.type) == operation.type &&
             row.operand_type.value_or(operation.operand_type) == operation.operand_type;
    };
    const auto row = std::ranges::find_if(set_.operations, fits);
    if (row == set_.operations.end())
      fail("an exported function has no {} {}", name_of(operation.type), info(operation.op).description);
    if (!row->helper.empty() && written_helpers_.insert(row->helper).second)
      helpers_ += filled(row->helper, {});
    fields.t = spelling(operation.type).suffix;
    fields.m = set_.modes.at(static_cast<size_t>(operation.mode));
    return filled(row->pattern, fields);
  }

  std::string constant(Type type, Bits bits) {
    if (is_integer(type)) {
      const int64_t value = ir::signed_value(type, bits);
      const std::string cast = value < 0 ? fmt::format("(int{}_t)", width_of(type)) : "";
      return filled(spelling(type).constant,
                    {std::abs(value) < 256 ? std::to_string(value) : cast + bits_text(type, bits)});
    }
    const Format format = format_of(type);
    if (type == Type::bf16 || !format.is_finite(bits) || spelling(type).constant.empty())
      return call({ir::Op::bitcast, type, integer_like(type)}, {constant(integer_like(type), bits)});
    std::string literal = fmt::format("{}", static_cast<float>(format.to_double(bits)));
    if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
    return filled(spelling(type).constant, {literal + "f"});
  }

  std::string table(const lower::Step& step) {
    std::string name = fmt::format("{}_table{}", name_, ++tables_);
    helpers_ += fmt::format("\n// Each entry is the bits of an {}.\nstatic const uint32_t {}[] = {{",
                            name_of(step.type), name);
    for (size_t i = 0; i < step.entries.size(); ++i)
      helpers_ += fmt::format("{}{},", i % 8 == 0 ? "\n    " : " ", bits_text(step.type, step.entries[i]));
    helpers_ += "\n};\n";
    return name;
  }

  std::string expression(const lower::Step& step) {
    if (step.op == ir::Op::input) return "v" + input_name(step.immediate);
    if (step.op == ir::Op::constant && set_.lanes > 0) return constant(step.type, step.immediate);
    if (step.op == ir::Op::constant) {
      std::string name = fmt::format("c{}", constants_.size() + 1);
      constants_.push_back(fmt::format("  {} {} = {};\n", spelling(step.type).vector, name,
                                       constant(step.type, step.immediate)));
      return name;
    }
    const auto operand = [&](size_t k) {
      return step.operands.at(k) < 0 ? "" : values_[step.operands.at(k)];
    };
    Fields fields{operand(0), operand(1), operand(2), "", "", step.immediate};
    if (step.op == ir::Op::mad)
      return filled(set_.multiply_adds.at((step.negate_product ? 1 : 0) + (step.negate_addend ? 2 : 0)),
                    fields);
    if (step.op == ir::Op::lookup)
      fields = {fields.a, table(step), bits_text(step.type, ir::missing_entry(step.type)),
                "",       "",          step.entries.size()};
    // SVE converts to an integer only toward zero.
    if (set_.lanes == 0 && step.op == ir::Op::cast && is_float(step.operand_type) && is_integer(step.type) &&
        step.mode != Rounding::trunc)
      fields.a = call({ir::Op::integral, step.operand_type, step.operand_type, 0, step.mode}, fields);
    return call(step, fields);
  }

  std::string input_name(size_t position) const {
    return program_.arity() == 1 ? "x" : fmt::format("x{}", position);
  }

  std::string each_input(std::string_view pattern, std::string_view separator = ", ") const {
    Words parts;
    for (int i = 0; i < program_.arity(); ++i) parts.push_back(filled(pattern, {input_name(i)}));
    return join(parts, separator);
  }

  bool reads_input(Bits position) const {
    const auto is_it = [&](int k) {
      return k >= 0 && program_.steps[k].op == ir::Op::input && program_.steps[k].immediate == position;
    };
    return is_it(program_.result) || std::ranges::any_of(program_.steps, [&](const lower::Step& step) {
             return std::ranges::any_of(step.operands, is_it);
           });
  }

  // The values have the names of the listing, and stand under their lines of the source.
  std::string statements(std::string_view indent) {
    const language::Source source = written_out(candidate_);
    std::string text;
    for (int i = 0; i < program_.arity(); ++i) {
      if (!reads_input(i)) text += fmt::format("{}(void)v{};\n", indent, input_name(i));
    }
    int last_line = 0;
    int count = 0;
    for (const lower::Step& step : program_.steps) {
      values_.push_back(expression(step));
      if (step.instruction.empty()) continue;
      const int line = source.places.at(step.origin).line;
      if (line > 0 && std::exchange(last_line, line) != line) {
        auto shown = source.lines->begin() + (line - 1);
        do {
          text += fmt::format("{}// {}\n", indent, *shown);
        } while (++shown != source.lines->end() && shown->starts_with(' '));
      }
      const std::string value = std::exchange(values_.back(), fmt::format("v{}", ++count));
      text += fmt::format("{}const {} {} = {};\n", indent, spelling(step.type).vector, values_.back(), value);
    }
    return text;
  }

  Type result_type() const { return program_.steps[program_.result].type; }

  static std::string_view element(Type type) {
    return type == Type::fp32 ? "float" : type == Type::i32 ? "int32_t" : "uint16_t";
  }

  std::string signature() const {
    return fmt::format("void {}({}, {}* y, size_t n)", name_,
                       each_input(fmt::format("const {}* {{a}}", element(candidate_.options.dtype))),
                       element(result_type()));
  }

  // An address is a pattern of the array's name.
  std::string loaded(std::string_view address) const {
    return filled(in_memory(candidate_.options.dtype).load, {std::string(address)});
  }
  std::string stored(std::string_view address, const std::string& value) const {
    return filled(in_memory(result_type()).store, {filled(address, {"y"}), value});
  }

  // One loop, whose last vector has inactive lanes.
  std::string with_predicate() {
    const std::string body = statements("    ");
    std::string before =
        body.find("(all, ") != std::string::npos ? "  const svbool_t all = svptrue_b8();\n" : "";
    for (const std::string& declaration : constants_) before += declaration;
    if (!constants_.empty())
      before +=
          "  // This keeps the constants in registers. GCC would make some of them again in each "
          "iteration.\n";
    constexpr size_t kInALine = 8;
    for (size_t first = 0; first < constants_.size(); first += kInALine) {
      Words held;
      for (size_t i = first; i < std::min(first + kInALine, constants_.size()); ++i)
        held.push_back(fmt::format(R"("+w"(c{}))", i + 1));
      before += fmt::format("  __asm__(\"\" : {});\n", join(held, ", "));
    }
    const std::string loads =
        each_input(fmt::format("    const {} v{{a}} = {};\n", spelling(candidate_.options.dtype).vector,
                               loaded("{a} + i")),
                   "");
    return fmt::format(R"(
{} {{
{}  for (size_t i = 0; i < n; i += svcnt{}()) {{
    const svbool_t active = svwhilelt_b{}_u64(i, n);
{}{}    {};
  }}
}}
)",
                       signature(), before, lane_bits() == 32 ? 'w' : 'h', lane_bits(), loads, body,
                       stored("{a} + i", values_[program_.result]));
  }

  // A function on one vector, and a loop that calls it.
  std::string with_tail() {
    const std::string body = statements("  ");
    const auto one_vector = [&](std::string_view address) {
      return stored(address, fmt::format("{}_vector({})", name_, each_input(loaded(address))));
    };
    const Type dtype = candidate_.options.dtype;
    return fmt::format(
               "\n__attribute__((always_inline)) static inline {} {}_vector({}) {{\n{}  return {};\n}}\n",
               spelling(result_type()).vector, name_,
               each_input(fmt::format("{} v{{a}}", spelling(dtype).vector)), body, values_[program_.result]) +
           fmt::format(R"(
{0} {{
  size_t i = 0;
  for (; i + {1} <= n; i += {1})
    {2};
  if (i == n) return;
  // The last elements go through a whole vector.
  {3} {4};
  {5} last_y[{1}];
  for (size_t k = 0; i + k < n; ++k) {6};
  {7};
  for (size_t k = 0; i + k < n; ++k) y[i + k] = last_y[k];
}}
)",
                       signature(), set_.lanes, one_vector("{a} + i"), element(dtype),
                       each_input(fmt::format("last_{{a}}[{}] = {{{{0}}}}", set_.lanes)),
                       element(result_type()), each_input("last_{a}[k] = {a}[i + k]"),
                       one_vector("last_{a}"));
  }

  const meter::Candidate& candidate_;
  const lower::Lowered& program_;
  const InstructionSet& set_;
  std::string name_;
  std::vector<std::string> values_;     // by step: its name, or for a free step its expression
  std::vector<std::string> constants_;  // their declarations, where they stand before the loop
  std::string helpers_;
  std::set<std::string_view> written_helpers_;
  int tables_ = 0;
};

}  // namespace

std::string checked_name(const std::string& given) {
  constexpr std::string_view kKeywords =
      "auto break case char const continue default do double else enum extern float for goto if inline "
      "int long main register restrict return short signed sizeof static struct switch typedef union "
      "unsigned void volatile while size_t int32_t uint16_t uint32_t";
  if (given.empty() || std::isalpha(static_cast<unsigned char>(given.front())) == 0 ||
      !std::ranges::all_of(given, is_name_character) || has_item(split(kKeywords, " "), given))
    fail("{} cannot name a C function; give {} a letter and then letters, digits and _, and no keyword",
         in_quotes(given), option_text("name"));
  return given;
}

std::string export_c_function(const meter::Candidate& candidate, const std::optional<std::string>& name) {
  return FunctionWriter(candidate, checked_instruction_set(candidate), function_name(candidate, name)).text();
}

}  // namespace ulplab::codegen
