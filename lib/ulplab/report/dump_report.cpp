#include "ulplab/report/dump_report.h"

#include "ulplab/number/value_text.h"

namespace ulplab::report {
namespace {

Table dump_card(const meter::Comparison& comparison) {
  const Result& result = comparison.result;
  const Candidate& candidate = result.candidate;
  const uint64_t outside = candidate.rows ? 0 : comparison.elements - result.accuracy.positions();
  Table card = render::card("Dump");
  card.rows = {
      {"input", join(mapped(comparison.files.inputs, &dump::DumpName::text), " and ")},
      {"got", comparison.files.got.text()},
      {"elements",
       with_commas(comparison.elements) +
           (outside > 0 ? fmt::format(", {} of them outside the range", with_commas(outside)) : "")},
      {"covers", result.exhaustive ? "every input" : "not every input, so the true maximum may be higher"}};
  if (!comparison.model_mismatches) return card;
  card.rows.push_back({"model", heading(candidate)});
  card.rows.push_back({"mismatches", with_commas(*comparison.model_mismatches)});
  for (const meter::Mismatch& mismatch : comparison.first_mismatches)
    card.rows.push_back({"", fmt::format("element {} at {}: got {}, model {}", mismatch.index,
                                         input_and_bits(candidate, mismatch.input),
                                         value_and_bits(candidate.options.result_type(), mismatch.got),
                                         value_and_bits(candidate.options.result_type(), mismatch.model))});
  if (*comparison.model_mismatches > comparison.first_mismatches.size())
    card.rows.push_back({"", "and more"});
  card.notes = caveats({&candidate, 1});
  return card;
}

// The figures are the device's, and owe nothing to the model or to a seeded sample.
Result as_shown(const meter::Comparison& comparison) {
  Result shown = comparison.result;
  const Candidate& model = comparison.result.candidate;
  shown.candidate =
      prepare_dump(comparison.files, model.options.dtype, model.kernel.function, model.options.out_dtype);
  shown.candidate.rows = model.rows;
  shown.exhaustive = true;  // of the dump
  return shown;
}

Table flat_comparison(const meter::Comparison& comparison) {
  Table table = flat_table({&comparison.result, 1});
  if (!comparison.model_mismatches) table.rows[0][0] = "";
  table.columns.insert(table.columns.end(),
                       {"input_files", "got_file", numeric("elements"), numeric("model_mismatches")});
  table.rows[0].insert(
      table.rows[0].end(),
      {join(mapped(comparison.files.inputs, &dump::DumpName::text), " "), comparison.files.got.text(),
       std::to_string(comparison.elements), plain_text(or_null(comparison.model_mismatches))});
  add_later_columns(table, {&comparison.result, 1});
  return table;
}

// Flat keys, as JSON, as one row of CSV, or a key to a line.
std::string report_keys(const Json& keys, std::vector<std::string> notes, const Style& style) {
  if (style.format == OutputFormat::json) {
    Json json = json_document();
    json.update(keys);
    return json_text(json);
  }
  Table row{"", {}, {{}}};
  Table card = render::card("");
  for (const auto& entry : keys.items()) {
    const Json& value = entry.value();
    if (value.is_object()) continue;
    const std::string text = plain_text(value);
    row.columns.emplace_back(entry.key(), value.is_number());
    row.rows[0].push_back(text);
    if (!text.empty()) card.rows.push_back({join(split(entry.key(), "_"), " "), text});
  }
  row.notes = card.notes = std::move(notes);
  return with_footer({style.format == OutputFormat::text ? card : row}, style);
}

Json written_keys(const Written& written) {
  return {{"dtype", name_of(written.dtype)}, {"elements", written.elements}, {"output_files", written.files}};
}

}  // namespace

Json json_of(const meter::Comparison& comparison) {
  const Candidate& candidate = comparison.result.candidate;
  const Type dtype = candidate.options.result_type();
  Json json = json_of(comparison.result);
  if (!comparison.model_mismatches) json["kernel"] = nullptr;
  json["input_files"] = mapped(comparison.files.inputs, &dump::DumpName::text);
  json["got_file"] = comparison.files.got.text();
  json["elements"] = comparison.elements;
  json["model_mismatches"] = or_null(comparison.model_mismatches);
  json["first_mismatches"] = Json::array();
  for (const meter::Mismatch& mismatch : comparison.first_mismatches)
    json["first_mismatches"].push_back({{"index", mismatch.index},
                                        {"input", json_input(candidate, mismatch.input)},
                                        {"got", bits_text(dtype, mismatch.got)},
                                        {"model", bits_text(dtype, mismatch.model)}});
  json["warnings"] = comparison.warnings;
  return json;
}

std::string report_compare(const meter::Comparison& comparison, const Style& style) {
  if (style.format == OutputFormat::json) return json_text(json_of(comparison));
  if (style.format == OutputFormat::csv) return render::render({flat_comparison(comparison)}, style.format);
  const Result shown = as_shown(comparison);
  return style.rendered({dump_card(comparison)}) + "\n" + report_measure({&shown, 1}, style);
}

std::string report_run(const Candidate& candidate, const Written& written, bool at_bounds,
                       const Style& style) {
  Json keys = json_identity(candidate);
  const bool is_operator = candidate.subject->description().launch.has_value();
  if (is_operator ? !candidate.options.function : candidate.kernel.function.text.empty())
    keys["function"] = nullptr;
  keys.update(written_keys(written));
  keys["assumed"] = candidate.assumed();
  // As a column of the CSV, it comes after the released ones.
  keys.erase("out_dtype");
  keys["out_dtype"] = out_dtype_name(candidate);
  Words notes = caveats({&candidate, 1});
  if (at_bounds && !candidate.assumed().empty())
    notes.emplace_back(
        "At bounds: each output is instead the worst of three rounding directions for those instructions.");
  return report_keys(keys, notes, style);
}

std::string report_inputs(bool exhaustive, const Written& written, const Style& style) {
  Json keys = written_keys(written);
  keys["exhaustive"] = exhaustive;
  return report_keys(keys, {}, style);
}

}  // namespace ulplab::report
