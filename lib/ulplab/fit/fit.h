#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/fit/remez.h"

namespace ulplab::fit {

enum class FitMethod : uint8_t { remez, taylor };
enum class Terms : uint8_t { all, odd, even };  // the numerator's; with odd or even, the denominator is even
enum class ErrorKind : uint8_t { relative, absolute, ulp };

// A request to fit any expression. Unlike remez(), the functions below check the request and the result.
struct FitProblem {
  exact::Expression function;
  double lo = 0;
  double hi = 0;
  FitMethod method = FitMethod::remez;
  ErrorKind error = ErrorKind::relative;
  Terms terms = Terms::all;
  std::vector<double> pinned{};        // fixed coefficients for the lowest of those terms
  std::optional<Type> coefficients{};  // doubles where absent
  std::optional<double> about{};  // Taylor's centre; by default 0 if the range holds it, or else its middle
  std::optional<exact::Expression> weight{};  // the error is multiplied by its size
  Type dtype = Type::fp32;                    // whose ULP is meant
};

// The highest powers. A polynomial has a denominator of degree 0.
struct Degree {
  Degree(int above, int below = 0) : numerator(above), denominator(below) {}

  // Such as 5 or 3/2.
  std::string text() const;

  bool operator==(const Degree&) const = default;

  int numerator;
  int denominator;
};

struct Fit {
  std::vector<double> coefficients;       // constant term first, and one for each power up to the degree
  std::vector<double> denominator = {1};  // likewise; the first that is not zero is 1
  double max_error = 0;                   // with these rounded coefficients, over the whole range
  double worst_x = 0;
  double unrounded_error = 0;  // with the coefficients before rounding
  bool has_no_bit = false;     // its error is about half that of the polynomial 0, or more

  Degree degree() const {
    return {static_cast<int>(coefficients.size()) - 1, static_cast<int>(denominator.size()) - 1};
  }
};

// Throws on a pole, on a zero of f at which relative error is unbounded, or if the fit does not converge.
// The result has no pole in the range.
Fit fit_of_degree(const FitProblem& problem, Degree degree);

// The fit of least degree whose error is at most `max_error`, or if there is none, the most accurate fit.
Fit fit_within(const FitProblem& problem, double max_error);

// The same among the quotients of up to these degrees: the one with the fewest coefficients.
Fit fit_within(const FitProblem& problem, double max_error, Degree most);

// The nearest double to an expression with no input, such as -ln2/2. `what` names it in a message.
double constant_of(std::string_view what, std::string_view text);

}  // namespace ulplab::fit
