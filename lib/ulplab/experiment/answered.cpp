#include "ulplab/experiment/answered.h"

namespace ulplab::experiment {

Answered::Answered(const Json& question)
    : ask(question.at("ask")),
      note(question.at("note")),
      verdict(report::plain_text(question.at("verdict"))),
      want(mapped(question.at("want").get<Words>(), parse_condition)),
      least(report::plain_text(question.at("least"))),
      per(question.at("per").get<Words>()),
      show(question.at("show").get<Words>()),
      plots(question.at("plot").get<Words>()),
      caveats(question.at("caveats").get<Words>()),
      left_out(question.value("left_out", Words()).size()),
      results(mapped(question.at("results"), report::row_of)) {
  if (question.contains("versus")) versus = question.at("versus").get<double>();
  for (size_t i = 0; i < results.size(); ++i) {
    const Json& result = question.at("results").at(i);
    (result.at("baseline") == true ? baselines : judged).push_back(&results[i]);
    if (result.at("meets") == true) meeting.insert(&results[i]);
  }
  const std::vector<Rows> grouped = grouped_by(judged, per);
  telling = telling_fields(judged, per);
  compared = compared_field(least, grouped);
  for (const Json& group : question.at("groups"))
    groups.push_back({grouped.at(groups.size()), group.at("met"), &results.at(group.at("result"))});
}

Rows Answered::deciding() const { return least.empty() ? judged : mapped(groups, &Group::row); }

std::vector<const Group*> Answered::groups_in(const std::vector<Condition>& focus) const {
  std::vector<const Group*> kept;
  for (const Group& group : groups) {
    if (!those_meeting({group.row}, focus).empty()) kept.push_back(&group);
  }
  return kept;
}

Rows those_meeting(const Rows& rows, const std::vector<Condition>& conditions) {
  return those_of(rows, [&](const ResultRow* row) {
    return std::ranges::all_of(conditions,
                               [&](const Condition& condition) { return condition.holds_for(*row); });
  });
}

}  // namespace ulplab::experiment
