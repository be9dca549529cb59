#pragma once

#include <string>
#include <vector>

#include "ulplab/render/table.h"

namespace ulplab::render {

enum class Tone { none, good, mixed, bad };

// A table of verdicts. Each cell says its verdict in words too, so that nothing rests on colour alone.
struct Grid {
  struct Cell {
    Tone tone = Tone::none;
    std::string text = "-";
    std::vector<std::string> details{};  // lines of small print
  };

  struct Column {
    std::string name;
    std::string group{};  // a heading that neighbouring columns share
  };

  struct Line {
    std::vector<std::string> labels;
    std::vector<Cell> cells;
  };

  std::vector<std::string> headings{};  // of the labels
  std::vector<Column> columns{};
  std::vector<Line> lines{};
};

// The grid with one heading for each column, and with each cell as `cell_text` writes it.
Table table_of(const Grid& grid, std::string (*cell_text)(const Grid::Cell&));

}  // namespace ulplab::render
