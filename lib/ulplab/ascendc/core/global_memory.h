#pragma once

#include <deque>
#include <set>

#include "ulplab/ascendc/core/memory.h"
#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/core/plan.h"
#include "ulplab/number/operands.h"

namespace ulplab::ascendc {

// The memory behind an entry point's arguments.
class GlobalMemory {
 public:
  // Some bytes of an argument, or with a negative `argument`, of a constant in the operator's own code.
  struct Span {
    int argument = -1;
    int64_t offset = 0;
    int64_t bytes = 0;
    const uint8_t* address = nullptr;
  };

  GlobalMemory(const Plan& plan, Findings& findings, Readers& readers);

  // What the entry point is called with.
  void* const* pointers() const { return pointers_.data(); }
  uint8_t* workspace() const;

  // Inputs shorter than the launch are repeated.
  void begin_launch(const Columns& inputs);
  void begin_block(int64_t block);
  void end_launch(const Call& entry, std::span<Bits> got);

  // From begin_launch() on, the operator gets addresses at which no access is allowed. The calls still find
  // their memory, but a plain pointer to data crashes.
  void begin_following(Follower& follower);
  std::vector<FollowedValue> end_following(Follower& follower) const;

  void declare(const void* address, Element type, int64_t bytes);

  // The block has called SyncAll, which orders its later writes after the others' earlier ones.
  void synchronise() { ++phase_; }

  // Checked. DataCopy moves whole blocks, so it may pass a tensor's end by less than one.
  Span access(const Call& call, const void* address, int64_t bytes, Element type, bool whole_blocks);
  void read(const Call& call, const Span& span, Cells to);
  void write(const Call& call, const Span& span, Cells from, bool replaces = true);

  std::vector<Use> uses() const;
  bool saw_plain_writes() const { return saw_plain_writes_; }

 private:
  struct Access {
    int64_t begin;
    int64_t end;
    int64_t block;
    int64_t phase;
    Call call;
  };

  struct Region {
    Region(const Argument& of, bool probing);

    const Argument& argument;
    Memory memory;
    std::vector<Access> writes;
    int64_t last_phase = 0;                  // of any write
    std::vector<Access> synchronised_reads;  // after a SyncAll
    Use use;
    std::vector<Element> declared_types;
    std::set<std::pair<int64_t, int64_t>> declared_parts;
  };

  static void note_access(std::vector<Access>& accesses, const Access& access);
  int nearest(const void* address) const;
  void adopt_plain_writes(Region& region, int64_t offset, int64_t bytes);
  std::vector<Access> later_writes(const Region& region, int64_t begin, int64_t end) const;
  void check_rewrite(const Call& call, Region& region, int64_t offset, int64_t bytes, Cells from);
  void check_output(const Call& entry, Region& region);
  void check_other_output(const Call& entry, Region& region);

  const Plan& plan_;
  Findings& findings_;
  Readers& readers_;
  std::deque<Region> regions_;
  std::vector<void*> pointers_;
  std::deque<host::Mapping> decoys_;
  int64_t block_ = 0;
  int64_t phase_ = 0;  // the block's calls of SyncAll so far
  bool saw_plain_writes_ = false;
};

}  // namespace ulplab::ascendc
