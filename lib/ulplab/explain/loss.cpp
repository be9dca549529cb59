// Names the cause of an error. A suspect is the cause if the error goes when it is made exact.

#include "ulplab/explain/loss.h"

#include "ulplab/explain/integers.h"

namespace ulplab::explain {
namespace {

// This many suspects are tried one at a time, and a group of up to this many is pared down.
constexpr size_t kMostSuspects = 16;

// How many times an error should fall, and how many times will do if no change achieves that.
constexpr std::array kFalls = {16.0, 4.0};

std::vector<Change> changes_of(std::span<const Suspect> suspects) {
  return mapped(suspects, [](const Suspect& suspect) { return suspect.change; });
}

bool is_rounding(const Suspect& suspect) { return suspect.change.kind != Change::Kind::table; }

class LossFinder {
 public:
  LossFinder(const Trials& trials, std::span<const TracedStep> traced, std::span<const Suspect> suspects)
      : trials_(trials),
        runs_(trials.here()),
        traced_(traced),
        suspects_(suspects),
        total_(runs_.error(runs_.real())) {}

  std::optional<Loss> find() const {
    // No threshold or constant has a say in what becomes of a NaN input.
    const auto is_nan = [&](Bits x) { return runs_.input_format().is_nan(x); };
    if (std::ranges::any_of(runs_.input(), is_nan)) {
      std::optional<Loss> loss = special_value(trials_, traced_);
      if (loss && loss->kind == Mishap::lost_nan) return loss;
    }
    // If the program is right in exact arithmetic, so are its constants.
    const bool method_is_off =
        !has_gone(runs_.severity(runs_.real()), runs_.severity(runs_.real_until(0)), kFalls.back());
    std::optional<Edit> edit = method_is_off ? wrong_constant(trials_) : std::nullopt;
    const std::optional<Edit> branch = wrong_branch(trials_);
    // Of two edits that do as well, a select's own constant is the likelier slip, and then a clamp's bound.
    const bool bound_first = branch && edit && !is_comparison(runs_.step(branch->loss.step).op) &&
                             runs_.step(edit->loss.step).op != Op::select;
    if (branch && (!edit || branch->gain > (bound_first ? 0.95 * edit->gain : 1.1 * edit->gain + 1)))
      edit = branch;
    std::vector<Loss> limits = limits_met(runs_);
    limits.resize(std::min(limits.size(), kMostSuspects));
    // An exact table would also hide a wrong constant in the Newton step after it.
    if (edit && edit->is_certain) return edit->loss;
    for (const bool nearby : {true, false}) {
      for (const double fall : kFalls) {
        if (!nearby && trials_.is_swept()) break;
        if (std::optional<Loss> loss = among_suspects(limits, method_is_off, fall, nearby)) return loss;
      }
    }
    if (edit) return edit->loss;
    if (std::optional<Loss> loss = method_is_off ? short_constant(trials_) : std::nullopt) return loss;
    return special_value(trials_, traced_);
  }

  // The step that adds the most. The result's own rounding counts only if no other step has made it misround.
  std::optional<Loss> largest() const {
    // The last rounding of a result adds up to half a ULP, whatever the kernel does.
    const auto last = std::ranges::find_if(traced_.rbegin(), traced_.rend(),
                                           [](const TracedStep& step) { return step.effect != 0; });
    const auto weight = [&](const Suspect& suspect) {
      const bool is_last =
          suspect.change.kind == Change::Kind::exact && suspect.change.step == traced_.rend() - last - 1;
      const bool is_unavoidable = is_last && push(suspect) <= 0.5 && runs_.output(runs_.real()).misrounded;
      return std::pair(push(suspect) > 0 && !is_unavoidable, push(suspect));
    };
    const auto best = std::ranges::max_element(suspects_, {}, weight);
    // Beside a large error of the method, a step that adds next to nothing is not worth naming.
    const double method = std::abs(runs_.error(runs_.real_until(0)));
    const double least = method > kOrdinaryError ? method / 16 : 0;
    if (best == suspects_.end() || push(*best) <= least) return std::nullopt;
    Loss loss = named(*best, {&*best, 1});
    if (loss.kind == Mishap::cancellation || loss.kind == Mishap::absorption) loss = rounding_at(*best);
    loss.experiment = trials_.experiment({best->change}, false);
    const Output before = runs_.output(runs_.real());
    loss.experiment->confirms = loss.experiment->output.ulp < 0.9 * before.ulp;
    if (loss.kind == Mishap::estimate) loss.newton_steps = newton_steps(*loss.experiment);
    return loss;
  }

  // An ordinary rounding moves the result by up to 1 ULP, and by 2 where it may go either way.
  bool is_ordinary(const Loss& loss) const {
    const bool small = std::abs(loss.share) <= kOrdinaryError && !std::isinf(runs_.badness(runs_.real()));
    return small && (loss.kind == Mishap::rounding ? loss.amount <= 2 : loss.kind == Mishap::literal);
  }

 private:
  // How far a suspect moves the result away from the exact value.
  double push(const Suspect& suspect) const {
    return std::isnan(suspect.share) ? 0 : total_ < 0 ? -suspect.share : suspect.share;
  }

  std::optional<Loss> among_suspects(std::span<const Loss> limits, bool limits_first, double fall,
                                     bool nearby) const {
    const auto mends = [&](const std::vector<Change>& changes) {
      return trials_.mends(changes, fall, nearby);
    };
    for (const Loss& limit : limits) {
      if (limits_first && mends({limit.cause})) return with_experiment(limit, {limit.cause});
    }
    for (const Suspect& suspect : suspects_.first(std::min(suspects_.size(), kMostSuspects))) {
      // A small share may seem to mend the error, but only by the luck of the roundings after it.
      const bool is_small =
          suspect.share == 0 || std::abs(suspect.share) < std::min(std::abs(total_), runs_.gross()) / 4;
      if (!is_small && mends({suspect.change}))
        return with_experiment(named(suspect, {&suspect, 1}), {suspect.change});
    }
    // An exact seed would also hide the subnormal whose bits it is made from, so the limits go before it.
    std::vector<Suspect> roundings;
    std::ranges::copy_if(suspects_, std::back_inserter(roundings), is_rounding);
    if (limits_first && roundings.size() < suspects_.size()) {
      if (std::optional<Loss> loss = with_limits(limits, roundings, mends)) return loss;
    }
    if (const auto group = least_group(suspects_, {}, mends))
      return with_experiment(named(leader_of(*group), *group), changes_of(*group));
    return with_limits(limits, suspects_, mends);
  }

  // Far outside its range a kernel meets several limits, and then its roundings matter too.
  template <class Test>
  std::optional<Loss> with_limits(std::span<const Loss> limits, std::span<const Suspect> suspects,
                                  const Test& mends) const {
    for (size_t first = limits.size(); first-- > 0;) {
      for (const size_t count : {size_t{1}, limits.size() - first}) {
        std::vector<Change> changes =
            mapped(limits.subspan(first, count), [](const Loss& limit) { return limit.cause; });
        const auto group = least_group(suspects, changes, mends);
        if (!group) continue;
        for (const Suspect& suspect : *group) changes.push_back(suspect.change);
        return with_experiment(limits[first], changes);
      }
    }
    return std::nullopt;
  }

  // Few of the suspects that mend the error together, after the given changes.
  template <class Test>
  static std::optional<std::vector<Suspect>> least_group(std::span<const Suspect> suspects,
                                                         const std::vector<Change>& given,
                                                         const Test& mends) {
    const auto suffices = [&](std::span<const Suspect> group) {
      std::vector<Change> changes = changes_of(group);
      changes.insert(changes.end(), given.begin(), given.end());
      return mends(changes);
    };
    if (!suffices(suspects)) return std::nullopt;
    size_t count = 1;
    while (count < suspects.size() && !suffices(suspects.first(count))) count *= 2;
    std::vector<Suspect> group(suspects.begin(),
                               suspects.begin() + static_cast<ptrdiff_t>(std::min(count, suspects.size())));
    for (size_t i = group.size() <= 4 * kMostSuspects ? group.size() : 0; i-- > 0;) {
      std::vector<Suspect> fewer = group;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
      if (suffices(fewer)) group = std::move(fewer);
    }
    return group;
  }

  // The member of a group that adds the most. The group is in order of size.
  const Suspect& leader_of(std::span<const Suspect> group) const {
    if (std::isnan(group[0].share) || std::isnan(total_)) return group[0];
    return *std::ranges::max_element(group, {}, [&](const Suspect& suspect) { return push(suspect); });
  }

  Loss with_experiment(Loss loss, std::vector<Change> changes) const {
    loss.experiment = trials_.experiment(std::move(changes), true);
    if (unbounds_integers(loss.cause)) loss.share = total_;
    if (loss.kind == Mishap::estimate) loss.newton_steps = newton_steps(*loss.experiment);
    std::optional<Loss> nan =
        loss.cause.kind == Change::Kind::exact ? first_nan(runs_, traced_) : std::nullopt;
    if (!nan || nan->kind != Mishap::nan || nan->step == loss.cause.step) return loss;
    loss.kind = Mishap::nan;
    loss.step = nan->step;
    loss.after = loss.cause.step;
    return loss;
  }

  // The fewest steps after each table that leave about the error that exact tables leave. An exact table can
  // spare the kernel's own Newton step its roundings, so it is enough that the method is as good.
  int newton_steps(const Experiment& exact) const {
    constexpr int kMostSteps = 4;
    const auto largest_error = [](const Experiment& it) { return std::max(it.output.ulp, it.after.max_ulp); };
    std::vector<Change> changes = exact.changes;
    for (int steps = 1; steps <= kMostSteps; ++steps) {
      for (Change& change : changes) change.value = change.kind == Change::Kind::table ? steps : change.value;
      const Experiment refined = trials_.experiment(changes, true);
      const auto has_converged = [&](const Runs& runs) {
        const auto result = [&](int count) {
          return runs.result(runs.real_until(0, exact_tables(runs, count)));
        };
        return std::abs(runs.ulps(result(steps), result(0))) <= 0.25;
      };
      if (refined.output.fault == exact.output.fault &&
          (largest_error(refined) <= 1.5 * largest_error(exact) + 0.25 ||
           (has_converged(runs_) && std::ranges::all_of(trials_.neighbours(), has_converged))))
        return steps;
    }
    return 0;
  }

  // Whether a sum gives one of its terms, so that the other is lost whole.
  bool absorbs(int index) const {
    const lower::Step& step = runs_.step(index);
    if (!is_sum(step.op) || step.op == Op::newton || traced_[index].rounding == 0 ||
        traced_[index].mishap != Mishap::none)
      return false;
    const Format format = format_of(step.type);
    const auto is_result = [&](Bits term) {
      return format.magnitude(term) == format.magnitude(traced_[index].bits);
    };
    const auto bits = [&](size_t k) { return traced_[step.operands.at(k)].bits; };
    if (step.op != Op::mad) return is_result(bits(0)) || is_result(bits(1));
    const double product = format.to_double(bits(0)) * format.to_double(bits(1));
    return is_result(bits(2)) || (!format.is_zero(bits(2)) && is_result(round_to(format, product)) &&
                                  (!step.fused || product == format.to_double(round_to(format, product))));
  }

  Growth growth_at(int step) const {
    const Patch tables = exact_tables(runs_);
    return growth_of(runs_, runs_.real_until(step, tables), runs_.real_until(step + 1, tables), step);
  }

  Loss rounding_at(const Suspect& suspect) const {
    return {Mishap::rounding, suspect.change.step, -1, growth_at(suspect.change.step).gain,
            suspect.change,   suspect.share};
  }

  // Says what kind of error the suspect makes. It is one of a group that has to be exact together.
  Loss named(const Suspect& suspect, std::span<const Suspect> group) const {
    const int index = suspect.change.step;
    const lower::Step& step = runs_.step(index);
    const auto loss = [&](Mishap kind, double amount = 0) {
      return Loss{kind, index, -1, amount, suspect.change, suspect.share};
    };
    if (suspect.change.kind == Change::Kind::constant)
      return loss(isinf(runs_.real()[step.operands.at(suspect.change.operand)].real) ? Mishap::overflow
                                                                                     : Mishap::literal);
    const bool is_table = suspect.change.kind == Change::Kind::table;
    if (!is_table && traced_[index].mishap != Mishap::none) return loss(traced_[index].mishap);
    const Growth growth = growth_at(index);
    const int listed = is_table ? seed_at(runs_.program(), index).value().listed : index;
    Loss cancellation{Mishap::cancellation,  growth.cancellation, listed,
                      growth.cancelled_bits, suspect.change,      suspect.share};
    if (is_table) {
      if (growth.cancellation >= 0 && std::ranges::any_of(group, is_rounding)) return cancellation;
      const BigFloat exact = exact_tables(runs_)(index, runs_.real()).value().real;
      Loss estimate{Mishap::estimate, listed,       -1, relative_difference(exact, runs_.real()[index].real),
                    suspect.change,   suspect.share};
      estimate.also = growth.cancellation;
      return estimate;
    }
    Loss absorption{Mishap::absorption, runs_.size(), -1, 0, suspect.change};
    for (const Suspect& other : group) {
      if (other.change.kind != Change::Kind::exact || other.share == 0 || !absorbs(other.change.step))
        continue;
      absorption.step = std::min(absorption.step, other.change.step);
      absorption.amount += 1;
      absorption.share += other.share;
    }
    const bool matters = !(std::abs(absorption.share) <= std::max(kOrdinaryError, std::abs(total_) / 2));
    if (absorption.amount > 0 && matters) return absorption;
    const bool narrows = step.op == Op::cast || format_of(step.type).precision < runs_.format().precision;
    return growth.cancellation < 0 || narrows ? loss(Mishap::rounding, growth.gain) : cancellation;
  }

  const Trials& trials_;
  const Runs& runs_;
  std::span<const TracedStep> traced_;
  std::span<const Suspect> suspects_;
  double total_;
};

}  // namespace

void diagnose(const Trials& trials, std::span<const Suspect> suspects, Explanation& explanation) {
  const LossFinder finder(trials, explanation.steps, suspects);
  const std::optional<Loss> cause = is_lost(explanation) ? finder.find() : std::nullopt;
  // Where ordinary roundings add up, the experiment that makes them exact is still worth showing.
  (cause && !finder.is_ordinary(*cause) ? explanation.loss : explanation.largest) =
      cause ? cause : finder.largest();
}

}  // namespace ulplab::explain
