#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ulplab/kernels/kernel.h"
#include "ulplab/language/syntax.h"

namespace ulplab::language {

// With every repeat written out: the operations on vectors, and all the terms that are read.
inline constexpr size_t kMostUnrolledOperations = 10'000;
inline constexpr size_t kMostUnrolledTerms = 500'000;

// Calls of the library that differ in their name, type or parameters.
inline constexpr size_t kMostLibraryVariants = 64;

// One variant of a kernel file.
struct FileKernel {
  kernels::Kernel kernel;  // its function is empty if the file gives none
  Source source;
  std::vector<std::string> warnings{};
  bool by_position = false;  // whether its function's text calls the inputs x and y, whatever the file does
};

// The dtype, or fp32 where the target has no arithmetic in it.
Type default_compute(const target::Target& target, Type dtype);

// What the user's options change in a file.
struct Overrides {
  std::optional<std::string> function{};  // replaces the header's: see given_reference()
  std::optional<Type> out_dtype{};        // of the result; by default the dtype
};

// The distinct kernels that the parameters of `kernel` name.
std::vector<FileKernel> build_kernel_file(const KernelFile& file, const kernels::KernelString& kernel,
                                          const target::Target& target, Type dtype,
                                          const Overrides& overrides = {});

}  // namespace ulplab::language
