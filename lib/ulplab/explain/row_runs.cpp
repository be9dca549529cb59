#include "ulplab/explain/row_runs.h"

#include <cmath>

#include "ulplab/base/text.h"
#include "ulplab/ir/reductions.h"

namespace ulplab::explain {
namespace {

// These bound the memory, and the time that a run for each site takes.
constexpr int64_t kMostLanes = int64_t{1} << 26;
constexpr int64_t kMostLaneRuns = int64_t{1} << 30;

double held_value(Type type, Bits bits) { return is_float(type) ? format_of(type).to_double(bits) : bits; }
Bits held_bits(Type type, double value) {
  return is_float(type) ? round_to(format_of(type), value) : static_cast<Bits>(value);
}

bool same_number(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

double extreme_of(Op op, double a, double b) {
  return std::isnan(a) || std::isnan(b) ? a + b : op == Op::min ? std::min(a, b) : std::max(a, b);
}

double estimated_in_doubles(Op op, double x) { return 1 / (op == Op::rec ? x : std::sqrt(x)); }

// A table's entry, with no bounds to the exponent.
double table_entry(const lower::Step& step, double x) {
  if (!step.table || !std::isnormal(x)) return estimated_in_doubles(step.op, x);
  return unbounded_estimate(ir::Operands<const BigFloat&>{step, BigFloat(x), BigFloat(), BigFloat()})
      .to_double();
}

// It is empty for an operation on bits or integers.
std::optional<double> in_doubles(const lower::Step& step, double a, double b, double c) {
  const Op op = step.op;
  if (op == Op::select) return a != 0 ? b : c;
  if (!is_float(step.operand_type)) return std::nullopt;
  if (is_comparison(op)) return comparison_holds(step, a <=> b) ? ir::kTrue : 0;
  if (!is_float(step.type)) return std::nullopt;
  if (op == Op::cast || (op == Op::bitcast && step.type == step.operand_type)) return a;
  if (op == Op::add) return a + b;
  if (op == Op::sub) return a - b;
  if (op == Op::mul) return a * b;
  if (op == Op::div) return a / b;
  if (op == Op::mad) return std::fma(step.negate_product ? -a : a, b, step.negate_addend ? -c : c);
  if (op == Op::newton) return std::fma(-a, b, 2);
  if (op == Op::exp) return std::exp(a);
  if (op == Op::ln) return std::log(a);
  if (op == Op::sqrt) return std::sqrt(a);
  if (op == Op::neg || op == Op::flip_sign) return -a;
  if (op == Op::abs) return std::abs(a);
  if (op == Op::copysign) return std::copysign(a, b);
  if (op == Op::min || op == Op::max) return extreme_of(op, a, b);
  if (op == Op::integral) return round_to_integral(a, step.mode);
  if (op > Op::dot && info(op).meaning.real != nullptr) return info(op).meaning.real({step, a, b, c});
  return is_estimate(op) ? std::optional(table_entry(step, a)) : std::nullopt;
}

double compensated_sum(int64_t count, const auto& term) {
  double sum = 0;
  double errors = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto [next, error] = two_sum(sum, term(i));
    sum = next;
    errors += error;
  }
  return std::isfinite(sum) ? sum + errors : sum;
}

int gravity_of(Mishap mishap) {
  if (mishap == Mishap::none) return 0;
  return mishap == Mishap::underflow || mishap == Mishap::flush ? 1 : mishap == Mishap::nan ? 3 : 2;
}

}  // namespace

RowRuns::RowRuns(const score::RowGraph& graph, const Columns& row, int64_t element)
    : graph_(graph),
      row_(std::ssize(row[0])),
      machine_(graph.program),
      whole_(graph.nodes.size()),
      lanes_(whole_.size()),
      nearness_(whole_.size()),
      first_elements_(whole_.size(), -1),
      starts_(whole_.size()),
      real_(whole_.size()),
      surveys_(whole_.size()) {
  find_needs(element);
  int64_t lanes = 0;
  int64_t lanes_run = 0;
  for (const int index : live_) {
    lanes += node(index).lanes;
    lanes_run += whole_[index] ? node(index).lanes : 1;
  }
  const int64_t sites = graph.sites.empty() ? std::ssize(live_) : std::ssize(graph.sites);
  if (lanes > kMostLanes || lanes_run * sites > kMostLaneRuns)
    fail("{} steps on a row of {} are too many to explain; give a shorter row, or use eval",
         with_commas(live_.size()), with_commas(row_));
  for (const int index : live_) {
    run_as_target(index, row);
    take_survey(index);
  }
}

void RowRuns::find_needs(int64_t element) {
  const int size = static_cast<int>(whole_.size());
  for (int i = 0; i < size; ++i) {
    int64_t& first = first_elements_[i];
    if (step(i).op == Op::input) first = 0;
    for (const int operand : step(i).operands) {
      if (first < 0 && operand >= 0 && node(i).terms == 0) first = first_elements_[operand];
    }
    int64_t start = 0;
    for (const score::RowPiece& piece : node(i).pieces)
      starts_[i].push_back(std::exchange(start, start + piece.count));
    if (first >= 0 && !node(i).pieces.empty()) first += node(i).pieces[0].first;
    nearness_[i] = first >= 0 && first <= element && element < first + node(i).lanes ? 1 : 0;
    lanes_[i] = nearness_[i] == 1 ? element - first : 0;
  }
  const auto need = [&](int index, int64_t lane) {
    lane %= node(index).lanes;
    if (nearness_[index] == 2 && lanes_[index] != lane) whole_[index] = true;
    if (std::exchange(nearness_[index], 2) != 2) lanes_[index] = lane;
  };
  need(graph_.program.result, element);
  for (int i = size; i-- > 0;) {
    if (nearness_[i] < 2 && !whole_[i]) continue;
    live_.push_back(i);
    for (const score::RowPiece& piece : node(i).pieces) whole_[piece.step] = whole_[piece.step] || whole_[i];
    if (!node(i).pieces.empty()) {
      if (nearness_[i] == 2) std::apply(need, source_of(i, lanes_[i]));
      continue;
    }
    for (const int operand : step(i).operands) {
      if (operand < 0) continue;
      whole_[operand] = whole_[operand] || whole_[i] || node(i).terms > 0;
      if (nearness_[i] == 2 && node(i).terms == 0) need(operand, lanes_[i]);
    }
  }
  std::ranges::reverse(live_);
}

std::optional<int64_t> RowRuns::element_at(int index, int64_t lane) const {
  return first_elements_[index] < 0 ? std::nullopt : std::optional((first_elements_[index] + lane) % row_);
}

std::pair<int, int64_t> RowRuns::source_of(int index, int64_t lane) const {
  const size_t k = std::ranges::upper_bound(starts_[index], lane) - starts_[index].begin() - 1;
  return {node(index).pieces[k].step, node(index).pieces[k].first + lane - starts_[index][k]};
}

// The last of several results may have fewer.
int64_t RowRuns::terms_in(int index, int64_t lane) const {
  const score::RowNode& it = node(index);
  return it.lanes == 1 ? it.terms : std::min(it.terms, node(step(index).operands[0]).lanes - lane * it.terms);
}

std::vector<Bits> RowRuns::terms_of(int index, size_t operand, int64_t lane) const {
  const int from = step(index).operands.at(operand);
  std::vector<Bits> terms(from < 0 ? 0 : terms_in(index, lane));
  for (int64_t i = 0; i < std::ssize(terms); ++i) terms[i] = bits(from, lane * node(index).terms + i);
  return terms;
}

void RowRuns::run_as_target(int index, const Columns& row) {
  const lower::Step& it = step(index);
  std::vector<Bits>& real = real_[index] = node(index).values;
  if (it.op == Op::input) real.assign(row.at(it.immediate).begin(), row.at(it.immediate).end());
  if (!real.empty()) return;
  real.resize(node(index).lanes, it.immediate);
  const int64_t first = whole_[index] ? 0 : lanes_[index];
  const int64_t end = whole_[index] ? node(index).lanes : first + 1;
  for (int64_t i = first; i < end && it.op != Op::constant; ++i) {
    const auto in = [&](size_t k) { return it.operands.at(k) < 0 ? 0 : bits(it.operands.at(k), i); };
    if (!node(index).pieces.empty()) {
      const auto [source, at] = source_of(index, i);
      real[i] = bits(source, at);
    } else {
      real[i] = node(index).terms > 0 ? reduce_row(it, terms_of(index, 0, i), terms_of(index, 1, i))
                                      : apply(it, in(0), in(1), in(2));
    }
  }
}

double RowRuns::value(const Values& values, int index, int64_t lane) const {
  if (values.empty() || values[index].empty()) return held_value(step(index).type, bits(index, lane));
  return values[index][lane % std::ssize(values[index])];
}

double RowRuns::exact_lane(const Values& values, int index, int64_t lane) const {
  const lower::Step& it = step(index);
  if (it.operands[0] < 0) return value({}, index, lane);
  if (!node(index).pieces.empty()) {
    const auto [source, at] = source_of(index, lane);
    return value(values, source, at);
  }
  const auto in = [&](size_t k, int64_t at) {
    return it.operands.at(k) < 0 ? 0 : value(values, it.operands.at(k), at);
  };
  if (node(index).terms == 0) {
    if (const auto exact = in_doubles(it, in(0, lane), in(1, lane), in(2, lane));
        exact && machine_.rounding_constant(index) == 0)
      return *exact;
    const auto held = [&](size_t k) {
      return it.operands.at(k) < 0 ? 0 : held_bits(step(it.operands.at(k)).type, in(k, lane));
    };
    return held_value(it.type, apply(it, held(0), held(1), held(2)));
  }
  const int64_t first = lane * node(index).terms;
  const int64_t count = terms_in(index, lane);
  const auto term = [&](int64_t i) { return in(0, first + i); };
  if (it.op == Op::dot) return compensated_sum(count, [&](int64_t i) { return term(i) * in(1, first + i); });
  if (it.op == Op::row_sum) return compensated_sum(count, term);
  if (it.op == Op::row_variance) {
    const double mean = compensated_sum(count, term) / static_cast<double>(count);
    return compensated_sum(count, [&](int64_t i) { return (term(i) - mean) * (term(i) - mean); }) /
           static_cast<double>(count);
  }
  double extreme = term(0);
  for (int64_t i = 1; i < count; ++i) extreme = extreme_of(it.op, extreme, term(i));
  return extreme;
}

// A sum that did not leave its range on the target is scaled so that it stays inside it.
double RowRuns::rounded_reduction(const Values& values, int index, int64_t lane) const {
  const lower::Step& it = step(index);
  const auto in = [&](size_t k, int64_t i) {
    return value(values, it.operands.at(k), lane * node(index).terms + i);
  };
  const int64_t count = terms_in(index, lane);
  const double size = compensated_sum(count, [&](int64_t i) { return std::abs(in(0, i)); });
  const bool scales = it.op == Op::row_sum && surveys_[index].mishap == Mishap::none && std::isnormal(size);
  const int shift = scales ? format_of(it.type).emax - 2 - exponent_of(size) : 0;
  std::array<std::vector<Bits>, 2> terms;
  for (size_t k = 0; k < terms.size() && it.operands.at(k) >= 0; ++k) {
    terms.at(k).reserve(count);
    for (int64_t i = 0; i < count; ++i)
      terms.at(k).push_back(held_bits(it.operand_type, std::ldexp(in(k, i), shift)));
  }
  return std::ldexp(held_value(it.type, reduce_row(it, terms[0], terms[1])), -shift);
}

// A step keeps the limits of its range only if it met them on the target. Otherwise a change before it would
// seem to mend its own overflow.
double RowRuns::rounded_lane(const Values& values, int index, int64_t lane) const {
  const lower::Step& it = step(index);
  if (node(index).terms > 0) return rounded_reduction(values, index, lane);
  const auto is_unchanged = [&](int operand) {
    return operand < 0 || value(values, operand, lane) == value({}, operand, lane);
  };
  if (std::ranges::all_of(it.operands, is_unchanged)) return value({}, index, lane);
  const double exact = exact_lane(values, index, lane);
  const int shift = surveys_[index].mishap == Mishap::none && std::isnormal(exact) ? exponent_of(exact) : 0;
  return std::ldexp(held_value(it.type, round_result(it, std::ldexp(exact, -shift))), shift);
}

RowRuns::Values RowRuns::run(std::span<const Change> changes, std::vector<bool> exact) const {
  exact.resize(whole_.size() + graph_.sites.size());
  std::map<int, int> newton_steps;
  std::map<std::pair<Type, Bits>, double> constants;
  for (const Change& change : changes) {
    if (change.kind == Change::Kind::constant) {
      const lower::Step& held = step(step(change.step).operands.at(change.operand));
      constants[{held.type, held.immediate}] = change.value;
    } else if (change.kind == Change::Kind::table) {
      newton_steps[node(seed_at(graph_.program, change.step).value().listed).site] =
          static_cast<int>(change.value);
    } else {
      exact[node(change.step).site] = true;
    }
  }
  Values values(whole_.size());
  const auto has_changed = [&](int index) { return index >= 0 && !values[index].empty(); };
  for (const int index : live_) {
    const lower::Step& it = step(index);
    if (const auto given = constants.find({it.type, it.immediate});
        it.op == Op::constant && node(index).values.empty() && given != constants.end())
      values[index] = {given->second};
    const std::optional<Seed> seed = seed_at(graph_.program, index);
    const auto refined = seed ? newton_steps.find(node(seed->listed).site) : newton_steps.end();
    const bool rounds = surveys_[index].rounds;
    const bool is_exact = rounds && node(index).site >= 0 && exact[node(index).site];
    if (!is_exact && refined == newton_steps.end() && std::ranges::none_of(it.operands, has_changed) &&
        std::ranges::none_of(node(index).pieces, has_changed, &score::RowPiece::step))
      continue;
    std::vector<double> own(whole_[index] ? node(index).lanes : 1);
    for (int64_t i = 0; i < std::ssize(own); ++i) {
      const int64_t at = whole_[index] ? i : lanes_[index];
      own[i] = is_exact || !rounds ? exact_lane(values, index, at) : rounded_lane(values, index, at);
      if (seed && refined != newton_steps.end())
        own[i] = refined_seed(seed->op, BigFloat(value(values, seed->source, at)), BigFloat(own[i]),
                              refined->second)
                     .to_double();
    }
    values[index] = std::move(own);
  }
  return values;
}

Mishap RowRuns::mishap_at(int index, int64_t lane, double exact) const {
  const lower::Step& it = step(index);
  if (!is_float(it.type) || it.operands[0] < 0 || !is_arithmetic(it.op)) return Mishap::none;
  const Format format = format_of(it.type);
  const double real = value({}, index, lane);
  if (!it.flush && !it.saturate && format.is_normal(bits(index, lane))) return Mishap::none;
  const auto any = [&](const auto& test) {
    for (size_t k = 0; k < it.operands.size() && is_float(it.operand_type) && it.operands.at(k) >= 0; ++k) {
      if (node(index).terms > 0 ? std::ranges::any_of(terms_of(index, k, lane), test)
                                : test(bits(it.operands.at(k), lane)))
        return true;
    }
    return false;
  };
  const Format from = is_float(it.operand_type) ? format_of(it.operand_type) : format;
  if (any([&](Bits x) { return from.is_nan(x); })) return Mishap::none;
  if (std::isnan(exact)) return std::isnan(real) ? Mishap::nan : Mishap::saturation;
  if (real == exact && std::isfinite(real)) return Mishap::none;
  if (any([&](Bits x) { return from.is_inf(x); })) return Mishap::none;
  if (std::isinf(exact) && it.op != Op::exp) return Mishap::pole;
  if (!std::isfinite(real)) return Mishap::overflow;
  if (overflows(format, exact)) return it.saturate ? Mishap::saturation : Mishap::overflow;
  if (std::abs(exact) < power_of_two(format.emin())) return it.flush ? Mishap::flush : Mishap::underflow;
  return it.flush && node(index).terms == 0 && any([&](Bits x) { return from.is_subnormal(x); })
             ? Mishap::flush
             : Mishap::none;
}

void RowRuns::take_survey(int index) {
  Survey& survey = surveys_[index];
  double errors = 0;
  double mishap_errors = 0;
  const int64_t first = whole_[index] ? 0 : lanes_[index];
  for (int64_t i = first; i < (whole_[index] ? node(index).lanes : first + 1); ++i) {
    const double exact = exact_lane({}, index, i);
    const double real = value({}, index, i);
    const Mishap mishap = mishap_at(index, i, exact);
    const double error = same_number(real, exact) ? 0 : std::abs(real - exact);
    survey.rounds = survey.rounds || error != 0;
    errors += error;
    if (mishap == Mishap::none) continue;
    mishap_errors += error;
    if (gravity_of(mishap) > gravity_of(survey.mishap)) survey = {survey.rounds, mishap, i};
    if (mishap == survey.mishap) ++survey.count;
    if (mishap == survey.mishap && i == lanes_[index]) survey.lane = i;
  }
  survey.rounds = survey.rounds && is_float(step(index).type);
  survey.mishap_leads = survey.mishap != Mishap::none && !(mishap_errors < errors / 2);
}

TracedStep RowRuns::traced(int index, int64_t lane) const {
  lane %= node(index).lanes;
  TracedStep out{bits(index, lane), exact_lane({}, index, lane)};
  out.mishap = mishap_at(index, lane, out.exact);
  out.rounds_to_integer = machine_.rounds_to_integer(index);
  out.terms = node(index).terms > 0 ? terms_in(index, lane) : 0;
  const double real = value({}, index, lane);
  if (same_number(real, out.exact) || !is_float(step(index).type)) return out;
  const double error = real - out.exact;
  out.rounding = std::isfinite(error) ? error / format_of(step(index).type).ulp_at(out.exact)
                                      : std::numeric_limits<double>::quiet_NaN();
  return out;
}

RowRuns::Absorbed RowRuns::absorbed(int index) const {
  const lower::Step& it = step(index);
  Absorbed lost;
  if (it.op != Op::row_sum) return lost;
  const std::vector<Bits> terms = terms_of(index, 0, lanes_[index]);
  Bits sum = 0;
  for (size_t at = 0; at < terms.size(); at += it.group) {
    const auto group = std::span(terms).subspan(at, std::min<size_t>(it.group, terms.size() - at));
    const Bits addend = reduce_row(it, group);
    const Bits before = std::exchange(sum, reduce_row(it, std::array{sum, addend}));
    if (sum != before || format_of(it.type).is_zero(addend)) continue;
    if (lost.count == 0) lost.from = sum;
    lost.count += std::ssize(group);
    lost.total += held_value(it.type, addend);
  }
  return lost;
}

}  // namespace ulplab::explain
