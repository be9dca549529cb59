#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/version.h"
#include "ulplab/report/result_table.h"

namespace ulplab::cli {
namespace {

// -D and -I as a compiler takes them, under their long names. -Inf is a number.
std::vector<std::string> with_long_names(const Command& command, const std::vector<std::string>& words) {
  const std::vector<request::Option> options = request::options_of(command.use);
  std::vector<std::string> renamed;
  for (const std::string& word : words) {
    const std::string first = lower_case(word.substr(0, word.find_first_of(":,")));
    const auto option = std::ranges::find(options, word.substr(0, 2), &request::Option::short_flag);
    const bool is_option =
        !word.empty() && option != options.end() && first != "-inf" && first != "-infinity";
    if (is_option) renamed.push_back(flag_of(option->name));
    if (!is_option || word.size() > 2) renamed.push_back(word.substr(is_option ? 2 : 0));
  }
  return renamed;
}

// CLI11 takes -inf and -1:1 for options. No other option but -h has one dash, so such words go through it
// masked.
constexpr char kMask = '\x01';

std::string masked(const std::string& word) {
  const bool dashed = word.starts_with('-') && !word.starts_with("--") && word != "-h";
  return dashed || word.starts_with(kMask) ? kMask + word : word;
}

std::string unmasked(const std::string& word) { return word.substr(word.starts_with(kMask) ? 1 : 0); }

// Declares something that takes one value, or several, and adds what is typed to `values`.
CLI::Option* declare(CLI::App& app, const std::string& name, bool several, std::string_view help,
                     std::vector<std::string>& values) {
  const auto take = [&values](const std::string& text) { values.push_back(unmasked(text)); };
  if (!several) return app.add_option_function<std::string>(name, take, std::string(help));
  return app.add_option_function<std::vector<std::string>>(
      name, [take](const std::vector<std::string>& texts) { std::ranges::for_each(texts, take); },
      std::string(help));
}

void declare(CLI::App& app, const Command& command, request::OptionTexts& given) {
  for (const Positional& positional : command.positionals)
    declare(app, positional.name, positional.several, positional.help, given[positional.name])
        ->type_name("")
        ->required();
  for (const request::Option& option : request::options_of(command.use)) {
    std::vector<std::string>& values = given[std::string(option.name)];
    const std::string help(command.help.contains(option.name) ? command.help.at(option.name) : option.help);
    if (option.kind == request::Option::Kind::flag) {
      app.add_flag_callback(
          flag_of(option.name), [&values] { values = {"true"}; }, help);
      continue;
    }
    // --range takes one value each time, so that a kernel may follow it. --input takes all that follow.
    declare(app, flag_of(option.name), option.repeats() || option.kind == request::Option::Kind::names, help,
            values)
        ->type_name(std::string(option.value_name))
        ->allow_extra_args(option.value_name.ends_with("FILE..."));
  }
}

// Names the commands that take an option of another's, or suggests the nearest option, which CLI11 does not.
void check_options(const Command& command, const std::vector<Command>& all,
                   const std::vector<std::string>& words) {
  const auto flags_of = [](const Command& one) {
    return mapped(names_of(request::options_of(one.use)), flag_of);
  };
  const Words known = flags_of(command);
  for (const std::string& word : words) {
    if (word == "--") return;
    const std::string name = word.substr(0, word.find('='));
    if (!word.starts_with("--") || name == "--help" || has_item(known, name)) continue;
    Words takers;
    for (const Command& other : all) {
      if (has_item(flags_of(other), name)) takers.push_back(other.name);
    }
    if (takers.empty()) throw Error(unknown_name(fmt::format("{} option", command.name), name, known));
    const bool is_key = command.use == request::kCheck || command.use == request::kReport;
    const request::Use file = command.use == request::kCheck ? request::kCheckFile : request::kExperimentFile;
    for (const request::Option& option : request::options_of(is_key ? file : 0U)) {
      if (flag_of(option.name) == name)
        fail("{} takes {} in its file and not as an option; write {} = ... there", command.name, name,
             option.name);
    }
    fail("the command {} does not take {}, which is an option of {}; see ulplab {} --help", command.name,
         name, joined_with_and(takers), command.name);
  }
}

}  // namespace

int run_command_line(const std::vector<std::string>& words) {
  request::OptionTexts given;
  CLI::App app("A numerical precision laboratory for NPU math functions", "ulplab");
  app.set_version_flag("--version", fmt::format("ulplab {}", version()));
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 a budget is not met, 2 bad input or usage, 3 a bug in ulplab.");
  const std::vector<Command> all = commands();
  for (const Command& command : all)
    declare(*app.add_subcommand(command.name, command.description), command, given);

  std::vector<std::string> rest(words.begin() + 1, words.end());
  if (!rest.empty() && rest[0] == "help") rest[0] = "--help";
  const Command* command = nullptr;
  if (rest.empty() || (rest[0] != "--help" && rest[0] != "-h" && rest[0] != "--version")) {
    // Options with no command have always been those of `table`, whose JSON and CSV scripts read.
    if (rest.empty() || rest[0].starts_with("--"))
      rest.insert(rest.begin(), rest.empty() ? "overview" : "table");
    command = find_named(all, rest[0]);
    if (command == nullptr) throw Error(unknown_name("command", rest[0], names_of(all)));
    rest = with_long_names(*command, rest);
    check_options(*command, all, rest);
  }
  std::ranges::transform(rest, rest.begin(), masked);
  std::ranges::reverse(rest);
  try {
    app.parse(rest);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    std::string cause = error.what();
    std::erase(cause, kMask);
    fail("{}; see ulplab {}--help", printable(cause), command != nullptr ? command->name + " " : "");
  }
  if (command == nullptr) return 0;
  Arguments arguments{read_request(command->use, given, once_each(print_message)), given, command->use};
  arguments.request.advise = arguments.request.kernel.warn;
  arguments.style = {render::parse_output_format(arguments.request.text("format").value_or("text")), words,
                     arguments.request.texts("columns")};
  report::check_columns(arguments.style.columns);
  if (!arguments.style.columns.empty() && arguments.style.format == render::OutputFormat::json)
    fail("--columns chooses the figures of a table, and JSON always has them all; leave one of the two out");
  arguments.style.command[0] = "ulplab";
  return command->run(arguments);
}

}  // namespace ulplab::cli
