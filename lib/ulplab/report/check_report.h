#pragma once

#include "ulplab/gate/baseline.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

using gate::Checked;

// `changes` is empty without a baseline.
std::string report_check(std::span<const Checked> all, std::span<const gate::Change> changes,
                         const Style& style);

std::string report_junit(const std::filesystem::path& file, std::span<const Checked> all);

// The table of what changed since a baseline, and the diffs of the checks whose cycles rose.
std::string report_changes(std::span<const Checked> all, std::span<const gate::Change> changes,
                           const Style& style);

// "same", "better", "tolerated", "WORSE", "new" or "removed"
std::string verdict_on(const gate::Change& change);

// Why a check fails, in a few words: "max_ulp 1.6675 > 1, 2 inf faults".
std::string reason_text(const Checked& checked);

// "my sinh: my_sinh.ulp"
std::string check_label(const std::string& name, const std::string& kernel);

// "my sinh: my_sinh.ulp in fp16 on ascend-910b over 1:10"
std::string check_title(const Checked& checked);

// The cause, with the input at which it shows.
std::string breach_text(const Result& result, const gate::Breach& breach);

}  // namespace ulplab::report
