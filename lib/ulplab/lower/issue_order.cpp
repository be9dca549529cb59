#include "ulplab/lower/issue_order.h"

#include <algorithm>
#include <bitset>
#include <tuple>
#include <unordered_set>

namespace ulplab::lower {
namespace {

constexpr size_t kMostSearched = 256;
constexpr size_t kBeamWidth = 64;

using InstructionSet = std::bitset<kMostSearched>;

struct PartialOrder {
  InstructionSet done{};
  size_t before = 0;  // its place among the orders that are one shorter
  int last = -1;
  int alive = 0;
  int peak = 0;
  int area = 0;  // the sum of `alive` after each instruction
};

}  // namespace

std::vector<int> depth_first(const Dependencies& graph) {
  std::vector<int> depth(graph.instructions.size());
  for (size_t i = 0; i < depth.size(); ++i) {
    for (const int read : graph.instructions[i].reads) depth[i] = std::max(depth[i], depth[read]);
    depth[i] += graph.instructions[i].issues ? 1 : 0;
  }
  std::vector<int> order;
  for (std::vector<int> stack = {graph.result}; !stack.empty() && depth[stack[0]] > 0;) {
    const std::vector<int>& reads = graph.instructions[stack.back()].reads;
    const auto deepest = std::ranges::max_element(reads, {}, [&](int read) { return depth[read]; });
    if (deepest != reads.end() && depth[*deepest] > 0) {
      stack.push_back(*deepest);
      continue;
    }
    order.push_back(stack.back());
    depth[stack.back()] = 0;
    stack.pop_back();
  }
  return order;
}

std::vector<int> with_few_alive(const Dependencies& graph) {
  std::vector<int> all = depth_first(graph);
  if (graph.instructions.size() > kMostSearched) return all;
  std::vector<InstructionSet> needs(graph.instructions.size());
  std::vector<InstructionSet> readers(needs.size());
  for (const int i : all) {
    for (const int read : graph.instructions[i].reads) needs[i][read] = readers[read][i] = true;
  }
  std::vector<std::vector<PartialOrder>> beams = {{PartialOrder()}};
  while (beams.size() <= all.size()) {
    std::vector<PartialOrder> longer;
    for (size_t before = 0; before < beams.back().size(); ++before) {
      const PartialOrder& from = beams.back()[before];
      for (const int i : all) {
        if (from.done[i] || (needs[i] & ~from.done).any()) continue;
        PartialOrder next{from.done, before, i, from.alive + 1};
        next.done[i] = true;
        for (const int read : graph.instructions[i].reads)
          next.alive -= (readers[read] & ~next.done).none() ? 1 : 0;
        next.peak = std::max({from.peak, from.alive + graph.instructions[i].loads, next.alive});
        next.area = from.area + next.alive;
        longer.push_back(next);
      }
    }
    std::ranges::stable_sort(longer, {},
                             [](const PartialOrder& it) { return std::tie(it.peak, it.alive, it.area); });
    std::unordered_set<InstructionSet> seen;
    std::erase_if(longer, [&](const PartialOrder& it) {
      return seen.size() == kBeamWidth || !seen.insert(it.done).second;
    });
    beams.push_back(std::move(longer));
  }
  for (size_t length = all.size(), at = 0; length > 0; at = beams[length--][at].before)
    all[length - 1] = beams[length][at].last;
  return all;
}

}  // namespace ulplab::lower
