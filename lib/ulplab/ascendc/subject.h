#pragma once

#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/ascendc/operator.h"
#include "ulplab/score/subject.h"

namespace ulplab::ascendc {

// An operator, as the modules that know no Ascend C see it. description.cpp has the members that describe it.
class OperatorSubject final : public score::Subject {
 public:
  // With `names_from_folder`, its description names files from request.folder, not from the working folder.
  OperatorSubject(const Request& request, const WarningSink& warn, bool names_from_folder);

  const Operator& op() const { return *op_; }
  // The values that an input named like gamma or beta is bound to, for each element of a row.
  std::vector<double> affine(Affine part) const;

  score::Runner runner(ir::AssumedRounding rounding, bool mpfr_only) const override {
    return op_->runner(rounding, mpfr_only);
  }
  size_t launch_length() const override { return op_->plan().length; }
  void require_elementwise() const override { op_->require_elementwise(); }
  void warn_of_shape(std::span<const uint64_t> shape) const override;
  std::optional<lower::Cost> cost() const override { return op_->cost(); }
  std::vector<std::string> assumed() const override { return op_->assumed(); }
  std::vector<score::Finding> findings() const override;
  std::optional<std::string> identity() const override;
  score::Description description() const override;
  void add_keys(nlohmann::ordered_json& result) const override;
  std::optional<score::CallTrace> calls(std::span<const Bits> input,
                                        ir::AssumedRounding rounding) const override;
  std::optional<std::string> timeline() const override;

 private:
  std::string file_name(const std::string& file) const;
  std::string settings_text() const;
  // Empty where the target has no clock.
  std::optional<double> microseconds(int64_t cycles) const;

  std::shared_ptr<const Operator> op_;
  score::LaunchOptions launch_;
  WarningSink warn_;
  std::optional<std::filesystem::path> names_from_;
};

}  // namespace ulplab::ascendc
