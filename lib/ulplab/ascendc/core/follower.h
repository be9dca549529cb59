#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "ulplab/ascendc/core/outcome.h"

namespace ulplab::ascendc {

class Lanes;
class Placed;

// Follows every element of one launch, to prove that each output is the same calls on its own inputs. A sweep
// can then run those calls as one program, without the launches.
//
// Each byte of memory is constant, or lost, or a known byte of a value's array. The operator's own code must
// never see a byte that is not constant, so that every launch makes the same calls. Each member is called
// before the call that it follows.
class Follower {
 public:
  void take_input(const uint8_t* bytes, int64_t count, int size);
  // The values that the output comes from, which is the last. There are none unless the proof holds.
  std::vector<FollowedValue> values_behind(const uint8_t* output, int64_t count, int size);

  void give_up() { gave_up_ = true; }
  void show_to_scalar_unit(const uint8_t* bytes, int64_t count);
  void set_constant(const uint8_t* bytes, int64_t count);
  void copy(const uint8_t* to, const uint8_t* from, int64_t count);

  // A source may be null.
  void compute(const CallKey& key, const Lanes& lanes, const std::array<const Placed*, 3>& sources,
               const Placed& dst);
  void compare(const CallKey& key, const Lanes& lanes, const Placed& a, const Placed& b, const uint8_t* mask);
  // Lane i takes bit i % `bits` of the mask.
  void select(const Lanes& lanes, const uint8_t* mask, int64_t bits, const Placed& a, const Placed& b,
              const Placed& dst);

 private:
  static constexpr int kConstant = -1;
  static constexpr int kLost = -2;
  static constexpr size_t kPage = 4096;
  static constexpr size_t kMostValues = 4096;

  struct Tag {
    int value = kConstant;
    int at = 0;  // the byte's offset in the value's array, where a mask has one bit for each element
  };

  // One element of a value, or a constant.
  struct Item {
    int value = kConstant;
    int position = 0;
    Bits bits = 0;
  };

  Tag& tag_of(const uint8_t* byte);
  Item read(const uint8_t* bytes, int size);
  Item read(const Placed* source, int64_t lane);
  void write(const uint8_t* bytes, int size, Item item);
  Item made_by(const CallKey& key, int size, const std::array<Item, 3>& operands);
  void combine_bits(const CallKey& key, int64_t bytes, const Placed& a, const Placed& b, const Placed& dst);
  template <class Make>
  void each_lane(const Lanes& lanes, const Placed& dst, Make make);

  std::unordered_map<uintptr_t, std::array<Tag, kPage>> pages_;
  std::pair<uintptr_t, Tag*> last_page_{0, nullptr};
  std::vector<FollowedValue> values_;
  std::map<FollowedValue, int> numbers_;
  bool gave_up_ = false;
};

}  // namespace ulplab::ascendc
