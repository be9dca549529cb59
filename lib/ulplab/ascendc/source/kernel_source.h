#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ulplab/ascendc/source/launch_site.h"
#include "ulplab/ascendc/source/toolchain.h"

namespace ulplab::ascendc {

// A kernel file as the preprocessor leaves it: what it declares, and how it becomes a library that ulplab can
// launch. The user's files are never changed.
class KernelSource {
 public:
  // `declarations` go between our header and the file. Of `settings`, the text and the product are not used.
  KernelSource(const std::filesystem::path& file, const host::Compilation& settings,
               const std::string& declarations = "");
  KernelSource(const KernelSource&) = delete;
  KernelSource& operator=(const KernelSource&) = delete;

  // The one that `wanted` names, or the only one, or the one that is named as `likely` is.
  const EntryPoint& entry(const std::string& wanted, const std::string& likely) const;

  const Record* record(std::string_view name) const;
  const host::Compilation& settings() const { return settings_; }
  const std::string& declarations() const { return declarations_; }

  // Types that are used and never declared: the DTYPE_ macros, and a struct that a host file would define.
  std::vector<std::string> open_dtypes() const;
  std::string open_tiling_type() const;

  // Whether the kernel file gives the macro a value only if it has none.
  bool lets_define(std::string_view macro) const;

  // Whether it names half and makes no choice by type or by key.
  bool is_written_for_half() const;

  bool mentions(std::string_view word) const;
  LaunchSite site_of(const EntryPoint& entry) const { return launch_site(tokens_, found_, entry); }

  // Whether any code reads a member of this name.
  bool reads_member(std::string_view name) const;

  // The struct of REGISTER_TILING_DEFAULT.
  const Record* registered_tiling() const;

  // Whether GET_TILING_DATA_WITH_STRUCT names it.
  bool asks_for(const Record& tiling) const;

  // The struct that the file seems to take this argument as.
  const Record* likely_tiling(std::string_view argument) const;

  // Whether the argument is cast to a pointer of some type.
  bool casts(std::string_view argument) const;

  // Includes for what the file takes from the standard library, as the vendor's build for a CPU has them all.
  std::string standard_includes() const;

  // The vendor's build declares the structs of the host's tiling header outside its namespace.
  std::string tiling_aliases() const;

  // The members that are read of variables of this type, and of those that GET_TILING_DATA declares.
  std::vector<Variable> tiling_members(std::string_view type) const;

  struct LibraryOptions {
    const EntryPoint& entry;
    std::string template_arguments;  // with their brackets
    const Record* tiling;            // the launch's; may be null
    const Record* default_tiling;    // what GET_TILING_DATA gives; the same
    int tiling_argument;             // negative for none
    const LaunchSite& site;
  };

  std::filesystem::path library(const LibraryOptions& options) const;

 private:
  // Stands between our header and the user's code.
  static constexpr std::string_view kStart = "ulplab_start_";

  std::string edited(const LibraryOptions& options) const;
  std::string field_lines(const Record& whole, const std::string& path, int depth) const;
  std::string_view headers() const { return {text_.data(), tokens_.front().text.data()}; }
  std::string entry_name(size_t at, const EntryPoint& chosen) const;
  bool lacks_namespace() const;
  bool casts_at(size_t star, std::string_view argument) const;
  std::set<std::string_view> clashing_names() const;
  std::string own_name(std::string_view name) const;
  std::vector<std::string> open_words(bool (*is_wanted)(std::string_view)) const;
  const Record* record_in(std::string_view mark, std::string_view name) const;

  std::filesystem::path file_;
  host::Compilation settings_;
  std::string declarations_;
  std::string text_;
  std::vector<Token> tokens_;
  Declarations found_;
  std::set<std::string_view> clashing_;
};

}  // namespace ulplab::ascendc
