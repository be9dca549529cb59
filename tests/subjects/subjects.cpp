// A user's library, for the tests of compiled subjects.

#include <cfenv>
#include <cstdlib>

extern "C" {

float divide(float x, float y) { return x / y; }

float crashes(float /*x*/) { std::abort(); }

// It leaves the rounding mode changed, as careless libraries do.
float triples_upward(float x) {
  std::fesetround(FE_UPWARD);
  const volatile float operand = x;
  return operand * 3;
}

float not_a_function = 1;
}
