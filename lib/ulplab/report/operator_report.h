#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/meter/candidate.h"
#include "ulplab/render/table.h"

namespace ulplab {

// What is printed of an Ascend C operator beside its accuracy. Its JSON is json_operator().

// The values that the launches use, a sentence for each that differs.
std::vector<std::string> launch_notes(std::span<const Candidate> candidates);

// Its pipelines, time, buffer and mistakes, as lines of a card.
void add_core_lines(const Candidate& candidate, Table& card);

// Both are "-" for anything but an operator.
std::string launch_cycles_text(const Candidate& candidate);
std::string mistakes_text(const Candidate& candidate);

std::string bottleneck_text(const Candidate& candidate);

// The options that give the build's launch, from the working folder.
std::vector<std::string> launch_words(const KernelOptions& options);

// One launch in the Trace Event format, which Perfetto opens.
std::string report_trace(const Candidate& candidate);

}  // namespace ulplab
