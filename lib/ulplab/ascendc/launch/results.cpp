// Decides how a launch's outputs go with its inputs: one for each element or for each row, as the two halves
// of a gate, or in a shape of their own.

#include <algorithm>

#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

// The first half of each stretch of the input is x, and the second is y.
void split_into_halves(const Length& length, Parameters& all, Plan& plan) {
  const std::vector<int64_t>& output = plan.output_shape;
  const auto halved = std::ranges::mismatch(length.shape, output).in1;
  const int64_t half = output.size() == length.shape.size()
                           ? Length{{halved, length.shape.end()}}.elements() / 2
                           : length.shape.back() / 2;
  if (half == 0 || plan.outputs % half != 0) return;
  Argument& input =
      std::ranges::find_if(all, [](const Assigned& one) { return is_swept(one.argument.role); })->argument;
  input.sources.resize(plan.length);
  for (int64_t i = 0; i < plan.length; ++i)
    input.sources[i] = i / half % 2 * plan.outputs + i / (2 * half) * half + i % half;
  plan.length = plan.outputs;
  plan.half = half;
}

// The input's shape, with as much less in its last dimension as the output has fewer elements.
std::vector<int64_t> shape_with(int64_t outputs, const Length& length) {
  std::vector<int64_t> shape = length.shape;
  const int64_t rows = length.elements() / shape.back();
  if (outputs % rows != 0) return {outputs};
  shape.back() = outputs / rows;
  return shape;
}

}  // namespace

int64_t usual_outputs(const Request& request, int64_t length) {
  return request.form.one_output ? length / request.launch.row.value() : length;
}

void set_results(const Request& request, const Tiling& tiling, const Probe& probe, const Length& length,
                 Parameters& all, Plan& plan) {
  plan.length = length.elements();
  plan.outputs = usual_outputs(request, plan.length);
  // Many an InferShape is wrong and never used, so it counts only if the kernel's writes are nearer to it.
  const int64_t inferred = Length{tiling.output_shape}.elements();
  if (!tiling.output_shape.empty() && probe.written > 0 &&
      std::abs(probe.written - inferred) < std::abs(probe.written - plan.outputs)) {
    plan.output_shape = tiling.output_shape;
  } else if (probe.shrinks && probe.length == plan.length) {
    plan.output_shape = shape_with(probe.written, length);
  } else {
    return;
  }
  const int64_t usual = std::exchange(plan.outputs, Length{plan.output_shape}.elements());
  if (plan.outputs > kLongestLaunch)
    fail("{}: the output has {} elements, and a launch has at most {}", plan.place(),
         with_commas(plan.outputs), with_commas(kLongestLaunch));
  const bool is_gate = swept_in(all) == 1 && 2 * plan.outputs == plan.length;
  if (is_gate && request.form.arity == 2 && !request.launch.row) split_into_halves(length, all, plan);
  if (plan.half > 0 || !request.form.is_scored) return;
  const std::string advice = is_gate ? "for a gate, give a function of its halves x and y, as in " +
                                           option_text("function", "'x*silu(y)'")
                             : plan.length % plan.outputs == 0 && plan.outputs < usual
                                 ? fmt::format("for one value a row, give such a function, as in {} {}",
                                               option_text("function", "'row_sum(x)'"),
                                               option_text("row", std::to_string(plan.length / plan.outputs)))
                                 : "no function of ulplab's has that shape";
  fail("{}: the output has {} for {} inputs, where the function has {}; {}; run writes the output as it is",
       plan.place(), count_text(plan.outputs, "element"), with_commas(plan.length), with_commas(usual),
       advice);
}

}  // namespace ulplab::ascendc
