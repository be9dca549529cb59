// Names the cause of an error in a row, as loss.cpp does at one input. A suspect is a whole site, since no
// one element's rounding can be put right alone.

#include "ulplab/explain/rows.h"

#include <cmath>
#include <set>

#include "ulplab/explain/loss.h"
#include "ulplab/explain/row_runs.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"

namespace ulplab::explain {
namespace {

score::RowGraph graph_of(const meter::Candidate& candidate, const meter::NamedRow& row) {
  if (const auto* tracer = dynamic_cast<const score::RowTracer*>(candidate.subject.get()))
    return tracer->row_graph(row.inputs.view(), row.place.rounding);
  score::RowGraph graph{candidate.lowered()};
  const auto length = static_cast<int64_t>(candidate.rows->length);
  for (const lower::Step& step : graph.program.steps) {
    const bool is_free = step.instruction.empty();
    graph.nodes.push_back(
        {step.per_row || step.op == Op::constant ? 1 : length,
         is_free ? -1 : static_cast<int>(graph.nodes.size()), is_reduction(step.op) ? length : 0,
         is_free ? 0 : cycles_in(graph.program, step, *candidate.options.target, candidate.options.tile)});
  }
  return graph;
}

// To a small part of `ulp`.
double function_at(const exact::RowFunction& function, Type dtype, const meter::NamedRow& row, double ulp) {
  exact::RowReference reference(function, format_of(dtype));
  reference.set_row(row.inputs.view());
  exact::Interval<double> f = reference.at(row.place.element);
  for (int level = 1; level < exact::RowReference::kLevels && f.hi - f.lo > 1e-5 * ulp; ++level)
    f = reference.at(row.place.element, level);
  return f.lo == f.hi ? f.lo : f.lo / 2 + f.hi / 2;
}

double relative_gap(double a, double b) { return relative_difference(BigFloat(a), BigFloat(b)); }

class RowLossFinder {
 public:
  RowLossFinder(const meter::Candidate& candidate, const meter::NamedRow& row, const RowRuns& runs,
                RowExplanation& out)
      : candidate_(candidate),
        row_(row),
        runs_(runs),
        out_(out),
        it_(out.explanation),
        format_(format_of(candidate.options.result_type())),
        want_(out.evaluation.verdict.want),
        eps_(candidate.row_function().eps),
        all_sites_(runs.graph().nodes.size() + runs.graph().sites.size(), true) {
    size_ = out.scale.value_or(std::abs(format_.to_double(want_)));
    f_ = function_at(candidate.row_function(), candidate.options.dtype, row, ulp_of(size_));
    if (!out.scale) size_ = std::abs(f_);
  }

  void diagnose() {
    trace();
    list_suspects();
    // The diagnosis judges by this figure, which a function that cancels does not have of its own.
    if (out_.scale && !std::isnan(it_.total)) it_.evaluation.verdict.error[score::kUlp] = std::abs(it_.total);
    const std::optional<Loss> cause = is_lost(it_) ? find() : std::nullopt;
    const bool is_ordinary = cause && it_.evaluation.verdict.fault == score::Fault::none &&
                             std::abs(cause->share) <= kOrdinaryError && cause->kind == Mishap::rounding &&
                             cause->amount <= 2;
    if (cause) (is_ordinary ? it_.largest : it_.loss) = cause;
    if (!cause) it_.largest = largest();
    if (!cause && is_lost(it_)) {
      exact::RowFunction plain = candidate_.row_function();
      plain.eps = 0;
      const double without = function_at(plain, candidate_.options.dtype, row_, ulp_of(size_));
      out_.lacks_eps = std::abs(ulps(it_.method_result, without)) < std::abs(it_.method) / 16;
    }
  }

 private:
  double ulp_of(double size) const { return format_.ulp_at(std::isfinite(size) ? size : 1); }
  double ulps(double a, double b) const {
    const double count = (a - b) / ulp_of(size_);
    return std::isfinite(count) ? count + 0.0 : std::numeric_limits<double>::quiet_NaN();
  }
  int site(int step) const { return runs_.node(step).site; }

  Output output(const RowRuns::Values& values) const {
    const double result = runs_.result(values);
    const Bits got =
        is_float(candidate_.options.result_type()) ? round_to(format_, result) : static_cast<Bits>(result);
    const double error = std::abs(ulps(format_.to_double(got), f_));
    const bool is_judged = !out_.scale || !format_.is_finite(got) || !format_.is_finite(want_);
    return {got, is_judged ? score::fault_of(format_, got, want_) : score::Fault::none,
            std::isnan(error) ? -1 : error, !format_.same_or_both_nan(got, want_)};
  }

  double gross() const { return std::max(power_of_two(format_.fraction_bits()), 4 * kOrdinaryError); }
  double severity(const Output& it) const {
    if (it.fault == score::Fault::none) return std::clamp(it.ulp, 0.0, gross());
    return it.fault == score::Fault::zero_sign ? 2 * kOrdinaryError : gross();
  }

  static std::vector<Change> changes_in(std::span<const Suspect> group) {
    return mapped(group, [](const Suspect& suspect) { return suspect.change; });
  }
  bool mends(std::span<const Suspect> group, double fall) const {
    return has_gone(severity(output({})), severity(output(runs_.run(changes_in(group)))), fall);
  }

  // The operands of a step, past those that only move lanes or that belong to its own site.
  void add_operands(int step, RowLine& line) const {
    std::vector<int> sources(runs_.step(step).operands.begin(), runs_.step(step).operands.end());
    for (const score::RowPiece& piece : runs_.node(step).pieces) sources.push_back(piece.step);
    if (!runs_.node(step).pieces.empty()) sources.erase(sources.begin());
    for (const int source : sources) {
      if (source < 0 || !std::ranges::binary_search(runs_.live(), source)) continue;
      if (site(source) < 0 && runs_.step(source).operands[0] >= 0) {
        add_operands(source, line);
      } else if (site(source) != line.site) {
        line.operands.push_back(source);
      }
    }
  }

  void trace() {
    it_.steps.resize(runs_.graph().nodes.size());
    std::map<int, size_t> line_of;
    for (const int step : runs_.live()) {
      it_.steps[step] = runs_.traced(step, runs_.lane(step));
      if (site(step) < 0) continue;
      const auto [entry, is_new] = line_of.try_emplace(site(step), out_.lines.size());
      if (is_new) out_.lines.push_back({site(step), step});
      RowLine& line = out_.lines[entry->second];
      if (runs_.nearness(step) >= runs_.nearness(line.step)) line.step = step;
      if (line.event == Mishap::none) line.event = runs_.survey(step).mishap;
      line.cycles += runs_.node(step).cycles;
      if (runs_.survey(step).rounds) rounding_sites_.insert(site(step));
    }
    out_.at_cause = it_.steps;
    const RowRuns::Values method = runs_.run({}, all_sites_);
    double before = it_.method_result = runs_.result(method);
    std::vector<bool> exact = all_sites_;
    for (RowLine& line : out_.lines) {
      add_operands(line.step, line);
      line.ideal = runs_.shown(method, line.step);
      if (!rounding_sites_.contains(line.site)) continue;
      exact[line.site] = false;
      const double after = runs_.result(runs_.run({}, exact));
      line.effect = relative_gap(after, before) == 0 ? 0 : ulps(after, before);
      before = after;
    }
    it_.total = ulps(format_.to_double(out_.evaluation.got), f_);
    it_.method = ulps(it_.method_result, f_);
    it_.rounding = ulps(format_.to_double(out_.evaluation.got), it_.method_result);
  }

  // What a constant stands for, if that is known: eps, or the row's length, its inverse or a slip for them.
  std::optional<std::pair<double, Mishap>> meant_by(const lower::Step& constant) const {
    const auto length = static_cast<double>(candidate_.rows->length);
    const auto holds = [&](double value) {
      return is_float(constant.type) && constant.immediate == round_to(format_of(constant.type), value);
    };
    const double held = ir::value_of(constant.type, constant.immediate);
    for (const double value : {1 / length, length, eps_}) {
      if (holds(value))
        return held == value ? std::nullopt : std::optional(std::pair(value, Mishap::literal));
    }
    if (length > 3 && holds(1 / (length - 1))) return std::pair(1 / length, Mishap::constant);
    if (length > 3 && holds(length - 1)) return std::pair(length, Mishap::constant);
    return std::nullopt;
  }

  void list_suspects() {
    const auto add_of_method = [&](const Change& change) {
      suspects_.push_back(
          {change, ulps(it_.method_result, runs_.result(runs_.run({&change, 1}, all_sites_)))});
    };
    for (const RowLine& line : out_.lines) {
      if (rounding_sites_.contains(line.site)) suspects_.push_back({{.step = line.step}, line.effect});
    }
    std::set<int> tables;
    std::set<Bits> constants;
    for (const int step : runs_.live()) {
      const std::optional<Seed> seed = seed_at(runs_.graph().program, step);
      if (seed && tables.insert(site(seed->listed)).second) add_of_method({Change::Kind::table, step});
      for (int k = 0; k < 3 && site(step) >= 0 && runs_.node(step).pieces.empty(); ++k) {
        const int operand = runs_.step(step).operands.at(k);
        if (operand < 0 || runs_.step(operand).op != Op::constant || !runs_.node(operand).values.empty() ||
            !constants.insert(runs_.step(operand).immediate).second)
          continue;
        if (const auto meant = meant_by(runs_.step(operand)))
          add_of_method({Change::Kind::constant, step, meant->first, k});
      }
    }
    std::ranges::stable_sort(suspects_, std::greater(), [](const Suspect& suspect) {
      return std::isnan(suspect.share) ? exact::kInfinity : std::abs(suspect.share);
    });
  }

  // How far a suspect moves the result away from the exact value.
  double push(const Suspect& suspect) const {
    if (std::isnan(suspect.share)) return exact::kInfinity;
    return std::isnan(it_.total) ? std::abs(suspect.share) : it_.total < 0 ? -suspect.share : suspect.share;
  }

  std::optional<Loss> find() {
    for (const double fall : {16.0, 4.0}) {
      if (!mends(suspects_, fall)) continue;
      for (const Suspect& suspect : suspects_) {
        // A small share may seem to mend the error, but only by the luck of the roundings after it.
        const bool is_small =
            suspect.share == 0 || std::abs(suspect.share) < std::min(std::abs(it_.total), gross()) / 4;
        if (!is_small && mends({&suspect, 1}, fall)) return confirmed({suspect});
      }
      std::vector<Suspect> group = suspects_;
      for (size_t i = group.size(); i-- > 0;) {
        std::vector<Suspect> fewer = group;
        fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
        if (mends(fewer, fall)) group = std::move(fewer);
      }
      if (!group.empty()) return confirmed(group);
    }
    return from_the_trace();
  }

  // The first step with such an event.
  std::optional<int> first_with(const std::function<bool(int)>& test) const {
    const auto found = std::ranges::find_if(runs_.live(), test);
    return found == runs_.live().end() ? std::nullopt : std::optional(*found);
  }
  std::optional<int> first_nan() const {
    if (!format_.is_nan(out_.evaluation.got)) return std::nullopt;
    return first_with([&](int step) { return runs_.survey(step).mishap == Mishap::nan; });
  }

  // Shows a step and its operands at the lane of its event.
  int at_event(int step) {
    const RowRuns::Survey& survey = runs_.survey(step);
    out_.at_cause[step] = runs_.traced(step, survey.lane);
    for (const int operand : runs_.step(step).operands) {
      if (operand >= 0 && runs_.node(step).terms == 0)
        out_.at_cause[operand] = runs_.traced(operand, survey.lane);
    }
    out_.cause_element = runs_.element_at(step, survey.lane);
    out_.cause_count = 0;
    for (const int other : runs_.live()) {
      if (site(other) == site(step) && runs_.survey(other).mishap == survey.mishap)
        out_.cause_count += runs_.survey(other).count;
    }
    return step;
  }

  std::optional<Loss> from_the_trace() {
    if (format_.is_finite(out_.evaluation.got) || it_.evaluation.verdict.fault == score::Fault::none)
      return std::nullopt;
    const std::optional<int> nan = first_nan();
    const std::optional<int> infinite = first_with([&](int step) {
      const Mishap mishap = runs_.survey(step).mishap;
      return (mishap == Mishap::overflow || mishap == Mishap::pole) && (!nan || step < *nan);
    });
    if (!nan && !infinite) return std::nullopt;
    Loss loss{nan ? Mishap::nan : runs_.survey(*infinite).mishap, at_event(nan ? *nan : *infinite)};
    if (nan && infinite) loss.after = at_event(*infinite);
    loss.share = it_.total;
    return loss;
  }

  // The sum that magnifies the difference between the target's run and a mended one, if a sum does. Only as
  // much of a difference counts as lasts to the result, so a Newton residual is passed over.
  std::optional<int> cancelling_sum(const RowRuns::Values& mended, int from, double lasting) const {
    const auto gap = [&](int step) { return relative_gap(runs_.shown({}, step), runs_.shown(mended, step)); };
    std::optional<int> steepest;
    double steepest_rise = 4;
    for (const int step : runs_.live()) {
      const lower::Step& sum = runs_.step(step);
      if (step <= from || !is_sum(sum.op) || !is_float(sum.type) || runs_.nearness(step) < 2) continue;
      double before = 0;
      for (const int operand : sum.operands) before = std::max(before, operand < 0 ? 0 : gap(operand));
      const double rise = std::min(gap(step), lasting) / before;
      if (before == 0 || rise <= steepest_rise) continue;
      steepest = step;
      steepest_rise = rise;
    }
    return steepest;
  }

  // Says what kind of error the suspect makes.
  Loss named(const Suspect& suspect, const RowRuns::Values& mended) {
    const int step = suspect.change.step;
    Loss loss{Mishap::rounding, step, -1, 0, suspect.change, suspect.share};
    if (suspect.change.kind == Change::Kind::constant) {
      loss.kind = meant_by(runs_.step(runs_.step(step).operands.at(suspect.change.operand))).value().second;
      return loss;
    }
    const double own = relative_gap(runs_.shown({}, step), it_.steps[step].exact);
    if (suspect.change.kind == Change::Kind::table) {
      const Seed seed = seed_at(runs_.graph().program, step).value();
      loss.kind = Mishap::estimate;
      loss.step = seed.listed;
      loss.amount = relative_difference(ir::estimated(seed.op, BigFloat(runs_.shown({}, seed.source))),
                                        BigFloat(runs_.shown({}, step)));
      return loss;
    }
    const std::optional<int> event = first_with([&](int other) {
      const RowRuns::Survey& survey = runs_.survey(other);
      const bool is_here = runs_.nearness(other) == 2 && it_.steps[other].mishap != Mishap::none;
      return site(other) == site(step) && survey.mishap != Mishap::nan && (survey.mishap_leads || is_here);
    });
    if (event) {
      loss.kind = runs_.survey(*event).mishap;
      loss.step = at_event(*event);
      return loss;
    }
    const double moved = std::abs(runs_.result({}) - runs_.result(mended)) / size_;
    const double lasting = moved < 1 ? moved : 1;
    loss.amount = runs_.nearness(step) == 2 && own > 0 ? lasting / own : 0;
    if (const std::optional<int> sum = cancelling_sum(mended, step, lasting)) {
      const lower::Step& it = runs_.step(*sum);
      const double term =
          it.op == Op::newton ? 2 : runs_.shown(mended, it.operands[it.op == Op::mad ? 2 : 0]);
      return {Mishap::cancellation, *sum,         step, std::log2(std::abs(term / runs_.shown(mended, *sum))),
              suspect.change,       suspect.share};
    }
    const RowRuns::Absorbed lost = runs_.absorbed(step);
    if (lost.count > 0 && lost.total / (it_.steps[step].exact - runs_.shown({}, step)) >= 0.5) {
      loss.kind = Mishap::absorption;
      loss.amount = static_cast<double>(lost.count);
      loss.cause.value = ir::value_of(runs_.step(step).type, lost.from);
    }
    return loss;
  }

  // The fewest Newton steps that leave about the error that the exact function leaves.
  int newton_steps(std::vector<Change> changes) const {
    constexpr int kMostSteps = 4;
    const double exact = runs_.result(runs_.run(changes, all_sites_));
    for (int steps = 1; steps <= kMostSteps; ++steps) {
      for (Change& change : changes) change.value = change.kind == Change::Kind::table ? steps : change.value;
      if (std::abs(ulps(runs_.result(runs_.run(changes, all_sites_)), exact)) <= 0.25) return steps;
    }
    return 0;
  }

  Loss confirmed(const std::vector<Suspect>& group) {
    const std::vector<Change> changes = changes_in(group);
    const RowRuns::Values mended = runs_.run(changes);
    const std::optional<int> nan = first_nan();
    if (nan) at_event(*nan);
    Loss loss =
        named(*std::ranges::max_element(group, {}, [&](const Suspect& it) { return push(it); }), mended);
    loss.experiment = {changes, output(mended), true};
    if (loss.kind == Mishap::estimate) loss.newton_steps = newton_steps(changes);
    if (!nan || *nan == loss.step || loss.cause.kind != Change::Kind::exact) return loss;
    loss.also = loss.after;
    loss.after = loss.cause.step = loss.step;
    loss.step = *nan;
    loss.kind = Mishap::nan;
    return loss;
  }

  std::optional<Loss> largest() {
    const auto weight = [&](const Suspect& suspect) { return std::isnan(suspect.share) ? 0 : push(suspect); };
    const auto best = std::ranges::max_element(suspects_, {}, weight);
    // Beside a large error of the method, a step that adds next to nothing is not worth naming.
    const double least = std::abs(it_.method) > kOrdinaryError ? std::abs(it_.method) / 16 : 0;
    if (best == suspects_.end() || weight(*best) <= least) return std::nullopt;
    const RowRuns::Values mended = runs_.run({&best->change, 1});
    Loss loss = named(*best, mended);
    if (loss.kind == Mishap::cancellation)
      loss = {Mishap::rounding, loss.after, -1, 0, loss.cause, loss.share};
    loss.experiment = {{best->change}, output(mended), output(mended).ulp < 0.9 * output({}).ulp};
    if (loss.kind == Mishap::estimate) loss.newton_steps = newton_steps({best->change});
    return loss;
  }

  const meter::Candidate& candidate_;
  const meter::NamedRow& row_;
  const RowRuns& runs_;
  RowExplanation& out_;
  Explanation& it_;
  Format format_;
  Bits want_;
  double eps_;
  std::vector<bool> all_sites_;
  double f_ = 0;
  double size_ = 0;  // whose ULP is the unit of errors
  std::set<int> rounding_sites_;
  std::vector<Suspect> suspects_;  // what moves the result the most comes first
};

meter::RowEvaluation worst_evaluation(const meter::Candidate& candidate, meter::NamedRow row) {
  const auto badness = [](const meter::RowEvaluation& it) {
    const score::Verdict& verdict = it.outputs[it.place.element].verdict;
    return std::tuple(verdict.fault != score::Fault::none, verdict.error[score::kUlp],
                      verdict.error[score::kAbsolute]);
  };
  meter::RowEvaluation worst = evaluate_row(candidate, row);
  for (const auto rounding : {ir::AssumedRounding::toward_zero, ir::AssumedRounding::away_from_zero}) {
    row.place.rounding = rounding;
    meter::RowEvaluation other = evaluate_row(candidate, row);
    if (badness(other) > badness(worst)) worst = std::move(other);
  }
  return worst;
}

}  // namespace

RowExplanation explain_row(const meter::Candidate& candidate, meter::NamedRow row, bool at_bounds) {
  const DefaultFloatEnvironment environment;
  const Format format = format_of(candidate.options.result_type());
  RowExplanation out;
  {
    const meter::RowEvaluation all =
        at_bounds && !row.has_element ? worst_evaluation(candidate, row) : evaluate_row(candidate, row);
    out = {row.place = all.place, all.outputs.at(all.place.element)};
    if (cancels(candidate.row_function())) out.scale = 0;
    for (const meter::Evaluation& output : all.outputs) {
      if (out.scale && output.verdict.has_want() && format.is_finite(output.verdict.want))
        out.scale = std::max(*out.scale, std::abs(format.to_double(output.verdict.want)));
    }
  }
  if (!out.evaluation.verdict.has_want())
    fail("element {} of the row {} is not judged, so it has no error to explain; eval shows it",
         row.place.element, in_quotes(row.place.row));
  out.explanation = {out.evaluation, row.place.rounding};
  score::RowGraph graph = graph_of(candidate, row);
  graph.program = graph.program.with_rounding(row.place.rounding);
  out.gap = graph.gap;
  if (!out.gap.empty()) return out;
  const auto element = static_cast<int64_t>(row.place.element);
  const RowRuns runs(graph, row.inputs.view(), element);
  const Bits followed = runs.bits(graph.program.result, element);
  const bool is_bool = candidate.options.result_type() == Type::boolean;
  if (!format.same_or_both_nan(is_bool ? followed % 2 : followed, out.evaluation.got)) {
    out.gap = "the calls that were recorded do not give this output";
    return out;
  }
  out.explanation.program = graph.program;
  RowLossFinder(candidate, row, runs, out).diagnose();
  out.nodes = graph.nodes;
  out.sites = graph.sites;
  return out;
}

}  // namespace ulplab::explain
