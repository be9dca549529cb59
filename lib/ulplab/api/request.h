#pragma once

#include "ulplab/bound.h"
#include "ulplab/meter/measure.h"

// What the arguments of the public API mean to the library. Each throws on a value that it cannot take.
namespace ulplab::api {

KernelOptions kernel_options_of(const Sweep& sweep, std::string_view kernel_string = "");
Coverage coverage_of(const Sweep& sweep);
int threads_of(const Sweep& sweep);
Budget budget_of(Metric metric, double limit);

struct Request {
  std::vector<Candidate> candidates;
  int threads = 0;
};

Request request_for(std::string_view kernel, const Sweep& sweep);
Request request_for(const VectorKernel& kernel, const Sweep& sweep);
Request request_for(const std::function<float(float)>& function, const Sweep& sweep);
Request request_for(const std::function<float(float, float)>& function, const Sweep& sweep);

}  // namespace ulplab::api
