#include "ulplab/report/explain_report.h"

#include "ulplab/lower/listing.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/diagnosis.h"

namespace ulplab::report {
namespace {

using Pick = Explained::Pick;

std::string plain_number(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

// One explanation, with the listing and the source that it refers to.
class View {
 public:
  explicit View(const Explained& explained)
      : explained_(explained),
        candidate_(explained.candidate),
        explanation_(explained.explanation),
        source_(candidate_.source ? *candidate_.source : written_out(candidate_)),
        lines_(listing_of(candidate_.lowered(), source_.inputs)) {
    for (const lower::Line& line : lines_) line_of_[line.step] = &line;
  }

  Json json() const {
    Json json = json_identity(candidate_);
    json.update({{"input", nullptr}, {"picked", name_of(explained_.pick)}});
    json.update(json_point(candidate_, explanation_.evaluation));
    json.update(json_diagnosis(explanation_, sites()));
    json.update(
        {{"assumed", candidate_.assumed()},
         {"at_bounds", explained_.at_bounds ? Json(name_of(explanation_.assumed_rounding)) : Json()}});
    json.update(json_cost(candidate_.cost()));
    json["instructions"] = mapped(lines_, [this](const lower::Line& line) { return line_json(line); });
    return json;
  }

  std::vector<Table> tables() const {
    Table steps{fmt::format("{}, at {}", heading(candidate_), inputs()),
                {numeric("line"), "result", "instruction", "type", "operands", "value", "bits",
                 numeric("cycles"), numeric("rounding"), numeric("effect"), "note", "source"}};
    int last = 0;
    for (const lower::Line& line : lines_) {
      const explain::TracedStep& traced = explanation_.steps[line.step];
      const int number = place(line.step).line;
      steps.rows.push_back(
          {std::to_string(number), line.result, line.instruction + (step(line).assumed ? "*" : ""), line.type,
           join(line.operands, ", "), value(line), bits(line), std::to_string(cycles(line)),
           signed_text(traced.rounding), signed_text(traced.effect), step_note(explanation_, line.step),
           std::exchange(last, number) == number ? "" : shortened_source(code(line.step))});
    }
    steps.notes.push_back(fmt::format("Total: {} cycles for a tile of {} elements (a model's estimate).",
                                      candidate_.cost()->cycles, candidate_.cost()->tile_elements));
    return {steps, summary()};
  }

  // One row for each instruction, and the result's figures again in each.
  void add_rows(Table& table) const {
    const Type dtype = candidate_.options.result_type();
    const auto& [input, got, verdict] = explanation_.evaluation;
    const auto add = [&, input = input, got = got, verdict = verdict](std::vector<std::string> own) {
      own.insert(own.begin(),
                 {candidate_.kernel.name(), dtype_name(candidate_), target_name(candidate_),
                  input_cell(candidate_, input), bits_text(dtype, got), bits_text(dtype, verdict.want),
                  fault_name(verdict), plain_number(explanation_.total), plain_number(explanation_.method),
                  plain_number(explanation_.rounding)});
      own.resize(table.columns.size());
      table.rows.push_back(std::move(own));
    };
    if (lines_.empty()) add({});
    for (const lower::Line& line : lines_) {
      const explain::TracedStep& traced = explanation_.steps[line.step];
      add({std::to_string(place(line.step).line), line.result, line.instruction, line.type,
           join(line.operands, ", "), value(line), bits(line), std::to_string(cycles(line)),
           plain_number(traced.rounding), plain_number(traced.effect),
           std::string(traced.mishap == explain::Mishap::none ? "" : name_of(traced.mishap)),
           std::string(loses(line) ? name_of(explanation_.loss->kind) : ""), step(line).assumed ? "*" : "",
           code(line.step)});
    }
  }

 private:
  const lower::Step& step(const lower::Line& line) const { return candidate_.lowered().steps[line.step]; }
  language::Place place(int step) const { return source_.places.at(candidate_.lowered().steps[step].origin); }
  bool loses(const lower::Line& line) const {
    return explanation_.loss && explanation_.loss->step == line.step;
  }
  int64_t cycles(const lower::Line& line) const {
    return cycles_in(candidate_.lowered(), step(line), *candidate_.options.target, candidate_.options.tile);
  }
  std::string value(const lower::Line& line) const {
    return step_value_text(step(line).type, explanation_.steps[line.step].bits);
  }

  std::string bits(const lower::Line& line) const {
    return step_bits_text(step(line).type, explanation_.steps[line.step].bits);
  }

  std::string code(int step) const { return site(step).source; }

  std::string inputs() const {
    std::vector<std::string> parts;
    for (size_t i = 0; i < source_.inputs.size(); ++i)
      parts.push_back(
          fmt::format("{} = {}", source_.inputs[i],
                      value_and_bits(candidate_.options.dtype, explanation_.evaluation.input.at(i))));
    return join(parts, ", ");
  }

  Site site(int step) const { return program_site(candidate_, source_, *line_of_.at(step)); }

  Sites sites() const {
    return [this](int step) { return site(step); };
  }

  Json line_json(const lower::Line& line) const {
    const explain::TracedStep& traced = explanation_.steps[line.step];
    Json json = site(line.step).json();
    json.update({{"type", line.type},
                 {"operands", line.operands},
                 {"value", value(line)},
                 {"bits", bits(line)},
                 {"cycles", cycles(line)},
                 {"rounding", traced.rounding},
                 {"effect", traced.effect},
                 {"event", traced.mishap == explain::Mishap::none ? Json() : Json(name_of(traced.mishap))},
                 {"assumed", step(line).assumed}});
    return json;
  }

  Table summary() const {
    const Type dtype = candidate_.options.result_type();
    const auto& [input, got, verdict] = explanation_.evaluation;
    Table table = render::card("", "figure", "value");
    if (explained_.pick != Pick::given) table.rows.push_back({"input", explained_.pick_text(inputs())});
    table.rows.push_back({"got", value_and_bits(dtype, got)});
    table.rows.push_back({"want", value_and_bits(dtype, verdict.want)});
    if (verdict.fault != score::Fault::none) table.rows.push_back({"fault", fault_name(verdict)});
    std::ranges::move(error_rows(explanation_), std::back_inserter(table.rows));
    if (explained_.at_bounds && !candidate_.assumed().empty())
      table.rows.push_back(
          {"at bounds", fmt::format("assumed instructions round {}, the worst way here (an estimate)",
                                    name_of(explanation_.assumed_rounding))});
    table.notes = diagnosis_notes(explanation_, sites());
    return table;
  }

  const Explained& explained_;
  const Candidate& candidate_;
  const explain::Explanation& explanation_;
  language::Source source_;
  std::vector<lower::Line> lines_;
  std::map<int, const lower::Line*> line_of_;
};

}  // namespace

std::string_view name_of(Pick pick) {
  return pick == Pick::given ? "given" : pick == Pick::worst ? "worst" : "fault";
}

std::string Explained::pick_text(const std::string& input) const {
  return fmt::format("{}: the {} of {} inputs", input,
                     pick == Pick::worst ? "largest ULP error" : "first fault", swept);
}

std::string report_explain(std::span<const Explained> all, const Style& style) {
  if (all.front().explanation.calls) return report_calls(all, style);
  Json results = Json::array();
  std::vector<Table> tables;
  Table flat{"",
             {"kernel",
              "dtype",
              "target",
              "input",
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
              numeric("cycles"),
              numeric("rounding"),
              numeric("effect"),
              "event",
              "loss",
              "assumed",
              "source"}};
  for (const Explained& explained : all) {
    const View view(explained);
    if (style.format == OutputFormat::json) {
      results.push_back(view.json());
    } else if (style.format == OutputFormat::csv) {
      view.add_rows(flat);
    } else {
      for (Table& table : view.tables()) tables.push_back(std::move(table));
    }
  }
  if (style.format == OutputFormat::json) return json_text(json_results(results));
  Words footnotes = {"Rounding is the error of one step, in ULP of its own type.",
                     "Effect is how far that error moves the result, in ULP of the result."};
  if (!all.front().candidate.source) footnotes.emplace_back("The line numbers are those of show --as ulp.");
  std::ranges::copy(caveats(mapped(all, &Explained::candidate)), std::back_inserter(footnotes));
  return with_footer(style.format == OutputFormat::csv ? std::vector{flat} : tables, style, footnotes);
}

}  // namespace ulplab::report
