#include "ulplab/report/diagnosis.h"

#include "ulplab/explain/exact_machine.h"
#include "ulplab/number/value_text.h"

namespace ulplab::report {
namespace {

using explain::Change;
using explain::Explanation;
using explain::Loss;

Type result_type(const Explanation& explanation) {
  return explanation.program.steps[explanation.program.result].type;
}

// A reinterpretation is not listed, so a change to one goes by the name of the step that is blamed.
int listed_step(const Explanation& explanation, const Loss& loss, const Change& change) {
  if (change.kind == Change::Kind::table)
    return explain::seed_at(explanation.program, change.step).value().listed;
  return explanation.program.steps[change.step].op == ir::Op::bitcast ? loss.step : change.step;
}

// Of steps and tables that are made exact, it gives only the name, since those are listed together.
std::string change_text(const Explanation& explanation, const Loss& loss, const Change& change,
                        const Sites& sites) {
  std::string name = sites(listed_step(explanation, loss, change)).result;
  const lower::Step& step = explanation.program.steps[change.step];
  switch (change.kind) {
    case Change::Kind::exact:
    case Change::Kind::table: return name;
    case Change::Kind::constant:
      return fmt::format("{} as the constant of {}", constant_text(step.operand_type, change.value), name);
    case Change::Kind::result:
      return fmt::format("{} as the result of {}", constant_text(step.type, change.value), name);
    case Change::Kind::unclamped: return fmt::format("the other operand as the result of {}", name);
    case Change::Kind::unwrapped: return fmt::format("room for any exponent in {}", name);
    case Change::Kind::unmasked: return fmt::format("room for any exponent in place of the mask of {}", name);
    case Change::Kind::normalised: return fmt::format("the true exponent in {}", name);
    case Change::Kind::whole: break;
  }
  return fmt::format("a true rounding to an integer in {}", name);
}

// "v1 and v3 exact"
std::string changes_text(const Explanation& explanation, const Loss& loss, const Sites& sites) {
  constexpr size_t kMostNamed = 4;
  const std::vector<Change>& changes = loss.experiment->changes;
  std::vector<Change> in_order = changes;
  std::ranges::stable_sort(in_order, {}, &Change::step);
  std::vector<std::string> exact;
  std::vector<std::string> tables;
  std::vector<std::string> parts;
  for (const Change& change : in_order) {
    std::vector<std::string>& list = change.kind == Change::Kind::exact   ? exact
                                     : change.kind == Change::Kind::table ? tables
                                                                          : parts;
    const std::string text = change_text(explanation, loss, change, sites);
    if (list.empty() || list.back() != text) list.push_back(text);
  }
  const auto listed = [](std::vector<std::string> items, std::string_view others) {
    if (items.size() > kMostNamed)
      items = {items[0], items[1], fmt::format("{} other {}", items.size() - 2, others)};
    const std::string last = items.back();
    items.pop_back();
    return items.empty() ? last : fmt::format("{} and {}", join(items, ", "), last);
  };
  std::vector<std::string> all;
  if (!parts.empty()) all.push_back(listed(parts, "changes"));
  if (!tables.empty()) all.push_back("the exact function in place of " + listed(tables, "estimates"));
  if (!exact.empty()) all.push_back(listed(exact, "steps") + " in exact arithmetic");
  return join(all, ", and ");
}

std::string experiment_text(const Explanation& explanation, const Loss& loss, const Sites& sites) {
  const explain::Experiment& it = *loss.experiment;
  const std::string got = step_value_text(result_type(explanation), it.output.got);
  std::string text = fmt::format("With {}, ", changes_text(explanation, loss, sites));
  if (it.output.fault != score::Fault::none) {
    text += fmt::format("the output would be {}, which is still a fault.", got);
  } else {
    text += it.output.ulp < 0 ? fmt::format("the output would be {}, which is right.", got)
                              : fmt::format("the error would be {} ULP.", ulp_text(it.output.ulp));
  }
  std::vector<std::string> nearby;
  if (it.before.max_ulp >= 0 && it.after.max_ulp >= 0)
    nearby.push_back(fmt::format("the largest error would go from {} to {} ULP", ulp_text(it.before.max_ulp),
                                 ulp_text(it.after.max_ulp)));
  if (it.before.faults + it.after.faults > 0) {
    nearby.push_back(
        it.before.faults == it.after.faults
            ? fmt::format("the faults would stay at {}", it.before.faults)
            : fmt::format("the faults would go from {} to {}", it.before.faults, it.after.faults));
  } else if (!explanation.loss && it.neighbours > 0) {
    nearby.push_back(
        fmt::format("the misrounded outputs from {} to {}", it.before.misrounded, it.after.misrounded));
  }
  return nearby.empty()
             ? text
             : fmt::format("{} Over the {} nearest inputs, {}.", text, it.neighbours, join(nearby, ", and "));
}

Json json_tally(const explain::Tally& tally) {
  return {{"max_ulp", json_error(tally.max_ulp)}, {"faults", tally.faults}, {"misrounded", tally.misrounded}};
}

Json json_experiment(const Explanation& explanation, const Loss& loss, const Sites& sites) {
  if (!loss.experiment) return nullptr;
  const explain::Experiment& it = *loss.experiment;
  const auto json_change = [&](const Change& change) {
    const Site site = sites(listed_step(explanation, loss, change));
    const bool has_value = change.kind == Change::Kind::constant || change.kind == Change::Kind::result;
    return Json{{"change", name_of(change.kind)},
                {"result", site.result},
                {"line", site.line},
                {"value", has_value ? Json(fmt::format("{}", change.value)) : Json()}};
  };
  return {{"changes", mapped(it.changes, json_change)},
          {"got", bits_text(result_type(explanation), it.output.got)},
          {"ulp", json_error(it.output.ulp)},
          {"fault", it.output.fault == score::Fault::none ? Json() : Json(name_of(it.output.fault))},
          {"confirms", it.confirms},
          {"neighbours", it.neighbours == 0 ? Json()
                                            : Json{{"inputs", it.neighbours},
                                                   {"before", json_tally(it.before)},
                                                   {"after", json_tally(it.after)}}},
          {"message", experiment_text(explanation, loss, sites)}};
}

Json json_loss(const Explanation& explanation, const std::optional<Loss>& loss, const Sites& sites) {
  if (!loss) return nullptr;
  const LossText text = loss_text(explanation, *loss, sites);
  Json json = {{"kind", name_of(loss->kind)}};
  json.update(sites(loss->step).json());
  json.update({{"after", loss->after < 0 ? Json() : sites(loss->after).json()},
               {"message", text.advice.empty() ? text.what : text.what + " " + text.advice},
               {"share", loss->share},
               {"experiment", json_experiment(explanation, *loss, sites)}});
  return json;
}

// Whether the method, and not a table or a literal in it, adds more than any step.
bool method_leads(const Explanation& explanation) {
  if (!explanation.largest) return explanation.method != 0;
  const double own = explanation.largest->cause.kind == Change::Kind::exact ? 0 : explanation.largest->share;
  return std::abs(explanation.method - own) > std::abs(explanation.largest->share);
}

std::string no_loss_text(const Explanation& explanation) {
  const score::Verdict& verdict = explanation.evaluation.verdict;
  if (!explain::is_lost(explanation)) {
    if (verdict.distance == 0) return "No step loses the result: it is correctly rounded.";
    return fmt::format(
        "No step loses the result: it is within {} ULP, though not correctly rounded.{}",
        explain::kOrdinaryError,
        method_leads(explanation) ? " The method adds more to the error than any one step." : "");
  }
  if (format_of(result_type(explanation)).is_nan(verdict.want))
    return "No single step loses the result: the function has no value here, and no step gives NaN. Guard "
           "this input with select.";
  if (verdict.fault == score::Fault::zero_sign)
    return "No single step loses the result: the formula gives a zero of the other sign at this input.";
  const Bits ideal = round_to(format_of(result_type(explanation)), explanation.method_result);
  if (ideal == verdict.want || std::abs(explanation.method) <= std::max(1.0, std::abs(explanation.rounding)))
    return "No single step loses the result: ordinary roundings add up.";
  return "No single step loses the result: the method is off at this input, even in exact arithmetic.";
}

}  // namespace

Json Site::json() const {
  return {{"result", result},
          {"instruction", instruction},
          {"line", line},
          {"column", column > 0 ? Json(column) : Json()},
          {"source", source}};
}

Site program_site(const Candidate& candidate, const language::Source& source, const lower::Line& line) {
  constexpr size_t kLongest = 200;
  const language::Place where = source.places.at(candidate.lowered().steps[line.step].origin);
  const std::string_view start = trim(source.lines->at(where.line - 1)).substr(0, kLongest + 1);
  return {line.result,
          line.instruction,
          where.line,
          where.column,
          candidate.source ? source.where(where) : fmt::format("Line {}", where.line),
          shortened_source(trim(start.substr(0, start.find('#'))), kLongest)};
}

std::string shortened_source(std::string_view text, size_t longest) {
  return text.size() <= longest ? std::string(text) : fmt::format("{}...", text.substr(0, longest - 3));
}

Json json_diagnosis(const Explanation& explanation, const Sites& sites) {
  if (explanation.steps.empty())
    return {{"error", nullptr}, {"method_result", nullptr}, {"loss", nullptr}, {"largest", nullptr}};
  return {
      {"error",
       {{"total", explanation.total}, {"method", explanation.method}, {"rounding", explanation.rounding}}},
      {"method_result", fmt::format("{}", explanation.method_result)},
      {"loss", json_loss(explanation, explanation.loss, sites)},
      {"largest", json_loss(explanation, explanation.largest, sites)}};
}

std::vector<std::vector<std::string>> error_rows(const Explanation& explanation) {
  const auto in_ulp = [](double ulps) {
    return std::isnan(ulps) ? "no value in ULP" : signed_text(ulps) + " ULP";
  };
  return {{"total error", in_ulp(explanation.total)},
          {"method error", fmt::format("{} (in exact arithmetic the program gives {:.12g})",
                                       in_ulp(explanation.method), explanation.method_result)},
          {"rounding error", in_ulp(explanation.rounding)}};
}

std::vector<std::string> diagnosis_notes(const Explanation& explanation, const Sites& sites) {
  std::vector<std::string> notes;
  if (!explanation.loss) notes.push_back(no_loss_text(explanation));
  const std::optional<Loss>& loss = explanation.loss ? explanation.loss : explanation.largest;
  if (!loss) return notes;
  const Site site = sites(loss->step);
  const LossText text = loss_text(explanation, *loss, sites);
  notes.push_back(explanation.loss ? fmt::format("The result is lost at {}, by {}", site.name(), text.what)
                                   : fmt::format("The step that adds the most is {}, with {} ULP, by {}",
                                                 site.name(), signed_text(loss->share), text.what));
  notes.push_back(fmt::format("{}: {}", site.place, site.source));
  if (!explanation.loss && explanation.evaluation.verdict.distance == 0) return notes;
  if (loss->experiment) notes.push_back(experiment_text(explanation, *loss, sites));
  if (!text.advice.empty()) notes.push_back(text.advice);
  return notes;
}

std::string step_note(const Explanation& explanation, int step) {
  const explain::TracedStep& traced = explanation.steps[step];
  if (explanation.loss && explanation.loss->step == step)
    return fmt::format("LOST: {}", name_of(explanation.loss->kind));
  if (traced.mishap != explain::Mishap::none) return std::string(name_of(traced.mishap));
  return explanation.program.steps[step].table ? "table" : traced.rounds_to_integer ? "to integer" : "";
}

std::string step_value_text(Type type, Bits bits) {
  if (type == Type::mask) return bits != 0 ? "true" : "false";
  return is_float(type) ? value_text(format_of(type), bits) : fmt::format("{:.0f}", ir::value_of(type, bits));
}

std::string step_bits_text(Type type, Bits bits) {
  return type == Type::mask ? fmt::format("0x{}", bits % 2) : bits_text(type, bits);
}

std::string constant_text(Type type, double value) {
  if (type == Type::mask) return value != 0 ? "true" : "false";
  if (!is_float(type))
    return std::abs(value) < 65536 ? fmt::format("{:.0f}", value)
                                   : bits_text(type, ir::wrap_to(type, static_cast<int64_t>(value)));
  const Bits bits = round_to(format_of(type), value);
  return std::isnan(value) || ir::value_of(type, bits) == value ? step_value_text(type, bits)
                                                                : fmt::format("{:.12g}", value);
}

std::string signed_text(double ulps) {
  if (std::isnan(ulps)) return "-";
  return ulps == 0 ? "0" : (ulps < 0 ? "-" : "+") + ulp_text(std::abs(ulps));
}

}  // namespace ulplab::report
