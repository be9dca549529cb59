// The launch of a matrix product, C = A B. It is scored as dot products: the rows that a sweep gives are rows
// of A and columns of B, and their products are the diagonal of C.

#include <cmath>
#include <cstring>

#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/launch/stages.h"
#include "ulplab/base/mix.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

// The rows of A or the columns of B. Each lies in one piece, or else they lie across each other.
struct Lines {
  int64_t count;
  int64_t depth;
  bool across = false;

  int64_t at(int64_t line, int64_t k) const { return across ? k * count + line : line * depth + k; }
};

// -2 to 2, so that every sum is exact in any order.
std::vector<int> small_numbers(int64_t count, uint64_t seed) {
  std::vector<int> numbers(count);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<int>(mix(seed << 32U | i) % 5) - 2;
  return numbers;
}

struct Trial {
  Lines a;
  Lines b;
  int64_t wrong = 0;
  std::string first{};
};

// Multiplies whole numbers once, and takes the order of A and of B in which most of C is their product.
Trial best_trial(const Plan& plan, Lines a, Lines b) {
  const Format format = format_of(plan.dtype);
  const Format result = format_of(plan.out_dtype);
  const std::array numbers = {small_numbers(a.count * a.depth, 1), small_numbers(b.count * b.depth, 2)};
  std::array<std::vector<Bits>, 2> x;
  for (size_t i = 0; i < x.size(); ++i) {
    x.at(i) =
        mapped(numbers.at(i), [&](int number) { return round_to(format, static_cast<double>(number)); });
    x.at(i).resize(plan.length);
  }
  std::vector<Bits> got(plan.outputs);
  Worker(plan).run({x[0], x[1]}, got);
  std::vector<Trial> trials;
  for (const int order : {1, 0, 3, 2}) {
    a.across = (order & 2) != 0;
    b.across = (order & 1) != 0;
    Trial& trial = trials.emplace_back(Trial{a, b});
    for (int64_t at = 0; at < plan.outputs; ++at) {
      int sum = 0;
      for (int64_t k = 0; k < a.depth; ++k)
        sum += numbers[0][a.at(at / b.count, k)] * numbers[1][b.at(at % b.count, k)];
      const double value = result.to_double(got[at]);
      if (value == result.to_double(round_to(result, static_cast<double>(sum))) || trial.wrong++ > 0)
        continue;
      trial.first = fmt::format("C[{}][{}] is {}, not {}", at / b.count, at % b.count, value, sum);
    }
    if (trial.wrong == 0) break;
  }
  return *std::ranges::min_element(trials, {}, &Trial::wrong);
}

// Lines past those that are scored repeat them.
std::vector<int64_t> sources_of(const Lines& lines, int64_t scored, int64_t column) {
  std::vector<int64_t> sources(lines.count * lines.depth);
  for (int64_t line = 0; line < lines.count; ++line) {
    for (int64_t k = 0; k < lines.depth; ++k)
      sources[lines.at(line, k)] = (column * scored + line % scored) * lines.depth + k;
  }
  return sources;
}

}  // namespace

std::optional<Matrices> matrices_in(const Request& request, const Probe& probe, Parameters& all) {
  std::vector<size_t> inputs;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].argument.role == Role::input || all[i].argument.role == Role::bound) inputs.push_back(i);
  }
  if (inputs.size() < 2 || probe.written == 0) return {};
  const auto count = [&](size_t i) {
    return probe.uses[inputs[i]].read / size_of(all[inputs[i]].argument.type);
  };
  const int64_t depth =
      std::llround(std::sqrt(static_cast<double>(count(0) * count(1)) / static_cast<double>(probe.written)));
  if (depth == 0 || count(0) % depth != 0 || count(1) % depth != 0) return {};
  const Matrices sizes{count(0) / depth, depth, count(1) / depth, inputs[0], inputs[1]};
  // The matrix unit may also be used for one dot product a row.
  const bool by_rows =
      !request.form.row_is_guess && probe.written * request.launch.row.value_or(0) == count(0) && sizes.m > 1;
  if (sizes.m * sizes.n != probe.written || by_rows) return {};
  for (size_t i = 0; i < all.size(); ++i) {
    Argument& argument = all[i].argument;
    if (has_item(inputs, i) && probe.uses[i].read > 0) argument.bytes = probe.uses[i].read;
    if (argument.role == Role::output) argument.bytes = probe.uses[i].written;
  }
  return sizes;
}

void set_product(const Request& request, const Matrices& sizes, Plan& plan, Setup& setup) {
  const auto [m, depth, n, left, right] = sizes;
  Argument& a = plan.arguments[left];
  Argument& b = plan.arguments[right];
  const bool sweeps_both = is_swept(a.role) && is_swept(b.role);
  const std::string shapes = fmt::format("{}: {} is {}x{} and {} is {}x{}", plan.place(), printable(a.name),
                                         m, depth, printable(b.name), depth, n);
  plan.length = sweeps_both ? std::max(m, n) * depth : is_swept(a.role) ? m * depth : depth * n;
  plan.outputs = m * n;
  plan.output_shape = {m, n};
  if (!request.form.is_scored && !request.form.one_output) {
    if (sweeps_both && m != n)
      fail("{}, and the inputs of a run have one length; pass {}", shapes,
           option_text("bind", printable(b.name) + "=FILE"));
    return;
  }
  if (!sweeps_both || !request.form.one_output)
    fail("{}; measure scores their product with {} and neither bound, and run with no function writes it",
         shapes, option_text("function", "matmul"));
  if (!request.form.row_is_guess && request.launch.row != depth)
    fail("{}, so a row has {} elements; pass {}", shapes, depth, option_text("row", std::to_string(depth)));
  const Trial trial = best_trial(plan, {m, depth}, {n, depth});
  const auto is_zero = [](const Argument& one) {
    return one.contents.find_first_not_of('\0') == std::string::npos;
  };
  if (trial.wrong > 0 && request.form.is_product &&
      std::ranges::all_of(plan.arguments,
                          [&](const Argument& one) { return one.role != Role::bound || is_zero(one); }))
    setup.findings.push_back(
        {Mistake::wrong_product, false, plan.file, plan.line,
         fmt::format("for matrices of small whole numbers, {} of the {} outputs are not their product: {}",
                     with_commas(trial.wrong), with_commas(m * n), trial.first)});
  plan.row = depth;
  plan.outputs = std::min(m, n);
  plan.length = plan.outputs * depth;
  a.sources = sources_of(trial.a, plan.outputs, 0);
  b.sources = sources_of(trial.b, plan.outputs, 1);
  for (int64_t i = 0; i < plan.outputs; ++i) plan.picks.push_back(i * n + i);
}

}  // namespace ulplab::ascendc
