#pragma once

#include <map>

#include "ulplab/meter/candidate.h"

namespace ulplab::request {

// Everything that options can ask for, whichever front end they come from.
struct Request {
  std::vector<Type> dtypes{};  // empty for the default
  std::vector<std::pair<std::string, std::shared_ptr<const target::Target>>>
      targets{};                  // each with its argument
  meter::KernelOptions kernel{};  // all but the dtype and the target
  meter::Coverage coverage{};
  std::optional<int64_t> max_cycles{};
  std::optional<uint64_t> max_mismatches{};
  bool monotonic = false;
  std::vector<std::string> allow{};
  int threads = 0;  // 0 for every core
  // The values of the options that have no member here, and that their own command reads.
  std::map<std::string, std::vector<std::string>, std::less<>> others{};

  // Is told of a kernel string that may not mean what its author thinks. Python leaves it empty, because a
  // test that turns warnings into errors must keep passing.
  WarningSink advise{};

  bool has(std::string_view option) const { return others.contains(option); }
  std::vector<std::string> texts(std::string_view option) const;
  std::optional<std::string> text(std::string_view option) const;

  // The options for each dtype and target. The targets vary fastest.
  std::vector<meter::KernelOptions> variants() const;
  // The same where there must be one. `reason` starts the message if there are more.
  meter::KernelOptions only_variant(std::string_view reason) const;

  // Throws if an option launches an operator, and none of these kernel strings names one.
  void check_launch(const std::vector<std::string>& kernels) const;

  void advise_on(const meter::Candidate& candidate) const;

  // Each kernel's candidates for each dtype and target. It gives their warnings.
  std::vector<meter::Candidate> candidates(const std::vector<std::string>& kernels) const;
};

// The request for exactly these options.
Request request_for(const meter::KernelOptions& options, const meter::Coverage& coverage = {});

}  // namespace ulplab::request
