#pragma once

#include "ulplab/meter/compare.h"

namespace ulplab::request {

struct CompareRequest {
  meter::DumpFiles files;
  std::optional<std::string> kernel{};  // a kernel string: what the device ran
  // Without a kernel only the dtype and the function are used. A default dtype gives way to a header's.
  meter::KernelOptions options{};
  meter::Coverage coverage{};
};

// Opens the files of a kernel's inputs, and of its outputs if there is one. Where the dtype is the default,
// it is taken from a file's header, or else from an operator.
dump::DumpSet open_dumps(const std::vector<dump::DumpName>& inputs, const std::optional<dump::DumpName>& got,
                         const std::optional<std::string>& kernel, const meter::KernelOptions& options);
dump::DumpSet open_dumps(const CompareRequest& request);

// The one kernel that the string names, in the files' dtype. It must take one input for each file.
meter::Candidate prepare_for_dumps(std::string_view kernel, meter::KernelOptions options, Type dtype,
                                   size_t input_files);

// `dumps` comes from open_dumps(). Doubts about the files also go to `options.warn`.
meter::Comparison compare(const CompareRequest& request, dump::DumpSet dumps,
                          const score::Execution& execution = {});

}  // namespace ulplab::request
