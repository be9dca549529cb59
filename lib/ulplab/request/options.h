#pragma once

#include "ulplab/request/request.h"

// The option table. The command line, check and experiment files, C++ and Python all read their options
// through it, and cache keys, baselines and reproducing commands are written from it.

namespace ulplab::request {

// The commands and the kinds of file that take options, one bit each.
enum Use : uint32_t {
  kCheck = 1U << 0U,
  kChoose = 1U << 1U,
  kCompare = 1U << 2U,
  kEval = 1U << 3U,
  kExplain = 1U << 4U,
  kFit = 1U << 5U,
  kInputs = 1U << 6U,
  kList = 1U << 7U,
  kMeasure = 1U << 8U,
  kReport = 1U << 9U,
  kRun = 1U << 10U,
  kShow = 1U << 11U,
  kTable = 1U << 12U,
  kOptimize = 1U << 13U,
  kCheckFile = 1U << 14U,
  kExperimentFile = 1U << 15U,
  kOverview = 1U << 16U,
};

// The keys of the error limits, by metric.
inline constexpr std::array<std::string_view, score::kMetrics.size()> kLimitKeys = {"max_ulp", "max_rel",
                                                                                    "max_abs"};

struct Option {
  enum class Kind : uint8_t {
    flag,  // "true" or "false"
    word,  // one of those in `value_name`, in any case; the first is the default
    text,
    value,        // a text that a file may also give as a number or a list of numbers
    whole,        // from `least` to `most`
    limit,        // a finite number from 0
    names,        // with commas between them
    list,         // given once for each item
    assignments,  // a list that a file may also give as a table
  };
  enum class Changes : uint8_t {
    nothing,
    results,  // so it is part of a cache key, and of a reproducing command
    inputs,   // the same, and figures with different values cannot be compared in a baseline
  };
  // Where a request keeps the value. Its default is that member's initialiser.
  struct Accessor {
    void (*store)(const std::string& text, Request&) = nullptr;
    std::vector<std::string> (*load)(const Request&) = nullptr;
  };

  std::string_view name;  // the key; the flag has dashes for its underscores
  Kind kind;
  Accessor accessor;  // empty for Request::others
  Changes changes;
  uint32_t uses;
  std::string_view value_name;
  std::string_view help;
  int64_t least = 0;
  int64_t most = 0;
  std::string_view short_flag{};

  bool repeats() const { return kind == Kind::list || kind == Kind::assignments; }
  // Adds one value to the request. Throws if the option cannot take it.
  void store(const std::string& typed, Request& request) const;
};

std::span<const Option> option_table();

// The options of these uses, in the table's order.
std::vector<Option> options_of(uint32_t uses);

// The values of options as a user would type them, by key.
using OptionTexts = std::map<std::string, std::vector<std::string>, std::less<>>;

Request read_request(Use use, const OptionTexts& given, WarningSink warn = {});

struct OptionValue {
  const Option* option;
  std::string text;
};

// Each value in the request that is not the default, of the options that change at least this much.
std::vector<OptionValue> values_in(const Request& request, Option::Changes least = Option::Changes::nothing);

// The same as words of a command line, of the options that the command takes.
std::vector<std::string> flags_for(const Request& request, Use command,
                                   Option::Changes least = Option::Changes::nothing);

}  // namespace ulplab::request
