#pragma once

#include "ulplab/meter/coverage.h"
#include "ulplab/meter/kernel_options.h"

namespace ulplab::meter {

// The values are held in memory, as an InputList.
inline constexpr uint64_t kMostValues = uint64_t{1} << 26U;
inline constexpr uint64_t kDefaultDraws = uint64_t{1} << 20U;

// Whether any of the coverage's values come from a file, and are not drawn.
bool reads_values(const Coverage& coverage);

// The inputs that the coverage's values name, without those outside its ranges. Files are read at each call.
// Of the options, it uses the dtype, the folder, the held files and the sink for warnings.
score::InputList read_values(const Coverage& coverage, const KernelOptions& options);

// The same in the order of a sweep.
inline score::InputSet listed_inputs(const Coverage& coverage, const KernelOptions& options) {
  return {format_of(options.dtype), read_values(coverage, options)};
}

}  // namespace ulplab::meter
