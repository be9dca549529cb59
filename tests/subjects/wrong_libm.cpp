// A C library whose functions are a millionth too large, to be loaded before the real one.

#include <cmath>
#include <cstdio>

namespace {

const int kAnnounced = std::fputs("the wrong library is loaded\n", stderr);

double too_large(long double value) { return static_cast<double>(value * 1.000001L); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" double exp(double x) noexcept { return too_large(expl(x)); }
extern "C" double log(double x) noexcept { return too_large(logl(x)); }
extern "C" double sin(double x) noexcept { return too_large(sinl(x)); }
extern "C" double erfc(double x) noexcept { return too_large(erfcl(x)); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
