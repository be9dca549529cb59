#pragma once

#include "ulplab/base/output_file.h"
#include "ulplab/render/chart.h"
#include "ulplab/render/table.h"
#include "ulplab/request/request.h"
#include "ulplab/search/choose.h"

namespace ulplab::commands {

// The files that the options plot and html name.
class Pictures {
 public:
  // Throws at once, before any sweep, if a file cannot be written.
  Pictures(const request::Request& request, std::vector<std::string> command);

  bool wanted() const { return plot_ || html_; }
  void draw(std::span<const meter::Result> results);
  void draw(std::span<const search::Choice> choices, const search::Constraints& constraints);

 private:
  void write(std::vector<render::Table> tables, const std::vector<render::Plot>& plots);

  std::vector<std::string> command_;
  int threads_;
  std::optional<OutputFile> plot_;
  std::optional<OutputFile> html_;
};

}  // namespace ulplab::commands
