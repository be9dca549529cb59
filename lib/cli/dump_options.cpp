#include "cli/dump_options.h"

#include <algorithm>

#include "cli/terminal.h"
#include "ulplab/base/error.h"

namespace ulplab::cli {

Option input_option() {
  return {"--input", "FILE...", "The inputs, a file for each: .bin, .npy or text; FILE:COLUMN for a column",
          Option::Takes::several};
}

Option dump_dtype_option() {
  return {"--dtype", "TYPE", "fp16, bf16 or fp32 (default: that of a .npy header; fp32 for text)"};
}

std::vector<std::string> required(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) fail("{} is required; give it a file, as in {} data.npy", option, option);
  return arguments.values(option);
}

std::vector<DumpName> input_names(const Arguments& arguments) {
  std::vector<DumpName> names;
  for (const std::string& text : required(arguments, "--input")) names.push_back(parse_dump_name(text));
  return names;
}

KernelOptions only_build(const Arguments& arguments) {
  std::vector<KernelOptions> all_options = builds_of(arguments);
  if (all_options.size() != 1) fail("a file holds one run, so give one --dtype and one --target, not a list");
  return std::move(all_options[0]);
}

std::optional<Type> given_dtype(const Arguments& arguments) {
  const auto name = arguments.value("--dtype");
  return name ? std::optional(parse_dtype(*name)) : std::nullopt;
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_message("warning: " + warning);
}

void print_beside(const std::vector<std::string>& files, std::string_view report) {
  if (std::ranges::none_of(files, [](const std::string& file) { return same_file(file, "/dev/stdout"); }))
    print_result(report);
}

}  // namespace ulplab::cli
