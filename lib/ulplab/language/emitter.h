#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "ulplab/ir/builder.h"
#include "ulplab/language/kernel_file.h"
#include "ulplab/language/literal.h"

namespace ulplab::language {

struct Item;

// A select or a lookup whose alternatives are all numbers. Like them, it waits for a type.
struct NumberChoice {
  Op op;
  ir::Value chooser;
  std::shared_ptr<const std::vector<Item>> numbers;
};

// What an expression stands for. A bool is a comparison of two numbers.
// NOLINTNEXTLINE(bugprone-exception-escape): it misreads std::variant's assignment
struct Item {
  std::variant<ir::Value, Literal, NumberChoice, bool> content;
  Place place;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&content);
  }
};

// Gives each operation of a kernel file its meaning, and appends its instructions to the kernel. What it
// throws has no place yet: that is `place()`.
class Emitter {
 public:
  Emitter(FileKernel& out, const target::Target& target, Type dtype, Type out_dtype, Type compute)
      : out_(out), target_(target), dtype_(dtype), out_dtype_(out_dtype), compute_(compute) {}

  Place place() const { return place_; }
  void move_to(Place place) { place_ = place; }

  // Counts toward kMostUnrolledTerms.
  void spend(size_t terms);

  std::vector<Item> inputs(std::span<const Declaration> declarations);
  Item call(const Signature& signature, const Term& term, std::span<const Item> arguments);
  Item library(const Term& term, std::span<const Item> arguments);
  void finish(const Item& result);

  // `what` is "a repeat's count".
  static int64_t whole_number(const Item& item, std::string_view what);

 private:
  ir::Program& program() { return out_.kernel.program; }
  Item placed(ir::Value value);
  Bits encode(const Item& number, Type type, Rounding mode = Rounding::rint);
  ir::Value literal_as(const Item& item, Type type, Rounding mode = Rounding::rint);
  ir::Value typed(const Item& item, Type type);
  Type type_among(std::span<const Item> items) const;

  Item apply(const ir::Operation& operation, std::span<const Item> arguments);
  std::optional<Item> fold(const ir::Operation& operation, std::span<const Item> arguments);
  Item shift(Op op, std::span<const Item> arguments);
  Item horner(std::span<const Item> arguments);
  Item convert_to(Type type, Rounding mode, const Item& item);
  ir::Value convertible(const Item& item, Type type);
  Item to_bits(const Item& item);
  Item to_float(const Item& item, const std::string& type_name);
  Item choose(std::span<const Item> arguments);
  Item look_up(std::span<const Item> arguments);
  Item piecewise(Op op, std::span<const Item> arguments);
  ir::Value table(ir::Value index, std::span<const Item> entries, Type type);

  FileKernel& out_;
  const target::Target& target_;
  Type dtype_;
  Type out_dtype_;
  Type compute_;
  Place place_;
  size_t terms_ = 0;
  size_t operations_ = 0;
  // For each instruction that is an i16: the float type whose bits it was made from.
  std::vector<std::optional<Type>> made_from_;
  std::map<std::string, ir::Program> built_;  // calls of the library, by type and kernel string
};

}  // namespace ulplab::language
