#include "ulplab/experiment/report_folder.h"

#include <fstream>
#include <list>

#include "ulplab/experiment/data_files.h"
#include "ulplab/experiment/pages.h"

namespace ulplab::experiment {
namespace {

namespace fs = std::filesystem;

constexpr std::array kExtensions = {".md", ".csv", ".json"};

// Words that every file of a report has, by its extension.
const std::map<std::string, std::string_view> kSignatures = {{".md", "Made by ulplab "},
                                                             {".csv", "question,kernel,source,"},
                                                             {".json", "\"experiment\":"},
                                                             {".html", "<title>ulplab reports</title>"}};

const fs::path& created(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    fail("cannot make the folder {} for the reports: {}", in_quotes(folder.string()), error.message());
  return folder;
}

void check_spares_dumps(const fs::path& output, std::span<const Experiment> experiments) {
  for (const Experiment& experiment : experiments) {
    for (const Question& question : experiment.questions) {
      for (const Question::Part& part : question.parts) {
        const auto is_output = [&](const dump::DumpName& name) { return dump::same_file(name.path, output); };
        const auto& dump = part.job.dump;
        if (dump && (is_output(dump->files.got) || std::ranges::any_of(dump->files.inputs, is_output)))
          fail("{}: a report would overwrite the dump {}; name another folder with --out", part.place,
               in_quotes(output.string()));
      }
    }
  }
}

// NAME.3-1.svg
bool is_plot_of(const std::string& name, const fs::path& file) {
  const std::vector<std::string> numbers = split(file.stem().extension().string(), "-");
  return file.extension() == ".svg" && file.stem().stem() == name && numbers.size() == 2 &&
         parse_integer(numbers[0].substr(1)) && parse_integer(numbers[1]);
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

// A file of the user's own may have the name of a report's.
void keep_if_foreign(const fs::path& file, std::vector<std::string>& warnings) {
  std::error_code error;
  if (!fs::is_regular_file(file, error) || fs::is_empty(file, error)) return;
  std::ifstream old(file, std::ios::binary);
  for (std::string line; std::getline(old, line);) {
    if (line.find(kSignatures.at(file.extension().string())) != std::string::npos) return;
  }
  fs::path copy = file.string() + ".orig";
  while (fs::exists(copy, error)) copy += ".orig";
  if (!fs::copy_file(file, copy, error))
    fail("{} is no report, and cannot be kept as {}: {}", in_quotes(file.string()), in_quotes(copy.string()),
         error.message());
  warnings.push_back(fmt::format("{} was no report, so it is kept as {}", in_quotes(file.string()),
                                 in_quotes(copy.string())));
}

}  // namespace

ReportFolder::ReportFolder(const fs::path& path, std::span<const Experiment> experiments)
    : path_(created(path)), index_(path / "index.html") {
  for (const Experiment& experiment : experiments) {
    for (const char* extension : kExtensions) {
      const fs::path output = path_ / (experiment.name + extension);
      check_spares_dumps(output, experiments);
      const OutputFile trial(output);
    }
  }
}

void ReportFolder::write_one(const Json& report) const {
  const std::string name = report.at("experiment");
  render::Document document = report_page(report);
  document.emplace_back(
      render::Paragraph{fmt::format("Made by ulplab {} from the experiment {}. Do not edit.",
                                    report.at("ulplab").get<std::string>(), name)});
  std::map<std::string, std::string> texts = {{name + ".md", markdown_of(document)},
                                              {name + ".csv", report_csv(report)},
                                              {name + ".json", report_json(report)}};
  for (const render::Picture* picture : pictures_in(document)) texts[picture->file] = svg_of(picture->plot);
  // No old file is replaced until every new one is written.
  std::list<OutputFile> files;
  for (const auto& [file, text] : texts) files.emplace_back(path_ / file).write(text);
  for (OutputFile& file : files) file.commit();
  for (const fs::path& file : files_in(path_)) {
    std::error_code ignored;
    if (is_plot_of(name, file.filename()) && !texts.contains(file.filename().string()))
      fs::remove(file, ignored);
  }
}

std::vector<std::string> ReportFolder::write(const Json& reports) {
  std::vector<std::string> warnings;
  keep_if_foreign(path_ / "index.html", warnings);
  for (const Json& report : reports) {
    for (const char* extension : kExtensions)
      keep_if_foreign(path_ / (report.at("experiment").get<std::string>() + extension), warnings);
  }
  for (const Json& report : reports) {
    write_one(report);
    for (const Json& question : report.at("questions")) {
      if (question.contains("finding") && question.at("finding").at("text").is_null())
        warnings.push_back(
            fmt::format("the finding of {} needs a figure that the results do not give, so the plain answer "
                        "takes its place",
                        in_quotes(question.at("ask").get<std::string>())));
    }
  }
  IndexPage index;
  for (const fs::path& file : files_in(path_)) {
    std::error_code ignored;
    if (file.extension() != ".json" || !fs::exists(fs::path(file).replace_extension(".md"), ignored))
      continue;
    try {
      index.add(Json::parse(std::ifstream(file)));
    } catch (const std::exception&) {
      warnings.push_back(
          fmt::format("{} is no report that this version can read, so index.html leaves it out",
                      in_quotes(file.string())));
    }
  }
  index_.write(html_of(index.document()));
  index_.commit();
  return warnings;
}

}  // namespace ulplab::experiment
