#include "ulplab/base/error.h"

#include <algorithm>
#include <tuple>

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

// A name in lower case, without the dashes of a flag, which would make any two flags seem alike.
std::string bare_name(std::string_view name) {
  return lower_case(name.substr(std::min(name.find_first_not_of('-'), name.size()), 64));
}

// Whether the short name is a word of the long one, or at least half of it.
bool is_part(const std::string& part, const std::string& whole) {
  const size_t at = whole.find(part);
  if (part.size() < 3 || at == std::string::npos) return false;
  const auto is_border = [&](size_t i) { return i >= whole.size() || !is_ascii_letter(whole[i]); };
  return 2 * part.size() >= whole.size() || ((at == 0 || is_border(at - 1)) && is_border(at + part.size()));
}

// A name is near if at most a third of its letters must change, or if one of the two is part of the other.
const std::string* nearest(std::string_view name, const Words& known) {
  const std::string wanted = bare_name(name);
  const std::string* best = nullptr;
  // Of two that are equally near, one of the same length, and then of the same letters, is likelier to be
  // meant.
  std::tuple least(SIZE_MAX, true, true);
  for (const std::string& candidate : known) {
    const std::string text = bare_name(candidate);
    const size_t edits = edit_distance(wanted, text);
    const bool part = is_part(wanted, text) || (wanted.starts_with(text) && is_part(text, wanted));
    if (!part && 3 * edits > std::max(wanted.size(), text.size())) continue;
    // A part counts as one and a half edits.
    const std::tuple distance(std::min<size_t>(2 * edits, part ? 3 : SIZE_MAX), text.size() != wanted.size(),
                              !std::ranges::is_permutation(text, wanted));
    if (distance >= least) continue;
    least = distance;
    best = &candidate;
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
