#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "support/files.h"

namespace ulplab::test {

pid_t start_ulplab(const std::vector<std::string>& arguments, int out, int err, const std::string& folder) {
  std::vector<std::string> words = arguments;
  words.insert(words.begin(), built_path("ulplab").string());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [given, stream] : {std::pair{out, STDOUT_FILENO}, std::pair{err, STDERR_FILENO}}) {
    if (given >= 0) {
      posix_spawn_file_actions_adddup2(&actions, given, stream);
    } else {
      posix_spawn_file_actions_addclose(&actions, stream);
    }
  }
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t process = 0;
  const int error = posix_spawn(&process, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  return process;
}

Outcome wait_for(pid_t process) {
  int status = 0;
  rusage usage{};
  wait4(process, &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), "", "", usage.ru_maxrss};
}

Outcome run_ulplab(const std::vector<std::string>& arguments, const std::string& folder) {
  const Folder streams;
  const int out = creat(streams.path("out").c_str(), S_IRUSR | S_IWUSR);
  const int err = creat(streams.path("err").c_str(), S_IRUSR | S_IWUSR);
  Outcome outcome = wait_for(start_ulplab(arguments, out, err, folder));
  close(out);
  close(err);
  outcome.out = contents_of(streams.path("out"));
  outcome.err = contents_of(streams.path("err"));
  return outcome;
}

testing::AssertionResult is_refused(const std::vector<std::string>& arguments, std::string_view cause) {
  const Outcome outcome = run_ulplab(arguments);
  if (outcome.status == 2 && outcome.out.empty() && std::ranges::count(outcome.err, '\n') == 1 &&
      outcome.err.find(cause) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "exit " << outcome.status << "\nstdout: " << outcome.out
                                     << "\nstderr: " << outcome.err;
}

}  // namespace ulplab::test
