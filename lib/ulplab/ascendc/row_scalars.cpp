#include "ulplab/ascendc/row_scalars.h"

#include <algorithm>
#include <utility>

#include "ulplab/ir/reductions.h"

namespace ulplab::ascendc {
namespace {

using ir::Op;

constexpr size_t kRemembered = 4;

// A formula takes these in order, and may skip any.
enum FormulaStage : uint8_t { kMean, kSquare, kEps, kRoot, kInverse, kOffset, kSign, kFormulaStages };

}  // namespace

void RowScalars::note_read(int site, Type type, score::RowPiece piece, const Observed& values) {
  latest_.push_front({site, type, {piece}, {values}});
  if (latest_.size() > kRemembered) latest_.pop_back();
  Reads& reads = open_[site];
  if (reads.values.empty() || reads.type != type) reads = {site, type};
  reads.values.push_back(values);
  score::RowPiece* last = reads.pieces.empty() ? nullptr : &reads.pieces.back();
  if (last != nullptr && last->step == piece.step && last->first + last->count == piece.first) {
    ++last->count;
  } else {
    reads.pieces.push_back(piece);
  }
}

int RowScalars::add(Op op, int a, int b, Type type) {
  Term term{{{op, type, terms_[a].operation.type}}, {}, {a, b}};
  for (size_t k = 0; k < kFollowedLaunches; ++k)
    term.values.at(k) = apply(term.operation, terms_[a].values.at(k), b < 0 ? 0 : terms_[b].values.at(k));
  terms_.push_back(std::move(term));
  return static_cast<int>(terms_.size()) - 1;
}

int RowScalars::constant(double value) {
  const Bits bits = round_to(kFp32, value);
  terms_.push_back({{{Op::constant, Type::fp32, Type::fp32, bits}}});
  terms_.back().values.fill(bits);
  return static_cast<int>(terms_.size()) - 1;
}

int RowScalars::converted(int term, Type type) {
  return terms_[term].operation.type == type ? term : add(Op::cast, term, -1, type);
}

// With Op::bitcast, it is the one value that was read.
int RowScalars::reduced(const Reads& reads, Op op, Type type) {
  Term term{{{op, type, type}}, reads.values[0], {-1, -1}, &reads};
  std::vector<Bits> row(reads.values.size());
  for (size_t k = 0; k < kFollowedLaunches && op != Op::bitcast; ++k) {
    for (size_t i = 0; i < row.size(); ++i)
      row[i] = round_to(format_of(type), ir::value_of(reads.type, reads.values[i].at(k)));
    term.values.at(k) = reduce_row(term.operation, row);
  }
  terms_.push_back(std::move(term));
  return converted(static_cast<int>(terms_.size()) - 1, Type::fp32);
}

std::vector<int> RowScalars::ways_on(int term, int stage) {
  const auto count = static_cast<double>(row_);
  std::vector<int> ways;
  switch (stage) {
    case kMean:
      return {add(Op::div, term, constant(count)), add(Op::mul, term, constant(1 / count)),
              add(Op::div, term, constant(count - 1))};
    case kSquare:
      ways.push_back(add(Op::mul, term, term));
      for (const int start : starts_) {
        for (const int mean : ways_on(start, kMean))
          ways.push_back(add(Op::sub, term, add(Op::mul, mean, mean)));
      }
      return ways;
    case kEps: return {add(Op::add, term, constant(eps_))};
    case kRoot: return {add(Op::sqrt, term), add(Op::ln, term)};
    case kInverse: return {add(Op::div, constant(1), term)};
    case kOffset:
      ways.reserve(starts_.size());
      for (const int start : starts_) ways.push_back(add(Op::add, term, start));
      return ways;
    default: return {add(Op::neg, term)};
  }
}

std::optional<int> RowScalars::search(int term, int stage, int operations, Type type,
                                      const Observed& values) {
  if (operations == 0) {
    const int result = converted(term, type);
    const auto same = [&](Bits a, Bits b) { return format_of(type).same_or_both_nan(a, b); };
    return std::ranges::equal(terms_[result].values, values, same) ? std::optional(result) : std::nullopt;
  }
  const size_t kept = terms_.size();
  for (; stage + operations <= kFormulaStages; ++stage) {
    for (const int next : ways_on(term, stage)) {
      if (const auto found = search(next, stage + 1, operations - 1, type, values)) return found;
    }
    terms_.resize(kept);
  }
  return std::nullopt;
}

int RowScalars::emit(int index) {
  Term& term = terms_[index];
  if (term.step >= 0) return term.step;
  const auto [a, b] = term.operands;
  const Type type = term.operation.type;
  const Op op = term.operation.op;
  // A value that is widened and narrowed again is as it was.
  if (op == Op::cast && terms_[a].operation.op == Op::cast && terms_[a].operation.operand_type == type)
    return emit(terms_[a].operands[0]);
  if (term.reads == nullptr) {
    const lower::Step step{term.operation, {a < 0 ? -1 : emit(a), b < 0 ? -1 : emit(b), -1}};
    return term.step = emit_(step, {}, -1, "scalar " + std::string(info(op).name));
  }
  const Reads& reads = *term.reads;
  const int64_t count = std::ssize(reads.values);
  used_sites_.push_back(reads.site);
  term.step = emit_({{{Op::bitcast, reads.type, reads.type}}}, {.lanes = count, .pieces = reads.pieces},
                    reads.site, "");
  if (op == Op::bitcast) return term.step;
  const std::string name = op == Op::row_sum ? "scalar sum" : "scalar max";
  if (type != reads.type)
    term.step = emit_({{{Op::cast, type, reads.type}}, {term.step, -1, -1}}, {count}, reads.site, name);
  term.step = emit_({term.operation, {term.step, -1, -1}}, {.terms = count}, reads.site, name);
  totals_.push_front({term.operation, term.values, {-1, -1}, nullptr, term.step});
  if (totals_.size() > kRemembered) totals_.pop_back();
  return term.step;
}

std::optional<int> RowScalars::step_for(Type type, const Observed& values) {
  if (const auto known = known_.find({type, values}); known != known_.end()) return known->second;
  if (!is_float(type)) return std::nullopt;
  terms_.assign(totals_.begin(), totals_.end());
  starts_.clear();
  for (const Reads& read : latest_) starts_.push_back(reduced(read, Op::bitcast, read.type));
  for (int i = 0; i < std::ssize(totals_); ++i) starts_.push_back(converted(i, Type::fp32));
  for (const auto& [site, reads] : open_) {
    if (reads.values.size() < 2) continue;
    starts_.push_back(reduced(reads, Op::row_max, reads.type));
    starts_.push_back(reduced(reads, Op::row_sum, Type::fp32));
    if (reads.type != Type::fp32) starts_.push_back(reduced(reads, Op::row_sum, reads.type));
  }
  for (int operations = 0; operations <= kFormulaStages; ++operations) {
    for (const int start : starts_) {
      const std::optional<int> found = search(start, 0, operations, type, values);
      if (!found) continue;
      const int step = known_[{type, values}] = emit(*found);
      for (const int site : std::exchange(used_sites_, {})) open_.erase(site);
      return step;
    }
  }
  return std::nullopt;
}

}  // namespace ulplab::ascendc
