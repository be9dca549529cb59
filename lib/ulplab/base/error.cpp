#include "ulplab/base/error.h"

#include <algorithm>

namespace ulplab::inline base {
namespace {

// The fewest insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> d(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        d[i][j] = i + j;
        continue;
      }
      d[i][j] =
          std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d[a.size()][b.size()];
}

const std::string* nearest(std::string_view name, const Words& known) {
  const std::string wanted = lower_case(name.substr(0, 64));
  const std::string* best = nullptr;
  size_t least = 2 * std::max<size_t>(2, wanted.size() / 3) + 1;
  // Of two that are equally near, one of the same length, and then of the same letters, is likelier to be
  // meant.
  const auto likeness = [&](const std::string& text) {
    return std::pair(text.size() == wanted.size(), std::ranges::is_permutation(text, wanted));
  };
  for (const std::string& candidate : known) {
    const std::string text = lower_case(candidate);
    size_t score = 2 * edit_distance(wanted, text);
    const bool part = text.find(wanted) != std::string::npos || wanted.starts_with(text);
    if (part && std::min(wanted.size(), text.size()) >= 3) score = std::min<size_t>(score, 3);
    if (score < least ||
        (score == least && best != nullptr && likeness(text) > likeness(lower_case(*best)))) {
      least = score;
      best = &candidate;
    }
  }
  return best;
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name, const Words& known) {
  constexpr size_t kMostListed = 20;
  std::string message = fmt::format("unknown {} {}", kind, in_quotes(name));
  if (const std::string* best = nearest(name, known)) message += fmt::format("; did you mean '{}'?", *best);
  if (!known.empty() && known.size() <= kMostListed)
    message += fmt::format(" (known: {})", join(known, ", "));
  return message;
}

}  // namespace ulplab::inline base
