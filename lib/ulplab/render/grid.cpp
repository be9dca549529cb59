#include "ulplab/render/grid.h"

#include "ulplab/base/text.h"

namespace ulplab::render {

Table table_of(const Grid& grid, std::string (*cell_text)(const Grid::Cell&)) {
  Table table;
  for (const std::string& heading : grid.headings) table.columns.emplace_back(heading);
  for (const Grid::Column& column : grid.columns)
    table.columns.emplace_back(column.group.empty() ? column.name : column.group + ", " + column.name);
  for (const Grid::Line& line : grid.lines) {
    Words& cells = table.rows.emplace_back(line.labels);
    for (const Grid::Cell& cell : line.cells) cells.push_back(cell_text(cell));
  }
  return table;
}

}  // namespace ulplab::render
