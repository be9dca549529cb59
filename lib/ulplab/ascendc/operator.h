#pragma once

#include <mutex>

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/launch/planner.h"
#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/score/row_graph.h"
#include "ulplab/score/subject.h"

namespace ulplab::ascendc {

// An Ascend C operator, compiled and launched once for its cost and its mistakes. operator.cpp has the
// members that launch it, description.cpp those that describe it, and row_graph.cpp follows a row.
class Operator final : public score::Subject,
                       public score::RowTracer,
                       public std::enable_shared_from_this<Operator> {
 public:
  // `warn` is given each finding's text as it is found, by one thread at a time. With `names_from_folder`,
  // the description names files from request.folder, and not from the working folder.
  Operator(const Request& request, WarningSink warn, bool names_from_folder);

  Type dtype() const { return plan_.dtype; }
  Type out_dtype() const { return plan_.out_dtype; }

  int64_t row() const { return plan_.row; }
  bool reshapes() const { return !plan_.output_shape.empty(); }

  // The names of the inputs that are swept.
  std::vector<std::string> inputs() const;

  // The values that an input named like gamma or beta is bound to, for each element of a row. There are
  // none if it has no such input.
  std::vector<double> affine(Affine part) const;

  // See followed_program().
  const std::optional<lower::Lowered>& followed(ir::AssumedRounding rounding) const;

  // Starts a process of its own, as Forked does. Input i is element i % length of launch i / length, and the
  // last launch is padded with copies of its own inputs. Where one program is proved to give every output, it
  // mostly runs that.
  score::Runner runner(ir::AssumedRounding rounding, bool mpfr_only) const override;
  size_t launch_length() const override { return plan_.length; }
  void require_elementwise() const override;
  std::optional<std::vector<uint64_t>> output_shape(std::span<const uint64_t> shape) const override;
  void warn_of_shape(std::span<const uint64_t> shape) const override;

  // The cost is that of the vector and matrix pipelines, at the operator's own tile.
  std::optional<lower::Cost> cost() const override;
  std::vector<std::string> assumed() const override;
  std::vector<score::Finding> findings() const override;
  std::optional<std::string> identity() const override;
  score::Description description() const override;
  void add_keys(nlohmann::ordered_json& result) const override;
  std::optional<score::CallTrace> calls(std::span<const Bits> input,
                                        ir::AssumedRounding rounding) const override;
  std::optional<std::string> timeline() const override;
  score::RowGraph row_graph(const Columns& row, ir::AssumedRounding rounding) const override;

 private:
  score::Runner launcher(ir::AssumedRounding rounding, bool mpfr_only) const;
  void take_in(const Outcome& outcome) const;
  void survey();
  std::vector<Finding> sorted_findings() const;
  std::vector<Event> every_call() const;

  // Says how an output depends on its position or on other elements. It is empty if none is seen to.
  const std::string& dependence() const;
  std::string find_dependence() const;

  size_t pipelines() const { return plan_.multiplies ? kPipelineNames.size() : kMatrixPipelines; }
  std::string file_name(const std::string& file) const;
  std::string settings_text() const;
  std::optional<double> microseconds(int64_t cycles) const;  // empty where the target has no clock

  Plan plan_;
  Setup setup_;
  Timing timing_;
  std::vector<Use> uses_;
  score::LaunchOptions launch_;
  std::optional<std::filesystem::path> names_from_;
  WarningSink warn_;

  mutable std::once_flag dependence_sought_;
  mutable std::string dependence_;
  mutable std::array<std::pair<std::once_flag, std::optional<lower::Lowered>>, 3> followed_;  // by rounding
  mutable std::mutex mutex_;
  mutable std::vector<Finding> findings_;
  mutable std::vector<std::string> assumed_;
};

}  // namespace ulplab::ascendc
