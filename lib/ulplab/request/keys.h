#pragma once

#include "ulplab/base/toml_file.h"
#include "ulplab/request/dumps.h"
#include "ulplab/request/options.h"

namespace ulplab::request {

// The keys of one table of a check or experiment file. A key may have dashes for its underscores.
class Keys {
 public:
  // The table may have the options of `use`, the keys that name a subject, and `own`. It takes all but `own`
  // from `outer` where it lacks them. Throws on any other key.
  Keys(const toml::table& table, Use use, std::vector<std::string> own, const Keys* outer = nullptr);

  const toml::node* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  // Whether the table itself has the key.
  bool sets(std::string_view key) const { return nodes_.contains(key); }
  // Whether both keys are given, and the first in a table further out.
  bool is_outside(std::string_view key, std::string_view other) const;

  // Where an error about the key points: at its value, or else at the table.
  const toml::node& place(std::string_view key = "") const;
  // The same, but in a list it points at the string that holds this text, which may be many lines on.
  const toml::node& place(std::string_view key, std::string_view part) const;

  bool flag(std::string_view key) const;
  std::optional<std::string> text(std::string_view key) const;
  // One string is a list of one. Throws on an empty list, unless that means something.
  std::vector<std::string> list(std::string_view key) const;
  std::vector<const toml::table*> tables(std::string_view key) const;

  // Stores the options in the request, which has their defaults and the file's folder.
  Request request(Request defaults) const;

  // Whether the table names a dump. Throws if it names neither that nor a kernel.
  bool is_dump() const;
  // The kernel strings. A dump with no kernel has one empty string.
  std::vector<std::string> kernels() const;
  CompareRequest dump(const std::string& kernel, const meter::KernelOptions& options,
                      const meter::Coverage& coverage) const;

  // The values of an option that is given, as they would be typed.
  std::vector<std::string> texts_of(const Option& option) const;

 private:
  const toml::table& table_;
  Use use_;
  std::vector<std::string> own_;
  const Keys* outer_;
  std::map<std::string, const toml::node*, std::less<>> nodes_;
};

}  // namespace ulplab::request
