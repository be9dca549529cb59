#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ulplab/render/document.h"
#include "ulplab/report/reports.h"

namespace ulplab::experiment {

// The forms of a report that people read, each made from the JSON that run_experiment() gives.

// One report: its findings, then each question, then the notes.
render::Document report_page(const nlohmann::ordered_json& report);

// A card, and its place among the others.
struct RankedCard {
  // Findings come by their rank, then those with none, then the questions that stand in for findings.
  std::tuple<bool, int64_t, size_t> order;
  render::Card card;
};

// Several reports on one page, after the few findings that rank first.
class IndexPage {
 public:
  // Throws if the JSON is no report, and then leaves the page as it was.
  void add(const nlohmann::ordered_json& report);

  render::Document document() const;

 private:
  std::vector<RankedCard> cards_;
  render::Contents contents_;
  render::Document body_;
  std::vector<std::string> notes_;
  bool alone_ = false;  // whether it has one report, and that needs no cards
};

// What `report` prints, from an array of reports.
std::string report_summary(const nlohmann::ordered_json& reports, const report::Style& style);

}  // namespace ulplab::experiment
