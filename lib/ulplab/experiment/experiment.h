#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ulplab/base/warning_sink.h"
#include "ulplab/experiment/condition.h"
#include "ulplab/experiment/job.h"
#include "ulplab/request/keys.h"

namespace ulplab::experiment {

// docs/experiments.md describes the file and its report.

// A sentence about a question's results, which the report opens on.
struct Finding {
  // Text, and then a figure that the results give, as in "up to {max_ulp: dtype == fp16}".
  struct Piece {
    std::string text;
    std::string field{};  // empty in the last piece
    std::vector<Condition> where{};
  };

  std::vector<Piece> pieces;
  std::vector<Condition> focus{};  // the results that the sentence and the picture are about
  std::optional<int64_t> rank{};
};

struct Question {
  struct Part {
    Job job;
    std::string place;                // FILE:LINE
    bool baseline = false;            // it is shown, but not judged
    std::optional<size_t> against{};  // the part that its ratios are to
  };

  std::string ask;
  std::string note{};
  std::vector<Part> parts{};
  std::vector<Condition> want{};
  std::string least{};
  std::vector<std::string> per{};
  std::vector<std::string> show{};
  std::vector<std::string> plots{};     // "distance", "Y against X" or "Y by FIELD"
  std::vector<std::string> left_out{};  // why a target cannot run some kernels
  std::optional<double> versus{};       // someone else's figure for `least`
  std::optional<Finding> finding{};
};

struct Experiment {
  std::string name;  // of the file, without its extension
  std::string title{};
  std::string note{};
  std::vector<Question> questions{};
};

// Adds a part to the question for each combination of kernel, dtype, target and range that the keys name. The
// question's conditions and plots must have been read.
void add_parts(const request::Keys& keys, const std::filesystem::path& file, const WarningSink& warn,
               Question& question);

// Builds every kernel and opens every dump, so that a mistake is found before any sweep starts. `warn` is
// given each mistake in an operator as it is found.
Experiment read_experiment(const std::filesystem::path& path, const WarningSink& warn = {});

// The JSON of its report, from which every other form is made.
nlohmann::ordered_json run_experiment(const Experiment& experiment, JobRunner& runner,
                                      const score::Execution& execution);

}  // namespace ulplab::experiment
