#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::internal {
struct VectorNode;
}

// A kernel written in C++. Each operation is the one of that name in a kernel file, with the same rules for
// types and numbers. All of this throws std::runtime_error on bad input.
namespace ulplab::ops {

// A value in every lane: an input, a number, or the result of an operation.
class Vector {
 public:
  Vector(double number);
  // Copied and never moved, so that none is ever empty.
  Vector(const Vector&) = default;
  Vector& operator=(const Vector&) = default;

 private:
  friend internal::VectorNode;

  explicit Vector(std::shared_ptr<const internal::VectorNode> node);

  std::shared_ptr<const internal::VectorNode> node_;
};

Vector operator+(const Vector& a, const Vector& b);
Vector operator-(const Vector& a, const Vector& b);
Vector operator*(const Vector& a, const Vector& b);
Vector operator/(const Vector& a, const Vector& b);
Vector operator-(const Vector& a);
Vector abs(const Vector& a);
Vector min(const Vector& a, const Vector& b);
Vector max(const Vector& a, const Vector& b);
Vector mad(const Vector& a, const Vector& b, const Vector& c);
Vector poly(const Vector& x, const std::vector<double>& coefficients);  // constant term first

// `table` is a what-if table, such as "6x7".
Vector rec(const Vector& a, std::string_view table = "");
Vector rsq(const Vector& a, std::string_view table = "");
Vector newton(const Vector& a, const Vector& y);
Vector sqrt(const Vector& a);
Vector exp(const Vector& a);
Vector ln(const Vector& a);

// `mode` is a rounding mode, such as "trunc".
Vector fp16(const Vector& a, std::string_view mode = "");
Vector bf16(const Vector& a, std::string_view mode = "");
Vector fp32(const Vector& a, std::string_view mode = "");
Vector i16(const Vector& a, std::string_view mode = "");
Vector i32(const Vector& a, std::string_view mode = "");
Vector rint(const Vector& a, std::string_view mode = "");
Vector floor(const Vector& a);

Vector bits(const Vector& a);
Vector from_bits(const Vector& a, std::string_view type = "");
Vector operator&(const Vector& a, const Vector& b);
Vector operator|(const Vector& a, const Vector& b);
Vector operator<<(const Vector& a, int count);
Vector operator>>(const Vector& a, int count);  // arithmetic
Vector shr(const Vector& a, int count);         // logical

Vector operator<(const Vector& a, const Vector& b);
Vector operator<=(const Vector& a, const Vector& b);
Vector operator>(const Vector& a, const Vector& b);
Vector operator>=(const Vector& a, const Vector& b);
Vector operator==(const Vector& a, const Vector& b);
Vector operator!=(const Vector& a, const Vector& b);
Vector select(const Vector& condition, const Vector& if_true, const Vector& if_false);
Vector lookup(const Vector& index, const std::vector<double>& entries);

// A built-in by its kernel string, such as "exp:degree=4".
Vector builtin(std::string_view kernel, const Vector& x);
Vector builtin(std::string_view kernel, const Vector& x, const Vector& y);

}  // namespace ulplab::ops

namespace ulplab {

using ops::Vector;

// A program for the simulated unit, in any dtype and on any target:
//
//   const VectorKernel my_recip("1 / x", [](const Vector& x) { return rec(x) * (2 - x * rec(x)); });
class VectorKernel {
 public:
  // `function` is what it should compute, in x, y, z and w. `body` is called once, here.
  VectorKernel(std::string_view function, const std::function<Vector(Vector)>& body);
  VectorKernel(std::string_view function, const std::function<Vector(Vector, Vector)>& body);
  VectorKernel(std::string_view function, const std::function<Vector(Vector, Vector, Vector)>& body);
  VectorKernel(std::string_view function, const std::function<Vector(Vector, Vector, Vector, Vector)>& body);

  // The same kernel as a .ulp file. A line number in an error is one of this text.
  const std::string& source() const { return source_; }

 private:
  std::string source_;
};

}  // namespace ulplab
