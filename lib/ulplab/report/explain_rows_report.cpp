// What explain prints for a row, of a program or of an operator.

#include "ulplab/lower/listing.h"
#include "ulplab/report/diagnosis.h"
#include "ulplab/report/explain_report.h"
#include "ulplab/report/rows_report.h"

namespace ulplab::report {
namespace {

class RowView {
 public:
  explicit RowView(const ExplainedRow& explained)
      : explained_(explained),
        candidate_(explained.candidate),
        row_(explained.explanation),
        at_element_(row_.explanation),
        at_cause_(at_element_) {
    at_cause_.steps = row_.at_cause;
    if (candidate_.subject->program() != nullptr) {
      source_ = candidate_.source ? *candidate_.source : written_out(candidate_);
      for (lower::Line& line : listing_of(candidate_.lowered(), source_->inputs))
        listing_[line.step] = std::move(line);
    }
    for (const explain::RowLine& line : row_.lines) names_[line.site] = fmt::format("v{}", names_.size() + 1);
    for (const auto& [step, line] : listing_) names_[step] = line.result;
  }

  Json json() const {
    Json json = json_identity(candidate_);
    json.update(
        {{"picked", name_of(explained_.pick)}, {"row", row_.place.row}, {"element", row_.place.element}});
    json.update(json_point(candidate_, row_.evaluation));
    json.update(json_diagnosis(at_cause_, sites()));
    if (!json["loss"].is_null()) json["loss"]["element"] = or_null(row_.cause_element);
    json.update({{"error_scale", or_null(row_.scale)},
                 {"not_followed", or_null(row_.gap)},
                 {"assumed", candidate_.assumed()},
                 {"at_bounds", explained_.at_bounds ? Json(name_of(row_.place.rounding)) : Json()}});
    json.update(json_cost(candidate_.cost()));
    json["instructions"] =
        mapped(row_.lines, [this](const explain::RowLine& line) { return line_json(line); });
    return json;
  }

  std::vector<Table> tables() const {
    Table steps{fmt::format("{}, at {}", heading(candidate_), place_text(row_.place)),
                {numeric("line"), "result", "instruction", "type", "operands", "value", "exact",
                 numeric("cycles"), numeric("rounding"), numeric("effect"), "note", "source"}};
    int last = 0;
    for (const explain::RowLine& line : row_.lines) {
      const Site at = site(line.step);
      const explain::TracedStep& traced = at_element_.steps[line.step];
      steps.rows.push_back(
          {std::to_string(at.line), at.result, at.instruction + (step(line).assumed ? "*" : ""), type(line),
           join(operands(line), ", "), step_value_text(step(line).type, traced.bits), exact(line, 9),
           std::to_string(line.cycles), signed_text(traced.rounding), signed_text(line.effect), note(line),
           std::exchange(last, at.line) == at.line ? "" : shortened_source(at.source)});
    }
    if (!row_.lines.empty()) return {steps, summary()};
    Table alone = summary();
    alone.title = steps.title;
    return {alone};
  }

  Words footnotes() const {
    if (row_.lines.empty()) return {};
    Words notes = {"Exact is the value that a step would have if no step rounded.",
                   "Rounding is the error of one step, in ULP of its own type.",
                   "Effect is how far that step's errors in the whole row move the result.",
                   "Cycles are a model's estimate."};
    if (source_ && !candidate_.source) notes.emplace_back("The line numbers are those of show --as ulp.");
    if (std::ranges::any_of(row_.lines, [this](const explain::RowLine& line) { return is_inferred(line); }))
      notes.emplace_back(
          "Scalar steps cannot be seen, so they are inferred. They give the operator's own scalars, bit for "
          "bit, in this row and three others.");
    return notes;
  }

 private:
  const lower::Step& step(const explain::RowLine& line) const { return at_element_.program.steps[line.step]; }
  bool is_inferred(const explain::RowLine& line) const { return !source_ && row_.sites[line.site].inferred; }
  std::string type(const explain::RowLine& line) const {
    return source_ ? listing_.at(line.step).type : std::string(name_of(step(line).type));
  }

  std::string exact(const explain::RowLine& line, int digits) const {
    if (!is_float(step(line).type)) return step_value_text(step(line).type, static_cast<Bits>(line.ideal));
    return std::isnan(line.ideal) ? "nan" : fmt::format("{:.{}g}", line.ideal, digits);
  }

  std::vector<std::string> operands(const explain::RowLine& line) const {
    if (source_) return listing_.at(line.step).operands;
    std::vector<std::string> names;
    for (const int operand : line.operands) {
      const lower::Step& it = at_element_.program.steps[operand];
      const int from = row_.nodes[operand].site;
      const std::string name = from >= 0 ? names_.at(from)
                               : it.op == ir::Op::input
                                   ? std::string(1, "xyzw"[it.immediate])
                                   : step_value_text(it.type, at_element_.steps[operand].bits);
      if (names.empty() || names.back() != name || line.operands.size() == 2) names.push_back(name);
    }
    return names;
  }

  std::string note(const explain::RowLine& line) const {
    const std::optional<explain::Loss>& loss = at_element_.loss;
    if (loss && row_.nodes[loss->step].site == line.site) return step_note(at_element_, loss->step);
    std::string own = step_note(at_element_, line.step);
    if (own.empty() && line.event != explain::Mishap::none)
      return fmt::format("{} elsewhere", name_of(line.event));
    return own;
  }

  Site site(int index) const {
    const int at = row_.nodes[index].site;
    if (source_) return program_site(candidate_, *source_, listing_.at(at));
    const score::RowSite& call = row_.sites.at(at);
    return {names_.at(at), call.name, call.line, 0, fmt::format("{}:{}", call.file, call.line), call.source};
  }

  Sites sites() const {
    return [this](int index) { return site(index); };
  }

  Json line_json(const explain::RowLine& line) const {
    const explain::TracedStep& traced = at_element_.steps[line.step];
    Json json = site(line.step).json();
    json.update({{"type", type(line)},
                 {"operands", operands(line)},
                 {"value", step_value_text(step(line).type, traced.bits)},
                 {"bits", step_bits_text(step(line).type, traced.bits)},
                 {"exact", exact(line, 17)},
                 {"cycles", line.cycles},
                 {"rounding", traced.rounding},
                 {"effect", line.effect},
                 {"event", line.event == explain::Mishap::none ? Json() : Json(name_of(line.event))},
                 {"assumed", step(line).assumed},
                 {"inferred", is_inferred(line)}});
    if (!source_) json["file"] = row_.sites[line.site].file;
    return json;
  }

  Table summary() const {
    const Type dtype = candidate_.options.result_type();
    const auto& [input, got, verdict] = row_.evaluation;
    Table table = render::card("", "figure", "value");
    if (explained_.pick != Explained::Pick::given)
      table.rows.push_back({"picked", explained_.pick == Explained::Pick::worst
                                          ? "the largest error in the rows that were swept"
                                          : "the first fault in the rows that were swept"});
    if (!candidate_.rows->one_output) table.rows.push_back({"input", input_and_bits(candidate_, input)});
    table.rows.push_back({"got", value_and_bits(dtype, got)});
    table.rows.push_back({"want", value_and_bits(dtype, verdict.want)});
    if (verdict.fault != score::Fault::none) table.rows.push_back({"fault", fault_name(verdict)});
    if (explained_.at_bounds && !candidate_.assumed().empty())
      table.rows.push_back({"at bounds", fmt::format("assumed instructions round {} (an estimate)",
                                                     name_of(row_.place.rounding))});
    if (!row_.gap.empty()) {
      table.notes = {fmt::format("No cause is named, because {}.", row_.gap)};
      return table;
    }
    std::ranges::move(error_rows(at_element_), std::back_inserter(table.rows));
    if (row_.scale && !candidate_.rows->one_output)
      table.rows.push_back(
          {"ULP", fmt::format("that of the row's largest exact output, {:.6g}", *row_.scale)});
    table.notes = diagnosis_notes(at_cause_, sites());
    if (at_element_.loss && row_.cause_element)
      table.notes.insert(table.notes.begin() + 1,
                         fmt::format("That is at element {}, and it happens at {} of the row.",
                                     *row_.cause_element, count_text(row_.cause_count, "element")));
    if (row_.lacks_eps) table.notes.emplace_back("It gives what the function would with an eps of 0.");
    return table;
  }

  const ExplainedRow& explained_;
  const Candidate& candidate_;
  const explain::RowExplanation& row_;
  const explain::Explanation& at_element_;
  explain::Explanation at_cause_;
  std::optional<language::Source> source_;  // of a program
  std::map<int, lower::Line> listing_;
  std::map<int, std::string> names_;  // by site
};

// One row for each instruction, and the result's figures again in each.
Table flat_rows_table(std::span<const ExplainedRow> all) {
  Table table{"",
              {"kernel",
               "dtype",
               "target",
               "row",
               numeric("element"),
               "got",
               "want",
               "fault",
               numeric("total_error"),
               numeric("method_error"),
               numeric("rounding_error"),
               numeric("line"),
               "result",
               "instruction",
               "type",
               "operands",
               numeric("value"),
               "bits",
               numeric("exact"),
               numeric("cycles"),
               numeric("rounding"),
               numeric("effect"),
               "event",
               "loss",
               "source"}};
  const auto cell = [](const Json& value) {
    return value.is_number_float() && std::isnan(value.get<double>()) ? "" : plain_text(value, ", ");
  };
  for (const ExplainedRow& explained : all) {
    const Json json = RowView(explained).json();
    const Candidate& candidate = explained.candidate;
    for (Json line : json["instructions"].empty() ? Json::array({Json::object()}) : json["instructions"]) {
      std::vector<std::string>& row = table.rows.emplace_back(
          std::vector{candidate.kernel.name(), dtype_name(candidate), target_name(candidate)});
      for (const char* key : {"/row", "/element", "/got", "/want", "/fault", "/error/total", "/error/method",
                              "/error/rounding"})
        row.push_back(cell(json_at(json, key)));
      if (json_at(json, "/loss/result") == line["result"]) line["loss"] = json_at(json, "/loss/kind");
      for (const char* key : {"line", "result", "instruction", "type", "operands", "value", "bits", "exact",
                              "cycles", "rounding", "effect", "event", "loss", "source"})
        row.push_back(cell(line[key]));
    }
  }
  return table;
}

}  // namespace

std::string report_explain(std::span<const ExplainedRow> all, const Style& style) {
  if (style.format == OutputFormat::csv) return with_footer({flat_rows_table(all)}, style);
  if (style.format == OutputFormat::json)
    return json_text(json_results(mapped(all, [](const ExplainedRow& one) { return RowView(one).json(); })));
  std::vector<Table> tables;
  Words footnotes;
  for (const ExplainedRow& explained : all) {
    const RowView view(explained);
    std::ranges::move(view.tables(), std::back_inserter(tables));
    std::ranges::move(view.footnotes(), std::back_inserter(footnotes));
  }
  std::ranges::move(caveats(mapped(all, &ExplainedRow::candidate)), std::back_inserter(footnotes));
  return with_footer(tables, style, footnotes);
}

}  // namespace ulplab::report
