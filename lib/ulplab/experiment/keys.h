#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ulplab/base/toml_file.h"
#include "ulplab/experiment/experiment.h"

namespace ulplab {

// The keys of a table of an experiment file, over those of the table that it stands in.
class Keys {
 public:
  // It may have the keys that say what is swept, and `own`.
  Keys(const toml::table& table, std::vector<std::string> own, const Keys* outer = nullptr);

  const toml::node* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }

  // Whether both are given, and the first in a table further out.
  bool is_outside(std::string_view key, std::string_view other) const;

  // Where an error about the key points: at its value, or else at the table.
  const toml::node& place(std::string_view key = "") const;

  // The same, but in a list at the string that holds this text, which may be many lines on.
  const toml::node& place(std::string_view key, std::string_view text) const;

  // How an operator is launched, and whether this table itself says anything of that.
  LaunchOptions launch() const;
  bool launches() const;

  bool flag(std::string_view key) const;
  std::optional<std::string> text(std::string_view key) const;

  // One string is a list of one. Throws on an empty list.
  std::vector<std::string> list(std::string_view key) const;

  // The tables in the list of this key.
  std::vector<const toml::table*> tables(std::string_view key) const;

 private:
  const toml::table& table_;
  std::vector<std::string> own_;
  const Keys* outer_;
};

// Adds to the question, whose conditions and plots are read, a part for each combination that the keys name.
void add_parts(const Keys& keys, const std::filesystem::path& file, const WarningSink& warn, Question& question);

}  // namespace ulplab
