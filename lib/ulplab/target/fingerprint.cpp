#include "ulplab/target/fingerprint.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ulplab/base/mix.h"
#include "ulplab/target/fields.h"

namespace ulplab::target {
namespace {

template <class... Numbers>
void absorb(uint64_t& digest, Numbers... numbers) {
  for (const double number : {static_cast<double>(numbers)...})
    digest = mix(digest ^ (std::isnan(number) ? 1 : std::bit_cast<uint64_t>(number)));
}

void absorb_all(uint64_t& digest, const auto& items) {
  absorb(digest, std::size(items));
  for (const auto item : items) absorb(digest, item);
}

// The digest of a field, with an overload for each kind. Types and modes enter by name, and the entries of a
// list are summed, so that no order matters.
struct FieldDigest {
  std::set<Type> named_types;

  static uint64_t of(std::string_view name, uint64_t value) {
    absorb_all(value, name);
    return value;
  }
  static uint64_t sum(const auto& entries, const auto& digest_of) {
    uint64_t total = 0;
    for (const auto& entry : entries) total += digest_of(entry);
    return total;
  }

  uint64_t of(double value) const { return std::isnan(value) ? 1 : std::bit_cast<uint64_t>(value); }
  uint64_t of(ir::TableShape shape) const { return of(name_of(shape), 0); }
  uint64_t of(Rounding mode) const { return of(name_of(mode), 0); }
  uint64_t of(Worded auto value) const { return of(word_for(value), 0); }
  uint64_t of(const std::string& text) const { return of(text, 0); }
  uint64_t of(const Words& words) const {
    return sum(words, [](const std::string& word) { return of(word, 0); });
  }
  uint64_t of(const ir::Segments::Lines& lines) const {
    uint64_t digest = 0;
    for (const auto& line : lines) absorb_all(digest, line);
    return digest;
  }
  uint64_t of(const ByType& numbers) const {
    return sum(named_types, [&](Type type) {
      const double number = numbers.at(static_cast<size_t>(type));
      return number == 0 ? 0 : of(name_of(type), of(number));
    });
  }
  template <class Enum>
  uint64_t of(const std::vector<Enum>& items) const {
    return sum(std::set(items.begin(), items.end()), [](Enum item) { return of(name_of(item), 0); });
  }
  uint64_t of(const Conversions& conversions) const {
    return sum(conversions, [&](const auto& entry) {
      return of(name_of(entry.first.first), of(name_of(entry.first.second), of(entry.second)));
    });
  }
  uint64_t of(const Dumps& dumps) const {
    return sum(dumps, [](const auto& entry) {
      uint64_t digest = of(name_of(entry.first), 0);
      absorb_all(digest, *entry.second.outputs);
      return digest;
    });
  }

  template <class Owner>
  uint64_t of_fields(const auto& fields, const Owner& owner) const {
    const Owner defaults{};
    return sum(fields, [&](const TargetField<Owner>& field) {
      const auto digest_in = [&](const Owner& it) {
        return std::visit([&](auto member) { return of((it.*member).value); }, field.member);
      };
      return digest_in(owner) == digest_in(defaults) ? 0 : of(field.name, digest_in(owner));
    });
  }
};

// The release numbered its types and its rounding modes by their positions here.
constexpr std::array kReleasedTypes = {Type::fp16, Type::bf16, Type::fp32, Type::i16, Type::i32};
constexpr std::array kReleasedModes = {Rounding::rint, Rounding::round, Rounding::floor,
                                       Rounding::ceil, Rounding::trunc, Rounding::odd};

uint64_t released_set(const auto& released, const auto& items) {
  uint64_t set = 0;
  for (const auto item : items) set |= uint64_t{1} << (std::ranges::find(released, item) - released.begin());
  return set;
}

}  // namespace

uint64_t fingerprint(const Target& target) {
  FieldDigest digest;
  for (const auto& [name, spec] : target.instructions) {
    for (const auto& types : {spec.types.value, spec.equality_types.value})
      digest.named_types.insert(types.begin(), types.end());
    for (const auto& [ends, modes] : spec.conversions.value)
      digest.named_types.insert({ends.first, ends.second});
  }
  uint64_t total = digest.of_fields(kChipFields, target);
  for (const auto& [name, spec] : target.instructions)
    total += FieldDigest::of(name, digest.of_fields(kInstructionFields, spec));
  return total;
}

uint64_t released_fingerprint(const Target& target) {
  uint64_t digest = 0;
  absorb(digest, target.repeat_bytes.value, target.kernel_cycles.value, target.fused_multiply_add.value,
         target.nan_is_unequal.value, target.integral_keeps_negative_zero.value);
  for (const auto& [name, spec] : target.instructions) {
    if (has_item(split("Mmad Xor BlockReduce PairReduce", " "), name)) continue;  // the release had none
    absorb_all(digest, name);
    absorb(digest, released_set(kReleasedTypes, spec.types.value),
           released_set(kReleasedTypes, spec.equality_types.value), spec.fixed.value, spec.flush.value,
           spec.assumed.value, spec.slack.value, spec.in_place.value, spec.table.value.index_bits,
           spec.table.value.output_bits, spec.expand.value);
    for (const ByType& numbers : {spec.per_repeat.value, spec.steps.value}) {
      absorb(digest, kReleasedTypes.size());
      for (const Type type : kReleasedTypes) absorb(digest, numbers.at(static_cast<size_t>(type)));
    }
    for (size_t from = 0; from < kReleasedTypes.size(); ++from) {
      for (size_t to = 0; to < kReleasedTypes.size(); ++to) {
        const auto modes = spec.conversions.value.find({kReleasedTypes.at(from), kReleasedTypes.at(to)});
        if (modes != spec.conversions.value.end())
          absorb(digest, from, to, released_set(kReleasedModes, modes->second));
      }
    }
    for (size_t type = 0; type < kReleasedTypes.size(); ++type) {
      if (!spec.dumps.value.contains(kReleasedTypes.at(type))) continue;
      absorb(digest, type);
      absorb_all(digest, *spec.dumps.value.at(kReleasedTypes.at(type)).outputs);
    }
  }
  return digest;
}

}  // namespace ulplab::target
