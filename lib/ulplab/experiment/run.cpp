#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/version.h"
#include "ulplab/experiment/finding.h"
#include "ulplab/experiment/sentences.h"
#include "ulplab/experiment/words.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/json.h"
#include "ulplab/request/prepare.h"

namespace ulplab::experiment {
namespace {

// A sweep's maximum is within this many ULP of the true one. Above 1 ULP, the tolerance is relative.
constexpr double kPeakTolerance = 2e-6;

Json ratio(const ResultRow& row, const ResultRow& baseline, std::string_view field) {
  const auto above = row.number(field);
  const auto below = baseline.number(field);
  if (!above || !below || (*below == 0 && *above != 0)) return nullptr;
  return *above == *below ? 1 : *above / *below;
}

// Whether the maximum is so near the limit that a second sweep, with the budget, must decide.
bool too_close_to_call(const ResultRow& row, const Condition& condition) {
  const auto budget = condition.budget();
  if (!budget || !row.number(condition.field)) return false;
  const double error = *row.number(condition.field);
  const double ulps = std::max(row.number("max_ulp").value_or(0), kPeakTolerance);
  return error * (1 + kPeakTolerance * std::max(1.0, 1 / ulps)) >= budget->limit && error > 0;
}

std::string finding_note(const Json& found) {
  const std::string kind = found.at("warning") == true
                               ? "Warning"
                               : fmt::format("Mistake ({})", found.at("class").get<std::string>());
  return fmt::format("{}: {}:{}: {}.", kind, found.at("file").get<std::string>(), found.at("line").dump(),
                     found.at("message").get<std::string>());
}

class Asker {
 public:
  Asker(const Question& question, JobRunner& runner, const score::Execution& execution)
      : question_(question), runner_(runner), execution_(execution) {
    for (const Question::Part& part : question.parts) {
      first_rows_.push_back(rows_.size());
      for (const Json& row : run(part, part.job)) add(part, row);
    }
  }

  Json json() const {
    Rows judged;
    std::set<const ResultRow*> meeting;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (results_[i]["baseline"] == false) judged.push_back(&rows_[i]);
      if (results_[i]["meets"] == true) meeting.insert(&rows_[i]);
    }
    const std::vector<Group> groups = judge(question_, judged, meeting);
    const auto met = std::ranges::count_if(groups, &Group::met);
    const std::string verdict = groups.empty() || !question_.least.empty() ? ""
                                : met == std::ssize(groups)                ? "holds"
                                : met == 0                                 ? "fails"
                                                                           : "mixed";
    Json json = {{"ask", question_.ask},
                 {"answer", ""},
                 {"verdict", report::or_null(verdict)},
                 {"note", question_.note},
                 {"want", mapped(question_.want, &Condition::text)},
                 {"least", report::or_null(question_.least)},
                 {"per", question_.per},
                 {"show", question_.show},
                 {"plot", question_.plots},
                 {"caveats", notes()},
                 {"groups", Json::array()},
                 {"results", results_}};
    for (const Group& group : groups)
      json["groups"].push_back(
          {{"met", group.met}, {"answer", group.text}, {"result", group.row - rows_.data()}});
    if (!question_.left_out.empty()) json["left_out"] = question_.left_out;
    if (question_.versus) json["versus"] = *question_.versus;

    const Answered answered(json);
    json["answer"] = trim(join(answer_sentences(answered), " ") + " " + join(scope_sentences(answered), " "));
    if (const auto& finding = question_.finding)
      json["finding"] = {{"text", report::or_null(finding_text(*finding, answered))},
                         {"focus", mapped(finding->focus, &Condition::text)},
                         {"rank", report::or_null(finding->rank)}};
    return json;
  }

 private:
  Json run(const Question::Part& part, const Job& job) {
    try {
      return runner_.run(job, execution_);
    } catch (const Error& error) {
      fail("{}: {}", part.place, error.what());
    }
  }

  bool meets(const Question::Part& part, const Json& json, const ResultRow& row) {
    const std::vector<Condition>& want = question_.want;
    if (row.number("inputs") == 0) return false;
    if (!std::ranges::all_of(want, [&](const Condition& condition) { return condition.holds_for(row); }))
      return false;
    if (part.job.constraints) return !json.value("over_budget", false);
    Job exact = part.job;
    exact.coverage.profile = false;
    for (const Condition& condition : want) {
      if (too_close_to_call(row, condition)) exact.coverage.budgets.push_back(*condition.budget());
    }
    if (exact.coverage.budgets.empty()) return true;
    exact.key = key_of(exact);
    return run(part, exact).at(0).at("over_budget") == false;
  }

  void add(const Question::Part& part, Json json) {
    if (!part.job.allow.empty()) json["allow"] = part.job.allow;
    ResultRow row = report::row_of(json);
    if (part.against) {
      const ResultRow& baseline = rows_.at(first_rows_.at(*part.against));
      json["ulp_ratio"] = ratio(row, baseline, "max_ulp");
      json["rel_ratio"] = ratio(row, baseline, "max_rel");
      json["cycles_ratio"] = ratio(row, baseline, "cycles_per_element");
      row = report::row_of(json);
    }
    json["baseline"] = part.baseline;
    json["meets"] = part.baseline ? Json() : Json(meets(part, json, row));
    for (const char* unused : {"schema", "over_budget", "monotonic", "special_values"}) json.erase(unused);

    const Job& job = part.job;
    for (const meter::Candidate& candidate :
         job.constraints ? request::prepare(row.text("kernel"), job.options) : job.candidates) {
      meter::Result& outline =
          outlines_.emplace_back(meter::Result{candidate, job.coverage, !row.sampled(), {}});
      if (row.at_bounds) outline.at_bounds.emplace();
    }
    results_.push_back(std::move(json));
    rows_.push_back(std::move(row));
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> lines = report::caveats(outlines_, true);
    for (const meter::Result& outline : outlines_) {
      for (const std::string& warning : outline.candidate.warnings)
        add_new(lines, fmt::format("Warning: {}.", warning));
    }
    for (const Json& result : results_) {
      for (const Json& found : result.value(Json::json_pointer("/operator/findings"), Json::array()))
        add_new(lines, finding_note(found));
    }
    for (const std::string& reason : question_.left_out)
      lines.push_back(fmt::format("Left out: {}.", reason));
    return lines;
  }

  const Question& question_;
  JobRunner& runner_;
  const score::Execution& execution_;
  Json results_ = Json::array();
  std::vector<ResultRow> rows_;
  std::vector<size_t> first_rows_;       // of each part
  std::vector<meter::Result> outlines_;  // with no figures, for the caveats
};

}  // namespace

Json run_experiment(const Experiment& experiment, JobRunner& runner, const score::Execution& execution) {
  Json json = report::json_document();
  json.update({{"ulplab", version()},
               {"experiment", experiment.name},
               {"title", experiment.title},
               {"note", experiment.note}});
  for (const Question& question : experiment.questions)
    json["questions"].push_back(Asker(question, runner, execution).json());
  return json;
}

}  // namespace ulplab::experiment
