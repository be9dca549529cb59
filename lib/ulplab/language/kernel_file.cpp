#include "ulplab/language/kernel_file.h"

#include <algorithm>
#include <set>

#include "ulplab/base/error.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/setting.h"
#include "ulplab/language/emitter.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::language {
namespace {

std::optional<Literal> named_constant(std::string_view name) {
  if (name == "inf") return Literal(std::numeric_limits<double>::infinity());
  if (name == "nan") return Literal(std::numeric_limits<double>::quiet_NaN());
  return name == "pi" ? std::optional(Literal::pi()) : std::nullopt;
}

[[noreturn]] void unknown_operation(const std::string& name) {
  std::vector<std::string> known;
  for (const Signature& signature : signatures()) {
    if (!signature.usage.empty()) known.emplace_back(signature.name);
  }
  const std::map<std::string, std::string> spelled = {{"log", "ln(x)"},           {"recip", "rec(x)"},
                                                      {"rsqrt", "rsq(x)"},        {"fma", "mad(a, b, c)"},
                                                      {"ceil", "rint(x, ceil)"},  {"trunc", "rint(x, trunc)"},
                                                      {"round", "rint(x, round)"}};
  std::vector<std::string> ways;
  if (spelled.contains(name)) ways.push_back(spelled.at(name));
  if (find_named(kernels::recipes(), name) != nullptr)
    ways.push_back(fmt::format("lib.{}(...) for the built-in", name));
  if (!ways.empty()) fail("unknown operation '{}'; write {}", name, join(ways, ", or "));
  fail("{} (known: {})", unknown_name("operation", name, known), join(known, ", "));
}

// Runs a file's statements once, with every repeat written out.
class Unroller {
 public:
  Unroller(FileKernel& out, Emitter& emitter) : out_(out), emitter_(emitter) {}

  void define(const std::string& name, Item item) {
    if (const auto* value = item.as<ir::Value>(); value != nullptr && out_.source.names[value->index].empty())
      out_.source.names[value->index] = name;
    names_.insert_or_assign(name, std::move(item));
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

 private:
  Item meaning(const Term& term, std::span<const Item> arguments) {
    if (term.kind == Term::Kind::library) return emitter_.library(term, arguments);
    if (term.kind == Term::Kind::number) {
      const Literal number = Literal::parse(term.text);
      emitter_.spend(term.text.size() / 64 + number.size_in_bits() / 256);
      return {number, term.place};
    }
    const auto local = names_.find(term.text);
    const Signature* signature = find_named(signatures(), term.text);
    if (term.kind == Term::Kind::call) {
      if (local != names_.end())
        fail("{} is a value here, so it cannot be called; {}", in_quotes(term.text),
             signature != nullptr ? "rename the value to use the operation" : "write * for a product");
      if (signature == nullptr) unknown_operation(term.text);
      return emitter_.call(*signature, term, arguments);
    }
    if (local != names_.end()) return local->second;
    if (const auto constant = named_constant(term.text)) return {*constant, term.place};
    if (signature != nullptr) fail("{} is an operation; write {}", term.text, signature->usage);
    fail("{}; give it a value before this line", unknown_name("name", term.text, keys_of(names_)));
  }

  FileKernel& out_;
  Emitter& emitter_;
  std::map<std::string, Item> names_;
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
  FileKernel out{
      {file.source.file, {{"compute", given.at("compute")}}, {}, file.function.value_or(exact::Expression{})},
      file.source};
  if (const std::string trouble = kernels::compute_trouble(compute, dtype); !trouble.empty())
    fail("{}: {}",
         own_compute != nullptr ? file.source.where(own_compute->place) : printable(file.source.file),
         trouble);
  Emitter emitter(out, target, dtype, out_dtype, compute);
  Unroller unroller(out, emitter);
  try {
    const std::vector<Item> inputs = emitter.inputs(file.inputs);
    for (size_t i = 0; i < inputs.size(); ++i) unroller.define(file.inputs[i].name, inputs[i]);
    for (const Declaration& parameter : file.parameters) {
      if (parameter.name == "compute") continue;
      out.kernel.parameters.emplace_back(parameter.name, given.at(parameter.name));
      unroller.define(parameter.name, {Literal::parse(given.at(parameter.name)), parameter.place});
    }
    unroller.run(file.statements);
    emitter.finish(unroller.evaluate(file.result));
  } catch (const Error& error) {
    fail("{}: {}", file.source.where(emitter.place()), error.what());
  }
  return out;
}

}  // namespace

Type default_compute(const target::Target& target, Type dtype) {
  return target.has(Op::add, dtype) || target.has(Op::mul, dtype) ? dtype : Type::fp32;
}

std::vector<FileKernel> build_kernel_file(const KernelFile& file, const kernels::KernelString& kernel,
                                          const target::Target& target, Type dtype,
                                          std::optional<Type> out_dtype) {
  const DefaultFloatEnvironment environment;
  std::vector<FileKernel> kernels;
  std::set<std::string> names;
  for (const kernels::Parameters& given : variants_of(file, kernel)) {
    FileKernel built = build_variant(file, given, target, dtype, out_dtype.value_or(dtype));
    if (names.insert(built.kernel.name()).second) kernels.push_back(std::move(built));
  }
  return kernels;
}

}  // namespace ulplab::language
