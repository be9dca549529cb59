// The commands. Each returns its JSON, its text, and its HTML for a notebook.

#include "python/call.h"
#include "python/notebook.h"
#include "ulplab/report/choose_report.h"
#include "ulplab/report/dump_report.h"
#include "ulplab/report/plots.h"
#include "ulplab/report/reports.h"
#include "ulplab/report/result_table.h"

namespace ulplab::python {
namespace {

using namespace nb::literals;
using Plots = std::vector<render::Plot>;

// Call it before the work, so that an unknown column does not wait for a sweep.
report::Style text_style(const Request& request) {
  report::Style style{.columns = request.texts("columns")};
  report::check_columns(style.columns);
  return style;
}

Json views_of(const commands::Report& report, const Plots& plots = {}, const report::Style& style = {}) {
  return {{"json", Json::parse(report({render::OutputFormat::json}))},
          {"text", report(style)},
          {"html", cell_html(report, style, plots)}};
}

// A function of rows has none.
Plots plots_of(std::span<const meter::Result> results) {
  const auto over_rows = [](const meter::Result& result) { return result.candidate.rows.has_value(); };
  return std::ranges::any_of(results, over_rows) ? Plots() : measure_plots(report::rows_of(results));
}

// The error along x scores each output twice, so it is found and drawn only `with_plots`. "lacks_plots" says
// whether such a call would add any.
nb::object measure_call(Call& call, const Words& kernels, const Given& given, bool with_plots) {
  return serve(call, "measure", kernels, given, [&](Request request, const FrontEnd& front_end) {
    const report::Style style = text_style(request);
    request.coverage.profile = with_plots;
    const std::vector<meter::Result> results = measure_kernels(kernels, request, front_end);
    const bool has_plots = results[0].profile.has_value();
    Json views = views_of([&](const report::Style& as) { return report::report_measure(results, as); },
                          has_plots ? plots_of(results) : Plots(), style);
    views["lacks_plots"] = !has_plots && !results[0].candidate.rows;
    return views;
  });
}

nb::object choose_call(Call& call, const std::string& kernel, const Given& given) {
  return serve(call, "choose", {kernel}, given, [&](const Request& request, const FrontEnd& front_end) {
    const report::Style style = text_style(request);
    const std::vector<search::Choice> choices = choose_kernels(kernel, request, front_end);
    const search::Constraints constraints = search::constraints_of(request);
    return views_of([&](const report::Style& as) { return report::report_choose(choices, constraints, as); },
                    {report::choose_plot(choices, constraints)}, style);
  });
}

nb::object optimize_call(Call& call, const std::string& subject, const Given& given) {
  return serve(call, "optimize", {subject}, given, [&](const Request& request, const FrontEnd& front_end) {
    const report::Optimized optimized = optimize_kernel(subject, request, front_end);
    const std::vector<report::ResultRow> front =
        report::rows_of(mapped(optimized.outcome.front, &optimizer::Found::result));
    return views_of([&](const report::Style& style) { return report_optimize(optimized, style); },
                    front.empty() ? Plots() : Plots{front_plot(report::pointers_to(front), "max_ulp")});
  });
}

nb::object fit_call(Call& call, const std::string& function, const Given& given) {
  return serve(call, "fit", {function}, given, [&](const Request& request, const FrontEnd& front_end) {
    const commands::Fitted fitted = fit_function(function, request, front_end);
    return views_of(
        [&](const report::Style& style) {
          return report_fit(fitted.problem, fitted.fit, fitted.measured, style);
        },
        fitted.measured ? plots_of({&*fitted.measured, 1}) : Plots());
  });
}

// A text of `inputs` may hold several values. They are separate inputs only to a kernel that takes one value.
nb::object explain_call(Call& call, const Words& kernels, const Words& inputs, const Given& given) {
  return serve(call, "explain", kernels, given, [&](const Request& request, const FrontEnd& front_end) {
    const std::vector<meter::Candidate> candidates =
        commands::candidates_for_input(kernels, inputs.at(0), request);
    const bool takes_one_value = candidates[0].arity == 1 && !candidates[0].rows;
    return views_of(explain_inputs(candidates, takes_one_value ? split(join(inputs, ","), ",") : inputs,
                                   request, front_end));
  });
}

nb::object compare_call(Call& call, const Given& given) {
  return serve(call, "compare", {}, given, [&](const Request& request, const FrontEnd& front_end) {
    const meter::Comparison comparison = compare_files(request, front_end);
    // The figures are the device's, so the plot must not bear the name of the model.
    meter::Result scored = comparison.result;
    scored.candidate.kernel.source = comparison.files.got.text();
    scored.candidate.kernel.parameters.clear();
    return views_of([&](const report::Style& style) { return report::report_compare(comparison, style); },
                    plots_of({&scored, 1}));
  });
}

nb::object check_call(Call& call, const std::string& file, const Given& given) {
  return serve(call, "check", {file}, given, [&](const Request& request, const FrontEnd& front_end) {
    const report::Style style = text_style(request);
    return views_of(run_checks(file, request, front_end).report, {}, style);
  });
}

nb::object show_call(Call& call, const Words& kernels, const Given& given) {
  return serve(call, "show", kernels, given, [&](const Request& request, const FrontEnd& front_end) {
    return views_of(show_kernels(kernels, request, front_end));
  });
}

}  // namespace

void define_commands(nb::module_& module) {
  module.def("measure", measure_call, "call"_a, "kernels"_a, "given"_a, "with_plots"_a);
  module.def("choose", choose_call, "call"_a, "kernel"_a, "given"_a);
  module.def("optimize", optimize_call, "call"_a, "subject"_a, "given"_a);
  module.def("fit", fit_call, "call"_a, "function"_a, "given"_a);
  module.def("explain", explain_call, "call"_a, "kernels"_a, "inputs"_a, "given"_a);
  module.def("compare", compare_call, "call"_a, "given"_a);
  module.def("check", check_call, "call"_a, "file"_a, "given"_a);
  module.def("show", show_call, "call"_a, "kernels"_a, "given"_a);
}

}  // namespace ulplab::python
