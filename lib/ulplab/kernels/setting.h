#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ulplab/ir/builder.h"
#include "ulplab/kernels/kernel.h"

namespace ulplab::kernels {

using ir::Value;

// The inputs that a kernel is built for.
struct Domain {
  double lo = 0;
  double hi = 0;
  double least = 0;  // the least and the greatest magnitude of a finite input other than zero
  double most = 0;
  bool has_nan = false;

  bool has_zero() const { return lo <= 0 && hi >= 0; }
  bool has_infinity() const;
  bool has_special() const { return has_zero() || has_infinity(); }
  bool within(double first, double last) const { return lo >= first && hi <= last; }

  // The domain of |x|.
  Domain magnitudes() const;

  // What is left of it once x is held between `first` and `last`.
  Domain held(double first, double last) const;
};

// "all" or "LO..HI". The ends are rounded outward to the dtype.
Domain parse_domain(std::string_view text, Type dtype);

// Why a kernel of this dtype cannot compute in that type, or nothing if it can.
std::string compute_trouble(Type compute, Type dtype);

// What a recipe is built for. A recipe reads each parameter with the default it wants, and the setting
// records what was read: that is the kernel's full string.
class Setting {
 public:
  Setting(const target::Target& target, Type dtype, Parameters given);

  const target::Target& target() const { return target_; }
  Type dtype() const { return dtype_; }
  Type compute() const { return compute_; }
  Format format() const { return format_of(compute_); }
  const Domain& domain() const { return domain_; }

  // Whether the arithmetic has far more precision than the result needs.
  bool widened() const { return compute_ != dtype_; }

  // The relative error that a default leaves to its method: a quarter of a ULP at the most, or, where
  // rounding errors are negligible, 0.018.
  double goal() const;

  // Takes the goal's ULP from this type, if it has fewer bits than the dtype.
  void aim_at(Type result) { result_ = result; }

  // How many times its goal the kernel's first polynomial is off by, once it has one.
  std::optional<double> shortfall() const { return shortfall_; }
  void set_shortfall(double shortfall) { shortfall_ = shortfall; }

  // Whether the recipe has dealt with a NaN input itself, on a target where that takes a test.
  bool nan_is_handled() const { return nan_is_handled_; }
  void set_nan_handled() { nan_is_handled_ = true; }

  // Whether `method` is this one, in a recipe whose default is poly.
  bool by(std::string_view method) { return word("method", "poly") == method; }

  bool native(std::string_view default_method);

  // Whether `guard` is on, or names only this part of the guards.
  bool guard(std::string_view part = "on");

  // A parameter that is on or off.
  bool is_on(std::string_view name, bool fallback = true) {
    return word(name, fallback ? "on" : "off") == "on";
  }

  bool is_given(std::string_view name) const { return given_.contains(name); }
  std::string word(std::string_view name, std::string_view fallback);
  int integer(std::string_view name, const std::function<int()>& fallback);

  const Parameters& used() const { return used_; }

 private:
  const target::Target& target_;
  Type dtype_;
  Type result_;
  Parameters given_;
  Parameters used_;
  Type compute_;
  Domain domain_;
  std::optional<double> shortfall_;
  bool nan_is_handled_ = false;
};

}  // namespace ulplab::kernels
