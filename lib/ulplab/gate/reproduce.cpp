#include "ulplab/gate/reproduce.h"

#include "ulplab/number/value_text.h"

namespace ulplab::gate {
namespace {

// A check file's paths start from its own folder, and a command's from the working folder.
std::string kernel_word(const meter::Candidate& candidate) {
  const std::string& source = candidate.kernel.source;
  const std::string name = candidate.kernel.name();
  return candidate.is_file ? (candidate.options.folder / source).string() + name.substr(source.size()) : name;
}

meter::KernelOptions from_working_folder(meter::KernelOptions options) {
  for (std::string& folder : options.launch.include_folders) folder = (options.folder / folder).string();
  for (std::string& binding : options.launch.bindings) {
    const size_t start = binding.find('=') + 1;
    const std::filesystem::path file = options.folder / binding.substr(start);
    std::error_code ignored;
    if (std::filesystem::exists(file, ignored)) binding = binding.substr(0, start) + file.string();
  }
  return options;
}

}  // namespace

std::vector<std::string> reproducing_words(const Checked& checked, const Breach& breach) {
  const meter::Result& result = checked.result;
  const meter::Candidate& candidate = result.candidate;
  std::vector<std::string> words = {"ulplab"};
  request::Use command = request::kMeasure;
  request::Request swept{.coverage = result.coverage};
  if (const auto& dump = checked.check.dump) {
    command = request::kCompare;
    words.emplace_back("compare");
    for (const dump::DumpName& input : dump->files.inputs)
      words.insert(words.end(), {flag_of("input"), input.text()});
    words.insert(words.end(), {flag_of("got"), dump->files.got.text()});
    if (dump->kernel) words.insert(words.end(), {flag_of("kernel"), kernel_word(candidate)});
  } else if (candidate.rows) {
    if (breach.place) command = request::kExplain;
    words.insert(words.end(), {breach.place ? "explain" : "measure", kernel_word(candidate)});
    if (breach.place) words.push_back(breach.place.row);
  } else {
    // A breach of cycles has no input of its own, and any input shows it.
    const score::Input input = breach.input.value_or(result.accuracy.peaks[score::kUlp].input);
    std::vector<std::string> operands(candidate.arity);
    for (int i = 0; i < candidate.arity; ++i)
      operands[i] = "bits:" + bits_text(candidate.options.dtype, input.at(i));
    command = candidate.is_simulated() && breach.limit != "undecided" ? request::kExplain : request::kEval;
    words.insert(words.end(), {command == request::kExplain ? "explain" : "eval", kernel_word(candidate),
                               join(operands, ",")});
    swept.coverage = {.at_bounds = result.coverage.at_bounds && !candidate.assumed().empty()};
  }
  request::Request built = request::request_for(from_working_folder(candidate.options));
  if (candidate.subject->description().launch) built.kernel.tile = lower::kDefaultTile;
  for (const request::Request& request : {swept, built})
    std::ranges::copy(flags_for(request, command, request::Option::Changes::results),
                      std::back_inserter(words));
  return words;
}

}  // namespace ulplab::gate
