#include "ulplab/search/space.h"

#include "ulplab/base/stop.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/setting.h"
#include "ulplab/number/value_text.h"
#include "ulplab/request/prepare.h"

namespace ulplab::search {
namespace {

using Kind = kernels::Parameter::Kind;

// The least domain that holds every range.
std::string domain_of(Type dtype, const std::vector<std::string>& ranges) {
  const Format format = format_of(dtype);
  std::set<double> ends;
  for (const std::string& range : ranges) {
    const score::Axis axis = score::parse_range(dtype, range);
    const std::vector<std::string> typed = split(range, ":");
    if (typed.size() == 2) {
      for (const std::string& end : typed) ends.insert(parse_real(format, end));
    } else {
      for (const score::Axis::Run& run : axis.runs)
        ends.insert({format.to_double(run.first), format.to_double(run.last)});
    }
  }
  // Nine digits are enough, since a domain is rounded outward.
  return fmt::format("{:.9g}..{:.9g}", *ends.begin(), *ends.rbegin());
}

// Finds a recipe's families by building it: a kernel's own string tells which parameters it has read.
class Explorer {
 public:
  Explorer(const kernels::Recipe& recipe, meter::KernelOptions options,
           const std::vector<std::string>& ranges)
      : recipe_(recipe), options_(std::move(options)), domains_{"all"} {
    if (!ranges.empty()) domains_.insert(domains_.begin(), domain_of(options_.dtype, ranges));
  }

  SearchSpace explore(const kernels::KernelString& kernel) {
    std::vector<Family> families;
    std::set<std::string> used;
    for (const kernels::Parameters& given : combinations(kernel, recipe_.parameters)) {
      for (const auto& [name, value] : given) check(*find_named(recipe_.parameters, name), value);
      leaves_.clear();
      branch(given);
      // A string that names a seed and no method asks only for the methods that use a seed.
      const auto heeded = [&](const Leaf& leaf) {
        return std::ranges::count_if(given, [&](const auto& named) { return leaf.reads(named.first); });
      };
      ptrdiff_t most = 0;
      for (const Leaf& leaf : leaves_) most = std::max(most, heeded(leaf));
      for (const Leaf& leaf : leaves_) {
        if (leaf.kernel && heeded(leaf) < most) continue;
        families.push_back(family_of(leaf));
        for (const auto& named : given) {
          if (leaf.reads(named.first)) used.insert(named.first);
        }
        if (!example_ && leaf.kernel) example_ = attempt([&] { return prepare(*leaf.kernel, options_); });
      }
    }
    if (!example_) throw Error(first_error_);
    for (const auto& [name, value] : kernel.parameters) {
      if (!used.contains(name)) fail("{} has no effect on {}; leave it out", name, example_->kernel.name());
    }
    return {*example_, std::move(families)};
  }

 private:
  struct Leaf {
    kernels::Parameters given;
    std::optional<kernels::Kernel> kernel;  // with its ladders at their defaults

    bool reads(std::string_view name) const { return kernel && !kernel->parameter(name).empty(); }
  };

  // A value that is wrong on any target is a mistake, and not a variant to pass over.
  void check(const kernels::Parameter& parameter, const std::string& value) const {
    if (parameter.kind == Kind::domain) kernels::parse_domain(value, options_.dtype);
  }

  template <class Make>
  auto attempt(Make make) -> std::optional<decltype(make())> {
    try {
      return make();
    } catch (const Error& error) {
      if (first_error_.empty()) first_error_ = error.what();
      return std::nullopt;
    }
  }

  std::vector<std::string> values_of(const kernels::Parameter& parameter) const {
    if (parameter.kind == Kind::domain) return domains_;
    std::vector<std::string> values = parameter.words;
    std::erase_if(values, [&](const std::string& word) {
      if (parameter.kind == Kind::dtype)
        return !kernels::compute_trouble(parse_float_type(word), options_.dtype).empty();
      return parameter.kind == Kind::seed && word == "IxO";
    });
    return values;
  }

  void branch(const kernels::Parameters& given) {
    throw_if_stopped();
    Leaf leaf{given, attempt([&] {
                return build_recipe(recipe_, given, *options_.target, options_.dtype, options_.out_dtype);
              })};
    for (const kernels::Parameter& parameter : recipe_.parameters) {
      if (parameter.kind == Kind::integer || parameter.kind == Kind::number || given.contains(parameter.name))
        continue;
      if (leaf.kernel && !leaf.reads(parameter.name)) continue;
      for (const std::string& value : values_of(parameter)) {
        kernels::Parameters more = given;
        more[parameter.name] = value;
        branch(more);
      }
      return;
    }
    leaves_.push_back(std::move(leaf));
  }

  Family family_of(const Leaf& leaf) const {
    std::vector<Ladder> ladders;
    for (const kernels::Parameter& parameter : recipe_.parameters) {
      if (parameter.kind != Kind::integer || leaf.given.contains(parameter.name)) continue;
      if (leaf.kernel && !leaf.reads(parameter.name)) continue;
      const int usual = leaf.kernel ? std::stoi(leaf.kernel->parameter(parameter.name)) : parameter.least;
      ladders.push_back({parameter.name, parameter.least, parameter.most, usual});
    }
    return {ladders,
            [ladders, given = leaf.given, &recipe = recipe_,
             options = options_](const std::vector<int>& values) -> std::optional<Candidate> {
              kernels::Parameters all = given;
              for (size_t i = 0; i < values.size(); ++i) all[ladders[i].name] = std::to_string(values[i]);
              try {
                return prepare(build_recipe(recipe, all, *options.target, options.dtype, options.out_dtype),
                               options);
              } catch (const Error&) {
                return std::nullopt;
              }
            }};
  }

  const kernels::Recipe& recipe_;
  meter::KernelOptions options_;
  std::vector<std::string> domains_;
  std::vector<Leaf> leaves_;
  std::optional<Candidate> example_;
  std::string first_error_;
};

}  // namespace

SearchSpace search_space(std::string_view kernel_string, const meter::KernelOptions& options,
                         const std::vector<std::string>& ranges) {
  const kernels::KernelString kernel = kernels::parse_kernel_string(kernel_string);
  if (const kernels::Recipe* recipe = find_named(kernels::built_ins(), kernel.source))
    return Explorer(*recipe, options, ranges)
        .explore(request::with_eps(kernel, names_of(recipe->parameters), options));

  if (request::is_operator(kernel_string, options.folder))
    fail("{} is an Ascend C operator, which has no parameters to choose; use measure or check",
         in_quotes(kernel_string));
  const std::vector<Candidate> candidates = request::prepare(kernel_string, options);
  SearchSpace space{candidates.front(), {}};
  for (const Candidate& candidate : candidates) {
    if (!candidate.cost())
      fail("{} has no cycles to choose by; ulplab measure gives its accuracy", in_quotes(kernel.source));
    if (candidate.kernel.function.nodes != space.example.kernel.function.nodes)
      fail(
          "the variants of {} compute different functions, {} and {}; give one value to each param that the "
          "exact function uses",
          in_quotes(kernel.source), in_quotes(space.example.kernel.function.text),
          in_quotes(candidate.kernel.function.text));
    space.families.push_back({{}, [candidate](const std::vector<int>&) { return candidate; }});
  }
  return space;
}

}  // namespace ulplab::search
