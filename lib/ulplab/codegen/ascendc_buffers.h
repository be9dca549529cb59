#pragma once

#include "ulplab/codegen/ascendc_calls.h"

namespace ulplab::codegen {

// Memory that tensors take turns in.
struct TileBuffer {
  std::string name;
  TileTensor holds;  // the widest of them
  bool queued = false;

  // How many elements it has whatever the tile, or 0 if it grows with the tile.
  int64_t fixed_count() const;
  int64_t bytes(int64_t tile) const;
};

struct BufferLayout {
  std::vector<TileBuffer> buffers;  // the inputs', the output's, then the scratch
  std::vector<int> buffer_of;       // each tensor
};

// Values share a buffer where their live ranges do not meet, those of the queues included. A function
// leaves its inputs as they are, and what is kept in registers has no buffer.
BufferLayout assign_buffers(const CallList& list, const CallStyle& style);

}  // namespace ulplab::codegen
