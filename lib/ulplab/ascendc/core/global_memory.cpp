#include "ulplab/ascendc/core/global_memory.h"

#include <dlfcn.h>

namespace ulplab::ascendc {
namespace {

using device::kBlockBytes;

// An output starts as NaNs of this byte, which shows where a plain pointer has written.
constexpr uint8_t kUntouched = 0xff;

// A probe has no inputs, and a bound input needs no more than this of its value there.
constexpr int64_t kProbedContents = int64_t{1} << 20;

std::string no_hand_over() {
  return "ulplab runs blocks one after another, so it lacks a SyncAll that hands data from one block to "
         "another; "
         "if the operator works on any number of blocks, pass " +
         option_text("blocks", "1");
}

std::string one_core_hint() {
  return fmt::format(
      "; if the operator is written for one core, pass {}, or the total time counts the work again",
      option_text("blocks", "1"));
}

bool is_output(Role role) { return role == Role::output || role == Role::other_output; }

bool is_never_written(Cells cell) { return *cell.unknown != 0 && *cell.origin == 0; }

// Continues the first `period` bytes to the end.
void repeat(uint8_t* bytes, int64_t period, int64_t end) {
  for (int64_t done = period; done > 0 && done < end; done *= 2)
    std::memcpy(bytes + done, bytes, std::min(done, end - done));
}

void put(std::span<const Bits> values, int size, uint8_t* bytes) {
  if (size == 4) {
    std::ranges::copy(values, reinterpret_cast<Bits*>(bytes));
  } else if (size == 2) {
    std::ranges::copy(values, reinterpret_cast<uint16_t*>(bytes));
  } else {
    std::ranges::copy(values, bytes);
  }
}

void note(std::vector<Element>& types, Element type) {
  if (std::ranges::find(types, type) == types.end()) types.push_back(type);
}

}  // namespace

GlobalMemory::Region::Region(const Argument& of, bool probing)
    : argument(of),
      memory(of.bytes + kBlockBytes,
             (is_output(of.role) || of.role == Role::workspace) && !probing && !of.zeroed
                 ? Memory::Starts::unknown
                 : Memory::Starts::known) {}

GlobalMemory::GlobalMemory(const Plan& plan, Findings& findings, Readers& readers)
    : plan_(plan), findings_(findings), readers_(readers) {
  for (const Argument& argument : plan.arguments) {
    const Region& region = regions_.emplace_back(argument, plan.probing);
    pointers_.push_back(argument.role == Role::absent ? nullptr : region.memory.data());
  }
}

uint8_t* GlobalMemory::workspace() const {
  for (size_t i = 0; i < regions_.size(); ++i) {
    if (regions_[i].argument.role == Role::workspace) return static_cast<uint8_t*>(pointers_[i]);
  }
  return nullptr;
}

void GlobalMemory::begin_following(Follower& follower) {
  for (size_t i = 0; i < regions_.size(); ++i) {
    const Region& region = regions_[i];
    const Role role = region.argument.role;
    if (is_swept(role))
      follower.take_input(region.memory.data(), plan_.length, size_of(region.argument.type));
    if (is_swept(role) || is_output(role) || role == Role::workspace)
      pointers_[i] = decoys_.emplace_back(region.memory.size()).forbidden();
  }
}

std::vector<FollowedValue> GlobalMemory::end_following(Follower& follower) const {
  const Region& region = regions_[plan_.output()];
  return follower.values_behind(region.memory.data(), plan_.outputs, size_of(region.argument.type));
}

void GlobalMemory::begin_launch(const Columns& inputs) {
  size_t next = 0;
  for (Region& region : regions_) {
    const Argument& argument = region.argument;
    const bool filled = is_output(argument.role) && !plan_.probing;
    if (filled || argument.role == Role::workspace || !region.writes.empty())
      region.memory.forget(filled ? std::optional<uint8_t>(argument.zeroed ? 0 : kUntouched) : std::nullopt);
    region.writes.clear();
    region.last_phase = 0;
    region.synchronised_reads.clear();
    if (filled) region.memory.at(0, region.memory.size());
    uint8_t* bytes = region.memory.data();
    int64_t given = std::ssize(argument.contents);
    std::ranges::copy(argument.contents, reinterpret_cast<char*>(bytes));
    if (is_swept(argument.role)) {
      const int size = size_of(argument.type);
      std::span<const Bits> values = inputs.at(next++);
      std::vector<Bits> arranged;
      if (!argument.sources.empty())
        values = arranged = mapped(argument.sources, [&](int64_t source) {
          const std::span<const Bits> column = inputs.at(source / plan_.length);
          return column[source % plan_.length % column.size()];
        });
      values = values.first(std::min<size_t>(values.size(), argument.bytes / size));
      put(values, size, bytes);
      given = std::ssize(values) * size;
    }
    if (argument.role == Role::bound || is_swept(argument.role))
      repeat(bytes, given, plan_.probing ? std::min(argument.bytes, kProbedContents) : argument.bytes);
  }
}

void GlobalMemory::begin_block(int64_t block) {
  block_ = block;
  phase_ = 0;
}

int GlobalMemory::nearest(const void* address) const {
  int best = -1;
  uint64_t least = ~uint64_t{0};
  for (size_t i = 0; i < regions_.size(); ++i) {
    if (pointers_[i] == nullptr) continue;
    const auto offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) -
                                             reinterpret_cast<uintptr_t>(pointers_[i]));
    const int64_t size = regions_[i].argument.bytes;
    const uint64_t distance =
        offset < 0 ? 0 - static_cast<uint64_t>(offset) : std::max<int64_t>(offset - size, 0);
    if (distance == 0) return static_cast<int>(i);
    if (distance < least) best = static_cast<int>(i);
    least = std::min(least, distance);
  }
  return best;
}

void GlobalMemory::declare(const void* address, Element type, int64_t bytes) {
  if (!plan_.probing || address == nullptr) return;
  Region& region = regions_[nearest(address)];
  const int64_t offset = static_cast<const uint8_t*>(address) - region.memory.data();
  if (offset < 0 || offset > region.argument.bytes) return;
  note(region.declared_types, type);
  if (bytes > 0 && bytes <= region.argument.bytes) region.declared_parts.emplace(offset, offset + bytes);
}

GlobalMemory::Span GlobalMemory::access(const Call& call, const void* address, int64_t bytes, Element type,
                                        bool whole_blocks) {
  constexpr uintptr_t kNearNull = uintptr_t{1} << 32U;
  const int index = nearest(address);
  Region& region = regions_[index];
  const int64_t size = region.argument.bytes;
  const Span span{index,
                  static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) -
                                       reinterpret_cast<uintptr_t>(pointers_[index])),
                  bytes, static_cast<const uint8_t*>(address)};
  const int64_t limit =
      whole_blocks ? size + kBlockBytes - 1 : (size + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
  if (span.offset < 0 || span.offset > limit - bytes) {
    if (Dl_info object{}; dladdr(address, &object) != 0) return {-1, 0, bytes, span.address};
    if (reinterpret_cast<uintptr_t>(address) < kNearNull)
      findings_.stop(Mistake::out_of_bounds, call,
                     fmt::format("the global tensor of {} has no memory; call SetGlobalBuffer, and give an "
                                 "optional input with {}",
                                 call.name, option_text("bind")));
    findings_.add(Mistake::out_of_bounds, call, [&] {
      const int64_t each = size_of(type);
      constexpr int64_t kFar = int64_t{1} << 20;
      // Further off, the nearest argument is a guess, and the distance differs from run to run.
      if (span.offset < -kFar || span.offset > size + kFar)
        return fmt::format("{} in block {} is far outside every argument's memory", call.name, block_);
      return fmt::format("{} in block {} takes elements {} to {} of {}, which has {}", call.name, block_,
                         span.offset / each, (span.offset + bytes - 1) / each,
                         printable(region.argument.name), size / each);
    });
  }
  if (region.use.types.empty()) region.use.place = place_of(call);
  note(region.use.types, type);
  return span;
}

// Takes the elements that differ from how they started as written.
void GlobalMemory::adopt_plain_writes(Region& region, int64_t offset, int64_t bytes) {
  const uint8_t start = is_output(region.argument.role) ? kUntouched : 0;
  const int64_t each = size_of(region.argument.type);
  const Cells cells = region.memory.at(offset, bytes);
  for (int64_t i = 0; i + each <= bytes; i += each) {
    if (!is_never_written(cells + i) || all_are(cells.bytes + i, each, start)) continue;
    mark(cells + i, each, 0);
    saw_plain_writes_ = saw_plain_writes_ || is_scored(region.argument.role);
  }
}

// Writes of the blocks that have run already, which on a chip would still be waiting at a SyncAll. In order.
std::vector<GlobalMemory::Access> GlobalMemory::later_writes(const Region& region, int64_t begin,
                                                             int64_t end) const {
  std::vector<Access> later;
  if (region.last_phase <= phase_) return later;
  std::ranges::copy_if(region.writes, std::back_inserter(later), [&](const Access& write) {
    return write.phase > phase_ && write.begin < end && begin < write.end;
  });
  std::ranges::sort(later, {}, &Access::begin);
  return later;
}

void GlobalMemory::read(const Call& call, const Span& span, Cells to) {
  if (span.argument < 0) {
    if (readers_.follower != nullptr) readers_.follower->set_constant(to.bytes, span.bytes);
    std::memcpy(to.bytes, span.address, span.bytes);
    return mark(to, span.bytes, 0);
  }
  Region& region = regions_[span.argument];
  const int64_t begin = std::clamp<int64_t>(span.offset, 0, region.memory.size());
  const int64_t count = std::clamp<int64_t>(span.offset + span.bytes, 0, region.memory.size()) - begin;
  if (count < span.bytes) {
    std::memset(to.bytes, 0, span.bytes);
    mark(to, span.bytes, readers_.number_of(call));
    if (count == 0) return;
  }
  region.use.read = std::max(region.use.read, begin + count);
  const Cells from = region.memory.at(begin, count);
  if (!is_known(from, count)) adopt_plain_writes(region, begin, count);
  if (!later_writes(region, begin, begin + count).empty()) findings_.stop(call, no_hand_over());
  if (phase_ > 0 && plan_.blocks > 1 && region.argument.role != Role::input) {
    if (!is_known(from, count)) findings_.stop(call, no_hand_over());
    note_access(region.synchronised_reads, {begin, begin + count, block_, phase_, call});
  }
  readers_.move(to + (begin - span.offset), from, count, call);
}

void GlobalMemory::check_rewrite(const Call& call, Region& region, int64_t offset, int64_t bytes,
                                 Cells from) {
  const Cells old = region.memory.at(offset, bytes);
  const int64_t each = size_of(region.argument.type);
  const bool same = std::memcmp(old.bytes, from.bytes, bytes) == 0;
  for (const Access& earlier : region.writes) {
    const int64_t begin = std::max(earlier.begin, offset) - offset;
    const int64_t end = std::min({earlier.end, offset + bytes, region.argument.bytes}) - offset;
    if (begin >= end || earlier.phase != phase_) continue;
    const int64_t differs =
        std::mismatch(old.bytes + begin, old.bytes + end, from.bytes + begin).first - old.bytes;
    if (differs < end && earlier.block != block_) {
      findings_.add(Mistake::race, call, [&] {
        return fmt::format(
            "blocks {} and {} write different values to element {} of {}, so it depends on which comes last; "
            "block {} writes at {}",
            earlier.block, block_, (offset + differs) / each, printable(region.argument.name), earlier.block,
            place_of(earlier.call));
      });
      return;
    }
    if (differs < end || !is_scored(region.argument.role) || (earlier.block == block_ && end - begin <= each))
      continue;
    findings_.warn(Mistake::race, call, [&] {
      return fmt::format("elements {} to {} of {} are written twice, with the same values{}",
                         (offset + begin) / each, (offset + end - 1) / each, printable(region.argument.name),
                         earlier.block != block_ && offset + begin == 0 ? one_core_hint() : "");
    });
    if (same) return;
  }
}

void GlobalMemory::write(const Call& call, const Span& span, Cells from, bool replaces) {
  if (span.argument < 0)
    findings_.stop(Mistake::out_of_bounds, call, fmt::format("{} writes to no argument's memory", call.name));
  Region& region = regions_[span.argument];
  const int64_t begin = std::clamp<int64_t>(span.offset, 0, region.memory.size());
  const int64_t count = std::clamp<int64_t>(span.offset + span.bytes, 0, region.memory.size()) - begin;
  if (count == 0) return;
  from = from + (begin - span.offset);
  const auto store = [&](int64_t first, int64_t end) {
    const int64_t bytes = end - first;
    if (bytes <= 0) return;
    const Cells to = region.memory.at(first, bytes);
    const bool fresh =
        region.writes.empty() || (all_are(to.unknown, bytes, kAllUnknown) && all_are(to.origin, bytes, 0));
    if (!fresh && replaces && !plan_.probing)
      check_rewrite(call, region, first, bytes, from + (first - begin));
    readers_.move(to, from + (first - begin), bytes, call);
  };
  int64_t next = begin;
  for (const Access& later : later_writes(region, begin, begin + count)) {
    store(next, later.begin);
    next = std::max(next, later.end);
  }
  store(next, begin + count);
  region.use.written = std::max(region.use.written, begin + count);
  region.use.moved += count;
  note_access(region.writes, {begin, begin + count, block_, phase_, call});
  region.last_phase = std::max(region.last_phase, phase_);
  for (const Access& read : region.synchronised_reads) {
    if (read.phase > phase_ && read.begin < begin + count && begin < read.end)
      findings_.stop(read.call, no_hand_over());
  }
}

void GlobalMemory::note_access(std::vector<Access>& accesses, const Access& access) {
  if (Access* last = accesses.empty() ? nullptr : &accesses.back();
      last != nullptr && last->end == access.begin && last->block == access.block &&
      last->phase == access.phase && last->call.site.line == access.call.site.line) {
    last->end = access.end;
  } else {
    accesses.push_back(access);
  }
}

void GlobalMemory::check_output(const Call& entry, Region& region) {
  const int64_t bytes = region.argument.bytes;
  const Cells cells = region.memory.at(0, bytes);
  if (is_known(cells, bytes)) return;
  adopt_plain_writes(region, 0, bytes);
  const int64_t each = size_of(region.argument.type);
  const std::string name = printable(region.argument.name);
  // The last write that covers the byte, or else the nearest before it.
  const auto writer_of = [&](int64_t byte) {
    const Access* best = nullptr;
    for (const Access& write : region.writes) {
      if (write.begin <= byte &&
          (best == nullptr || write.end > byte || (best->end <= byte && write.end > best->end)))
        best = &write;
    }
    return best != nullptr ? best->call : region.writes.empty() ? entry : region.writes[0].call;
  };
  int64_t missing = 0;
  int64_t first_missing = 0;
  for (int64_t at = 0; at < bytes; at += each) {
    const int64_t byte =
        std::find_if(cells.unknown + at, cells.unknown + at + each, [](uint8_t bits) { return bits != 0; }) -
        cells.unknown;
    if (byte == at + each) continue;
    if (cells.origin[byte] == 0) {
      if (missing++ == 0) first_missing = at;
      continue;
    }
    const Reader& reader = readers_.calls().at(cells.origin[byte] - 1);
    findings_.add(Mistake::unwritten, reader, [&] {
      const std::string place = place_of(writer_of(at));
      return fmt::format("{}, and that reaches element {} of the output {}{}", reader.deed(), at / each, name,
                         place == place_of(reader) ? "" : " at " + place);
    });
  }
  // Through a plain pointer, an output of kUntouched bytes looks unwritten. The first launch has no such
  // input.
  if (missing == 0 || plan_.plain_writes) return;
  findings_.add(Mistake::never_written, writer_of(first_missing), [&] {
    return fmt::format(
        "{} of the {} elements of the output {} are never written, the first at {}; they count as {}",
        with_commas(missing), with_commas(bytes / each), name, first_missing / each,
        format_of(plan_.out_dtype).is_nan(ir::wrap_to(plan_.out_dtype, -1)) ? "NaN" : "bytes of 0xff");
  });
}

// Its size is not known, so a gap, or the rest of a 32-byte block, may be padding.
void GlobalMemory::check_other_output(const Call& entry, Region& region) {
  const Cells cells = region.memory.at(0, region.argument.bytes);
  const std::string name = printable(region.argument.name);
  if (!region.argument.optional && region.writes.empty() &&
      all_are(cells.bytes, region.argument.bytes, kUntouched)) {
    // Some operators write one only where an attribute asks for it.
    findings_.warn(Mistake::never_written, entry,
                   [&] { return fmt::format("no element of the output {} is ever written", name); });
  }
  const int64_t bytes = std::min(region.use.written, region.argument.bytes);
  if (is_known(cells, bytes)) return;
  const int64_t each = size_of(region.argument.type);
  for (int64_t at = 0; at < bytes; at += each) {
    if (cells.unknown[at] == 0 || cells.origin[at] == 0) continue;
    const Reader& reader = readers_.calls().at(cells.origin[at] - 1);
    const auto describe = [&] {
      return fmt::format("{}, and that reaches element {} of the output {}{}", reader.deed(), at / each, name,
                         at % kBlockBytes == 0 ? "" : ", which may be padding");
    };
    if (at % kBlockBytes == 0) {
      findings_.add(Mistake::unwritten, reader, describe);
    } else {
      findings_.warn(Mistake::unwritten, reader, describe);
    }
  }
}

void GlobalMemory::end_launch(const Call& entry, std::span<Bits> got) {
  for (Region& region : regions_) {
    if (region.argument.role == Role::other_output && !plan_.probing) check_other_output(entry, region);
    if (!is_scored(region.argument.role) || plan_.probing) continue;
    check_output(entry, region);
    if (const int size = size_of(region.argument.type); !plan_.picks.empty()) {
      for (size_t i = 0; i < got.size(); ++i)
        std::memcpy(&(got[i] = 0), region.memory.data() + plan_.picks[i] * size, size);
    } else if (size == 4) {
      std::memcpy(got.data(), region.memory.data(), got.size_bytes());
    } else if (size == 2) {
      std::copy_n(reinterpret_cast<const uint16_t*>(region.memory.data()), got.size(), got.begin());
    } else {
      std::copy_n(region.memory.data(), got.size(), got.begin());
    }
    if (plan_.out_dtype == Type::boolean)
      std::ranges::replace_if(
          got, [](Bits byte) { return byte > 1; }, 1);
  }
}

std::vector<Use> GlobalMemory::uses() const {
  std::vector<Use> uses;
  for (const Region& region : regions_) {
    Use& use = uses.emplace_back(region.use);
    if (use.types.empty()) use.types = region.declared_types;
    use.parted = region.declared_parts.size() > 1;
    for (const auto& [begin, end] : region.declared_parts) {
      use.declared = begin == use.declared ? end : 0;
      if (use.declared == 0) break;
    }
  }
  return uses;
}

}  // namespace ulplab::ascendc
