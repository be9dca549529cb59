#include "ulplab/host/forked.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cfenv>
#include <csignal>
#include <optional>
#include <system_error>

#include "ulplab/base/error.h"
#include "ulplab/host/source_file.h"

namespace ulplab::host {
namespace {

constexpr int kChildSocket = 3;
constexpr int kWaitingFactor = 6;
constexpr int kTicksPerSecond = 5;
constexpr size_t kLargestMessage = size_t{1} << 31U;

// A reply starts with one of these.
constexpr char kAnswered = '+';
constexpr char kFailed = '-';

struct LastWords {
  int signal;
  int seconds;
  int ticks;
  pid_t parent;
  int line;
  std::array<char, 64> call;
  std::array<char, 4096> file;
};

// These are global because a signal handler takes no other arguments. Only the child sets them.
LastWords* last_words = nullptr;
const Guard* active_guard = nullptr;

// Returns whether all the bytes were moved.
template <class Byte, class Move>
bool move_all(Byte* bytes, size_t count, Move move) {
  while (count > 0) {
    const ssize_t moved = move(bytes, count);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return true;
}

bool send_message(int socket, const std::string& message) {
  const size_t size = message.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size) + message;
  return move_all(framed.data(), framed.size(),
                  [&](const char* at, size_t count) { return send(socket, at, count, MSG_NOSIGNAL); });
}

std::optional<std::string> receive_message(int socket) {
  const auto receive = [&](char* at, size_t count) { return recv(socket, at, count, 0); };
  size_t size = 0;
  if (!move_all(reinterpret_cast<char*>(&size), sizeof size, receive) || size > kLargestMessage) return {};
  std::string message(size, '\0');
  return move_all(message.data(), size, receive) ? std::optional(std::move(message)) : std::nullopt;
}

void die_of(int signal) {
  if (last_words->signal != 0) _exit(1);
  last_words->signal = signal;
  if (const auto& call = active_guard->last_call; call.name != nullptr) {
    std::strncpy(last_words->call.data(), call.name, last_words->call.size() - 1);
    std::strncpy(last_words->file.data(), call.file, last_words->file.size() - 1);
    last_words->line = call.line;
  }
  _exit(1);
}

// Waiting is counted in timer ticks and not by the clock, so that time spent suspended does not count.
void tick(int signal) {
  if (getppid() != last_words->parent) _exit(1);
  if (++last_words->ticks > kWaitingFactor * kTicksPerSecond * last_words->seconds) die_of(signal);
}

// Closes every descriptor except the child's socket. A copy of another child's socket would keep that child
// from seeing it close.
void isolate(int socket) {
  dup2(socket, kChildSocket);
  closefrom(kChildSocket + 1);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  const rlimit no_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_dump);
}

void catch_signals() {
  // The handlers have their own stack, as the user's code may have used up the usual one.
  static std::array<char, size_t{1} << 16U> spare;
  const stack_t stack{spare.data(), 0, spare.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = die_of;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF})
    sigaction(signal, &action, nullptr);
  action.sa_handler = tick;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(SIGALRM, &action, nullptr);
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  pthread_sigmask(SIG_SETMASK, &action.sa_mask, nullptr);
}

std::string_view meaning_of(int signal) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS: return "a segmentation fault: a bad pointer or index, or recursion without end";
    case SIGFPE: return "an integer division by zero";
    case SIGABRT: return "an abort";
    default: return "an illegal instruction or a trap, as where a function ends and returns no value";
  }
}

}  // namespace

void Guard::limit(int seconds) const {
  last_words->ticks = 0;
  if (seconds > 0) last_words->seconds = seconds;
  const timeval period{0, seconds > 0 ? 1000000 / kTicksPerSecond : 0};
  const itimerval running{{}, {seconds, 0}};
  const itimerval waiting{period, period};
  setitimer(ITIMER_PROF, &running, nullptr);
  setitimer(ITIMER_REAL, &waiting, nullptr);
}

void Guard::abandon(const std::string& message) const {
  send_message(kChildSocket, kFailed + message);
  _exit(1);
}

Forked::Forked(std::string noun, std::string place, const std::function<Answer(Guard&)>& start)
    : noun_(std::move(noun)), place_(std::move(place)), last_words_(sizeof(LastWords), true) {
  reinterpret_cast<LastWords*>(last_words_.data())->parent = getpid();
  std::array<int, 2> ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) child_ = fork();
  if (child_ == 0) {
    last_words = reinterpret_cast<LastWords*>(last_words_.data());
    isolate(ends[1]);
    serve(start);
  }
  const int error = errno;
  close(ends[1]);
  socket_ = ends[0];
  if (child_ > 0) return;
  close(socket_);
  fail("cannot start a process for {}: {}", noun_, std::generic_category().message(error));
}

Forked::~Forked() {
  close(socket_);
  end_child();
}

void Forked::serve(const std::function<Answer(Guard&)>& start) const {
  Guard guard;
  active_guard = &guard;
  catch_signals();
  std::fesetenv(FE_DFL_ENV);
  try {
    Answer answer;
    while (const std::optional<std::string> request = receive_message(kChildSocket)) {
      if (!answer) answer = start(guard);
      const std::string reply = kAnswered + answer(*request);
      guard.limit(0);
      send_message(kChildSocket, reply);
    }
    _exit(0);
  } catch (const Error& error) {
    guard.abandon(error.what());
  } catch (const std::exception& error) {
    guard.abandon(fmt::format("{}: {} threw an exception: {}", place_, noun_, printable(error.what())));
  } catch (...) {
    guard.abandon(fmt::format("{}: {} threw an exception", place_, noun_));
  }
}

// Returns the child's wait status.
int Forked::end_child() {
  int status = 0;
  if (child_ > 0) kill(child_, SIGKILL);
  while (child_ > 0 && waitpid(child_, &status, 0) < 0 && errno == EINTR) continue;
  child_ = -1;
  return status;
}

std::string Forked::ask(const std::string& request) {
  const std::optional<std::string> reply =
      send_message(socket_, request) ? receive_message(socket_) : std::nullopt;
  if (!reply || reply->empty()) throw Error(cause_of_death());
  if (reply->front() != kAnswered) throw Error(reply->substr(1));
  return reply->substr(1);
}

std::string Forked::cause_of_death() {
  const int status = end_child();
  LastWords words = *reinterpret_cast<const LastWords*>(last_words_.data());
  words.call.back() = words.file.back() = '\0';
  const bool called = words.line > 0;
  const std::string place = called ? file_and_line(words.file.data(), words.line) : place_;
  const std::string when = called ? fmt::format("after this {}", words.call.data()) : "before its first call";
  if (words.signal == SIGPROF || words.signal == SIGALRM)
    return fmt::format(
        "{}: hang: {} did not end within the time limit of {} s for a launch, and was stopped {}; look for "
        "an endless loop",
        place, noun_, words.seconds, when);
  if (words.signal != 0)
    return fmt::format("{}: {} crashed {}, with {}", place, noun_, when, meaning_of(words.signal));
  if (WIFEXITED(status))
    return fmt::format("{}: {} ended its process, with status {}", place, noun_, WEXITSTATUS(status));
  return fmt::format("{}: {}'s process was killed by signal {}", place, noun_, WTERMSIG(status));
}

}  // namespace ulplab::host
