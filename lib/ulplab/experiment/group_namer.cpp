#include "ulplab/experiment/group_namer.h"

namespace ulplab::experiment {
namespace {

// The groups that have one of these values in each of these fields.
struct Slice {
  Words keys;
  std::vector<Words> values;

  // Merges another slice into this one, if they differ in a single field.
  bool absorb(const Slice& other) {
    if (keys != other.keys) return false;
    const size_t at = std::ranges::mismatch(values, other.values).in1 - values.begin();
    if (!std::equal(values.begin() + at + 1, values.end(), other.values.begin() + at + 1)) return false;
    for (const std::string& value : other.values[at]) add_new(values[at], value);
    return true;
  }

  // "recip/rsqrt in fp16 on textbook with form=classic"
  std::string text() const {
    std::string words;
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::string& key = keys[i];
      if (i > 0) words += key == "dtype" ? " in " : key == "target" ? " on " : " with ";
      const auto has_slash = [](const std::string& value) { return value.find('/') != std::string::npos; };
      words +=
          report::labelled(key, join(values[i], std::ranges::any_of(values[i], has_slash) ? " or " : "/"));
    }
    return words;
  }
};

}  // namespace

GroupNamer::GroupNamer(const Words& per, Rows groups) : groups_(std::move(groups)) {
  std::ranges::copy_if(per, std::back_inserter(keys_),
                       [&](const std::string& key) { return grouped_by(groups_, {key}).size() > 1; });
}

Words GroupNamer::names(const Rows& some) const {
  const std::set<const ResultRow*> wanted(some.begin(), some.end());
  std::vector<std::pair<Words, Rows>> slices;
  for (int size = 1; size <= std::ssize(keys_); ++size) {
    for (unsigned mask = 1; mask < 1U << keys_.size(); ++mask) {
      if (std::popcount(mask) != size) continue;
      const Words keys = keys_in(mask);
      for (Rows& slice : grouped_by(groups_, keys)) {
        const bool inside =
            std::ranges::all_of(slice, [&](const ResultRow* row) { return wanted.contains(row); });
        const auto has = [&](const std::string& key) { return !slice[0]->text(key).empty(); };
        if (inside && std::ranges::all_of(keys, has)) slices.emplace_back(keys, std::move(slice));
      }
    }
  }
  std::vector<Slice> named;
  size_t steps = 0;
  for (auto left = wanted; !left.empty();) {
    const auto gain = [&](const auto& slice) {
      return std::ranges::count_if(slice.second, [&](const ResultRow* row) { return left.contains(row); });
    };
    const auto best = std::ranges::max_element(slices, {}, gain);
    if (best == slices.end() || gain(*best) == 0 || ++steps > 4 * kMostNames) return {};
    Slice slice{best->first, {}};
    for (const std::string& key : slice.keys) slice.values.push_back({best->second[0]->text(key)});
    // A list of single words reads better than one word with slashes.
    const auto absorbs = [&](Slice& other) { return slice.keys.size() > 1 && other.absorb(slice); };
    if (std::ranges::none_of(named, absorbs)) named.push_back(slice);
    for (const ResultRow* row : best->second) left.erase(row);
  }
  Words words;
  // "fp16 and textbook" would read as one case.
  const bool one_field =
      std::ranges::all_of(named, [&](const Slice& slice) { return slice.keys == Words{named[0].keys[0]}; });
  for (const Slice& slice : named) words.push_back((one_field || words.empty() ? "" : "for ") + slice.text());
  return words;
}

bool GroupNamer::is_wordy(const Rows& some) const {
  const size_t words = names(some).size();
  return words == 0 || words > kMostNames;
}

std::string GroupNamer::for_text(const Rows& some, bool last) const {
  if (some.size() == groups_.size()) return "";
  const Words words = names(some);
  if (last && is_wordy(some)) return fmt::format(" for the other {} of {}", some.size(), groups_.size());
  return words.empty() ? fmt::format(" for {} of {} cases", some.size(), groups_.size())
                       : " for " + listed(words);
}

Words GroupNamer::keys_in(unsigned mask) const {
  Words keys;
  for (size_t i = 0; i < keys_.size(); ++i) {
    if ((mask >> i & 1U) != 0) keys.push_back(keys_[i]);
  }
  return keys;
}

}  // namespace ulplab::experiment
