#include <algorithm>

#include "cli/options.h"
#include "cli/pictures.h"
#include "cli/terminal.h"
#include "ulplab/report/choose_report.h"

namespace ulplab::cli {
namespace {

constexpr int64_t kMostCycles = 1'000'000'000'000;

Constraints constraints_of(const Arguments& arguments) {
  Constraints constraints{coverage_of(arguments)};
  for (const auto& [metric, option] :
       {std::pair{kUlp, "--max-ulp"}, std::pair{kRelative, "--max-rel"}, std::pair{kAbsolute, "--max-abs"}}) {
    if (const auto text = arguments.value(option))
      constraints.coverage.budgets.push_back({metric, error_limit(option, *text)});
  }
  if (const auto text = arguments.value("--max-cycles"))
    constraints.most_cycles = whole_number("--max-cycles", *text, 0, kMostCycles);
  return constraints;
}

int run_choose(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const Constraints constraints = constraints_of(arguments);
  const std::string kernel = *arguments.value("KERNEL");
  const std::vector<KernelOptions> all_options = builds_of(arguments);
  const SearchExecution execution{threads_of(arguments), [&](uint64_t total, const auto& sweep) {
                                    with_progress(arguments, total, sweep);
                                  }};
  for (size_t i = 1; i < all_options.size(); ++i) check_search(kernel, all_options[i], constraints);
  Pictures pictures(arguments);
  std::vector<Choice> choices;
  choices.reserve(all_options.size());
  for (const KernelOptions& options : all_options) choices.push_back(choose(kernel, options, constraints, execution));
  for (const std::string& warning : choices[0].front[0].candidate.warnings)
    print_message("warning: " + warning);
  pictures.draw(choices, constraints);
  print_result(report_choose(choices, constraints, style));
  return std::ranges::all_of(choices, [](const Choice& choice) { return choice.best.has_value(); }) ? 0 : 1;
}

}  // namespace

Command choose_command() {
  return {
      "choose", "Find the cheapest parameters that meet an accuracy budget",
      all_of({{{"KERNEL", "",
                "A built-in, whose open parameters are searched, or alternatives as in my.ulp:steps=0..4"},
               {"--max-ulp", "U", "The largest error allowed, in ULP"},
               {"--max-rel", "E", "The largest relative error allowed"},
               {"--max-abs", "E", "The largest absolute error allowed"},
               {"--max-cycles", "N", "The most cycles a tile; alone, it asks for the most accurate"}},
              build_options(),
              coverage_options(),
              {format_option()},
              picture_options()}),
      run_choose};
}

}  // namespace ulplab::cli
