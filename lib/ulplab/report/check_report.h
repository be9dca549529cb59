#pragma once

#include "ulplab/gate/baseline.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

using gate::Checked;

// `changes` is empty without a baseline.
std::string report_check(std::span<const Checked> all, std::span<const gate::Change> changes,
                         const Style& style);

std::string report_junit(const std::filesystem::path& file, std::span<const Checked> all);

// "my sinh: my_sinh.ulp in fp16 on ascend-910b over 1:10"
std::string check_title(const Checked& checked);

// The cause, with the input at which it shows.
std::string breach_text(const Result& result, const gate::Breach& breach);

}  // namespace ulplab::report
