#include "cli/options.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "cli/terminal.h"
#include "ulplab/ascendc/core/plan.h"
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

LaunchOptions launch_of(const Arguments& arguments) {
  LaunchOptions launch{arguments.values("--tiling"), arguments.values("--attr"),
                         arguments.values("--bind"),   arguments.values("--args"),
                         arguments.values("--define"), arguments.values("--include"),
                         arguments.value("--length")};
  if (const auto blocks = arguments.value("--blocks"))
    launch.blocks = whole_number("--blocks", *blocks, 1, ascendc::kMostBlocks);
  if (const auto key = arguments.value("--tiling-key")) {
    const int64_t number = parse_integer(*key).value_or(-1);
    if (number < 0) fail("--tiling-key takes a whole number from 0, not {}", in_quotes(*key));
    launch.tiling_key = number;
  }
  if (const auto row = arguments.value("--row"))
    launch.row = whole_number("--row", *row, 1, ascendc::kLongestLaunch);
  launch.eps = arguments.value("--eps");
  const auto names_one = [&](const char* name) {
    return std::ranges::any_of(arguments.values(name),
                               [](const std::string& kernel) { return is_operator(kernel); });
  };
  for (const Option& option : launch_options()) {
    if (arguments.has(option.name) && !names_one("KERNEL") && !names_one("--kernel"))
      fail(
          "{} is for an Ascend C operator, and none is named; give its folder, such as ./sinh, or its .cpp "
          "file",
          option.name);
  }
  return launch;
}

}  // namespace

WarningSink new_teller() {
  return [told = std::make_shared<std::set<std::string>>()](const std::string& message) {
    if (told->insert(message).second) print_message(message);
  };
}

void tell_warnings(const Candidate& candidate, const WarningSink& warn) {
  for (const std::string& warning : candidate.warnings) warn("warning: " + warning);
  if (!candidate.lowered || candidate.cost->fits) return;
  const Target& target = *candidate.options.target;
  warn(
      fmt::format("warning: a tile of {} elements does not fit: {} in {} needs {} bytes of buffer, and {} "
                  "has {}; lower --tile",
                  candidate.options.tile, printable(candidate.kernel.source), name_of(candidate.options.dtype),
                  with_commas(candidate.cost->buffer_bytes), printable(target.name),
                  with_commas(static_cast<uint64_t>(target.buffer_bytes.value))));
}

Option kernel_argument(Option::Takes takes) {
  return {"KERNEL", "",
          "SOURCE[:name=value,...]: a built-in such as recip:steps=2, a .ulp file, an Ascend C file or "
          "folder, or LIBRARY#symbol",
          takes};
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

Options launch_options() {
  constexpr auto kSeveral = Option::Takes::several;
  return {{"--length", "N|SHAPE", "An operator's elements in one launch: 16384 (the default), or 8x2048"},
          {"--blocks", "N", "An operator's blocks (default: its tiling function's, or 8)"},
          {"--tiling", "NAME=V,..", "An operator's tiling fields, and its arguments that are passed by value",
           kSeveral},
          {"--tiling-key", "N", "An operator's tiling key"},
          {"--attr", "NAME=V", "An attribute for an operator's tiling function", kSeveral},
          {"--args", "ROLE,..",
           "The role of each of an operator's arguments, or NAME=ROLE: input, output, workspace, tiling",
           kSeveral},
          {"--bind", "NAME=V|FILE", "Fix one of an operator's inputs", kSeveral},
          {"--row", "N", "The length of a row, for --function layernorm"},
          {"--eps", "E", "What layernorm adds to the variance (default 1e-5)"},
          {"--define", "NAME[=V]", "Also -D: a macro for compiling an operator", kSeveral},
          {"--include", "FOLDER", "Also -I: a folder of headers for compiling an operator", kSeveral}};
}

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

double error_limit(std::string_view option, const std::string& text) {
  const std::string number(trim(text));
  char* stop = nullptr;
  const double limit = std::strtod(number.c_str(), &stop);
  if (number.empty() || *stop != '\0' || !std::isfinite(limit) || limit < 0)
    fail("{} takes a number from 0 up, such as 1, 0.52 or 1e-3, not {}", option, in_quotes(text));
  return limit;
}

Style style_of(const Arguments& arguments) {
  Style style{parse_output_format(arguments.value("--format").value_or("text")), arguments.words};
  style.command[0] = "ulplab";
  return style;
}

std::vector<KernelOptions> builds_of(const Arguments& arguments) {
  std::vector<std::shared_ptr<const Target>> targets;
  for (const std::string& name :
       target_names(arguments.value("--target").value_or(std::string(kDefaultTarget)))) {
    targets.push_back(std::make_shared<Target>(load_target(name)));
  }
  const int64_t tile = whole_number(
      "--tile", arguments.value("--tile").value_or(std::to_string(kDefaultTile)), 1, kLargestTile);
  const LaunchOptions launch = launch_of(arguments);
  const auto warn = new_teller();
  std::vector<KernelOptions> all_options;
  for (const std::string& dtype : split(arguments.value("--dtype").value_or("fp32"), ",")) {
    for (const auto& target : targets) {
      all_options.push_back({parse_dtype(dtype),
                        target,
                        arguments.value("--function"),
                        {arguments.has("--ftz"), arguments.has("--saturate")},
                        tile,
                        {},
                        launch,
                        !arguments.has("--dtype"),
                        !arguments.has("--target"),
                        true,
                        warn});
    }
  }
  return all_options;
}

std::vector<Candidate> candidates_of(const Arguments& arguments) {
  const std::vector<KernelOptions> all_options = builds_of(arguments);
  std::vector<Candidate> candidates;
  for (const std::string& kernel : arguments.values("KERNEL")) {
    for (const KernelOptions& options : all_options) {
      for (Candidate& candidate : prepare(kernel, options)) {
        // A compiled function is the same on every target.
        if (candidate.options.target || options.target == all_options[0].target)
          candidates.push_back(std::move(candidate));
      }
    }
  }
  for (const Candidate& candidate : candidates) tell_warnings(candidate, all_options[0].warn);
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
  if (candidate.is_on_host()) blame_crashes_on(in_quotes(candidate.kernel.source));
}

}  // namespace ulplab::cli
