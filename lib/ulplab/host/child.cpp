#include "ulplab/host/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "ulplab/base/error.h"

namespace ulplab::host {
namespace {

using Clock = std::chrono::steady_clock;
using How = Ending::How;

constexpr size_t kMostOutput = size_t{4} << 20;

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> all = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::string_view(*entry).find('=') + 1);
    if (std::ranges::none_of(settings, [&](const std::string& set) { return set.starts_with(name); }))
      all.emplace_back(*entry);
  }
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// Returns 0 or an errno. The child leads a process group, so that one signal ends its children too.
int start(const Child& child, int output, pid_t& process) {
  std::vector<std::string> arguments = child.arguments;
  std::vector<std::string> environment = environment_with(child.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&process, arguments.front().c_str(), &actions, &attributes,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string read_until(int input, Clock::time_point deadline) {
  std::string output;
  std::array<char, 65536> buffer{};
  while (Clock::now() < deadline) {
    pollfd ready{input, POLLIN, 0};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (poll(&ready, 1, std::max(1, static_cast<int>(left.count()))) <= 0) continue;
    const ssize_t count = read(input, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) break;
    if (count > 0) output.append(buffer.data(), std::min<size_t>(count, kMostOutput - output.size()));
  }
  return output;
}

// The deadline applies here too, as a child may close its output and keep running.
Ending wait_until(pid_t process, Clock::time_point deadline) {
  int status = 0;
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (Clock::now() >= deadline) {
      kill(-process, SIGKILL);
      while (waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
      return {How::timed_out};
    }
    usleep(200);
  }
  if (WIFSIGNALED(status)) return {How::signalled, WTERMSIG(status)};
  return {How::exited, WEXITSTATUS(status)};
}

}  // namespace

Ending run_child(const Child& child) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {How::not_started, errno};
  const Clock::time_point deadline = Clock::now() + child.limit;
  pid_t process = 0;
  const int error = start(child, ends[1], process);
  close(ends[1]);
  std::string output = error == 0 ? read_until(ends[0], deadline) : "";
  Ending ending = error == 0 ? wait_until(process, deadline) : Ending{How::not_started, error};
  close(ends[0]);
  ending.output = std::move(output);
  return ending;
}

std::string ending_text(const Ending& ending, const Child& child) {
  switch (ending.how) {
    case How::exited: return fmt::format("exited with status {}", ending.code);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc's is safe
    case How::signalled: return fmt::format("crashed ({})", strsignal(ending.code));
    case How::timed_out:
      return fmt::format("did not end within {:g} seconds", static_cast<double>(child.limit.count()) / 1000);
    case How::not_started: break;
  }
  return fmt::format("could not be started ({})", std::generic_category().message(ending.code));
}

}  // namespace ulplab::host
