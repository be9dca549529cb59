#include "ulplab/request/options.h"

#include <fmt/format.h>

#include "ulplab/ascendc/core/finding.h"
#include "ulplab/ascendc/core/plan.h"
#include "ulplab/base/error.h"
#include "ulplab/score/execution.h"

namespace ulplab::request {
namespace {

// How a member of each type takes a value that has been checked, and gives it back.

void assign(bool& member, const std::string& value) { member = value == "true"; }
void assign(std::string& member, const std::string& value) { member = value; }
void assign(double& member, const std::string& value) { member = std::strtod(value.c_str(), nullptr); }
void assign(Type& member, const std::string& value) { member = parse_dtype(value); }
void assign(standards::Standard& member, const std::string& value) {
  member = standards::parse_standard(value);
}
void assign(std::integral auto& member, const std::string& value) { member = std::stoll(value); }
template <class T>
void assign(std::optional<T>& member, const std::string& value) {
  assign(member.emplace(), value);
}
template <class T>
void assign(std::vector<T>& member, const std::string& value) {
  assign(member.emplace_back(), value);
}

template <class T>
Words texts_of(const T& member) {
  if constexpr (std::is_enum_v<T>) {
    return {std::string(name_of(member))};
  } else {
    return {fmt::to_string(member)};
  }
}
template <class T>
Words texts_of(const std::optional<T>& member) {
  return member ? texts_of(*member) : Words();
}
template <class T>
Words texts_of(const std::vector<T>& member) {
  return mapped(member, [](const T& item) { return texts_of(item)[0]; });
}

template <auto... path>
constexpr Option::Accessor kMember = {
    [](const std::string& value, Request& request) { assign((request.*....*path), value); },
    [](const Request& request) { return texts_of((request.*....*path)); }};
template <auto... path>
constexpr Option::Accessor kKernel = kMember<&Request::kernel, path...>;
template <auto member>
constexpr Option::Accessor kLaunch = kKernel<&meter::KernelOptions::launch, member>;
template <auto member>
constexpr Option::Accessor kCoverage = kMember<&Request::coverage, member>;

template <score::Metric metric>
constexpr Option::Accessor kBudget = {
    [](const std::string& value, Request& request) {
      request.coverage.budgets.push_back({metric, std::strtod(value.c_str(), nullptr)});
    },
    [](const Request& request) {
      Words texts;
      for (const score::Budget& budget : request.coverage.budgets) {
        if (budget.metric == metric) texts.push_back(fmt::to_string(budget.limit));
      }
      return texts;
    }};

constexpr Option::Accessor kTargets = {
    [](const std::string& value, Request& request) {
      const std::filesystem::path& folder = request.kernel.folder;
      const bool built_in = has_item(target::builtin_target_names(), lower_case(trim(value)));
      request.targets.emplace_back(built_in ? value : (folder / value).string(),
                                   std::make_shared<target::Target>(target::load_target(value, folder)));
    },
    [](const Request& request) {
      return mapped(request.targets, [](const auto& target) { return target.first; });
    }};

constexpr Option::Accessor kOutDtype = {
    [](const std::string& value, Request& request) { request.kernel.out_dtype = parse_result_type(value); },
    [](const Request& request) {
      const std::optional<Type> type = request.kernel.out_dtype;
      return type ? Words{std::string(dtype_name(*type))} : Words();
    }};

constexpr Option::Accessor kOracle = {
    [](const std::string& value, Request& request) { request.coverage.mpfr_only = value == "mpfr"; },
    [](const Request& request) { return Words{request.coverage.mpfr_only ? "mpfr" : "screen"}; }};

constexpr Option::Accessor kAllow = {
    [](const std::string& value, Request& request) {
      Words known = texts_of(std::vector(score::kFaults.begin(), score::kFaults.end()));
      known.insert(known.end(), ascendc::kMistakeNames.begin(), ascendc::kMistakeNames.end());
      for (const std::string& name : split(value, ",")) {
        if (!has_item(known, name)) throw Error(unknown_name("fault class", name, known));
        request.allow.push_back(name);
      }
    },
    kMember<&Request::allow>.load};

constexpr uint32_t kFiles = kCheckFile | kExperimentFile;
constexpr uint32_t kSearching = kChoose | kOptimize;
constexpr uint32_t kSweeping = kFiles | kMeasure | kExplain | kSearching;
constexpr uint32_t kLaunching = kFiles | kMeasure | kExplain | kEval | kRun | kCompare;
constexpr uint32_t kBuilding = kLaunching | kSearching | kShow;
constexpr uint32_t kOverRows = kBuilding & ~kOptimize;
constexpr uint32_t kSimulating = kBuilding | kFit | kTable | kOverview;
constexpr uint32_t kRunning = kSimulating & ~kShow;
constexpr uint32_t kLimiting = kSearching | kCheckFile;

}  // namespace

// The help follows this order, and so does the text that a baseline stores of the rows that change the
// inputs.
std::span<const Option> option_table() {
  using enum Option::Kind;
  using enum Option::Changes;
  // clang-format off
static constexpr auto kOptions = std::to_array<Option>({
    {"max_ulp", limit, kBudget<score::kUlp>, results, kLimiting, "U", "The largest error allowed, in ULP"},
    {"max_rel", limit, kBudget<score::kRelative>, results, kLimiting, "E", "The largest relative error allowed"},
    {"max_abs", limit, kBudget<score::kAbsolute>, results, kLimiting, "E", "The largest absolute error allowed"},
    {"max_cycles", whole, kMember<&Request::max_cycles>, results, kLimiting,
     "N", "The most cycles a tile; alone, it asks for the most accurate", 0, int64_t{1} << 50},
    {"monotonic", flag, kMember<&Request::monotonic>, results, kCheckFile, "", "The output must not turn back"},
    {"output_range", text, kCoverage<&meter::Coverage::output_range>, results, kCheckFile,
     "LO:HI", "No output may leave this range"},
    {"max_mismatches", whole, kMember<&Request::max_mismatches>, results, kCheckFile,
     "N", "The most outputs of a dump that may differ from its kernel's simulation", 0, INT64_MAX},
    {"atol", limit, kCoverage<&meter::Coverage::atol>, inputs, kSweeping | kCompare | kEval | kFit,
     "A", "Excuse outputs within A of the exact value: they count as no error or fault"},
    {"allow", list, kAllow, results, kSearching | kFiles,
     "CLASS,...", "Classes of fault that a kernel may have: nan, inf, zero or zero_sign"},

    {"range", text, {}, results, kFit, "LO:HI", "Where to fit it; the ends may be expressions, as in -ln2/2:ln2/2"},
    {"degree", value, {}, results, kFit, "N|N/M", "The highest power, up to 24; 3/2 fits a rational function"},
    {"max_error", limit, {}, results, kFit, "E", "In place of --degree: the least degree with this error"},
    {"method", word, {}, results, kFit, "remez|taylor", "The minimax polynomial (the default), or Taylor's"},
    {"about", text, {}, results, kFit, "X", "Taylor's centre (default 0 if the range holds it, or else its middle)"},
    {"error", word, {}, results, kFit, "rel|abs|ulp", "Relative error (the default), absolute, or in ULP of the dtype"},
    {"weight", text, {}, results, kFit, "EXPR", "A function of x that the error is multiplied by"},
    {"terms", word, {}, results, kFit, "all|odd|even", "The powers to use"},
    {"pin", text, {}, results, kFit, "C,...", "Fixed coefficients for the lowest of those powers"},
    {"coefficients", text, {}, results, kFit, "TYPE", "Search among fp16, bf16 or fp32 numbers (default: doubles)"},

    {"effort", whole, {}, results, kOptimize, "N", "The work of the search, in candidates (default 10)", 1, 10000},
    {"seed", whole, {}, results, kOptimize, "N", "Another seed gives another search (default 0)", 0, INT64_MAX},
    {"constants_only", flag, {}, results, kOptimize, "", "Keep the kernel's instructions, and tune its constants"},

    {"input", list, {}, results, kRun | kCompare,
     "FILE...", "A file for each input: .bin, .npy, .npz, .safetensors or text; FILE:NAME for a part"},
    {"got", text, {}, results, kCompare, "FILE", "The device's outputs"},
    {"kernel", text, {}, results, kCompare,
     "KERNEL", "What the device ran: also count the outputs that differ from its simulation"},
    {"full", flag, {}, results, kTable | kOverview, "", "Sweep every fp32 input, in place of a sample"},
    {"as", word, {}, results, kShow,
     "asm|ulp|ascendc|ascendc-function|c",
     "A costed listing (the default), a kernel file, an Ascend C operator or function, or C intrinsics"},
    {"name", text, {}, results, kShow, "NAME", "The name of the function (default: from the kernel's)"},
    {"baseline", text, {}, results, kCheck,
     "FILE", "Compare with this baseline, and fail where error, faults or cycles got worse"},
    {"tolerance", assignments, {}, nothing, kCheck | kCheckFile,
     "[FIGURE=]RISE,..", "The rise since the baseline that still passes: 2%, or cycles=5%,max_ulp=0.01"},

    {"output", text, {}, nothing, kRun, "FILE", "Where the outputs go: .bin, .npy, .txt or .csv"},
    {"output", text, {}, nothing, kOptimize, "FILE.ulp", "Write the best kernel to this file"},
    {"output", list, {}, nothing, kInputs, "FILE...", "A file for each input: .bin, .npy, .txt or .csv"},
    {"update_baseline", text, {}, nothing, kCheck, "FILE", "Record the results and a digest of the output bits"},
    {"junit", text, {}, nothing, kCheck, "FILE", "Write the results as JUnit XML"},
    {"out", text, {}, nothing, kReport, "DIR", "The folder to write to (default reports)"},
    {"dtype", names, kMember<&Request::dtypes>, results, kBuilding | kFit | kInputs,
     "TYPE", "The inputs' type: fp16, bf16, fp32 (the default), e4m3, e5m2 or hif8"},
    {"out_dtype", text, kOutDtype, results, kBuilding | kInputs,
     "TYPE", "The result's type: any dtype, int8, uint8, int32 or bool (default: the dtype)"},
    {"target", names, kTargets, results, kSimulating | kList,
     "NAME|FILE", "A chip, or a TOML file (default ascend-910b)"},
    {"function", text, kKernel<&meter::KernelOptions::function>, results, kBuilding | kInputs,
     "NAME|EXPR", "What the kernel should compute: sinh, or 'x/(1+exp(-x))'"},

    {"length", value, kLaunch<&score::LaunchOptions::length>, results, kLaunching,
     "N|SHAPE", "An operator's elements in one launch: 16384 (the default), or 8x2048"},
    {"blocks", whole, kLaunch<&score::LaunchOptions::blocks>, results, kLaunching,
     "N", "An operator's blocks (default: its tiling function's, or 8)", 1, ascendc::kMostBlocks},
    {"tiling_key", whole, kLaunch<&score::LaunchOptions::tiling_key>, results, kLaunching,
     "N", "An operator's tiling key", 0, INT64_MAX},
    {"row", whole, kLaunch<&score::LaunchOptions::row>, inputs, kOverRows,
     "N", "The length of a row, for a function of rows such as softmax", 1, meter::kLongestRow},
    {"eps", value, kLaunch<&score::LaunchOptions::eps>, results, kOverRows,
     "E", "What a norm adds to the variance (default 1e-5)"},
    {"tiling", assignments, kLaunch<&score::LaunchOptions::tiling>, results, kLaunching,
     "NAME=V,..", "An operator's tiling fields, and its arguments that are passed by value"},
    {"attr", assignments, kLaunch<&score::LaunchOptions::attributes>, results, kLaunching,
     "NAME=V", "An attribute for an operator's tiling function"},
    {"args", assignments, kLaunch<&score::LaunchOptions::arguments>, results, kLaunching,
     "ROLE,..", "The role of each of an operator's arguments, or NAME=ROLE: input, output, workspace, tiling"},
    {"define", assignments, kLaunch<&score::LaunchOptions::definitions>, results, kLaunching,
     "NAME[=V]", "Also -D: a macro for compiling an operator", 0, 0, "-D"},
    {"include", assignments, kLaunch<&score::LaunchOptions::include_folders>, results, kLaunching,
     "FOLDER", "Also -I: a folder of headers for compiling an operator", 0, 0, "-I"},
    {"bind", assignments, kLaunch<&score::LaunchOptions::bindings>, results, kLaunching,
     "NAME=V|FILE", "Fix one of an operator's inputs"},

    {"tile", whole, kKernel<&meter::KernelOptions::tile>, inputs, kSimulating,
     "N", "Elements in the tile that cycles are given for (default 4096)", 1, lower::kLargestTile},
    {"ftz", flag, kKernel<&meter::KernelOptions::modes, &lower::Modes::ftz>, results, kSimulating,
     "", "Flush subnormal operands and results to zero"},
    {"saturate", flag, kKernel<&meter::KernelOptions::modes, &lower::Modes::saturate>, results, kSimulating,
     "", "Saturate 8-bit and 16-bit float results, and integer Add"},

    {"range", list, kCoverage<&meter::Coverage::ranges>, inputs, kSweeping | kCompare | kInputs | kEval | kShow,
     "LO:HI", "The values to take, once for each input (default: every bit pattern)"},
    {"values", list, kCoverage<&meter::Coverage::values>, inputs, kSweeping | kInputs | kEval,
     "FILE|DRAW", "For each input: an array file, or --sample draws of normal:MEAN,SD or uniform:LO,HI"},
    {"sample", whole, kCoverage<&meter::Coverage::sample>, inputs, kSweeping | kFit | kInputs | kEval | kShow,
     "N", "Edges and N seeded inputs, in place of every input; or N plain rows", 0, score::kMostInputs},
    {"families", list, kCoverage<&meter::Coverage::families>, inputs, (kSweeping & kOverRows) | kEval,
     "NAME,..", "Of rows: all, or plain, large_mean, outlier, constant, huge, tiny and masked"},
    {"exhaustive", flag, kCoverage<&meter::Coverage::exhaustive>, inputs, kSweeping | kInputs | kShow,
     "", "Every input, or every combination of several inputs, up to 2^32"},
    {"standard", text, kCoverage<&meter::Coverage::standard>, results, kFiles | kMeasure | kCompare,
     "NAME", "Add the verdict of ascend-sample, cann, torch or opencl"},
    {"ignore_subnormals", flag, kCoverage<&meter::Coverage::ignore_subnormals>, inputs, kSweeping | kCompare | kFit,
     "", "Skip inputs that are subnormal or whose result is"},
    {"at_bounds", flag, kCoverage<&meter::Coverage::at_bounds>, results, kSweeping | kRun,
     "", "Also sweep with assumed instructions rounding toward zero and away"},
    {"oracle", word, kOracle, results, kRunning,
     "screen|mpfr", "mpfr sends every input to MPFR, which is far slower"},
    {"threads", whole, kMember<&Request::threads>, nothing, kRunning | kCheck | kReport,
     "N", "Threads to sweep with (default: every core)", 1, score::kMostThreads},

    {"trace", text, {}, nothing, kMeasure, "FILE", "Write the timeline of an operator's launch, for Perfetto"},
    {"plot", text, {}, nothing, kMeasure | kChoose, "FILE.svg", "Also write the plots as one SVG file"},
    {"html", text, {}, nothing, kMeasure | kChoose,
     "FILE.html", "Also write the tables and plots as one page that works offline"},
    {"columns", names, {}, nothing, kMeasure | kChoose | kCheck,
     "NAME,..", "The figures to show in the table, as in max_ulp,faults,cycles"},
    {"format", text, {}, nothing, ~kExperimentFile, "FORMAT", "text (the default), json, csv or md"},
});
  // clang-format on
  return kOptions;
}

}  // namespace ulplab::request
