#include "ulplab/experiment/group_namer.h"

#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

// The longest name that is still read at a glance, in characters.
constexpr size_t kLongestName = 72;

Words values_in(const Rows& rows, const std::string& key) {
  return mapped(grouped_by(rows, {key}), [&](const Rows& same) { return same[0]->text(key); });
}

}  // namespace

Words varying_fields(const Words& per, const Rows& rows) {
  Words keys;
  for (const std::string& key : per) {
    const size_t before = grouped_by(rows, keys).size();
    keys.push_back(key);
    if (grouped_by(rows, keys).size() == before) keys.pop_back();
  }
  return keys;
}

GroupNamer::GroupNamer(const Answered& question)
    : groups_(mapped(question.groups, &Group::row)), keys_(varying_fields(question.per, groups_)) {}

// The name of groups that are all the combinations of some values of each key, or else nothing.
std::string GroupNamer::box_name(const Rows& some) const {
  const auto is_exact = [&](const Words& keys) {
    Rows inside = groups_;
    for (const std::string& key : keys) {
      const Words values = values_in(some, key);
      inside = those_of(inside, [&](const ResultRow* row) { return has_item(values, row->text(key)); });
    }
    return inside.size() == some.size();
  };
  if (!is_exact(keys_)) return "";
  Words needed = keys_;
  for (const std::string& key : Words(keys_.rbegin(), keys_.rend())) {
    Words fewer = needed;
    std::erase(fewer, key);
    if (is_exact(fewer)) needed = fewer;
  }
  Words parts;
  for (const std::string& key : needed) {
    if (has_item(values_in(some, key), "")) return "";
    const Words values = mapped(grouped_by(some, {key}), [&](const Rows& same) {
      return key == "range" ? range_words(*same[0]) : report::labelled(key, same[0]->text(key));
    });
    const bool is_setting = key != "range" && report::labelled(key, "").ends_with('=');
    const char* lead = key == "target" ? "on" : key == "dtype" ? "in" : is_setting ? "with" : "for";
    parts.push_back(
        fmt::format("{} {}", lead, is_setting ? joined_with_or(values) : joined_with_and(values)));
  }
  return join(parts, " ");
}

std::string GroupNamer::name(const Rows& some) const {
  if (some.size() == groups_.size()) return count(some);
  std::string best = box_name(some);
  // Otherwise they may be two such sets, of which one has a single value of some key.
  for (const std::string& key : best.empty() ? keys_ : Words()) {
    for (const Rows& first : grouped_by(some, {key})) {
      const Rows second = those_of(some, [&](const ResultRow* row) { return !has_item(first, row); });
      const Words names = {box_name(first), second.empty() ? "" : box_name(second)};
      const std::string both = join(names, ", and ");
      if (!has_item(names, "") && (best.empty() || both.size() < best.size())) best = both;
    }
  }
  return best.size() <= kLongestName ? best : "";
}

std::string GroupNamer::count(const Rows& some) const {
  if (some.size() < groups_.size()) return fmt::format("in {} of {} cases", some.size(), groups_.size());
  return some.size() == 1   ? ""
         : some.size() == 2 ? "in both cases"
                            : fmt::format("in all {} cases", some.size());
}

std::string GroupNamer::count_rest(const Rows& rest) {
  return rest.size() == 1 ? "in the other case" : fmt::format("in the other {} cases", rest.size());
}

}  // namespace ulplab::experiment
