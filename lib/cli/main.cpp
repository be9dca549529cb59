#include <csignal>
#include <exception>

#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/number/float_environment.h"

int main(int argc, char** argv) {
  using ulplab::cli::print_message;
  // A shell starts background jobs with Ctrl-C ignored, but a sweep should always stop on it.
  std::signal(SIGINT, SIG_DFL);
  ulplab::cli::hold_closed_streams();
  try {
    const ulplab::DefaultFloatEnvironment environment;
    const ulplab::SpellingScope spelling(ulplab::Spelling::flags);
    return ulplab::cli::run_command_line({argv, argv + argc});
  } catch (const ulplab::Error& error) {
    print_message(error.what());
    return 2;
  } catch (const std::exception& error) {
    print_message(fmt::format("internal error: {}", error.what()));
    return 3;
  }
}
