#pragma once

#include "ulplab/codegen/ascendc.h"
#include "ulplab/codegen/ascendc_buffers.h"

namespace ulplab::codegen {

// What an exported operator and an exported function have in common.

std::string comment(std::string_view text);
std::string indented(const Words& lines, size_t depth);

// The ASCII words of the kernel's name, the first starting with a letter.
Words name_words(const meter::Candidate& candidate);
std::string capitalised(const Words& words);

// On one line and over x, y, z and w, whatever a kernel file calls its inputs.
std::string function_text(const meter::Candidate& candidate);

// The elements in a repeat of the narrowest type. A Cast of bytes has the repeats of its wider type.
int64_t step_of(const lower::Lowered& program);

// The candidate whose instructions are written, with a note if that is another listing. Throws if the kernel,
// the target or the modes cannot be exported.
meter::Candidate exportable(const meter::Candidate& asked, Words& notes);

// A kernel's calls on `count` elements, and the memory that they use.
class Computation {
 public:
  Computation(const meter::Candidate& candidate, const CallStyle& style);

  const CallList& list() const { return list_; }
  const std::vector<TileBuffer>& buffers() const { return layout_.buffers; }
  int64_t tile() const { return style_.tile; }

  // The bytes of the buffers that are no input or output, as a formula of `length` and for the tile.
  std::string scratch_formula() const;
  int64_t scratch_bytes() const;
  // The most elements that the calls take, or 0 if there is no limit.
  int64_t longest() const;

  // The elements of a buffer of the scratch, where the tile is `length`.
  static std::string count_of(const TileBuffer& buffer, const std::string& length);
  // Fills the constants and the tables.
  Words contents(const std::string& length) const;
  Words calls() const;

  // Sets the cost, and adds the notes and the lines of the heading that hold for both forms.
  void describe(int64_t buffer_bytes, Exported& exported) const;
  Words cautions(const Exported& exported) const;

 private:
  static std::string seen_as(const std::string& type, const TileBuffer& buffer);
  Words marks() const;

  const meter::Candidate& candidate_;
  CallStyle style_;
  CallList list_;
  BufferLayout layout_;
};

// The calls as one loop of the register API, with each mark as a comment.
Words register_loop(const CallList& list, const BufferLayout& layout, const Words& marks);

std::string with_mark(const std::string& statement, const std::string& mark);

}  // namespace ulplab::codegen
