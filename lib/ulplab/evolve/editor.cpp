#include "ulplab/evolve/editor.h"

#include <cmath>

namespace ulplab::evolve {
namespace {

constexpr size_t kMostPieces = 96;

bool is_value(const Node& node) { return node.op != Op::constant && is_float(node.type); }

}  // namespace

void Editor::open(const Sketch& tight) {
  parent_ = loosened(tight, problem_.palette);
  has_run_ = false;
}

void Editor::begin(int target) {
  sketch_ = parent_;
  target_ = target;
  failed_ = false;
  derivation_.clear();
  const Node& node = parent_[target];
  type_ = node.op == Op::input || node.op == Op::constant ? node.type : node.operand_type;
  if (!is_float(type_) || random_.chance(0.25)) type_ = random_.chance(0.8) ? Type::fp32 : problem_.dtype;
  ++scratch_.work;
}

std::optional<Sketch> Editor::replaced(int target, int replacement, bool everywhere) {
  if (failed_ || replacement == target) return std::nullopt;
  std::array<int16_t*, kMostNodes> uses;
  size_t count = 0;
  for (int i = target + 1; i < parent_.size(); ++i) {
    for (int16_t& operand : sketch_[i].operands) {
      if (operand == target && count < uses.size()) uses[count++] = &operand;
    }
  }
  // Some of the uses: one, or about half.
  const int chosen = everywhere ? -1 : random_.below(count);
  const double others = everywhere ? 1 : random_.chance(0.5) ? 0.5 : 0;
  for (size_t i = 0; i < count; ++i) {
    if (static_cast<int>(i) == chosen || random_.chance(others)) *uses[i] = static_cast<int16_t>(replacement);
  }
  if (sketch_.result == target) sketch_.result = replacement;
  scratch_.work += 2 + sketch_.size() / 4;
  return tightened(sketch_, problem_.palette, problem_.dtype);
}

// A node in another type, and often the nodes before or after it too.
std::optional<Sketch> Editor::retyped() {
  int at = random_.below(parent_.size());
  begin(at);
  const Type narrow = problem_.dtype == Type::fp32 || random_.chance(0.1) ? Type::fp16 : problem_.dtype;
  const Type type = parent_[at].operand_type == Type::fp32 ? narrow : Type::fp32;
  const bool backward = random_.chance(0.5);
  const bool throughout = random_.chance(0.1);
  bool changed = false;
  for (int turn = 0; at >= 0 && at < parent_.size(); ++turn) {
    Node& node = sketch_[at];
    if (node.operands[0] >= 0 && is_float(node.operand_type) &&
        (is_float(node.type) || node.type == Type::mask) && !problem_.palette.is_special(node) &&
        problem_.palette.has(node.op, type)) {
      changed = changed || node.operand_type != type;
      node.operand_type = type;
      if (node.type != Type::mask) node.type = type;
    }
    if (!throughout && random_.chance(0.5)) break;
    const int from = at;
    for (at += backward ? -1 : 1; !throughout && at >= 0 && at < parent_.size(); at += backward ? -1 : 1) {
      if (!parent_.is_constant(at) && has_item(parent_[std::max(at, from)].operands, std::min(at, from)))
        break;
    }
  }
  return changed ? tightened(sketch_, problem_.palette, problem_.dtype) : std::nullopt;
}

// A node's users get one of its operands, or another value, in its place.
std::optional<Sketch> Editor::rewired() {
  const int target = random_.below(parent_.size());
  begin(target);
  const Node& node = parent_[target];
  const bool bypasses = node.operands[0] >= 0 && random_.chance(0.6);
  int replacement = bypasses ? node.operands[random_.below(info(node.op).operands)] : some_value();
  if (bypasses && parent_.is_constant(replacement)) replacement = node.operands[0];
  if (bypasses && parent_[replacement].operands[0] >= 0 && random_.chance(0.25))
    replacement = parent_[replacement].operands[0];
  if (is_float(parent_[replacement].type) != is_float(node.type)) return std::nullopt;
  return replaced(target, replacement, random_.chance(bypasses ? 0.8 : 0.4));
}

std::optional<Sketch> Editor::edited() {
  const double draw = random_.fraction();
  if (draw < 0.08) return retyped();
  if (draw < 0.3) return rewired();
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Rule& rule = rules().edits[random_.pick(rules().edit_draws)];
    const Piece& pattern = rule.pieces[rule.pattern];
    const bool any_node = pattern.kind == Piece::Kind::variable;
    const Piece& root = rule.pieces[rule.replacement];
    const bool guards = root.kind == Piece::Kind::helper && static_cast<Helper>(root.index) == Helper::guard;
    sketch_ = parent_;
    const int first = any_node && random_.chance(guards ? 0.7 : 0.1) ? parent_.result
                      : any_node && random_.chance(0.1)              ? 0
                                                                     : random_.below(parent_.size());
    for (int i = 0; i < parent_.size(); ++i) {
      const int target = (first + i) % parent_.size();
      Bindings bound;
      bound.fill(-1);
      const bool wants_constant = pattern.index == 'k' - 'a';
      if (any_node && (!is_float(parent_[target].type) || parent_.is_constant(target) != wants_constant))
        continue;
      if (!matches(rule, rule.pattern, target, bound)) continue;
      begin(target);
      const int replacement = built(rule, bound);
      return replaced(target, replacement, guards || random_.chance(any_node ? 0.55 : 0.9));
    }
  }
  return std::nullopt;
}

std::vector<Sketch> Editor::grown() {
  std::vector<Sketch> all;
  for (const Rule& rule : rules().growth) {
    for (int target = 0; target < parent_.size(); ++target) {
      Bindings bound;
      bound.fill(-1);
      sketch_ = parent_;
      if (!matches(rule, rule.pattern, target, bound)) continue;
      begin(target);
      type_ = parent_[target].type;
      if (auto sketch = replaced(target, built(rule, bound), true)) all.push_back(std::move(*sketch));
    }
  }
  return all;
}

std::optional<Sketch> Editor::started(Derivation& derivation) {
  parent_ = {};
  for (int i = 0; i < problem_.arity; ++i)
    parent_.add({.op = Op::input, .type = problem_.dtype, .value = static_cast<double>(i)});
  has_run_ = false;
  begin(problem_.arity - 1);
  model_ = derivation;
  // A fitted series in a narrow type would look cheap, and its roundings would never let it pass.
  const bool plain = problem_.arity > 1 || (derivation.empty() && random_.chance(0.1));
  type_ = (plain && random_.chance(0.5)) || !problem_.palette.has(Op::mul, Type::fp32) ? problem_.dtype
                                                                                       : Type::fp32;
  sketch_.result = plain ? formula(0) : phrase("start", 0);
  derivation = derivation_;
  model_.clear();
  return failed_ ? std::nullopt : tightened(sketch_, problem_.palette, problem_.dtype);
}

bool Editor::matches(const Rule& rule, int piece, int node, Bindings& bound) {
  const Piece& it = rule.pieces[piece];
  const Node& found = sketch_[node];
  if (it.kind == Piece::Kind::number) return found.op == Op::constant && found.value == it.value;
  if (it.kind == Piece::Kind::variable) {
    if (it.index >= 'k' - 'a' && found.op != Op::constant) return false;
    if (bound[it.index] < 0) bound[it.index] = node;
    return bound[it.index] == node;
  }
  if (found.op != it.op || !is_float(found.operand_type)) return false;
  const int first_order = commutes(it.op) ? random_.below(2) : 0;
  for (int turn = 0; turn <= (commutes(it.op) ? 1 : 0); ++turn) {
    Bindings tried = bound;
    bool all = true;
    for (int k = 0; all && k < info(it.op).operands; ++k)
      all = matches(rule, it.operands[k], found.operands[k ^ first_order ^ turn], tried);
    if (!all) continue;
    bound = tried;
    return true;
  }
  return false;
}

int Editor::built(const Rule& rule, Bindings& bound) {
  std::array<int, kMostPieces> made;
  std::fill_n(made.begin(), rule.pieces.size(), -1);
  return built(rule, rule.replacement, bound, made);
}

int Editor::built(const Rule& rule, int piece, Bindings& bound, std::span<int> made) {
  if (made[piece] >= 0) return made[piece];
  const Piece& it = rule.pieces[piece];
  std::array<int, 3> v{-1, -1, -1};
  for (size_t k = 0; k < v.size() && it.operands[k] >= 0; ++k)
    v[k] = built(rule, it.operands[k], bound, made);
  failed_ = failed_ || sketch_.size() > kMostNodes;
  if (failed_) return 0;
  switch (it.kind) {
    case Piece::Kind::number: return sketch_.constant(it.value);
    case Piece::Kind::variable:
      if (bound[it.index] < 0)
        bound[it.index] = it.index == 'x' - 'a' ? random_.below(problem_.arity) : some_value();
      return bound[it.index];
    case Piece::Kind::operation: return made[piece] = operation(it.op, v[0], v[1], v[2]);
    case Piece::Kind::helper: return made[piece] = helper(static_cast<Helper>(it.index), v[0], v[1]);
    case Piece::Kind::phrase: return made[piece] = phrase(it.index, v);
  }
  return 0;
}

int Editor::phrase(int index, std::array<int, 3> arguments) {
  const Rule* chosen = nullptr;
  Bindings chosen_bound{};
  int total = 0;
  const std::vector<Rule>& ways = rules().phrases[index];
  const auto earlier = std::ranges::find_if(
      model_, [&](const Rule* rule) { return rule->pieces[rule->pattern].index == index; });
  const Rule* preferred = earlier != model_.end() && random_.chance(0.75) ? *earlier : nullptr;
  if (earlier != model_.end()) model_.erase(earlier);
  for (const Rule& rule : ways) {
    Bindings bound;
    bound.fill(-1);
    const std::array<int, 3>& patterns = rule.pieces[rule.pattern].operands;
    bool fits = true;
    for (size_t k = 0; fits && k < patterns.size() && patterns[k] >= 0; ++k)
      fits = matches(rule, patterns[k], arguments[k], bound);
    const int weight = &rule == preferred ? 1 << 20 : rule.weight;
    if (!fits || random_.below(total += weight) >= weight) continue;
    chosen = &rule;
    chosen_bound = bound;
  }
  failed_ = failed_ || chosen == nullptr;
  if (!failed_) derivation_.push_back(chosen);
  return failed_ ? 0 : built(*chosen, chosen_bound);
}

int Editor::phrase(std::string_view name, int a, int b) {
  const auto found = rules().phrase_names.find(name);
  return found == rules().phrase_names.end() ? phrase("fitted", a) : phrase(found->second, {a, b, -1});
}

// What the target lacks in the edit's type is done in fp32, or else in software.
int Editor::operation(Op op, int a, int b, int c) {
  if (sketch_.is_constant(a) && (b < 0 || sketch_.is_constant(b))) {
    if (const auto value = folded(op, sketch_[a].value, b < 0 ? 0 : sketch_[b].value))
      return sketch_.constant(*value);
  }
  if (op == Op::div && sketch_.is_constant(b))
    return operation(Op::mul, a, sketch_.constant(1 / sketch_[b].value));
  const Palette& palette = problem_.palette;
  // Some operations lose nothing in the type of their operand, which may be cheaper.
  const bool keeps_type = op == Op::abs || is_comparison(op) || op == Op::min || op == Op::max;
  const bool is_narrow =
      keeps_type && is_value(sketch_[a]) && (b < 0 || sketch_.is_constant(b)) && random_.chance(0.8);
  for (const Type type : {is_narrow ? sketch_[a].type : type_, type_, Type::fp32}) {
    if (palette.has(op, type)) return sketch_.add(node_of(op, type, a, b, c));
  }
  if (op == Op::div) return phrase("divided", a, b);
  // A root is left for now, since it may turn out to be a divisor.
  if (op == Op::sqrt && random_.chance(0.5)) return sketch_.add(node_of(op, type_, a));
  if (op == Op::sqrt) return phrase("root", a);
  const Sketch* routine = palette.routine(op, type_);
  failed_ = failed_ || routine == nullptr;
  if (failed_) return 0;
  const int offset = sketch_.size() - 1;
  for (Node node : std::span(routine->nodes).subspan(1)) {
    for (int16_t& operand : node.operands) operand = operand < 0 ? -1 : operand == 0 ? a : operand + offset;
    node.origin = -1;
    sketch_.add(node);
  }
  return routine->result + offset;
}

// A float of the parent that does not depend on the node being replaced.
int Editor::some_value() {
  std::array<bool, 4 * kMostNodes> depends;  // a multiply-add may loosen into four nodes
  int chosen = 0;
  int count = 0;
  for (int i = 0; i < parent_.size(); ++i) {
    depends[i] = std::ranges::any_of(parent_[i].operands,
                                     [&](int it) { return it >= 0 && (it == target_ || depends[it]); });
    if (!depends[i] && is_value(parent_[i]) && random_.below(++count) == 0) chosen = i;
  }
  return chosen;
}

}  // namespace ulplab::evolve
