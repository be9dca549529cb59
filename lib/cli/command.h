#pragma once

#include <atomic>
#include <chrono>

#include "ulplab/commands/commands.h"
#include "ulplab/dump/dump_name.h"

namespace ulplab::cli {

// An argument with no flag, such as KERNEL. It is always required.
struct Positional {
  std::string name;
  std::string help;
  bool several = false;
};

Positional kernel_argument(bool several = false);

// The command line, once the option table has read it.
struct Arguments {
  request::Request request;
  request::OptionTexts given;  // as typed, with the positional arguments
  request::Use use{};          // of the command
  report::Style style{};
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::shared_ptr<std::atomic<bool>> has_warned = std::make_shared<std::atomic<bool>>();  // that it is slow

  const std::string& positional(const std::string& name) const { return given.at(name).at(0); }
  std::vector<meter::Candidate> candidates() const { return request.candidates(given.at("KERNEL")); }
  // The same for a command with the inputs X, the first of which may give the length of a row.
  std::vector<meter::Candidate> candidates_for_inputs() const;
  // The files that an option names. Throws if it is not given.
  std::vector<std::string> files(std::string_view option) const;
  std::vector<dump::DumpName> input_files() const;

  // Runs `work`, which sweeps `total` inputs, under a progress bar that is gone when it returns, and a
  // SlowNotice.
  void with_progress(uint64_t total, const std::function<void(const score::Execution&)>& work) const;
  commands::FrontEnd front_end() const;
};

// Makes a crash name the candidate, if that runs a user's code in this process.
void about_to_run(const meter::Candidate& candidate);

struct Command {
  std::string name;
  std::string description;
  request::Use use;  // which rows of the option table it takes
  std::vector<Positional> positionals;
  int (*run)(const Arguments&);                         // returns the exit status
  std::map<std::string_view, std::string_view> help{};  // in place of the table's, by key
};

inline constexpr std::pair kDumpDtypeHelp = {
    "dtype", "The inputs' type (default: that of a file's header; fp32 for text)"};

// One for each file commands/NAME.cpp, which defines `Command NAME_command()`. The build makes the list.
std::vector<Command> commands();

// Parses the command line and does what it says. Throws on bad usage.
int run_command_line(const std::vector<std::string>& words);

}  // namespace ulplab::cli
