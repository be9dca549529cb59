#include "ulplab/report/dump_report.h"

#include "ulplab/base/text.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/json.h"

namespace ulplab::report {
namespace {

std::vector<std::string> input_files(const meter::Comparison& comparison) {
  std::vector<std::string> files;
  for (const dump::DumpName& name : comparison.files.inputs) files.push_back(name.text());
  return files;
}

render::Table empty_card(std::string title) {
  render::Table card{std::move(title), {{""}, {""}}};
  card.header = false;
  return card;
}

render::Table dump_card(const meter::Comparison& comparison) {
  const meter::Result& result = comparison.result;
  const meter::Candidate& candidate = result.candidate;
  const uint64_t outside = comparison.elements - result.accuracy.positions();
  render::Table card = empty_card("Dump");
  card.rows = {
      {"input", join(input_files(comparison), " and ")},
      {"got", comparison.files.got.text()},
      {"elements",
       with_commas(comparison.elements) +
           (outside > 0 ? fmt::format(", {} of them outside the range", with_commas(outside)) : "")},
      {"covers", result.exhaustive ? "every input" : "not every input, so the true maximum may be higher"}};
  if (!comparison.model_mismatches) return card;
  card.rows.push_back({"model", heading(candidate)});
  card.rows.push_back({"mismatches", with_commas(*comparison.model_mismatches)});
  for (const meter::Mismatch& mismatch : comparison.first_mismatches) {
    card.rows.push_back(
        {"", fmt::format("element {} at {} ({}): got {}, model {}", mismatch.index,
                         input_text(candidate, mismatch.input), input_bits_text(candidate, mismatch.input),
                         value_and_bits(candidate.options.dtype, mismatch.got),
                         value_and_bits(candidate.options.dtype, mismatch.model))});
  }
  if (*comparison.model_mismatches > comparison.first_mismatches.size())
    card.rows.push_back({"", "and more"});
  card.notes = caveats({&candidate, 1});
  return card;
}

// The figures are the device's, and owe nothing to the model or to a seeded sample.
meter::Result as_shown(const meter::Comparison& comparison) {
  meter::Result shown = comparison.result;
  const meter::Candidate& model = comparison.result.candidate;
  shown.candidate = prepare_dump(comparison.files, model.options.dtype, model.kernel.function);
  shown.exhaustive = true;  // of the dump
  return shown;
}

render::Table flat_comparison(const meter::Comparison& comparison) {
  render::Table table = flat_table({&comparison.result, 1});
  const auto add = [&](render::Column column, std::string cell) {
    table.columns.push_back(std::move(column));
    table.rows[0].push_back(std::move(cell));
  };
  if (!comparison.model_mismatches) table.rows[0][0] = "";
  add({"input_files"}, join(input_files(comparison), " "));
  add({"got_file"}, comparison.files.got.text());
  add({"elements", true}, std::to_string(comparison.elements));
  add({"model_mismatches", true},
      comparison.model_mismatches ? std::to_string(*comparison.model_mismatches) : "");
  return table;
}

// Flat keys, as JSON, as one row of CSV, or a key to a line.
std::string report_keys(const Json& keys, std::vector<std::string> notes, const Style& style) {
  if (style.format == render::OutputFormat::json) {
    Json json = json_document();
    json.update(keys);
    return json_text(json);
  }
  render::Table row{"", {}, {{}}};
  render::Table card = empty_card("");
  for (const auto& entry : keys.items()) {
    const Json& value = entry.value();
    if (value.is_object()) continue;
    const std::string text = plain_text(value);
    row.columns.push_back({entry.key(), value.is_number()});
    row.rows[0].push_back(text);
    if (!text.empty()) card.rows.push_back({entry.key(), text});
  }
  row.notes = card.notes = std::move(notes);
  return with_footer({style.format == render::OutputFormat::text ? card : row}, style);
}

Json written_keys(const Written& written) {
  return {{"dtype", name_of(written.dtype)}, {"elements", written.elements}, {"output_files", written.files}};
}

}  // namespace

Json json_of(const meter::Comparison& comparison) {
  const meter::Candidate& candidate = comparison.result.candidate;
  const Type dtype = candidate.options.dtype;
  Json json = json_of(comparison.result);
  if (!comparison.model_mismatches) json["kernel"] = nullptr;
  json["input_files"] = input_files(comparison);
  json["got_file"] = comparison.files.got.text();
  json["elements"] = comparison.elements;
  json["model_mismatches"] = comparison.model_mismatches ? Json(*comparison.model_mismatches) : Json();
  json["first_mismatches"] = Json::array();
  for (const meter::Mismatch& mismatch : comparison.first_mismatches) {
    json["first_mismatches"].push_back({{"index", mismatch.index},
                                        {"input", json_input(candidate, mismatch.input)},
                                        {"got", bits_text(dtype, mismatch.got)},
                                        {"model", bits_text(dtype, mismatch.model)}});
  }
  json["warnings"] = comparison.warnings;
  return json;
}

std::string report_compare(const meter::Comparison& comparison, const Style& style) {
  if (style.format == render::OutputFormat::json) return json_text(json_of(comparison));
  if (style.format == render::OutputFormat::csv)
    return render::render({flat_comparison(comparison)}, style.format);
  const meter::Result shown = as_shown(comparison);
  return render::render({dump_card(comparison)}, style.format) + "\n" + report_measure({&shown, 1}, style);
}

std::string report_run(const meter::Candidate& candidate, const Written& written, const Style& style) {
  Json keys = json_identity(candidate);
  if (candidate.subject->description().launch && !candidate.options.function) keys["function"] = nullptr;
  keys.update(written_keys(written));
  keys["assumed"] = candidate.assumed();
  return report_keys(keys, caveats({&candidate, 1}), style);
}

std::string report_inputs(bool exhaustive, const Written& written, const Style& style) {
  Json keys = written_keys(written);
  keys["exhaustive"] = exhaustive;
  return report_keys(keys, {}, style);
}

}  // namespace ulplab::report
