#include "ulplab/ascendc/worker.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "ulplab/ascendc/probe.h"

namespace ulplab::ascendc {
namespace {

// So that a sweep's chunk is one request.
constexpr int64_t kLeastCapacity = 65536;

}  // namespace

struct Worker::Order {
  size_t count;
  bool pairs;
  Watch watch;
  uint8_t fill;
};

Worker::Worker(const Plan& plan, AssumedRounding rounding, bool mpfr_only)
    : plan_(plan),
      capacity_((kLeastCapacity + plan.length - 1) / plan.length * plan.length),
      shared_(3 * capacity_ * sizeof(Bits), true),
      process_(place_of(plan), [this, rounding, mpfr_only](Guard& guard) {
        return
            [this, chip = std::make_shared<Chip>(plan_, rounding, mpfr_only, guard)](const std::string& request) {
              Order order{};
              std::memcpy(&order, request.data(), sizeof order);
              return serve(*chip, order);
            };
      }) {}

std::span<Bits> Worker::column(size_t index, size_t count) const {
  return {reinterpret_cast<Bits*>(shared_.data()) + index * capacity_, count};
}

std::string Worker::serve(Chip& chip, const Order& order) const {
  for (size_t at = 0; at < order.count; at += plan_.length) {
    const auto part = [&](size_t index) {
      return column(index, order.count).subspan(at, std::min<size_t>(plan_.length, order.count - at));
    };
    chip.launch(part(0), order.pairs ? part(1) : std::span<Bits>(), part(2), order.watch, order.fill);
  }
  return order.watch != Watch::nothing || chip.has_news() ? to_bytes(chip.take_outcome()) : "";
}

Outcome Worker::run(std::span<const Bits> x, std::span<const Bits> y, std::span<Bits> got, Watch watch,
                    uint8_t fill) {
  std::ranges::copy(x, column(0, x.size()).begin());
  std::ranges::copy(y, column(1, y.size()).begin());
  const Order order{x.size(), !y.empty(), watch, fill};
  const std::string reply = process_.ask({reinterpret_cast<const char*>(&order), sizeof order});
  std::ranges::copy(column(2, x.size()), got.begin());
  return outcome_from(reply);
}

}  // namespace ulplab::ascendc
