#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "ulplab/request/dumps.h"
#include "ulplab/search/choose.h"

namespace ulplab::experiment {

// One sweep, search or dump of an experiment, checked and ready to run.
struct Job {
  std::string kernel;  // as the file gives it; empty for a dump with no model
  meter::KernelOptions options;
  meter::Coverage coverage;
  // What is swept. For a search, the kernels of the string as it stands.
  std::vector<meter::Candidate> candidates{};
  std::optional<search::Constraints> constraints{};  // for a search
  std::optional<request::CompareRequest> dump{};     // or for a dump,
  std::string got{};                                 // with its name as the file gives it
  int threads = 0;                                   // unless the command line gives them
  std::vector<std::string> allow{};  // the classes of fault and mistake that fail no condition
  std::string key{};                 // key_of() the rest
};

// A digest of the library's sources and of the compiler. The build writes its definition.
std::string_view code_id();

// A hash of everything that the job's results depend on, ulplab's own code included. It leaves out the bytes
// of a dump or of a shared library, whose results are never cached.
std::string key_of(const Job& job);

// Runs jobs, and keeps the results of each in the cache as soon as it has them. A dump is not kept, as
// scoring it takes little longer than reading it, nor a compiled function, which may call anything.
class JobRunner {
 public:
  // `before` is told each candidate that is about to run.
  explicit JobRunner(std::function<void(const meter::Candidate&)> before = {});

  // About how many inputs run() will report to Execution::progress.
  uint64_t work_left(const Job& job) const;

  // An array of rows: see json_row(). With budgets, each also has `over_budget`.
  nlohmann::ordered_json run(const Job& job, const score::Execution& execution);

  size_t from_cache() const { return from_cache_; }
  size_t computed() const { return computed_; }

 private:
  std::function<void(const meter::Candidate&)> before_;
  std::filesystem::path folder_;
  size_t from_cache_ = 0;
  size_t computed_ = 0;
  bool warned_ = false;  // that an entry could not be written
};

}  // namespace ulplab::experiment
