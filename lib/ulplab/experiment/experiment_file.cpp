#include <algorithm>
#include <map>
#include <sstream>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/experiment/experiment.h"
#include "ulplab/experiment/finding.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/request/keys.h"

namespace ulplab::experiment {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{256} * 1024;
constexpr size_t kMostQuestions = 100;
constexpr size_t kMostPlots = 6;
constexpr size_t kMostGroupFields = 8;
constexpr int64_t kLastRank = 1000;

// Replaces each run of white space by one space.
std::string one_line(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return join(words, " ");
}

// Predicts the fields of a question's results, so that a mistake is found before any sweep.
class KnownFields {
 public:
  explicit KnownFields(const Question& question) {
    for (const report::Field& field : report::fields()) numeric_[std::string(field.name)] = field.is_number();
    for (const Question::Part& part : question.parts) {
      const Job& job = part.job;
      if (job.constraints && job.candidates.empty()) {
        for (const kernels::Parameter& parameter :
             find_named(kernels::built_ins(), split(job.kernel, ":")[0])->parameters)
          numeric_.emplace(parameter.name, parameter.kind == kernels::Parameter::Kind::integer);
      }
      for (const meter::Candidate& candidate : job.candidates) {
        for (const auto& [name, value] : candidate.kernel.parameters)
          numeric_.emplace(name, parse_integer(value).has_value());
      }
    }
    const auto need = [&](std::initializer_list<const char*> names, const char* what, auto gives) {
      if (std::ranges::any_of(question.parts, gives)) return;
      for (const char* name : names) lacking_[name] = what;
    };
    using Part = Question::Part;
    need({"ulp_ratio", "rel_ratio", "cycles_ratio"}, "against = \"KERNEL\"",
         [](const Part& part) { return part.baseline; });
    need({"standard"}, "standard = \"NAME\"",
         [](const Part& part) { return part.job.coverage.standard.has_value(); });
    need({"mismatches"}, "a dump and the kernel that the device ran",
         [](const Part& part) { return part.job.dump && part.job.dump->kernel; });
    need({"cycles", "cycles_per_element", "cycles_per_iteration", "cycles_mark", "buffer_bytes", "registers"},
         "a kernel that runs on a target", [](const Part& part) {
           return part.job.constraints ||
                  std::ranges::any_of(part.job.candidates, &meter::Candidate::is_simulated);
         });
    need({"x"}, "a kernel that is swept, not a search or a dump",
         [](const Part& part) { return part.job.coverage.profile; });
  }

  void check_given(const std::string& field) const {
    if (lacking_.contains(field)) fail("{} needs {}", field, lacking_.at(field));
  }

  void check(const std::string& field, bool as_number = false) const {
    if (!numeric_.contains(field)) throw Error(unknown_name("field", field, keys_of(numeric_)));
    check_given(field);
    if (as_number && !numeric_.at(field)) fail("{} is a word, and a number is needed here", printable(field));
  }

  void check(const Condition& condition) const {
    check(condition.field, condition.orders());
    if (numeric_.at(condition.field) && !condition.number)
      fail("{} is a number, and {} is none", condition.field, in_quotes(condition.value));
  }

 private:
  std::map<std::string, bool> numeric_;
  std::map<std::string, std::string> lacking_;
};

void check_plot(const std::string& plot, const KnownFields& known) {
  if (plot == "distance") return;
  if (const Words bars = split(plot, " by "); bars.size() == 2) {
    known.check(bars[0], true);
    return known.check(bars[1]);
  }
  const std::vector<std::string> axes = split(plot, " against ");
  if (axes.size() != 2)
    fail(
        "{} is no plot; write 'distance', 'Y against X' as in 'max_ulp against x' or 'bits against steps', "
        "or "
        "'Y by FIELD' as in 'cycles by function'",
        in_quotes(plot));
  known.check(axes[0], true);
  if (axes[1] != "x") return known.check(axes[1], true);
  if (axes[0] != "max_ulp") fail("only max_ulp can be plotted against x");
  known.check_given("x");
}

std::optional<Finding> read_finding(const request::Keys& keys, const Question& question,
                                    const KnownFields& known) {
  if (!keys.has("finding")) {
    for (const char* key : {"focus", "rank"}) {
      if (keys.has(key))
        fail_at(keys.place(key), fmt::format("{} needs finding = \"...\" in the same question", key));
    }
    return std::nullopt;
  }
  const std::string sentence = one_line(*keys.text("finding"));
  Finding finding = at_node(keys.place("finding"), [&] {
    Finding parsed{parse_finding(sentence)};
    for (const Finding::Piece& piece : parsed.pieces) {
      if (!piece.field.empty() && !is_question_figure(piece.field, question)) known.check(piece.field);
      for (const Condition& condition : piece.where) known.check(condition);
    }
    return parsed;
  });
  for (const std::string& text : keys.list("focus"))
    at_node(keys.place("focus", text),
            [&] { known.check(finding.focus.emplace_back(parse_condition(text))); });
  if (keys.has("rank")) finding.rank = as_integer(keys.place("rank"), "rank", 1, kLastRank);
  return finding;
}

void check_fields(const request::Keys& keys, const Question& question, const KnownFields& known) {
  for (const std::string& text : keys.list("want"))
    at_node(keys.place("want", text), [&] { known.check(parse_condition(text)); });
  if (keys.has("least")) at_node(keys.place("least"), [&] { known.check(question.least, true); });
  for (const char* key : {"per", "show"}) {
    for (const std::string& field : keys.list(key))
      at_node(keys.place(key, field), [&] { known.check(field); });
  }
  for (const std::string& plot : question.plots)
    at_node(keys.place("plot", plot), [&] { check_plot(plot, known); });
}

Question read_question(const request::Keys& keys, const fs::path& file, const WarningSink& warn) {
  Question question{one_line(keys.text("ask").value_or("")), one_line(keys.text("note").value_or(""))};
  if (question.ask.empty())
    fail_at(keys.place("ask"), "a question needs ask = \"...\": what is asked or claimed");
  for (const std::string& text : keys.list("want"))
    question.want.push_back(at_node(keys.place("want", text), [&] { return parse_condition(text); }));
  question.least = keys.text("least").value_or("");
  question.per =
      keys.has("per") ? keys.list("per") : std::vector<std::string>{"function", "dtype", "target", "range"};
  if (question.per.size() > kMostGroupFields)
    fail_at(keys.place("per"), fmt::format("per takes {} fields at most", kMostGroupFields));
  question.show = keys.list("show");
  for (const std::string& plot : keys.list("plot")) question.plots.push_back(one_line(plot));
  if (question.plots.size() > kMostPlots)
    fail_at(keys.place("plot"), fmt::format("a question has {} plots at most", kMostPlots));
  if (!keys.has("cases")) add_parts(keys, file, warn, question);
  for (const toml::table* table : keys.tables("cases"))
    add_parts(request::Keys(*table, request::kExperimentFile, {}, &keys), file, warn, question);
  // A search also gives the cheaper kernels that fail, so it makes no claim: its answer is the winner.
  for (const Question::Part& part : question.parts) {
    if (part.job.constraints && question.least.empty())
      question.least = part.job.constraints->coverage.budgets.empty() ? "max_ulp" : "cycles";
  }
  const auto has_values = [](const Question::Part& part) { return !part.job.coverage.values.empty(); };
  if (!keys.has("per") && std::ranges::any_of(question.parts, has_values))
    question.per.emplace_back("values");
  const auto has_row = [](const Question::Part& part) { return part.job.options.launch.row.has_value(); };
  if (!keys.has("per") && std::ranges::any_of(question.parts, has_row)) question.per.emplace_back("row");
  const KnownFields known(question);
  check_fields(keys, question, known);
  question.finding = read_finding(keys, question, known);
  if (keys.has("versus")) {
    if (question.least.empty())
      fail_at(keys.place("versus"), "versus is a figure for the field of least; give least too");
    question.versus = as_number(keys.place("versus"), "versus", 0, 1e12);
  }
  return question;
}

}  // namespace

Experiment read_experiment(const fs::path& path, const WarningSink& warn) {
  const toml::table table = parse_toml(read_text_file(path, "experiment file", kLargestFile), path.string());
  const request::Keys top(table, request::kExperimentFile, {"schema", "title", "note", "question"});
  Experiment experiment{printable(path.stem().string()), one_line(top.text("title").value_or("")),
                        one_line(top.text("note").value_or(""))};
  if (experiment.title.empty()) experiment.title = experiment.name;
  const std::vector<const toml::table*> questions = top.tables("question");
  if (questions.empty())
    fail("{}:1: the file asks nothing; add an entry that starts with [[question]]", printable(path.string()));
  if (questions.size() > kMostQuestions)
    fail_at(*questions[kMostQuestions],
            fmt::format("a file has {} questions at most; split it", kMostQuestions));
  for (const toml::table* question : questions) {
    const request::Keys keys(*question, request::kExperimentFile,
                             {"ask", "note", "want", "least", "per", "show", "plot", "cases", "finding",
                              "focus", "rank", "versus"},
                             &top);
    experiment.questions.push_back(read_question(keys, path, warn));
  }
  return experiment;
}

}  // namespace ulplab::experiment
