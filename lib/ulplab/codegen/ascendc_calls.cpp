#include "ulplab/codegen/ascendc_calls.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "ulplab/lower/cost.h"
#include "ulplab/number/value_text.h"

namespace ulplab::codegen {
namespace {

using Kind = TileTensor::Kind;
using Arguments = std::vector<CallArgument>;

// Exact conversions take only CAST_NONE, and it is the one way to round to half that every chip has. The 310P
// has no other name for rounding to the nearest byte, and the 950 does not take this one.
std::string cast_mode(const lower::Step& step, const target::Target& target) {
  const Type from = step.operand_type;
  const Type to = step.type;
  const bool exact = (to == Type::fp32 && width_of(from) == 16) || (is_integer(from) && is_integer(to));
  const bool usual = (to == Type::fp16 && (from == Type::fp32 || from == Type::i16)) ||
                     (to == Type::fp32 && from == Type::i32);
  const bool widens_byte = is_byte(from) && holds_all(format_of(to), format_of(from));
  const bool to_byte = is_byte(to) && is_integer(to) && target.takes_none_only(from, to);
  const bool none = widens_byte || (step.mode == Rounding::rint && (exact || usual || to_byte));
  return "RoundMode::CAST_" + (none ? "NONE" : boost::to_upper_copy(std::string(name_of(step.mode))));
}

class Translator {
 public:
  Translator(const lower::Lowered& program, const target::Target& target, const CallStyle& style,
             bool whole_repeats)
      : program_(program), target_(target), style_(style), last_use_(program.steps.size()) {
    list_.whole_repeats = whole_repeats;
    for (const lower::Step& step : program.steps) {
      if (target.is_like_950()) list_.lane_bits = std::max({list_.lane_bits, width_of(step.type), 16});
    }
    for (size_t i = 0; i < last_use_.size(); ++i) {
      for (const int operand : program.steps[i].operands) {
        if (operand >= 0) last_use_[storage_of(operand)] = i;
      }
    }
    last_use_[storage_of(program.result)] = last_use_.size();
    for (size_t i = 0; i < last_use_.size() && style.is_function && !on_registers(); ++i) {
      if (program.steps[i].op == ir::Op::input) last_use_[i] = last_use_.size();
    }
  }

  CallList run() {
    list_.tensors.resize(
        program_.arity(),
        {Kind::input, std::ranges::find(program_.steps, ir::Op::input, &lower::Step::op)->type});
    list_.result_type = program_.steps[program_.result].type;
    for (at_ = 0; at_ < last_use_.size(); ++at_) values_.push_back(translate(program_.steps[at_]));
    // The result leaves by the output queue, so it cannot stay in an input's buffer or a constant's.
    Value result = values_[program_.result];
    if (result.is_constant() || list_.tensors[result.tensor].kind == Kind::input) {
      result = copy_of_bits(result);
    }
    list_.result = result.tensor;
    for (const TileTensor& tensor : list_.tensors) {
      if (tensor.kind != Kind::constant || !style_.is_function || on_registers()) continue;
      const int64_t count = tensor.one_repeat ? kRepeatBits / width_of(tensor.type) : style_.tile;
      list_.set_up_cycles += cycles_of(step_of_call("Duplicate", tensor.type, tensor.type), target_, count);
      differs("it fills its constants at each call");
    }
    return std::move(list_);
  }

 private:
  struct Value {
    Type type;
    int tensor = -1;  // none for a constant, until a call needs it as a vector
    Bits bits = 0;
    bool spare = false;         // nothing after this step reads it
    bool may_saturate = false;  // whether a multiplication by 1 could change it when the unit saturates

    bool is_constant() const { return tensor < 0; }
  };

  bool on_registers() const { return list_.lane_bits > 0; }

  void differs(const std::string& cause) {
    if (!has_item(list_.differences, cause)) list_.differences.push_back(cause);
  }

  // On registers, a narrow value takes a lane of the widest.
  int64_t cost_of(const lower::Step& step) {
    const int own = step.op == ir::Op::lookup ? width_of(step.type)
                                              : std::max(width_of(step.type), width_of(step.operand_type));
    if (own >= list_.lane_bits) return cycles_of(step, target_, style_.tile);
    differs("its narrow values take the lanes of wide ones");
    return cycles_of(step, target_, style_.tile * list_.lane_bits / own);
  }

  int storage_of(int index) const {
    const lower::Step& step = program_.steps[index];
    return step.op == ir::Op::bitcast && step.instruction.empty() ? storage_of(step.operands[0]) : index;
  }

  Value operand(const lower::Step& step, size_t position) const {
    Value value = values_[step.operands.at(position)];
    value.spare = !value.is_constant() && last_use_[storage_of(step.operands.at(position))] <= at_;
    value.may_saturate =
        width_of(value.type) == 16 && is_float(value.type) &&
        (value.is_constant() ? !format_of(value.type).is_finite(value.bits)
                             : !is_arithmetic(program_.steps[step.operands.at(position)].op));
    return value;
  }

  Value fresh(Type type) {
    list_.tensors.push_back({Kind::value, type});
    return {type, static_cast<int>(list_.tensors.size()) - 1, 0, true};
  }

  int shared(const TileTensor& wanted) {
    const auto found = std::ranges::find_if(list_.tensors, [&](const TileTensor& tensor) {
      return tensor.kind == wanted.kind && width_of(tensor.type) == width_of(wanted.type) &&
             tensor.bits == wanted.bits && tensor.one_repeat == wanted.one_repeat;
    });
    if (found != list_.tensors.end()) return static_cast<int>(found - list_.tensors.begin());
    list_.tensors.push_back(wanted);
    return static_cast<int>(list_.tensors.size()) - 1;
  }

  CallArgument view(const Value& value, Type as, bool one_repeat = false) {
    if (!value.is_constant()) return {cpp_type(as), value.tensor};
    if (is_byte(value.type))
      fail(
          "an exported operator cannot fill a tensor with a constant of {}; compute the value in fp16 and "
          "convert it",
          name_of(value.type));
    const Type filled = serving_type("Duplicate", {value.type, integer_like(value.type)});
    return {cpp_type(as), shared({Kind::constant, filled, {value.bits}, one_repeat})};
  }
  CallArgument view(const Value& value) { return view(value, value.type); }

  static CallArgument scalar(const Value& value) { return {cpp_literal(value.type, value.bits)}; }

  CallArgument count_as(Type type, Type as) {
    list_.whole_repeats = list_.whole_repeats || (width_of(type) < width_of(as) && !on_registers());
    if (width_of(type) < width_of(as)) return {fmt::format("count / {}", width_of(as) / width_of(type))};
    return {width_of(type) == width_of(as) ? "count" : "2 * count"};
  }

  Type serving_type(std::string_view instruction, std::initializer_list<Type> types) const {
    for (const Type type : types) {
      if (target_.find(instruction, type) != nullptr) return type;
    }
    fail("{} has no {} {}, which the operator needs; choose another target", printable(target_.name),
         name_of(*types.begin()), instruction);
  }

  lower::Step step_of_call(const std::string& instruction, Type as, Type type) const {
    const target::InstructionSpec& spec = *target_.find(instruction, serving_type(instruction, {as}));
    lower::Step step{{{ir::Op::add, type, type}}};
    step.instruction = instruction;
    step.fixed = spec.fixed.value;
    step.per_repeat = spec.per_repeat.value.at(static_cast<size_t>(as));
    return step;
  }

  int64_t cost_of_call(const std::string& instruction, Type as, Type type) {
    return cost_of(step_of_call(instruction, as, type));
  }

  void add(VectorCall call, int64_t cycles) {
    call.cycles = cycles;
    call.counts = !list_.whole_repeats && call.arguments.back().text.starts_with("same");
    list_.calls.push_back(std::move(call));
  }

  // The call that this step is costed as.
  void add_step(const std::string& name, const Arguments& arguments, bool may_overlap = true) {
    add({name, arguments, static_cast<int>(at_), may_overlap}, cost_of(program_.steps[at_]));
  }

  // The two sources of a call and all that follows them. A constant is one repeat, read again and again.
  void add_sources(Arguments& arguments, const Value& a, const Value& b, Type as,
                   const std::string& mode = "") {
    const int lanes = kRepeatBits / width_of(a.type);
    const bool repeats = (a.is_constant() || b.is_constant()) && !on_registers() &&
                         (!list_.whole_repeats || style_.tile <= kMostRepeats * lanes);
    arguments.push_back(view(a, as, repeats));
    arguments.push_back(view(b, as, repeats));
    if (!mode.empty()) arguments.push_back({mode});
    if (!repeats) return arguments.push_back(count_as(a.type, as));
    const CallArgument count = count_as(a.type, as);
    arguments.push_back(list_.whole_repeats ? CallArgument{std::to_string(kRepeatBits / width_of(as))}
                                            : count);
    arguments.push_back({list_.whole_repeats ? fmt::format("count / {}", lanes) : "1"});
    arguments.push_back({!b.is_constant() ? "sameSrc0" : !a.is_constant() ? "sameSrc1" : "sameSources"});
  }

  Value translate(const lower::Step& step) {
    if (step.op == ir::Op::input) return {step.type, static_cast<int>(step.immediate)};
    if (step.op == ir::Op::constant) return {step.type, -1, step.immediate};
    if (step.instruction.empty()) return {step.type, operand(step, 0).tensor, operand(step, 0).bits};
    if (step.op == ir::Op::mad) return multiply_add(step);
    if (step.op == ir::Op::bitcast && step.instruction != "Copy" && on_registers()) {
      differs("Gather on registers takes its index unscaled");
      return operand(step, 0);
    }
    if (step.op == ir::Op::newton)
      fail("Ascend C has no call for NewtonIter, which {} uses here; choose a real chip as the target",
           printable(target_.name));
    if (step.op == ir::Op::rec || step.op == ir::Op::rsq) check_table(step);
    const Value result = fresh(step.type);
    if (is_comparison(step.op)) {
      compare(step, result);
    } else if (step.op == ir::Op::select) {
      select(step, result);
    } else if (step.op == ir::Op::lookup) {
      gather(step, result);
    } else if (step.op == ir::Op::bit_xor && !on_registers()) {
      exclusive_or(step, result);
    } else if (info(step.op).operands == 1) {
      unary(step, result);
    } else {
      binary(step, result);
    }
    return result;
  }

  void check_table(const lower::Step& step) const {
    const target::InstructionSpec* spec = target_.find(step.instruction, step.type);
    if (spec != nullptr && !spec->expand.value &&
        (spec->dumps.value.contains(step.type) ? step.dump != nullptr : spec->table.value == step.table))
      return;
    fail(
        "{} has no {} with a {} table, so no Ascend C call gives its bits; use the target's own, as "
        "seed=table does",
        printable(target_.name), step.instruction, name_of(step.table));
  }

  void unary(const lower::Step& step, const Value& result) {
    Arguments arguments = {view(result), view(operand(step, 0))};
    // A bitcast that costs something, and is no Copy, scales the index of the next step to bytes.
    const bool scales = step.op == ir::Op::bitcast && step.instruction != "Copy";
    const Bits bytes = scales ? width_of(program_.steps[at_ + 1].type) / 8 : 0;
    if (step.op == ir::Op::cast || step.op == ir::Op::integral)
      arguments.push_back({cast_mode(step, target_)});
    if (step.instruction == "Muls") arguments.push_back(scalar({Type::i32, -1, bytes}));
    if (step.instruction.starts_with("Shift")) {
      const std::string type = (step.op == ir::Op::sar ? "" : "u") + cpp_type(step.type);
      arguments[0].text = arguments[1].text = type;
      arguments.push_back({fmt::format("{}({})", type, scales ? bytes / 2 : step.immediate)});
      serving_type(step.instruction, {step.type});
    }
    arguments.push_back({"count"});
    add_step(step.instruction, arguments);
    list_.calls.back().conversion = {step.operand_type, step.type};
  }

  void binary(const lower::Step& step, const Value& result) {
    if (step.scalar_operand >= 0)
      return add_step(step.instruction, {view(result),
                                         view(operand(step, 1 - step.scalar_operand)),
                                         scalar(operand(step, step.scalar_operand)),
                                         {"count"}});
    const Type as = serving_type(step.instruction, {step.type, Type::i16, Type::i32});
    Arguments arguments = {view(result, as)};
    add_sources(arguments, operand(step, 0), operand(step, 1), as);
    add_step(step.instruction, arguments);
  }

  // On tensors, Xor is a library call that takes scratch space. (a | b) - (a & b) takes none.
  void exclusive_or(const lower::Step& step, const Value& result) {
    const auto call = [&](const std::string& name, const Value& to, const Value& a, const Value& b) {
      const Type as = name == "Sub" ? step.type : serving_type(name, {step.type, Type::i16, Type::i32});
      Arguments arguments = {view(to, as)};
      add_sources(arguments, a, b, as);
      add({name, arguments, name == "Sub" ? static_cast<int>(at_) : -1}, cost_of_call(name, as, step.type));
      list_.calls.back().purpose = "part of an Xor";
      return to;
    };
    const Value either = call("Or", fresh(step.type), operand(step, 0), operand(step, 1));
    call("Sub", result, either, call("And", fresh(step.type), operand(step, 0), operand(step, 1)));
  }

  void compare(const lower::Step& step, const Value& result) {
    list_.whole_repeats = !on_registers();
    const bool swapped = step.scalar_operand == 0;
    const Value a = operand(step, swapped ? 1 : 0);
    const Value b = operand(step, swapped ? 0 : 1);
    std::string mode = boost::to_upper_copy(std::string(info(step.op).name));
    if (swapped && mode[0] == 'L') mode[0] = 'G';
    const bool with_scalar = step.scalar_operand >= 0;
    add_step(with_scalar ? "CompareScalar" : "Compare",
             {view(result), view(a), with_scalar ? scalar(b) : view(b), {"CMPMODE::" + mode}, {"count"}});
  }

  void select(const lower::Step& step, const Value& result) {
    const Type as = serving_type(
        "Select", {step.type, width_of(step.type) == 16 ? Type::fp16 : Type::fp32, integer_like(step.type)});
    const Value yes = operand(step, 1);
    const Value no = operand(step, 2);
    Arguments arguments = {view(result, as), view(operand(step, 0))};
    if (no.is_constant() && !yes.is_constant() && !on_registers()) {
      arguments.insert(
          arguments.end(),
          {view(yes, as), scalar({as, -1, no.bits}), {"SELMODE::VSEL_TENSOR_SCALAR_MODE"}, {"count"}});
    } else {
      add_sources(arguments, yes, no, as, "SELMODE::VSEL_TENSOR_TENSOR_MODE");
    }
    add_step("Select", arguments);
  }

  void gather(const lower::Step& step, const Value& result) {
    const Type as =
        on_registers()
            ? Type::i32
            : serving_type("Gather", {step.type, width_of(step.type) == 16 ? Type::fp16 : Type::fp32,
                                      integer_like(step.type)});
    const CallArgument table{cpp_type(as), shared({Kind::table, as, step.entries})};
    add_step("Gather", {view(result, as), table, {"uint32_t", operand(step, 0).tensor}, {"0"}, {"count"}},
             false);
  }

  Value copy_of_bits(const Value& source) {
    const Value result = fresh(source.type);
    if (on_registers()) {
      add({"Copy", {view(result), view(source), {"count"}}}, 0);
      list_.calls.back().purpose = "a copy";
      return result;
    }
    const Type as = serving_type("Or", {Type::i16, Type::i32});
    const CallArgument from = view(source, as);
    add({"Or", {view(result, as), from, from, count_as(source.type, as)}},
        cost_of_call("Or", as, source.type));
    return result;
  }

  // Taking the sign bit from a 16-bit pattern flips that bit, and an integer Sub never saturates.
  Value with_flipped_sign(const Value& value) {
    const Value result = fresh(value.type);
    Arguments arguments = {view(result, Type::i16)};
    add_sources(arguments, value, {Type::i16, -1, format_of(value.type).sign_bit()}, Type::i16);
    add({"Sub", arguments}, cost_of_call("Sub", Type::i16, value.type));
    return result;
  }

  // A copy (with a factor of 1) or the negative (with -1) of a multiply-add's operand.
  Value times(const Value& value, double factor) {
    if (value.may_saturate || (on_registers() && factor > 0))
      return factor > 0 ? copy_of_bits(value) : with_flipped_sign(value);
    const Value result = fresh(value.type);
    const Value by{value.type, -1, round_to(format_of(value.type), factor)};
    add({"Muls", {view(result), view(value), scalar(by), {"count"}}},
        cost_of_call("Muls", value.type, value.type));
    return result;
  }

  // Registers are many, so a value that is read again is negated once.
  Value negative(const lower::Step& step, size_t position) {
    const Value value = operand(step, position);
    if (value.is_constant())
      return {value.type, -1, value.bits ^ format_of(value.type).sign_bit(), false, value.may_saturate};
    if (!on_registers()) return times(value, -1);
    auto known = negatives_.find(step.operands.at(position));
    if (known == negatives_.end())
      known = negatives_.emplace(step.operands.at(position), times(value, -1)).first;
    known->second.spare = value.spare;
    return known->second;
  }

  // v[2] - v[0] * v[1], where v[1] is a constant.
  Value product_from(const lower::Step& step, const std::array<Value, 3>& v) {
    const Value product = fresh(step.type);
    add({"Muls", {view(product), view(v[0]), scalar(v[1]), {"count"}}},
        cost_of_call("Muls", step.type, step.type));
    const Value result = fresh(step.type);
    Arguments arguments = {view(result)};
    add_sources(arguments, v[2], product, step.type);
    add({"Sub", arguments, static_cast<int>(at_)}, cost_of_call("Sub", step.type, step.type));
    return result;
  }

  // Each call overwrites an operand and takes no signs. A target that keeps values in registers is costed
  // without those limits, and there they can take extra calls.
  Value multiply_add(const lower::Step& step) {
    std::array<Value, 3> v = {operand(step, 0), operand(step, 1), operand(step, 2)};
    // A saturating unit turns a NaN product into +0, so a sign cannot move into an unfused product.
    if (step.negate_product && !step.fused && step.saturate && width_of(step.type) == 16)
      return product_from(step, v);
    const size_t signed_factor =
        v[1].is_constant() || (v[1].spare && !v[0].is_constant() && !on_registers()) ? 1 : 0;
    if (step.negate_product) v.at(signed_factor) = negative(step, signed_factor);
    if (step.negate_addend) v[2] = negative(step, 2);

    using Form = std::pair<std::string, size_t>;  // an instruction and the operand that it overwrites
    std::vector<Form> forms = {{"Axpy", 2}, {"MulAddDst", 2}, {"FusedMulAdd", 0}, {"FusedMulAdd", 1}};
    std::erase_if(forms, [&](const Form& form) {
      return target_.find(form.first, step.type) == nullptr || (form.first == "Axpy" && !v[1].is_constant());
    });
    std::ranges::stable_sort(forms, {}, [&](const Form& form) {
      return std::tuple(!v.at(form.second).spare, v.at(form.second).is_constant(),
                        form.first != step.instruction);
    });
    const auto [name, overwritten] = forms.at(0);
    const Value result = v.at(overwritten).spare ? v.at(overwritten) : times(v.at(overwritten), 1);
    Arguments arguments = {view(result)};
    if (name == "Axpy") {
      arguments.insert(arguments.end(), {view(v[0]), scalar(v[1]), {"count"}});
    } else {
      add_sources(arguments, v[overwritten == 0 ? 1 : 0], v[overwritten == 2 ? 1 : 2], step.type);
    }
    add({name, arguments, static_cast<int>(at_)}, cost_of_call(name, step.type, step.type));
    return result;
  }

  const lower::Lowered& program_;
  const target::Target& target_;
  CallStyle style_;
  std::map<int, Value> negatives_;  // by step
  std::vector<size_t> last_use_;    // of a step's value or any reinterpretation of it
  std::vector<Value> values_;       // of the steps so far
  size_t at_ = 0;
  CallList list_;
};

}  // namespace

CallList calls_of(const lower::Lowered& program, const target::Target& target, const CallStyle& style) {
  // Any call may turn out to need whole repeats, and then the others can take them too.
  CallList list = Translator(program, target, style, false).run();
  return list.whole_repeats ? Translator(program, target, style, true).run() : list;
}

std::string cpp_type(Type type) { return std::string(info(type == Type::boolean ? Type::u8 : type).cpp); }

std::string cpp_literal(Type type, Bits bits) {
  if (is_integer(type)) {
    const auto value = static_cast<int64_t>(ir::value_of(type, bits));
    return fmt::format("{}({})", cpp_type(type),
                       std::abs(value) < 1024 ? std::to_string(value) : bits_text(type, bits));
  }
  if (!format_of(type).is_finite(bits))
    return fmt::format("GetScalarBitcodeValue<uint{}_t, {}>({})", width_of(type), cpp_type(type),
                       bits_text(type, bits));
  std::string text = value_text(format_of(type), bits);
  text += text.find_first_of(".e") == std::string::npos ? ".0f" : "f";
  return type == Type::fp32 ? text
                            : fmt::format("{}({})", type == Type::bf16 ? "ToBfloat16" : info(type).cpp, text);
}

}  // namespace ulplab::codegen
