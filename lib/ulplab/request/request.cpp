#include "ulplab/request/request.h"

#include "ulplab/request/options.h"
#include "ulplab/request/prepare.h"

namespace ulplab::request {

std::vector<std::string> Request::texts(std::string_view option) const {
  return has(option) ? others.find(option)->second : std::vector<std::string>();
}

std::optional<std::string> Request::text(std::string_view option) const {
  return has(option) ? std::optional(texts(option).back()) : std::nullopt;
}

std::vector<meter::KernelOptions> Request::variants() const {
  Request full = *this;
  full.kernel.dtype_is_default = dtypes.empty();
  full.kernel.target_is_default = targets.empty();
  if (dtypes.empty()) full.dtypes = {Type::fp32};
  if (targets.empty())
    full.targets.emplace_back(target::kDefaultTarget,
                              std::make_shared<target::Target>(target::load_target(target::kDefaultTarget)));
  std::vector<meter::KernelOptions> all;
  for (const Type dtype : full.dtypes) {
    for (const auto& target : full.targets) {
      meter::KernelOptions& options = all.emplace_back(full.kernel);
      options.dtype = dtype;
      std::tie(options.target_argument, options.target) = target;
    }
  }
  return all;
}

meter::KernelOptions Request::only_variant(std::string_view reason) const {
  if (dtypes.size() > 1 || targets.size() > 1)
    fail("{}, so give one {}, not a list", reason, option_text(dtypes.size() > 1 ? "dtype" : "target"));
  return variants()[0];
}

void Request::check_launch(const std::vector<std::string>& kernels) const {
  if (std::ranges::any_of(kernels, [&](const std::string& text) { return is_operator(text, kernel.folder); }))
    return;
  // Any kind of kernel may work on rows.
  score::LaunchOptions launch = kernel.launch;
  launch.row.reset();
  launch.eps.reset();
  for (const OptionValue& given : values_in({.kernel = {.target = {}, .launch = launch}}))
    fail(
        "{} is for an Ascend C operator, and none is named; give its folder, such as ./sinh, or its .cpp "
        "file",
        option_text(given.option->name));
}

void Request::advise_on(const meter::Candidate& candidate) const {
  if (!advise || !candidate.kernel.drops_guard) return;
  advise(
      fmt::format("warning: {}:method={} has its guard off by default, so special values and the ends of the "
                  "range may be wrong; add guard=on, or guard=off if you mean it",
                  candidate.kernel.source, candidate.kernel.parameter("method")));
}

std::vector<meter::Candidate> Request::candidates(const std::vector<std::string>& kernels) const {
  check_launch(kernels);
  const std::vector<meter::KernelOptions> all_options = variants();
  std::vector<meter::Candidate> all;
  for (const std::string& text : kernels) {
    for (const meter::KernelOptions& options : all_options) {
      for (meter::Candidate& candidate : prepare(text, options)) {
        // A compiled function is the same on every target.
        if (candidate.is_simulated() || options.target == all_options[0].target)
          all.push_back(std::move(candidate));
      }
    }
  }
  if (kernel.warn) std::ranges::for_each(all, give_warnings);
  for (const meter::Candidate& candidate : all) advise_on(candidate);
  return all;
}

Request request_for(const meter::KernelOptions& options, const meter::Coverage& coverage) {
  Request request{{options.dtype}, {}, options, coverage};
  if (options.target && options.target_argument != target::kDefaultTarget)
    request.targets = {{options.target_argument, options.target}};
  return request;
}

}  // namespace ulplab::request
