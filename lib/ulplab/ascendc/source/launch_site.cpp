#include "ulplab/ascendc/source/launch_site.h"

#include <algorithm>
#include <map>

namespace ulplab::ascendc {
namespace {

// Tokens [begin, end).
struct Stretch {
  size_t begin;
  size_t end;
};

// Follows a function up to a launch, and keeps the local variables whose values rest on constants alone.
class SiteReader {
 public:
  SiteReader(const std::vector<Token>& tokens, size_t body, size_t launch) : tokens_(tokens) {
    size_t head = body;
    while (head > 1 && !is_one_of(word(head - 1), {";", "}"})) --head;
    for (size_t i = head + 1; i < launch; ++i) {
      if (is_one_of(word(i), {"constexpr", "if", "sizeof"})) continue;
      if (tokens_[i].is_word() && (tokens_[i - 1].is_word() || is_one_of(word(i - 1), {"*", "&", ">"})) &&
          (i < body || word(i - 1) != "*") &&
          is_one_of(word(i + 1), {"=", ";", ",", "(", ")", "{", "[", ">"}))
        locals_[word(i)] = Local::open;
    }
    for (size_t begin = body + 1, i = begin; i < launch; ++i) {
      const bool holds_launch = is_one_of(word(i), {"(", "{"}) && closing(tokens_, i) > launch;
      const bool is_block = word(i) == "{" && word(begin) != "constexpr" &&
                            (i == begin || is_one_of(word(i - 1), {")", "else", "do"}));
      if (is_one_of(word(i), {"(", "{"}) && !holds_launch) i = closing(tokens_, i);
      if (word(i) != ";" && !is_block && !holds_launch) continue;
      follow({begin, i});
      begin = i + 1;
    }
  }

  // The text of an expression that is known, and otherwise nothing.
  std::string take(Stretch expression) {
    if (!is_known(expression)) return "";
    for (size_t i = expression.begin; i < expression.end; ++i) needed_.insert(word(i));
    return text_of(expression);
  }

  // Those that the expressions taken so far need.
  std::string statements() {
    std::string text;
    for (size_t left = kept_.size(); left-- > 0;) {
      const auto& [name, statement] = kept_[left];
      if (!needed_.contains(name)) continue;
      for (size_t i = statement.begin; i < statement.end; ++i) needed_.insert(word(i));
      text.insert(0, text_of(statement) + ";\n");
    }
    return text;
  }

  // The items between the bracket at `open` and `close`.
  std::vector<Stretch> items(size_t open, size_t close) const {
    std::vector<Stretch> all = {{open + 1, close}};
    for (size_t i = open + 1; i < close; ++i) {
      if (is_one_of(word(i), {"(", "{"}) || (word(i) == "<" && closing(tokens_, i) < close))
        i = closing(tokens_, i);
      if (i >= close || word(i) != ",") continue;
      all.back().end = i;
      all.push_back({i + 1, close});
    }
    return all;
  }

 private:
  enum class Local : uint8_t { open, known, unset, fixed };

  std::string_view word(size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  std::string text_of(Stretch it) const { return {word(it.begin).begin(), word(it.end - 1).end()}; }

  bool is_known(Stretch it) const {
    for (size_t i = it.begin; i < it.end; ++i) {
      const auto local = locals_.find(word(i));
      if (local != locals_.end() && local->second == Local::open && word(i - 1) != ".") return false;
      if (tokens_[i].is_word() && word(i + 1) == "(" && word(i) != "sizeof") return false;
    }
    return it.begin < it.end;
  }

  // A statement is kept if it declares or sets one variable, or a member of one, to what is known.
  void follow(Stretch statement) {
    const auto [begin, end] = statement;
    if (word(begin) == "struct" && word(begin + 2) == "{") {
      locals_[word(begin + 1)] = Local::fixed;
      kept_.emplace_back(word(begin + 1), statement);
      return;
    }
    size_t value = begin;
    while (value < end && (tokens_[value].is_word() || is_one_of(word(value), {"::", "."}))) ++value;
    const bool declares = value > begin + 1 && tokens_[value - 2].is_word();
    const std::string_view name = word(declares ? value - 1 : begin);
    const bool sets = value < end && is_one_of(word(value), {"=", "{"});
    if ((declares ? sets || value == end : sets && locals_.contains(name) && is_known({begin, begin + 1})) &&
        (!declares || is_known({begin, value - 1})) &&
        (!sets || word(begin) == "constexpr" || is_known({value, end}))) {
      locals_[name] = word(begin).starts_with("const") ? Local::fixed : sets ? Local::known : Local::unset;
      kept_.emplace_back(name, statement);
      return;
    }
    for (size_t i = begin; i < end; ++i) {
      const auto local = locals_.find(word(i));
      const bool changes =
          word(i - 1) == "&" || word(i + 1) == "." || word(i + 1) == "=" || word(i + 2) == "=";
      if (local != locals_.end() && local->second != Local::fixed &&
          (changes || local->second == Local::unset))
        local->second = Local::open;
    }
  }

  const std::vector<Token>& tokens_;
  std::map<std::string_view, Local> locals_;
  std::vector<std::pair<std::string_view, Stretch>> kept_;
  std::set<std::string_view> needed_;
};

}  // namespace

LaunchSite launch_site(const std::vector<Token>& tokens, const Declarations& found, const EntryPoint& entry) {
  for (const size_t body : found.launchers) {
    for (size_t name = body, end = closing(tokens, body); name + 1 < end; ++name) {
      if (tokens[name].text != entry.name || tokens[name + 1].text != "<") continue;
      const size_t launch =
          reads(tokens, name + 1, {"<", "<", "<"}) ? name + 1 : closing(tokens, name + 1) + 1;
      if (!reads(tokens, launch, {"<", "<", "<"})) continue;
      const size_t list = closing(tokens, launch) + 1;
      if (!reads(tokens, list, {"("})) continue;
      SiteReader reader(tokens, body, name);
      LaunchSite site;
      if (launch > name + 1) {
        for (const Stretch item : reader.items(name + 1, launch - 1))
          site.template_arguments.push_back(reader.take(item));
      }
      site.blocks = reader.take(reader.items(launch + 2, list - 3)[0]);
      for (const Stretch item : reader.items(list, closing(tokens, list))) {
        const size_t at = site.arguments.size();
        site.arguments.push_back(
            at < entry.parameters.size() && !entry.parameters[at].pointer ? reader.take(item) : "");
      }
      site.statements = reader.statements();
      return site;
    }
  }
  return {};
}

}  // namespace ulplab::ascendc
