#include "ulplab/ascendc/core/worker.h"

#include <cstring>

namespace ulplab::ascendc {
namespace {

// Large enough that a sweep's chunk is one request.
constexpr int64_t kLeastCapacity = 65536;

struct LaunchOrder {
  size_t count;
  size_t inputs;
  Watch watch;
  uint8_t fill;
};

// `start` runs in the child, and returns what answers each request there.
host::Forked fork_for(const Plan& plan, const std::function<host::Forked::Answer(host::Guard&)>& start) {
  const SpellingScope spelling(plan.spelling);
  return {"the operator", plan.place(), start};
}

Outcome in_child(const Plan& plan, const std::function<Outcome(host::Guard&)>& work) {
  const auto start = [&](host::Guard& guard) {
    return [&](const std::string&) { return to_bytes(work(guard)); };
  };
  return outcome_from(fork_for(plan, start).ask());
}

}  // namespace

Worker::Worker(const Plan& plan, ir::AssumedRounding rounding, bool mpfr_only)
    : plan_(plan),
      capacity_((kLeastCapacity + plan.length - 1) / plan.length * plan.length),
      shared_((kMostOperands * capacity_ + plan.outputs_for(static_cast<int64_t>(capacity_))) * sizeof(Bits),
              true),
      process_(fork_for(plan, [&](host::Guard& guard) {
        const std::shared_ptr<Chip> chip = load_chip(plan, rounding, mpfr_only, guard);
        return [this, chip](const std::string& request) { return serve(*chip, request); };
      })) {}

std::span<Bits> Worker::column(size_t index, size_t count) const {
  return {reinterpret_cast<Bits*>(shared_.data()) + index * capacity_, count};
}

std::string Worker::serve(Chip& chip, const std::string& request) const {
  LaunchOrder order{};
  std::memcpy(&order, request.data(), sizeof order);
  Columns inputs;
  for (size_t k = 0; k < order.inputs; ++k) inputs.at(k) = column(k, order.count);
  for (size_t at = 0; at < order.count; at += plan_.length) {
    const size_t count = std::min<size_t>(plan_.length, order.count - at);
    chip.launch(slice_of(inputs, at, count),
                column(kMostOperands, plan_.outputs_for(static_cast<int64_t>(order.count)))
                    .subspan(plan_.outputs_for(static_cast<int64_t>(at)),
                             plan_.outputs_for(static_cast<int64_t>(count))),
                order.watch, order.fill);
  }
  return order.watch != Watch::nothing || chip.has_news() ? to_bytes(chip.take_outcome()) : "";
}

Outcome Worker::run(const Columns& inputs, std::span<Bits> got, Watch watch, uint8_t fill) {
  LaunchOrder order{inputs[0].size(), 0, watch, fill};
  for (const std::span<const Bits> values : inputs) {
    if (!values.empty()) std::ranges::copy(values, column(order.inputs++, order.count).begin());
  }
  const std::string reply = process_.ask({reinterpret_cast<const char*>(&order), sizeof order});
  std::ranges::copy(column(kMostOperands, got.size()), got.begin());
  return outcome_from(reply);
}

Outcome launch_once(const Plan& plan) {
  return in_child(plan, [&](host::Guard& guard) {
    const std::unique_ptr<Chip> chip = load_chip(plan, ir::AssumedRounding::nearest, false, guard);
    chip->launch({}, {}, Watch::nothing, 0);
    return chip->take_outcome();
  });
}

std::vector<Layout> layouts_of(const Plan& plan) {
  return in_child(plan, [&](host::Guard& guard) { return Outcome{.layouts = load_layouts(plan, guard)}; })
      .layouts;
}

}  // namespace ulplab::ascendc
