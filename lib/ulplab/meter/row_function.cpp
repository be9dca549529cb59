#include "ulplab/meter/row_function.h"

#include "ulplab/base/text.h"

namespace ulplab::meter {
namespace {

// (x - mean) / sqrt(variance + eps)
void layer_norm(std::span<BigFloat> row, double eps) {
  BigFloat mean(0, mpfr_get_prec(row[0].get()));
  BigFloat root = mean;
  for (const BigFloat& x : row) mpfr_add(mean.get(), mean.get(), x.get(), MPFR_RNDN);
  mpfr_div_ui(mean.get(), mean.get(), row.size(), MPFR_RNDN);
  for (BigFloat& x : row) {
    mpfr_sub(x.get(), x.get(), mean.get(), MPFR_RNDN);
    mpfr_fma(root.get(), x.get(), x.get(), root.get(), MPFR_RNDN);
  }
  mpfr_div_ui(root.get(), root.get(), row.size(), MPFR_RNDN);
  mpfr_add_d(root.get(), root.get(), eps, MPFR_RNDN);
  mpfr_rec_sqrt(root.get(), root.get(), MPFR_RNDN);
  for (BigFloat& x : row) mpfr_mul(x.get(), x.get(), root.get(), MPFR_RNDN);
}

constexpr auto kRowFunctions = std::to_array<RowFunction>({{"layernorm", layer_norm}});

}  // namespace

const RowFunction* find_row_function(std::string_view name) {
  std::string letters = lower_case(trim(name));
  std::erase(letters, '_');
  return find_named(kRowFunctions, letters);
}

}  // namespace ulplab::meter
