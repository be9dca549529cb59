#include "ulplab/experiment/sentences.h"

#include "ulplab/experiment/group_namer.h"
#include "ulplab/experiment/phrases.h"
#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

// With more different winners than this, the answer gives their span, and the grid has the rest.
constexpr size_t kMostWinners = 3;

std::string spaced(Words parts) {
  std::erase(parts, "");
  return join(parts, " ");
}

// Gathers the sentences of one answer.
class Wording {
 public:
  explicit Wording(const Answered& question) : question_(question), namer_(question) {
    for (const Group& group : question.groups) (group.met ? met_ : unmet_).push_back(group.row);
    if (question.is_claim()) {
      verdict();
    } else if (!question.least.empty()) {
      least();
    } else {
      say("there " + std::string(question.judged.size() == 1 ? "is " : "are ") +
          count_text(question.judged.size(), "result"));
      figures(question.judged, question.show.empty() ? Words{"max_ulp", "cycles"} : question.show);
    }
  }

  const Words& sentences() const { return sentences_; }

 private:
  void say(const std::string& clause) {
    if (!clause.empty()) sentences_.push_back(as_sentence(clause));
  }

  // "in 2 of those 6 cases,", or nothing if it is all.
  std::string share(const Rows& some, const Rows& all) const {
    const bool are_cases = !question_.least.empty() || question_.groups.size() == question_.judged.size();
    return some.size() == all.size() ? ""
                                     : fmt::format("in {} of those {} {},", some.size(), all.size(),
                                                   are_cases ? "cases" : "results");
  }

  // Says the faults, mistakes and skipped inputs, since an error without them would mislead.
  void flaws(const Rows& rows, const Words& said) {
    for (const char* field : {"faults", "undecided", "mistakes"}) {
      const Rows flawed = those_of(rows, [&](const ResultRow* row) { return row->number(field) > 0; });
      const bool matters = field == std::string("mistakes") || std::ranges::any_of(said, is_error);
      if (!flawed.empty() && matters && !has_item(said, field))
        say(spaced({share(flawed, rows), clause_of(question_, flawed, field)}));
    }
    const Rows empty = those_of(rows, [](const ResultRow* row) { return row->number("inputs") == 0; });
    if (!empty.empty()) say(spaced({share(empty, rows), "every input is skipped"}));
  }

  void figures(const Rows& rows, const Words& fields) {
    for (const std::string& field : fields) say(clause_of(question_, rows, field));
    flaws(rows, fields);
  }

  // An answer about one group has room for the fields of `show` too.
  void extras(const Rows& rows, Words said) {
    said.emplace_back("faults");
    for (const std::string& field : question_.groups.size() == 1 ? question_.show : Words()) {
      if (!has_item(said, field)) say(clause_of(question_, rows, field));
    }
  }

  // Why these rows are not what is wanted: the figures that break each condition, and no others.
  void objections(const Rows& rows, const std::string& lead) {
    const size_t before = sentences_.size();
    const auto breaking = [&](const Condition& condition) {
      return those_of(rows, [&](const ResultRow* row) { return breaks(*row, condition); });
    };
    std::vector<Condition> want = question_.want;
    std::ranges::stable_sort(want, std::greater(),
                             [&](const Condition& one) { return breaking(one).size(); });
    for (const Condition& condition : want) {
      const Rows against = breaking(condition);
      if (against.empty()) continue;
      std::string clause = clause_of(question_, against, condition.field);
      if (clause.empty()) {
        clause = "there is no figure for " + report::heading_of(condition.field);
      } else if (condition.number) {
        clause += fmt::format(", but the {} {}", question_.is_claim() ? "claim needs" : "goal is",
                              limit_words(condition));
      }
      say(spaced({against.size() == rows.size() ? lead : share(against, rows), clause}));
    }
    flaws(rows, fields_in(want));
    if (sentences_.size() == before && !want.empty())
      say("the error is over the limit, by less than its digits show");
  }

  std::string where(const Rows& some) const {
    const std::string name = namer_.name(some);
    return name.empty() ? namer_.count(some) : name;
  }

  // The groups that remain when `named` are named. They are named too only if those were merely counted.
  std::string elsewhere(const Rows& rest, bool others_were_named) const {
    const std::string name = namer_.name(rest);
    const bool is_short = !name.empty() && name.find(", and ") == std::string::npos;
    return is_short || (!name.empty() && !others_were_named) ? name : GroupNamer::count_rest(rest);
  }

  // One failing result fails its whole case, so where others hold, the answer names those that do not.
  void culprits(const Rows& failing) {
    size_t all = 0;
    for (const Group& group : question_.groups) all += group.met ? 0 : group.rows.size();
    if (failing.size() == all) return;
    Words names;
    for (const ResultRow* row : failing) add_new(names, short_name(question_, *row));
    const bool are_few = !names.empty() && names.size() <= kMostWinners;
    say(fmt::format("of the {} results there, {} {}{}", all, failing.size(),
                    failing.size() == 1 ? "fails" : "fail", are_few ? ": " + joined_with_and(names) : ""));
  }

  void verdict() {
    Rows holding;
    Rows failing;
    for (const Group& group : question_.groups) {
      for (const ResultRow* row : group.rows) {
        if (group.met) holding.push_back(row);
        if (!question_.meeting.contains(row)) failing.push_back(row);
      }
    }
    const Words wanted = fields_in(question_.want);
    if (!met_.empty()) say(spaced({"it holds", where(met_)}));
    // The figures of a claim that holds in part are those of its failures, and the grid has the others.
    if (unmet_.empty()) {
      figures(holding, wanted);
      return extras(holding, wanted);
    }
    say(spaced({"it fails", met_.empty() ? where(unmet_) : elsewhere(unmet_, !namer_.name(met_).empty())}));
    culprits(failing);
    objections(failing, met_.empty() ? "" : "there,");
    extras(failing, wanted);
  }

  // "the cheapest is native for recip, at 351 cycles"
  std::string winner_clause(const std::string& label, const Rows& rows, const std::string& place) const {
    const std::string& field = question_.compared;
    const std::string amount = amount_of(question_, rows, field) +
                               (question_.versus ? fmt::format(", versus {}", *question_.versus) : "");
    const std::string lead = place.empty() ? "" : place + ",";
    if (is_parameter(field)) return spaced({lead, "it takes", amount});
    const std::string best = field.starts_with("cycles") ? "the cheapest kernel"
                             : is_error(field) && field != "bits"
                                 ? "the most accurate kernel"
                                 : "the kernel with the least " + report::heading_of(field);
    if (label.empty()) return spaced({lead, best, field.starts_with("cycles") ? "takes" : "has", amount});
    const bool is_settings =
        question_.groups.size() > 1 && split(label, " ")[0].find('=') != std::string::npos;
    return spaced({lead, best, is_settings ? "has" : "is", label + ",", "at", amount});
  }

  // The winners by their value, or for a figure by what tells them from the rest of their group.
  std::vector<std::pair<std::string, Rows>> winners() const {
    const std::string& field = question_.compared;
    std::vector<std::pair<std::string, Rows>> found;
    for (const Group& group : question_.groups) {
      if (!group.met) continue;
      const std::string label = is_parameter(field)            ? group.row->text(field)
                                : question_.groups.size() == 1 ? group.row->text("kernel")
                                                               : short_name(question_, *group.row);
      const auto same = std::ranges::find(found, label, &std::pair<std::string, Rows>::first);
      (same == found.end() ? found.emplace_back(label, Rows()) : *same).second.push_back(group.row);
    }
    if (is_parameter(field))
      std::ranges::stable_sort(found, {}, [&](const auto& one) { return one.second[0]->number(field); });
    return found;
  }

  void least() {
    const auto found = winners();
    const auto has_name = [&](const auto& one) { return !namer_.name(one.second).empty(); };
    const bool each =
        found.size() == 1 || (found.size() <= kMostWinners && std::ranges::all_of(found, has_name));
    if (each) {
      for (const auto& [label, rows] : found) say(winner_clause(label, rows, where(rows)));
    } else {
      say(winner_clause("", met_, unmet_.empty() ? "depending on the case" : namer_.count(met_)));
    }
    if (question_.want.empty()) flaws(met_, {"max_ulp"});
    if (!unmet_.empty()) {
      say(spaced({"no kernel is good enough", met_.empty() ? where(unmet_) : elsewhere(unmet_, each)}));
      objections(unmet_, "at best,");
      if (question_.want.empty()) flaws(unmet_, {"max_ulp"});
    }
    const Words said = met_.empty() ? fields_in(question_.want) : Words{question_.compared};
    extras(question_.deciding(), said);
    if (question_.compared != question_.least)
      say("the tiles differ in size, so cycles are compared per element");
  }

  const Answered& question_;
  GroupNamer namer_;
  Rows met_;  // a row for each group
  Rows unmet_;
  Words sentences_;
};

}  // namespace

Words answer_sentences(const Answered& question) { return Wording(question).sentences(); }

std::string rule_text(const Answered& question) {
  const std::string conditions = join(mapped(question.want, &Condition::text), " and ");
  const Words keys = varying_fields(question.per, mapped(question.groups, &Group::row));
  const std::string cases = keys.empty() ? ""
                                         : fmt::format(" Each {} is judged by itself.",
                                                       joined_with_and(mapped(keys, report::heading_of)));
  if (!question.least.empty())
    return fmt::format("The answer is the result with the least {}{}{}.{}", question.least,
                       conditions.empty() ? "" : ", among those with ", conditions, cases);
  return question.is_claim() ? fmt::format("The claim holds if every result has {}.{}", conditions, cases)
                             : "";
}

}  // namespace ulplab::experiment
