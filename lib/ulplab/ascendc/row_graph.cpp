// Follows an operator's calls on one row, by noting which step's lanes each stretch of memory holds.

#include <cstring>
#include <set>

#include "ulplab/ascendc/core/instruction_set.h"
#include "ulplab/ascendc/core/worker.h"
#include "ulplab/ascendc/operator.h"
#include "ulplab/ascendc/row_scalars.h"
#include "ulplab/base/mix.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"

namespace ulplab::ascendc {
namespace {

using Launches = std::array<std::vector<Event>, kFollowedLaunches>;

Bits leading_bits(std::string_view bytes, int size) {
  Bits bits = 0;
  std::memcpy(&bits, bytes.data(), std::min({bytes.size(), static_cast<size_t>(size), sizeof bits}));
  return bits;
}

int64_t bytes_in(std::span<const Range> ranges) {
  int64_t bytes = 0;
  for (const Range& range : ranges) bytes += range.end - range.begin;
  return bytes;
}

class RowLifter {
 public:
  RowLifter(const Plan& plan, const Launches& launches, double eps)
      : plan_(plan),
        launches_(launches),
        scalars_(plan.row, eps, [this](lower::Step step, score::RowNode node, int site, const auto& name) {
          if (step.op != ir::Op::constant) node.site = name.empty() ? site : scalar_site(site, name);
          return push(std::move(step), std::move(node));
        }) {
    Bits inputs = 0;
    for (int i = 0; i < std::ssize(plan.arguments); ++i) {
      const Argument& argument = plan.arguments[i];
      const int step = is_swept(argument.role)
                           ? push({{{ir::Op::input, plan.dtype, plan.dtype, inputs++}}}, {plan.row})
                       : argument.role == Role::bound && lane_type(argument.type) ? bound(argument)
                                                                                  : -1;
      if (step >= 0) memory_[i][0] = {step, 0, argument.bytes};
    }
  }

  score::RowGraph lift() {
    for (now_ = 0; now_ < launches_[0].size(); ++now_) follow();
    const auto output = static_cast<int>(plan_.output());
    const std::vector<Range> row = {{output, 0, plan_.first_row_bytes()}};
    if (std::ranges::count(read(row), kUnwritten, &Stretch::step) > 0)
      return {{}, {}, {}, "no call that was recorded writes some of the row's outputs"};
    graph_.program.result = operand(row, plan_.out_dtype);
    graph_.gap = gaps_[graph_.program.result];
    return std::move(graph_);
  }

 private:
  static constexpr int kUnwritten = -1;

  // Bytes that hold a step's lanes, starting `skipped` bytes into them.
  struct Stretch {
    int step;
    int64_t skipped;
    int64_t bytes;
  };

  const Event& event() const { return launches_[0][now_]; }
  int64_t lane_bytes(int step) const { return width_of(graph_.program.steps[step].type) / 8; }
  std::string place() const { return fmt::format("{} at line {}", event().name, event().line); }

  int site_of(const score::RowSite& site) {
    const auto [entry, is_new] = sites_.try_emplace({site.file, site.line, site.name}, graph_.sites.size());
    if (is_new) graph_.sites.push_back(site);
    return entry->second;
  }
  int own_site() { return site_of({event().file, event().line, event().name}); }
  int scalar_site(int read, const std::string& name) {
    const score::RowSite& at = graph_.sites[read < 0 ? own_site() : read];
    // One formula may have an operation twice, as a mean and a reciprocal both divide.
    const int count = read < 0 ? ++scalar_names_[name] : 1;
    return site_of({at.file, at.line, count == 1 ? name : fmt::format("{} {}", name, count), true});
  }

  int push(lower::Step step, score::RowNode node, std::string gap = "") {
    if (!node.pieces.empty()) step.operands[0] = node.pieces[0].step;
    for (const int operand : step.operands) gap = gap.empty() && operand >= 0 ? gaps_[operand] : gap;
    for (const score::RowPiece& piece : node.pieces) gap = gap.empty() ? gaps_[piece.step] : gap;
    gaps_.push_back(std::move(gap));
    graph_.program.steps.push_back(std::move(step));
    graph_.nodes.push_back(std::move(node));
    return static_cast<int>(gaps_.size()) - 1;
  }

  int constant(Type type, Bits bits, std::string gap = "") {
    return push({{{ir::Op::constant, type, type, bits}}}, {}, std::move(gap));
  }

  int bound(const Argument& argument) {
    const int size = size_of(argument.type);
    score::RowNode node{std::ssize(argument.contents) / size};
    for (int64_t i = 0; i < node.lanes; ++i)
      node.values.push_back(leading_bits(std::string_view(argument.contents).substr(i * size), size));
    const Type type = lane_type(argument.type).value();
    const Bits first = node.values.at(0);
    return push({{{ir::Op::constant, type, type, first}}}, std::move(node));
  }

  // Makes a stretch start at this byte, if one passes it.
  static void split_at(std::map<int64_t, Stretch>& memory, int64_t at) {
    const auto next = memory.lower_bound(at);
    if (next == memory.begin()) return;
    auto& [begin, stretch] = *std::prev(next);
    const int64_t kept = at - begin;
    if (kept >= stretch.bytes) return;
    memory[at] = {stretch.step, stretch.skipped + kept, stretch.bytes - kept};
    stretch.bytes = kept;
  }

  std::vector<Stretch> read(std::span<const Range> ranges) {
    std::vector<Stretch> held;
    for (const Range& range : ranges) {
      std::map<int64_t, Stretch>& memory = memory_[range.argument];
      for (int64_t at = range.begin; at < range.end; at += held.back().bytes) {
        const auto next = memory.upper_bound(at);
        Stretch part{kUnwritten, 0, (next == memory.end() ? range.end : next->first) - at};
        if (next != memory.begin()) {
          const auto& [begin, stretch] = *std::prev(next);
          if (at < begin + stretch.bytes)
            part = {stretch.step, stretch.skipped + at - begin, begin + stretch.bytes - at};
        }
        part.bytes = std::min(part.bytes, range.end - at);
        held.push_back(part);
      }
    }
    return held;
  }

  void write(std::vector<Stretch> held) {
    auto next = held.begin();
    for (const Range& range : event().touched.back()) {
      std::map<int64_t, Stretch>& memory = memory_[range.argument];
      split_at(memory, range.begin);
      split_at(memory, range.end);
      memory.erase(memory.lower_bound(range.begin), memory.lower_bound(range.end));
      for (int64_t at = range.begin; at < range.end && next != held.end();) {
        const int64_t bytes = std::min(next->bytes, range.end - at);
        memory[at] = {next->step, next->skipped, bytes};
        at += bytes;
        next->skipped += bytes;
        if ((next->bytes -= bytes) == 0) ++next;
      }
    }
  }
  void write(int step) { write({{step, 0, bytes_in(event().touched.back())}}); }

  // Memory that was never written reads as zeros.
  score::RowPiece piece_of(const Stretch& stretch, Type type) {
    const int64_t size = width_of(type) / 8;
    const int64_t count = std::max<int64_t>(stretch.bytes / size, 1);
    if (stretch.step == kUnwritten) return {constant(type, 0), 0, count};
    if (lane_bytes(stretch.step) != size || stretch.skipped % size != 0 || stretch.bytes % size != 0) {
      const std::string& gap = gaps_[stretch.step];
      return {constant(type, 0, gap.empty() ? "a tensor is read as a type of another width" : gap), 0, count};
    }
    const Type own = graph_.program.steps[stretch.step].type;
    const int step = own == type ? stretch.step
                                 : push({{{ir::Op::bitcast, type, own}}, {stretch.step, -1, -1}},
                                        {graph_.nodes[stretch.step].lanes});
    return {step, stretch.skipped / size, count};
  }

  int operand(std::span<const Range> ranges, Type type) {
    score::RowNode node{0};
    for (const Stretch& stretch : read(ranges))
      node.lanes += node.pieces.emplace_back(piece_of(stretch, type)).count;
    const score::RowPiece& first = node.pieces.at(0);
    if (node.pieces.size() == 1 && first.first == 0 && first.count == graph_.nodes[first.step].lanes)
      return first.step;
    return push({{{ir::Op::bitcast, type, type}}}, std::move(node));
  }

  // The scalar operand at this position, or else the value that the call reads or sets.
  Observed observed(Type type, std::optional<size_t> position = {}) const {
    Observed values{};
    for (size_t k = 0; k < values.size(); ++k) {
      const Event& same = launches_.at(k)[now_];
      values.at(k) = ir::wrap_to(
          type, position ? same.computation.operands.at(*position).first : leading_bits(same.result, 4));
    }
    return values;
  }

  int scalar(Type type, const Observed& values) {
    if (std::ranges::count(values, values[0]) == std::ssize(values)) return constant(type, values[0]);
    scalar_names_.clear();
    if (!unexplained_.contains(own_site())) {
      if (const std::optional<int> step = scalars_.step_for(type, values)) return *step;
    }
    unexplained_.insert(own_site());
    return constant(type, values[0],
                    fmt::format("no usual formula of the values read gives the scalar of {}", place()));
  }

  int computed(const lower::Lowered& call, int64_t lanes) {
    std::vector<int> moved;
    for (lower::Step step : call.steps) {
      if (step.op == ir::Op::input) {
        const int from = event().computation.operands.at(step.immediate).read;
        moved.push_back(from >= 0 ? operand(event().touched.at(from), step.type)
                        : from == OperandRead::kScalar
                            ? scalar(step.type, observed(step.type, step.immediate))
                            : constant(step.type, 0));
        continue;
      }
      for (int& source : step.operands) source = source < 0 ? -1 : moved[source];
      const bool is_fixed = step.op == ir::Op::constant;
      moved.push_back(push(std::move(step), is_fixed ? score::RowNode() : score::RowNode{lanes, own_site()}));
    }
    graph_.nodes[moved[call.result]].cycles += event().cycles;
    return moved[call.result];
  }

  int reduced(const lower::Lowered& call, int64_t lanes) {
    lower::Step step = call.steps[call.result];
    if (step.op == ir::Op::add) step.op = ir::Op::row_sum;
    step.operands = {operand(event().touched[0], step.type), -1, -1};
    step.group = event().group;
    step.lanes = event().lanes;
    return push(step, {lanes, own_site(), event().terms, event().cycles});
  }

  void follow() {
    const Event& it = event();
    if (it.block != block_) memory_.erase(memory_.begin(), memory_.lower_bound(0));
    block_ = it.block;
    const auto is = [&](auto... opcodes) { return ((it.computation.key.opcode == opcodes) || ...); };
    const std::optional<Type> type = lane_type(it.type);
    const int64_t lanes = bytes_in(it.touched.back()) / size_of(it.type);
    if (lanes == 0) {
      if (type && is_float(*type) && it.touched.size() > 1 && bytes_in(it.touched[0]) > 0)
        scalars_.note_read(own_site(), *type, piece_of(read(it.touched[0]).at(0), *type), observed(*type));
      return;
    }
    const bool moves = !it.computation.computes || is(Opcode::duplicate, Opcode::copy);
    if (moves && it.touched.size() > 1) return write(read(it.touched[0]));
    if (!type || (!moves && is(Opcode::compare, Opcode::compares, Opcode::select, Opcode::gather)))
      return write(constant(type.value_or(Type::i16), 0, place() + " is not followed"));
    if (!it.computation.computes) return write(scalar(*type, observed(*type)));
    if (moves)
      return write(push({{{ir::Op::bitcast, *type, *type}}, {scalar(*type, observed(*type, 0)), -1, -1}},
                        {1, own_site(), 0, it.cycles}));
    const auto [call, is_new] = meanings_.try_emplace(it.computation.key);
    if (is_new) call->second = meaning_of(plan_, it.name.c_str(), it.computation.key).program;
    write(it.terms > 0 ? reduced(call->second, lanes) : computed(call->second, lanes));
  }

  const Plan& plan_;
  const Launches& launches_;
  size_t now_ = 0;
  int64_t block_ = 0;
  score::RowGraph graph_;
  std::vector<std::string> gaps_;                     // by step: what it rests on that is not followed
  std::map<int, std::map<int64_t, Stretch>> memory_;  // by Range::argument, and then by first byte
  std::map<std::tuple<std::string, int, std::string>, int> sites_;
  std::map<std::string, int> scalar_names_;
  std::set<int> unexplained_;  // the sites whose scalar no formula gives
  std::map<CallKey, lower::Lowered> meanings_;
  RowScalars scalars_;
};

// Each launch has its own scale and mean, and the last is small enough for eps to show.
std::vector<Bits> probing_row(const Plan& plan, uint64_t launch, uint64_t input) {
  constexpr std::array<double, kFollowedLaunches> kScales = {0, 2, 0.5, 0x1p-7};
  std::vector<Bits> row(plan.row);
  for (size_t i = 0; i < row.size(); ++i) {
    const double unit = static_cast<double>(mix(launch << 40U | input << 32U | i) >> 11U) * 0x1p-53;
    row[i] = round_to(format_of(plan.dtype), (unit - 0.45) * kScales.at(launch));
  }
  return row;
}

}  // namespace

score::RowGraph Operator::row_graph(const Columns& row, ir::AssumedRounding rounding) const {
  if (plan_.multiplies) return {{}, {}, {}, "the matrix unit's calls are not followed"};
  const DefaultFloatEnvironment environment;
  Worker worker(plan_, rounding);
  Launches launches;
  std::vector<Bits> got(plan_.outputs_for(plan_.row));
  const auto same_call = [](const Event& a, const Event& b) {
    return a.line == b.line && a.name == b.name && a.touched == b.touched;
  };
  for (size_t k = 0; k < launches.size(); ++k) {
    std::array<std::vector<Bits>, kMostOperands> x;
    for (size_t i = 0; k > 0 && i < inputs().size(); ++i) x.at(i) = probing_row(plan_, k, i);
    launches.at(k) = worker.run(k == 0 ? row : Columns{x[0], x[1], x[2], x[3]}, got, Watch::row).events;
    if (!std::ranges::equal(launches[0], launches.at(k), same_call))
      return {{}, {}, {}, "the operator's calls depend on the values in the row"};
  }
  score::RowGraph graph = RowLifter(plan_, launches, parse_real(kFp32, eps_of(launch_))).lift();
  std::map<std::string, std::vector<std::string>> files;
  for (score::RowSite& site : graph.sites) {
    std::vector<std::string>& lines = files[site.file];
    if (lines.empty()) lines = split(host::bytes_of(site.file).value_or(""), "\n");
    if (site.line >= 1 && site.line <= std::ssize(lines)) site.source = trim(lines[site.line - 1]);
    site.file = host::shown_path(site.file);
  }
  return graph;
}

}  // namespace ulplab::ascendc
