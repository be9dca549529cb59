#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/options.h"
#include "ulplab/base/output_file.h"
#include "ulplab/search/choose.h"

namespace ulplab {
struct Plot;
}

namespace ulplab::cli {

Options picture_options();  // --plot, --html

// What a command draws beside its tables.
class Pictures {
 public:
  // Throws at once, before any sweep, if a file cannot be written.
  explicit Pictures(const Arguments& arguments);

  bool need_profiles() const { return plot_ || html_ || on_terminal_; }

  // Writes the files. Returns the error profiles to print, which only text on a terminal has.
  std::string draw(std::span<const Result> results);

  void draw(std::span<const Choice> choices, const Constraints& constraints);

 private:
  void write(const std::vector<Table>& tables, const std::vector<Plot>& plots);

  Style style_;
  bool on_terminal_;
  std::optional<OutputFile> plot_;
  std::optional<OutputFile> html_;
};

}  // namespace ulplab::cli
