#include "cli/options.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/number/value_text.h"

namespace ulplab::cli {
namespace {

// A file whose name holds a comma is one target.
std::vector<std::string> target_names(const std::string& text) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(text, ignored) ? std::vector{text} : split(text, ",");
}

std::vector<std::string> warnings_of(const Candidate& candidate) {
  std::vector<std::string> warnings = candidate.warnings;
  if (!candidate.cost || candidate.cost->fits) return warnings;
  const Target& target = *candidate.build.target;
  warnings.push_back(fmt::format(
      "a tile of {} elements does not fit: {} in {} needs {} bytes of buffer, and {} has {}; lower --tile",
      candidate.build.tile, printable(candidate.kernel.source), name_of(candidate.build.dtype),
      with_commas(candidate.cost->buffer_bytes), printable(target.name),
      with_commas(static_cast<uint64_t>(target.buffer_bytes.value))));
  return warnings;
}

}  // namespace

Option kernel_argument(Option::Takes takes) {
  return {"KERNEL", "",
          "SOURCE[:name=value,...]: a built-in such as recip:steps=2, a .ulp file, or LIBRARY#symbol", takes};
}

Option dtype_option() { return {"--dtype", "TYPE", "fp16, bf16 or fp32 (the default)"}; }
Option function_option() {
  return {"--function", "NAME|EXPR", "What the kernel should compute: sinh, or 'x/(1+exp(-x))'"};
}
Option target_option() { return {"--target", "NAME|FILE", "A chip, or a TOML file (default ascend-910b)"}; }
Option format_option() { return {"--format", "FORMAT", "text (the default), json, csv or md"}; }

Options unit_options() {
  return {target_option(),
          flag("--ftz", "Flush subnormal operands and results to zero"),
          flag("--saturate", "Saturate 16-bit results and integer Add"),
          {"--tile", "N", "Elements in the tile that cycles are given for (default 4096)"}};
}

Options build_options() { return all_of({{dtype_option(), function_option()}, unit_options()}); }

Options execution_options() {
  return {{"--threads", "N", "Threads to sweep with (default: every core)"},
          {"--oracle", "screen|mpfr", "mpfr sends every input to MPFR, which is far slower"}};
}

Options coverage_options() {
  return all_of(
      {{{"--range", "LO:HI", "The values to sweep, once for each input (default: every bit pattern)",
         Option::Takes::several},
        {"--sample", "N", "Edges and N seeded inputs, in place of every input"},
        flag("--exhaustive", "Every pair of a two-input kernel, up to 2^32"),
        flag("--ignore-subnormals", "Skip inputs that are subnormal or whose result is"),
        flag("--at-bounds", "Also sweep with assumed instructions rounding toward zero and away")},
       execution_options()});
}

int64_t whole_number(std::string_view option, const std::string& text, int64_t least, int64_t most) {
  double value = -1;
  if (text.find_first_not_of("0123456789.e+") == std::string::npos && !text.empty()) {
    try {
      value = parse_real(kFp32, text);
    } catch (const Error&) {
      value = -1;
    }
  }
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
    fail("{} takes a whole number from {} to {}, not {}", option, least, most, in_quotes(text));
  }
  return static_cast<int64_t>(value);
}

Style style_of(const Arguments& arguments) {
  Style style{parse_output_format(arguments.value("--format").value_or("text")), arguments.words};
  style.command[0] = "ulplab";
  return style;
}

std::vector<Build> builds_of(const Arguments& arguments) {
  std::vector<std::shared_ptr<const Target>> targets;
  for (const std::string& name :
       target_names(arguments.value("--target").value_or(std::string(kDefaultTarget)))) {
    targets.push_back(std::make_shared<Target>(load_target(name)));
  }
  const int64_t tile = whole_number(
      "--tile", arguments.value("--tile").value_or(std::to_string(kDefaultTile)), 1, kLargestTile);
  std::vector<Build> builds;
  for (const std::string& dtype : split(arguments.value("--dtype").value_or("fp32"), ",")) {
    for (const auto& target : targets) {
      builds.push_back({parse_dtype(dtype),
                        target,
                        arguments.value("--function"),
                        {arguments.has("--ftz"), arguments.has("--saturate")},
                        tile});
    }
  }
  return builds;
}

std::vector<Candidate> candidates_of(const Arguments& arguments) {
  const std::vector<Build> builds = builds_of(arguments);
  std::vector<Candidate> candidates;
  for (const std::string& kernel : arguments.values("KERNEL")) {
    for (const Build& build : builds) {
      for (Candidate& candidate : prepare(kernel, build)) {
        // A compiled function is the same on every target.
        if (candidate.build.target || build.target == builds[0].target)
          candidates.push_back(std::move(candidate));
      }
    }
  }
  std::set<std::string> printed;
  for (const Candidate& candidate : candidates) {
    for (const std::string& warning : warnings_of(candidate)) {
      if (printed.insert(warning).second) print_message("warning: " + warning);
    }
  }
  return candidates;
}

Coverage coverage_of(const Arguments& arguments) {
  Coverage coverage{arguments.values("--range"),
                    {},
                    arguments.has("--exhaustive"),
                    arguments.has("--ignore-subnormals"),
                    arguments.has("--at-bounds")};
  if (const auto sample = arguments.value("--sample"))
    coverage.sample = whole_number("--sample", *sample, 0, kMostInputs);
  const std::string oracle = lower_case(arguments.value("--oracle").value_or("screen"));
  if (oracle != "screen" && oracle != "mpfr") throw Error(unknown_name("oracle", oracle, {"screen", "mpfr"}));
  coverage.mpfr_only = oracle == "mpfr";
  return coverage;
}

int threads_of(const Arguments& arguments) {
  const auto threads = arguments.value("--threads");
  return threads ? static_cast<int>(whole_number("--threads", *threads, 1, kMostThreads)) : 0;
}

void with_progress(const Arguments& arguments, uint64_t total,
                   const std::function<void(const Execution&)>& work) {
  const int threads = threads_of(arguments);
  ProgressBar bar(total);
  work({threads, [&bar](uint64_t inputs) { bar.advance(inputs); }});
}

void about_to_run(const Candidate& candidate) {
  if (!candidate.lowered) blame_crashes_on(in_quotes(candidate.kernel.source));
}

}  // namespace ulplab::cli
