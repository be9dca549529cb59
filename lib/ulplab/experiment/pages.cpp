#include "ulplab/experiment/pages.h"

#include <sstream>

#include "ulplab/experiment/section.h"
#include "ulplab/experiment/sentences.h"
#include "ulplab/experiment/verdict_grid.h"
#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

using render::Paragraph;

constexpr size_t kMostCards = 6;
constexpr size_t kMostStandIns = 2;
constexpr size_t kMostUnfoldedHalves = 4;  // of a row of charts
constexpr size_t kLongestOpenNote = 450;   // characters
constexpr size_t kFewQuestions = 3;        // need no list of contents

// It stands for the caveats that start with the mark, which differ only in the instructions that they name.
constexpr std::string_view kMarkNote =
    "In the tables, * marks a result that uses an instruction whose exact bits are not published. The small "
    "print "
    "of each answer says what its figures assume.";

constexpr std::string_view kIndexLead =
    "These are the main findings. An error in ULP counts steps between neighbouring values of the dtype, and "
    "0.5 ULP is correct rounding. A fault is a wrong NaN, infinity or zero.";

// A claim is someone else's, so it is quoted, and its verdict comes first.
render::Link title_of(const Answered& question, const std::string& id = "") {
  if (!question.is_claim()) return {question.ask, id};
  struct Verdict {
    std::string_view name;
    render::Tone tone;
    const char* of_claim;
    const char* of_question;
  };
  constexpr std::array<Verdict, 3> kVerdicts = {
      {{"holds", render::Tone::good, "Claim holds", "Yes"},
       {"mixed", render::Tone::mixed, "Claim holds in part", "In part"},
       {"fails", render::Tone::bad, "Claim fails", "No"}}};
  const Verdict& verdict =
      kVerdicts.at(std::ranges::find(kVerdicts, question.verdict, &Verdict::name) - kVerdicts.begin());
  if (question.ask.ends_with('?'))
    return {question.ask, id, render::Badge{verdict.tone, verdict.of_question}};
  return {"“" + question.ask + "”", id, render::Badge{verdict.tone, verdict.of_claim}};
}

// The plot that says most of a question which names none.
std::string default_plot(const Answered& question) {
  const auto is_costed = [](const ResultRow* row) { return row->number("cycles") && row->number("max_ulp"); };
  if (question.results.size() < 2 || !std::ranges::all_of(question.judged, is_costed)) return "distance";
  return question.least == "cycles_per_iteration" ? "max_ulp against cycles_per_iteration"
                                                  : "max_ulp against cycles";
}

// The first plot if it is a single chart, or else the grid, or else the first chart.
std::variant<render::Grid, render::Picture> picture_of(const Answered& question,
                                                       const std::vector<Condition>& focus,
                                                       const std::string& id) {
  const bool has_plot = !question.plots.empty();
  render::Plot plot = plot_named(has_plot ? question.plots[0] : default_plot(question), question, focus);
  const bool whole = has_plot && plot.charts.size() == 1;
  if (auto grid = whole ? std::nullopt : verdict_grid(question, focus)) return std::move(*grid);
  plot.charts.resize(std::min<size_t>(plot.charts.size(), 1));
  for (render::Chart& chart : plot.charts) chart.wide = true;
  return render::Picture{std::move(plot), id + (whole && focus.empty() ? "-1.svg" : "-0.svg")};
}

// A long note shows its first sentences, and the rest is folded.
void add_report_note(render::Document& document, const std::string& note) {
  const size_t stop = note.size() > kLongestOpenNote ? note.rfind(". ", kLongestOpenNote) : std::string::npos;
  if (!note.empty())
    document.emplace_back(Paragraph{stop == std::string::npos ? note : note.substr(0, stop + 1)});
  if (stop != std::string::npos)
    document.emplace_back(render::Folded{"More about this report", {Paragraph{note.substr(stop + 2)}}});
}

// The question's scope, and the numbers of its caveats among the notes of the page, where each stands once.
std::string small_print(Words scope, const Answered& question, Words& notes) {
  std::set<ptrdiff_t> numbers;
  for (const std::string& caveat : question.caveats) {
    const std::string note = caveat.starts_with("* ") ? std::string(kMarkNote) : caveat;
    add_new(notes, note);
    numbers.insert(std::ranges::find(notes, note) - notes.begin() + 1);
  }
  const Words texts = mapped(numbers, [](ptrdiff_t number) { return std::to_string(number); });
  if (!texts.empty())
    scope.push_back(fmt::format("See note{} {}.", texts.size() == 1 ? "" : "s", joined_with_and(texts)));
  return join(scope, " ");
}

// Lays out one report.
class ReportView {
 public:
  explicit ReportView(const Json& report) : report_(report) {
    for (const Json& question : report.at("questions")) questions_.emplace_back(question);
    overview_ = overview_grid(questions_);
  }

  // Whether it names no finding, and its questions are so few, or so alike, that they need no stand-ins.
  bool reads_without_cards() const {
    const auto has_finding = [](const Json& question) { return question.contains("finding"); };
    return std::ranges::none_of(report_.at("questions"), has_finding) &&
           (questions_.size() <= kMostStandIns || overview_);
  }

  // Its findings. Where it names none, its first questions stand in.
  std::vector<RankedCard> cards(Words& notes) const {
    std::vector<RankedCard> cards;
    for (size_t i = 0; i < questions_.size(); ++i) {
      const Json finding = finding_of(i);
      if (finding.is_null()) continue;
      const int64_t rank = finding.at("rank").is_null() ? INT64_MAX : finding.at("rank").get<int64_t>();
      cards.push_back({{false, rank, cards.size()},
                       card(i, report::plain_text(finding.at("text")),
                            mapped(finding.at("focus").get<Words>(), parse_condition), notes)});
    }
    const size_t stand_ins = cards.empty() ? std::min(questions_.size(), kMostStandIns) : 0;
    for (size_t i = 0; i < stand_ins; ++i) cards.push_back({{true, 0, i}, card(i, "", {}, notes)});
    return cards;
  }

  // All but its title and its findings. Its questions are headings of this level.
  render::Document body(int level, Words& notes) const {
    render::Document document;
    add_report_note(document, report_.at("note"));
    if (overview_) {
      document.emplace_back(*overview_);
    } else if (questions_.size() > kFewQuestions) {
      render::Contents contents;
      for (size_t i = 0; i < questions_.size(); ++i)
        contents.links.push_back(title_of(questions_[i], id_of(i)));
      document.emplace_back(std::move(contents));
    }
    for (size_t i = 0; i < questions_.size(); ++i) add_question(document, i, level, notes);
    return document;
  }

 private:
  Json finding_of(size_t index) const { return report_.at("questions").at(index).value("finding", Json()); }

  std::string id_of(size_t index) const {
    return fmt::format("{}.{}", report_.at("experiment").get<std::string>(), index + 1);
  }

  // A finding that has no text is replaced by the plain answer, which is about the whole question.
  render::Card card(size_t index, const std::string& text, std::vector<Condition> focus, Words& notes) const {
    const Answered& question = questions_[index];
    if (text.empty()) focus.clear();
    Rows rows = those_meeting(question.deciding(), focus);
    if (question.is_claim()) rows.insert(rows.end(), question.baselines.begin(), question.baselines.end());
    return {text.empty() ? join(answer_sentences(question), " ") : text, title_of(question, id_of(index)),
            picture_of(question, focus, id_of(index)), small_print(scope_sentences(rows), question, notes)};
  }

  void add_question(render::Document& document, size_t index, int level, Words& notes) const {
    const Answered& question = questions_[index];
    const render::Link title = title_of(question, id_of(index));
    document.emplace_back(render::Heading{level, title.text, title.id, title.badge});
    if (const Json finding = finding_of(index); !finding.is_null() && !finding.at("text").is_null())
      document.emplace_back(Paragraph{finding.at("text"), Paragraph::Style::strong});
    document.emplace_back(Paragraph{join(answer_sentences(question), " ")});
    if (auto grid = overview_ ? std::nullopt : verdict_grid(question))
      document.emplace_back(std::move(*grid));
    if (!question.note.empty()) document.emplace_back(Paragraph{question.note});

    render::Folded details{"Details: " + count_text(question.results.size(), "result"), {}};
    if (const std::string rule = rule_text(question); !rule.empty())
      details.body.emplace_back(Paragraph{rule});
    details.body.emplace_back(results_table(question));
    size_t halves = 0;
    for (size_t i = 0; i < question.plots.size(); ++i) {
      render::Picture picture{plot_named(question.plots[i], question),
                              fmt::format("{}-{}.svg", title.id, i + 1)};
      for (const render::Chart& chart : picture.plot.charts) halves += chart.wide ? 2 : 1;
      (halves > kMostUnfoldedHalves ? details.body : document).emplace_back(std::move(picture));
    }
    if (halves > kMostUnfoldedHalves) details.summary += ", with plots";
    const std::string small = small_print(scope_sentences(question), question, notes);
    if (!small.empty()) document.emplace_back(Paragraph{small, Paragraph::Style::small});
    document.emplace_back(std::move(details));
  }

  const Json& report_;
  std::vector<Answered> questions_;
  std::optional<render::Grid> overview_;
};

void add_cards(render::Document& page, std::vector<RankedCard> cards, size_t most) {
  std::ranges::stable_sort(cards, {}, &RankedCard::order);
  cards.erase(cards.begin() + static_cast<ptrdiff_t>(std::min(cards.size(), most)), cards.end());
  page.emplace_back(render::Cards{mapped(cards, &RankedCard::card)});
}

void add_notes(render::Document& page, const Words& notes) {
  if (!notes.empty()) page.insert(page.end(), {render::Heading{2, "Notes"}, render::Notes{notes, true}});
}

// The question with its verdict, its answer a sentence to a line, and its grid.
std::string terminal_answer(const Answered& question) {
  const render::Link title = title_of(question);
  Words lines = mapped(answer_sentences(question), printable);
  if (const auto grid = verdict_grid(question)) {
    const render::Table table = table_of(*grid, [](const render::Grid::Cell& cell) { return cell.text; });
    std::istringstream text(render::render({table}, render::OutputFormat::text));
    for (std::string line; std::getline(text, line);) lines.push_back("  " + line);
  }
  for (const std::string& sentence : scope_sentences(question)) lines.push_back(printable(sentence));
  return fmt::format("  {}{}\n    {}\n", title.badge ? title.badge->text + ": " : "", printable(title.text),
                     join(lines, "\n    "));
}

}  // namespace

render::Document report_page(const Json& report) {
  const ReportView view(report);
  render::Document page = {render::Heading{1, report.at("title")}};
  Words notes;
  if (!view.reads_without_cards()) {
    add_cards(page, view.cards(notes), SIZE_MAX);
    page.emplace_back(render::Heading{2, "All questions"});
  }
  std::ranges::move(view.body(page.size() > 1 ? 3 : 2, notes), std::back_inserter(page));
  add_notes(page, notes);
  return page;
}

void IndexPage::add(const Json& report) {
  const ReportView view(report);
  Words notes = notes_;
  render::Document body = view.body(3, notes);
  std::vector<RankedCard> cards = view.cards(notes);
  const render::Link link{report.at("title"), report.at("experiment"), std::nullopt,
                          fmt::format("({})", count_text(report.at("questions").size(), "question"))};
  alone_ = contents_.links.empty() && view.reads_without_cards();
  std::ranges::move(cards, std::back_inserter(cards_));
  contents_.links.push_back(link);
  body_.emplace_back(render::Heading{2, link.text, link.id});
  std::ranges::move(body, std::back_inserter(body_));
  notes_ = std::move(notes);
}

render::Document IndexPage::document() const {
  render::Document page = {render::Heading{1, "ulplab reports"}};
  if (!alone_) {
    page.emplace_back(Paragraph{std::string(kIndexLead), Paragraph::Style::small});
    add_cards(page, cards_, kMostCards);
  }
  if (contents_.links.size() > 1) page.insert(page.end(), {render::Heading{2, "All reports"}, contents_});
  page.insert(page.end(), body_.begin(), body_.end());
  add_notes(page, notes_);
  return page;
}

std::string report_summary(const Json& reports, const report::Style& style) {
  Json answers = Json::array();
  render::Table table{"", {"experiment", "ask", "answer"}};
  std::string text;
  for (const Json& report : reports) {
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", printable(report.at("title").get<std::string>()));
    for (const Json& question : report.at("questions")) {
      const Words& cells =
          table.rows.emplace_back(Words{report.at("experiment"), question.at("ask"), question.at("answer")});
      answers.push_back({{"experiment", cells[0]},
                         {"ask", cells[1]},
                         {"answer", cells[2]},
                         {"verdict", question.at("verdict")}});
      text += terminal_answer(Answered(question));
    }
  }
  if (style.format == render::OutputFormat::json) return report::json_text(report::json_results(answers));
  return style.format == render::OutputFormat::text ? text : with_footer({table}, style);
}

}  // namespace ulplab::experiment
