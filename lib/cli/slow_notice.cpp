#include "cli/slow_notice.h"

#include <condition_variable>

#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

using score::Pace;
using Work = Pace::Work;

// The estimate is rough, so a command that seems a little quicker than a minute says so too.
constexpr double kSlowSeconds = 50;
// No estimate is made from less, but the first comes within five seconds of the start.
constexpr double kFirstLookSeconds = 3.5;
constexpr double kLeastWatchedSeconds = 1;

double seconds_since(Pace::Clock::time_point start) {
  return std::chrono::duration<double>(Pace::Clock::now() - start).count();
}

// Of the command's own options, those that make its work less.
std::string way_out(const Arguments& arguments) {
  const meter::Coverage& coverage = arguments.request.coverage;
  if (coverage.mpfr_only) return "Leave out --oracle mpfr.";
  if (arguments.use == request::kCheck || arguments.use == request::kReport)
    return "Give the slow entries a narrower 'range', or 'sample = 1000000'.";
  if (arguments.use == request::kCompare || arguments.use == request::kRun)
    return "Pass a smaller --input file.";
  if (arguments.use == request::kTable || arguments.use == request::kOverview) return "Leave out --full.";
  if (arguments.request.kernel.launch.row)
    return "Pass fewer --families, a smaller --sample or a shorter --row.";
  if (coverage.sample) return "Pass a smaller --sample.";
  if (!coverage.values.empty()) return "Pass fewer --values.";
  return fmt::format("Pass a narrower --range, or --sample 1000000 in place of {}.",
                     coverage.exhaustive ? "--exhaustive" : "every input");
}

}  // namespace

bool is_time_to_warn(const Arguments& arguments, double seconds_left) {
  return seconds_since(arguments.start) + seconds_left > kSlowSeconds && seconds_left > kSlowSeconds / 5 &&
         !arguments.has_warned->exchange(true);
}

std::string may_take(double seconds_left) {
  const auto about = [&](double unit, std::string_view name) {
    return "this may take about " +
           count_text(static_cast<size_t>(std::max(1.0, std::round(seconds_left / unit))), name);
  };
  return seconds_left < 5400     ? about(60, "minute")
         : seconds_left < 172800 ? about(3600, "hour")
                                 : about(86400, "day");
}

SlowNotice::SlowNotice(const Arguments& arguments, uint64_t total)
    : arguments_(arguments), total_(total), watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void SlowNotice::watch(const std::stop_token& stop) {
  constexpr size_t kRemembered = 256;
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  std::vector<Pace::Glimpse> seen;
  while (!*arguments_.has_warned &&
         !never.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) {
    const std::vector<Pace::Glimpse> tasks = pace_.glimpse();
    seen.insert(seen.begin(), tasks.begin(), tasks.end());
    seen.resize(std::min(seen.size(), kRemembered));
    const double left = seconds_left(tasks);
    if (seconds_since(arguments_.start) >= kFirstLookSeconds &&
        seconds_since(start_) >= kLeastWatchedSeconds && is_time_to_warn(arguments_, left))
      print_message(fmt::format("{}: {}. {}", may_take(left), cause(seen), way_out(arguments_)));
  }
}

// A sweep takes its tasks in a scattered order, so those that it has begun stand for the rest.
double SlowNotice::seconds_left(const std::vector<Pace::Glimpse>& tasks) const {
  auto begun = static_cast<double>(done_);
  double longest = 0;
  double mean = 0;
  for (const Pace::Glimpse& task : tasks) {
    if (task.seconds_left > 0) begun += static_cast<double>(task.inputs_left);
    longest = std::max(longest, task.seconds_left);
    mean += task.seconds_left / static_cast<double>(tasks.size());
  }
  const double elapsed = seconds_since(start_);
  return begun == 0 ? 0 : std::max(longest, (elapsed + mean) * static_cast<double>(total_) / begun - elapsed);
}

std::string SlowNotice::cause(const std::vector<Pace::Glimpse>& seen) const {
  const std::string inputs = with_commas(total_);
  if (arguments_.request.coverage.mpfr_only) return fmt::format("MPFR works out each of {} inputs", inputs);
  const auto share = [&](const Pace::Glimpse& one) {
    return std::ranges::count(seen, one.work, &Pace::Glimpse::work);
  };
  const auto most = std::ranges::max_element(seen, {}, share);
  switch (most != seen.end() ? most->work : Work::scoring) {
    case Work::running:
      return fmt::format("most of the time goes to running the kernel on {} inputs", inputs);
    case Work::one_by_one:
      return fmt::format(
          "no polynomial follows the exact function at inputs such as {:.3g}, so each is bounded on its own",
          most->x);
    case Work::mpfr:
      return fmt::format(
          "doubles cannot bound the exact function closely enough at inputs such as {:.3g}, so MPFR works it "
          "out",
          most->x);
    case Work::scoring: break;
  }
  return fmt::format("there are {} inputs to score in all", inputs);
}

}  // namespace ulplab::cli
