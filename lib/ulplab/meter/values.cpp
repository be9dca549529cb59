#include "ulplab/meter/values.h"

#include <numbers>

#include "ulplab/base/file.h"
#include "ulplab/base/mix.h"
#include "ulplab/base/stop.h"
#include "ulplab/dump/dump_set.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/rounding.h"

namespace ulplab::meter {
namespace {

struct Distribution {
  std::string_view name;
  std::string_view numbers;
  std::string_view rule;
  bool (*obeys)(double a, double b);
  // Makes a value from the two numbers, and from two uniform draws between 0 and 1.
  double (*draw)(double a, double b, double u, double v);
};

constexpr auto kDistributions = std::to_array<Distribution>({
    {"normal", "MEAN,SD", "SD not below 0, as in normal:0,1", [](double, double sd) { return sd >= 0; },
     [](double mean, double sd, double u, double v) {
       return mean + sd * std::sqrt(-2 * std::log(u)) * std::cos(2 * std::numbers::pi * v);
     }},
    {"uniform", "LO,HI", "LO not above HI, as in uniform:-1,1", [](double lo, double hi) { return lo <= hi; },
     [](double lo, double hi, double u, double) { return std::lerp(lo, hi, u); }},
});

const Distribution* distribution_of(const std::string& text) {
  const size_t colon = text.find(':');
  return colon == std::string::npos ? nullptr
                                    : find_named(kDistributions, lower_case(trim(text.substr(0, colon))));
}

// The seeded draws of one input. Each depends only on its position.
class Draws {
 public:
  Draws(const std::string& text, size_t input) : distribution_(distribution_of(text)), seed_(mix(input)) {
    const Words numbers = split(text.substr(text.find(':') + 1), ",");
    bool valid = numbers.size() == numbers_.size();
    for (size_t i = 0; valid && i < numbers.size(); ++i) {
      char* stop = nullptr;
      numbers_.at(i) = std::strtod(numbers[i].c_str(), &stop);
      valid = !numbers[i].empty() && *stop == '\0' && std::isfinite(numbers_.at(i));
    }
    if (!valid || !distribution_->obeys(numbers_[0], numbers_[1]))
      fail("{} {} is not {}:{}; give two finite numbers with {}", option_text("values"), in_quotes(text),
           distribution_->name, distribution_->numbers, distribution_->rule);
  }

  double at(uint64_t position) const {
    const auto uniform = [&](uint64_t n) {
      return (static_cast<double>(mix(seed_ + n) >> 12U) + 0.5) * 0x1p-52;
    };
    return distribution_->draw(numbers_[0], numbers_[1], uniform(2 * position), uniform(2 * position + 1));
  }

 private:
  const Distribution* distribution_;
  uint64_t seed_;
  std::array<double, 2> numbers_{};
};

dump::DumpName values_file(const std::string& text, const KernelOptions& options) {
  dump::DumpName name = dump::parse_dump_name(text, options.folder, options.held_files);
  if (name.held) return name;
  const std::filesystem::file_status status = status_of(name.path);
  if (!exists(status))
    fail("{} takes an array file, normal:MEAN,SD or uniform:LO,HI, and there is no file {}",
         option_text("values"), in_quotes(name.text()));
  if (!is_regular_file(status))
    fail("{} needs a file that it can read more than once, and {} is a folder, a pipe or a device",
         option_text("values"), in_quotes(name.text()));
  return name;
}

// The number of draws, if no file gives it.
uint64_t draw_count(const Coverage& coverage) {
  if (coverage.exhaustive)
    fail("{} and {} contradict each other; give one", option_text("values"), option_text("exhaustive"));
  if (coverage.sample && reads_values(coverage))
    fail("a file of {} is scored whole, so it takes no {}", option_text("values"), option_text("sample"));
  const uint64_t count = coverage.sample.value_or(kDefaultDraws);
  if (count == 0 || count > kMostValues)
    fail("{} counts the draws of {} here, and takes 1 to {}, not {}", option_text("sample"),
         option_text("values"), with_commas(kMostValues), with_commas(count));
  return count;
}

}  // namespace

bool reads_values(const Coverage& coverage) { return !std::ranges::all_of(coverage.values, distribution_of); }

score::InputList read_values(const Coverage& coverage, const KernelOptions& options) {
  const DefaultFloatEnvironment environment;
  const Format format = format_of(options.dtype);
  const int arity = static_cast<int>(coverage.values.size());
  const std::vector<score::Axis> axes = score::parse_axes(options.dtype, arity, coverage.ranges);
  std::vector<std::optional<Draws>> draws(arity);
  std::vector<dump::DumpName> names;
  for (int i = 0; i < arity; ++i) {
    if (distribution_of(coverage.values[i]) != nullptr) {
      draws[i].emplace(coverage.values[i], i);
    } else {
      names.push_back(values_file(coverage.values[i], options));
    }
  }
  const uint64_t drawn = draw_count(coverage);
  std::optional<dump::DumpSet> files;
  if (!names.empty()) files.emplace(names, std::nullopt, options.dtype, nullptr, true);

  score::InputList list(arity);
  list.reserve(std::min(files ? files->size().value_or(0) : drawn, kMostValues));
  std::vector<std::vector<Bits>> columns(arity, std::vector<Bits>(score::kChunkInputs));
  size_t count = score::kChunkInputs;
  for (uint64_t first = 0; count == score::kChunkInputs; first += count) {
    throw_if_stopped();
    if (!files) count = std::min<uint64_t>(count, drawn - first);
    for (int i = 0, file = 0; i < arity; ++i) {
      if (!draws[i]) count = std::min(count, files->read(file++, columns[i]));
    }
    for (size_t k = 0; k < count; ++k) {
      score::Input input{};
      for (int i = 0; i < arity; ++i)
        input.at(i) = draws[i] ? round_to(format, draws[i]->at(first + k)) : columns[i][k];
      if (!position_among(axes, input)) continue;
      if (list.size() == kMostValues)
        fail("{} holds more than the {} values that {} takes; save a part of it, or narrow {}",
             in_quotes(names.at(0).text()), with_commas(kMostValues), option_text("values"),
             option_text("range"));
      list.push_back(input);
    }
  }
  if (files) files->finish();
  for (const std::string& warning : files&& options.warn ? files->warnings() : Words())
    options.warn("warning: " + warning);
  if (list.size() == 0)
    fail("no value of {} is in the range {}", printable(join(coverage.values, " and ")),
         printable(join(coverage.ranges, " and ")));
  return list;
}

}  // namespace ulplab::meter
