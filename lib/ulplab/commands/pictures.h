#pragma once

#include "ulplab/base/output_file.h"
#include "ulplab/render/chart.h"
#include "ulplab/render/table.h"
#include "ulplab/request/request.h"
#include "ulplab/search/choose.h"

namespace ulplab {

// The files that the options plot and html name.
class Pictures {
 public:
  // Throws at once, before any sweep, if a file cannot be written.
  Pictures(const Request& request, std::vector<std::string> command);

  bool wanted() const { return plot_ || html_; }
  void draw(std::span<const Result> results);
  void draw(std::span<const Choice> choices, const Constraints& constraints);

 private:
  void write(const std::vector<Table>& tables, const std::vector<Plot>& plots);

  std::vector<std::string> command_;
  std::optional<OutputFile> plot_;
  std::optional<OutputFile> html_;
};

}  // namespace ulplab
