#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "ulplab/base/output_file.h"
#include "ulplab/experiment/experiment.h"

namespace ulplab::experiment {

// The folder that reports are written to.
class ReportFolder {
 public:
  // Creates it if need be. Throws at once if these experiments' reports cannot be written there.
  ReportFolder(const std::filesystem::path& path, std::span<const Experiment> experiments);

  // Writes each of an array of reports, and then index.html, which also holds the others in the folder.
  // Returns warnings.
  std::vector<std::string> write(const nlohmann::ordered_json& reports);

 private:
  void write_one(const nlohmann::ordered_json& report) const;

  std::filesystem::path path_;
  OutputFile index_;
};

}  // namespace ulplab::experiment
