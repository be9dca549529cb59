#include "ulplab/vector_kernel.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ulplab/base/error.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/meter/candidate.h"

namespace ulplab::internal {

// Written as `head`, the operands with `between` them, and `tail`. An input or a number is all head.
struct VectorNode {
  std::string head;
  std::vector<Vector> operands{};
  std::string between{};
  std::string tail{};
  size_t depth = 0;

  static const VectorNode& of(const Vector& vector) { return *vector.node_; }
  static Vector wrap(VectorNode node) { return Vector(std::make_shared<const VectorNode>(std::move(node))); }
};

}  // namespace ulplab::internal

namespace ulplab::ops {
namespace {

using Node = internal::VectorNode;

Vector make(Node node) {
  for (const Vector& operand : node.operands) node.depth = std::max(node.depth, Node::of(operand).depth + 1);
  if (node.depth > language::kMostUnrolledOperations)
    fail("a kernel has at most {} operations", with_commas(language::kMostUnrolledOperations));
  return Node::wrap(std::move(node));
}

Vector infix(std::string_view symbol, const Vector& a, const Vector& b) {
  return make({"", {a, b}, fmt::format(" {} ", symbol)});
}

// `last` is what follows the operands: a mode, a table, a type or parameters.
Vector call(std::string_view name, std::vector<Vector> operands, std::string_view last = "") {
  return make({fmt::format("{}(", name), std::move(operands), ", ",
               last.empty() ? ")" : fmt::format(", {})", printable(last))});
}

Vector call_with_numbers(std::string_view name, const Vector& first, const std::vector<double>& numbers) {
  std::vector<Vector> operands = {first};
  operands.insert(operands.end(), numbers.begin(), numbers.end());
  return call(name, std::move(operands));
}

Vector call_builtin(std::string_view kernel, std::vector<Vector> operands) {
  const kernels::KernelString parsed = kernels::parse_kernel_string(kernel);
  if (find_named(kernels::built_ins(), parsed.source) == nullptr)
    throw Error(unknown_name("built-in", parsed.source, names_of(kernels::built_ins())));
  std::vector<std::string> settings;
  for (const auto& [name, value] : parsed.parameters) settings.push_back(fmt::format("{}={}", name, value));
  return call("lib." + parsed.source, std::move(operands), join(settings, ", "));
}

std::string literal(double number) {
  if (std::isnan(number)) return "nan";
  const bool whole = number == std::trunc(number) && std::abs(number) <= 0x1p32;
  return whole ? fmt::format("{:.0f}", number) : fmt::format("{:a}", number);
}

// A line for each operation that the result needs, each after those of its operands.
std::string statements_for(const Vector& result) {
  std::map<const Node*, std::string> names;
  const auto is_written = [&](const Vector& value) {
    return Node::of(value).operands.empty() || names.contains(&Node::of(value));
  };
  const auto term = [&](const Vector& value) {
    return Node::of(value).operands.empty() ? Node::of(value).head : names.at(&Node::of(value));
  };
  std::string text;
  std::vector<const Node*> waiting;
  if (!is_written(result)) waiting.push_back(&Node::of(result));
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    if (const auto next = std::ranges::find_if_not(node.operands, is_written); next != node.operands.end()) {
      waiting.push_back(&Node::of(*next));
      continue;
    }
    const Words terms = mapped(node.operands, term);
    const std::string name = fmt::format("v{}", names.size() + 1);
    text += fmt::format("{} = {}{}{}\n", name, node.head, join(terms, node.between), node.tail);
    names[&node] = name;
    waiting.pop_back();
  }
  return fmt::format("{}return {}\n", text, term(result));
}

std::string file_for(std::string_view function, int arity, const Vector& result) {
  meter::check_arity(exact::parse_expression(function), "the kernel", arity);
  return fmt::format("kernel from_cpp({}) ~ {}\n{}", std::string_view("x, y, z, w").substr(0, 3 * arity - 2),
                     trim(function), statements_for(result));
}

}  // namespace

Vector::Vector(double number) : Vector(make({literal(number)})) {}
Vector::Vector(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

Vector operator+(const Vector& a, const Vector& b) { return infix("+", a, b); }
Vector operator-(const Vector& a, const Vector& b) { return infix("-", a, b); }
Vector operator*(const Vector& a, const Vector& b) { return infix("*", a, b); }
Vector operator/(const Vector& a, const Vector& b) { return infix("/", a, b); }
Vector operator-(const Vector& a) { return make({"-", {a}}); }
Vector abs(const Vector& a) { return call("abs", {a}); }
Vector min(const Vector& a, const Vector& b) { return call("min", {a, b}); }
Vector max(const Vector& a, const Vector& b) { return call("max", {a, b}); }
Vector mad(const Vector& a, const Vector& b, const Vector& c) { return call("mad", {a, b, c}); }
Vector poly(const Vector& x, const std::vector<double>& coefficients) {
  return call_with_numbers("poly", x, coefficients);
}

Vector rec(const Vector& a, std::string_view table) { return call("rec", {a}, table); }
Vector rsq(const Vector& a, std::string_view table) { return call("rsq", {a}, table); }
Vector newton(const Vector& a, const Vector& y) { return call("newton", {a, y}); }
Vector sqrt(const Vector& a) { return call("sqrt", {a}); }
Vector exp(const Vector& a) { return call("exp", {a}); }
Vector ln(const Vector& a) { return call("ln", {a}); }

Vector fp16(const Vector& a, std::string_view mode) { return call("fp16", {a}, mode); }
Vector bf16(const Vector& a, std::string_view mode) { return call("bf16", {a}, mode); }
Vector fp32(const Vector& a, std::string_view mode) { return call("fp32", {a}, mode); }
Vector i16(const Vector& a, std::string_view mode) { return call("i16", {a}, mode); }
Vector i32(const Vector& a, std::string_view mode) { return call("i32", {a}, mode); }
Vector rint(const Vector& a, std::string_view mode) { return call("rint", {a}, mode); }
Vector floor(const Vector& a) { return call("floor", {a}); }

Vector bits(const Vector& a) { return call("bits", {a}); }
Vector from_bits(const Vector& a, std::string_view type) { return call("from_bits", {a}, type); }
Vector operator&(const Vector& a, const Vector& b) { return infix("&", a, b); }
Vector operator|(const Vector& a, const Vector& b) { return infix("|", a, b); }
Vector operator<<(const Vector& a, int count) { return infix("<<", a, count); }
Vector operator>>(const Vector& a, int count) { return infix(">>", a, count); }
Vector shr(const Vector& a, int count) { return call("shr", {a, Vector(count)}); }

Vector operator<(const Vector& a, const Vector& b) { return infix("<", a, b); }
Vector operator<=(const Vector& a, const Vector& b) { return infix("<=", a, b); }
Vector operator>(const Vector& a, const Vector& b) { return infix(">", a, b); }
Vector operator>=(const Vector& a, const Vector& b) { return infix(">=", a, b); }
Vector operator==(const Vector& a, const Vector& b) { return infix("==", a, b); }
Vector operator!=(const Vector& a, const Vector& b) { return infix("!=", a, b); }
Vector select(const Vector& condition, const Vector& if_true, const Vector& if_false) {
  return call("select", {condition, if_true, if_false});
}
Vector lookup(const Vector& index, const std::vector<double>& entries) {
  return call_with_numbers("lookup", index, entries);
}

Vector builtin(std::string_view kernel, const Vector& x) { return call_builtin(kernel, {x}); }
Vector builtin(std::string_view kernel, const Vector& x, const Vector& y) {
  return call_builtin(kernel, {x, y});
}

}  // namespace ulplab::ops

namespace ulplab {

VectorKernel::VectorKernel(std::string_view function, const std::function<Vector(Vector)>& body)
    : source_(ops::file_for(function, 1, body(ops::make({"x"})))) {}

VectorKernel::VectorKernel(std::string_view function, const std::function<Vector(Vector, Vector)>& body)
    : source_(ops::file_for(function, 2, body(ops::make({"x"}), ops::make({"y"})))) {}

VectorKernel::VectorKernel(std::string_view function,
                           const std::function<Vector(Vector, Vector, Vector)>& body)
    : source_(ops::file_for(function, 3, body(ops::make({"x"}), ops::make({"y"}), ops::make({"z"})))) {}

VectorKernel::VectorKernel(std::string_view function,
                           const std::function<Vector(Vector, Vector, Vector, Vector)>& body)
    : source_(ops::file_for(function, 4,
                            body(ops::make({"x"}), ops::make({"y"}), ops::make({"z"}), ops::make({"w"})))) {}

}  // namespace ulplab
