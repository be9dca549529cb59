#include "ulplab/language/kernel_file.h"

#include <algorithm>
#include <set>

#include "ulplab/base/error.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/setting.h"
#include "ulplab/language/emitter.h"
#include "ulplab/language/reference.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::language {
namespace {

std::optional<Literal> named_constant(std::string_view name) {
  if (name == "inf") return Literal(std::numeric_limits<double>::infinity());
  if (name == "nan") return Literal(std::numeric_limits<double>::quiet_NaN());
  return name == "pi" ? std::optional(Literal::pi()) : std::nullopt;
}

[[noreturn]] void unknown_operation(const std::string& name, std::vector<std::string> known) {
  for (const Signature& signature : signatures()) {
    if (!signature.usage.empty()) known.emplace_back(signature.name);
  }
  const std::map<std::string, std::string> spelled = {{"log", "ln(x)"},           {"recip", "rec(x)"},
                                                      {"rsqrt", "rsq(x)"},        {"fma", "mad(a, b, c)"},
                                                      {"ceil", "rint(x, ceil)"},  {"trunc", "rint(x, trunc)"},
                                                      {"round", "rint(x, round)"}};
  std::vector<std::string> ways;
  if (spelled.contains(name)) ways.push_back(spelled.at(name));
  if (find_named(kernels::built_ins(), name) != nullptr)
    ways.push_back(fmt::format("lib.{}(...) for the built-in", name));
  if (!ways.empty()) fail("unknown operation '{}'; write {}", name, join(ways, ", or "));
  fail("{} (known: {})", unknown_name("operation", name, known), join(known, ", "));
}

// Runs a file's statements once, with every repeat and every call of its own functions written out.
class Unroller {
 public:
  Unroller(const KernelFile& file, FileKernel& out, Emitter& emitter)
      : file_(file), out_(out), emitter_(emitter) {}

  void define_parameter(const std::string& name, const Item& item) { parameters_.emplace(name, item); }

  void define(const std::string& name, Item item) {
    if (const auto* value = item.as<ir::Value>(); value != nullptr && out_.source.names[value->index].empty())
      out_.source.names[value->index] = name;
    frames_.back().names.insert_or_assign(name, std::move(item));
  }

  void run(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      Item item = evaluate(statement);
      if (!statement.name.empty()) {
        define(statement.name, std::move(item));
        continue;
      }
      const int64_t count = Emitter::whole_number(item, "a repeat's count");
      for (int64_t round = 0; round < count; ++round) {
        emitter_.move_to(statement.place);
        emitter_.spend(1);
        run(statement.body);
      }
    }
  }

  // Leaves the emitter at the statement.
  Item evaluate(const Statement& statement) {
    std::vector<Item> stack;
    for (const Term& term : statement.expression) {
      emitter_.move_to(term.place);
      emitter_.spend(1);
      const auto first = stack.end() - term.arguments;
      Item item = meaning(term, {first, stack.end()});
      stack.erase(first, stack.end());
      stack.push_back(std::move(item));
    }
    emitter_.move_to(statement.place);
    return stack.back();
  }

  // For a message about a place inside a function: " (in square, called on line 7)".
  std::string callers() const {
    if (frames_.size() == 1) return "";
    const Term& call = *frames_.back().call;
    return fmt::format(" (in {}, called on line {})", call.text, call.place.line);
  }

 private:
  // The kernel, or a call that is being written out.
  struct Frame {
    const Term* call = nullptr;
    std::map<std::string, Item> names{};
  };

  const Item* value_named(const std::string& name) const {
    for (const auto* names : {&frames_.back().names, &parameters_}) {
      if (const auto found = names->find(name); found != names->end()) return &found->second;
    }
    return nullptr;
  }

  Item inline_call(const Function& function, const Term& term, std::span<const Item> arguments) {
    if (arguments.size() != function.arguments.size())
      fail("{0} takes {1}, not {2}; write {0}({3})", term.text,
           count_text(function.arguments.size(), "argument"), arguments.size(),
           join(function.arguments, ", "));
    if (std::any_of(frames_.begin() + 1, frames_.end(),
                    [&](const Frame& frame) { return frame.call->text == term.text; }))
      fail("{} is called inside itself, and a function cannot be recursive; {}", term.text,
           find_named(signatures(), term.text) != nullptr ? "rename it to use the operation of that name"
                                                          : "use 'repeat' to take a step many times");
    if (std::ssize(frames_) > kDeepestNesting)
      fail("functions call each other deeper than the limit of {}; join some of them", kDeepestNesting);
    frames_.push_back({&term});
    for (size_t i = 0; i < arguments.size(); ++i)
      frames_.back().names.emplace(function.arguments[i], arguments[i]);
    run(function.statements);
    Item result = evaluate(function.result);
    frames_.pop_back();
    return result;
  }

  [[noreturn]] void unknown_value(const std::string& name) const {
    if (const auto own = file_.functions.find(name); own != file_.functions.end())
      fail("{0} is a function; write {0}({1})", name, join(own->second.arguments, ", "));
    if (frames_.size() > 1 && frames_.front().names.contains(name))
      fail(
          "{} is a value of the kernel, and a function sees only its arguments and the params; pass it as an "
          "argument",
          in_quotes(name));
    if (const Signature* signature = find_named(signatures(), name))
      fail("{} is an operation; write {}", name, signature->usage);
    std::vector<std::string> known = keys_of(frames_.back().names);
    for (const auto& parameter : parameters_) known.push_back(parameter.first);
    fail("{}; give it a value before this line", unknown_name("name", name, known));
  }

  Item meaning(const Term& term, std::span<const Item> arguments) {
    if (term.kind == Term::Kind::library) return emitter_.library(term, arguments);
    if (term.kind == Term::Kind::number) {
      const Literal number = Literal::parse(term.text);
      emitter_.spend(term.text.size() / 64 + number.size_in_bits() / 256);
      return {number, term.place};
    }
    const Item* local = value_named(term.text);
    if (term.kind == Term::Kind::call) {
      if (const auto own = file_.functions.find(term.text); own != file_.functions.end())
        return inline_call(own->second, term, arguments);
      const Signature* signature = find_named(signatures(), term.text);
      if (local != nullptr)
        fail("{} is a value here, so it cannot be called; {}", in_quotes(term.text),
             signature != nullptr ? "rename the value to use the operation" : "write * for a product");
      if (signature == nullptr) unknown_operation(term.text, keys_of(file_.functions));
      return emitter_.call(*signature, term, arguments);
    }
    if (local != nullptr) return *local;
    if (const auto constant = named_constant(term.text)) return {*constant, term.place};
    unknown_value(term.text);
  }

  const KernelFile& file_;
  FileKernel& out_;
  Emitter& emitter_;
  std::map<std::string, Item> parameters_;
  std::vector<Frame> frames_{1};  // an error leaves them as they were
};

// A number as a kernel string spells it: with no plus, which parts alternatives there.
std::string normalised(std::string_view number) {
  std::string text = lower_case(number);
  std::erase(text, '+');
  const auto whole = parse_integer(text);
  return whole && *whole != 0 ? std::to_string(*whole) : text;
}

// Splits 1+2e+3 into 1 and 2e+3.
std::vector<std::string> pieces_of(std::string_view text) {
  std::vector<std::string> pieces;
  for (const std::string& piece : split(lower_case(text), "+")) {
    const bool hex = !pieces.empty() && pieces.back().find("0x") != std::string::npos;
    if (!pieces.empty() && (pieces.back().empty() || pieces.back().ends_with(hex ? 'p' : 'e'))) {
      pieces.back() += piece;
    } else {
      pieces.push_back(piece);
    }
  }
  return pieces;
}

// Every number that 0..2+0.5 stands for, or more than kMostVariants of them.
std::vector<std::string> numbers_in(std::string_view text) {
  std::vector<std::string> numbers;
  for (const std::string& piece : pieces_of(text)) {
    const std::vector<std::string> ends = split(piece, "..");
    if (ends.size() != 2) {
      Literal::parse(piece);
      numbers.push_back(normalised(piece));
      continue;
    }
    const auto first = Literal::parse(ends[0]).whole();
    const auto last = Literal::parse(ends[1]).whole();
    if (!first || !last) fail("a range such as 0..4 takes whole numbers; join others with +, as in 0.5+0.75");
    if (*first > *last) fail("{} is reversed; write {}..{}", piece, *last, *first);
    for (int64_t value = *first; value <= *last && numbers.size() <= kernels::kMostVariants; ++value)
      numbers.push_back(std::to_string(value));
  }
  return numbers;
}

// To combinations(), a file's parameter is a word that takes just the numbers it is given.
std::vector<kernels::Parameters> variants_of(const KernelFile& file, kernels::KernelString kernel) {
  std::vector<kernels::Parameter> known = {
      {"compute", kernels::Parameter::Kind::dtype, type_names(float_types())}};
  for (const Declaration& parameter : file.parameters) {
    if (parameter.name != "compute") known.push_back({parameter.name});
  }
  for (auto& entry : kernel.parameters) {
    const std::string& name = entry.first;
    const auto parameter = std::ranges::find(known, name, &kernels::Parameter::name);
    if (parameter == known.begin() || parameter == known.end()) continue;
    try {
      parameter->words = numbers_in(entry.second);
    } catch (const Error& error) {
      fail("{} of {}: {}", name, printable(kernel.source), error.what());
    }
    entry.second = join(parameter->words, "+");
  }
  return combinations(kernel, known);
}

FileKernel build_variant(const KernelFile& file, kernels::Parameters given, const target::Target& target,
                         Type dtype, Type out_dtype) {
  const Declaration* own_compute =
      given.contains("compute") ? nullptr : find_named(file.parameters, "compute");
  for (const Declaration& parameter : file.parameters)
    given.try_emplace(parameter.name, normalised(parameter.value));
  const Type compute =
      parse_float_type(given.try_emplace("compute", name_of(default_compute(target, dtype))).first->second);
  FileKernel out{{file.source.file, {{"compute", given.at("compute")}}, {}, {}}, file.source};
  if (const std::string trouble = kernels::compute_trouble(compute, dtype); !trouble.empty())
    fail("{}: {}",
         own_compute != nullptr ? file.source.where(own_compute->place) : printable(file.source.file),
         trouble);
  Emitter emitter(out, target, dtype, out_dtype, compute);
  Unroller unroller(file, out, emitter);
  try {
    const std::vector<Item> inputs = emitter.inputs(file.inputs);
    for (size_t i = 0; i < inputs.size(); ++i) unroller.define(file.inputs[i].name, inputs[i]);
    for (const Declaration& parameter : file.parameters) {
      if (parameter.name == "compute") continue;
      out.kernel.parameters.emplace_back(parameter.name, given.at(parameter.name));
      unroller.define_parameter(parameter.name, {Literal::parse(given.at(parameter.name)), parameter.place});
    }
    unroller.run(file.statements);
    emitter.finish(unroller.evaluate(file.result));
  } catch (const Error& error) {
    fail("{}: {}{}", file.source.where(emitter.place()), error.what(), unroller.callers());
  }
  return out;
}

void bind_reference(FileKernel& out, const KernelFile& file, const std::optional<std::string>& given) {
  if (!given && !file.reference) return;
  const std::string& text = given ? *given : *file.reference;
  const std::vector<std::string>& inputs = file.source.inputs;
  const exact::Constants parameters(out.kernel.parameters.begin() + 1,
                                    out.kernel.parameters.end());  // after compute
  GivenReference read = given ? given_reference(text, inputs, parameters)
                              : GivenReference{reference_of(text, inputs, parameters), false};
  out.kernel.function = std::move(read.function);
  out.by_position = read.by_position;
  for (const std::string& warning : misleading_names(text, inputs, parameters, read.by_position))
    out.warnings.push_back(fmt::format("{}: {}", file.source.where(file.header), warning));
}

}  // namespace

Type default_compute(const target::Target& target, Type dtype) {
  return target.has(Op::add, dtype) || target.has(Op::mul, dtype) ? dtype : Type::fp32;
}

std::vector<FileKernel> build_kernel_file(const KernelFile& file, const kernels::KernelString& kernel,
                                          const target::Target& target, Type dtype,
                                          const Overrides& overrides) {
  const DefaultFloatEnvironment environment;
  std::vector<FileKernel> kernels;
  std::set<std::string> names;
  for (const kernels::Parameters& given : variants_of(file, kernel)) {
    FileKernel built = build_variant(file, given, target, dtype, overrides.out_dtype.value_or(dtype));
    bind_reference(built, file, overrides.function);
    if (names.insert(built.kernel.name()).second) kernels.push_back(std::move(built));
  }
  return kernels;
}

}  // namespace ulplab::language
