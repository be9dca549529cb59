#pragma once

#include "cli/options.h"
#include "ulplab/dump/dump_name.h"

namespace ulplab::cli {

// What compare, run and inputs share.

Option input_option();
Option dump_dtype_option();

// The values of an option that must be given.
std::vector<std::string> required(const Arguments& arguments, const std::string& option);

std::vector<DumpName> input_names(const Arguments& arguments);

// The one target, with the modes. Its dtype is --dtype, or else fp32.
KernelOptions only_build(const Arguments& arguments);

std::optional<Type> given_dtype(const Arguments& arguments);

void print_warnings(const std::vector<std::string>& warnings);

// Prints the report, unless one of the files is stdout.
void print_beside(const std::vector<std::string>& files, std::string_view report);

}  // namespace ulplab::cli
