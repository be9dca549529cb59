#include "cli/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "ulplab/base/error.h"
#include "ulplab/dump/dump_name.h"

namespace ulplab::cli {
namespace {

constexpr std::string_view kWipe = "\r\x1b[K";

// A signal handler can be given nothing but what is global.
std::array<char, 512> crash_message;
std::atomic_flag crash_reported;
std::atomic<const char*> interrupt_message;
std::atomic<int64_t> interrupted_at;  // in milliseconds

void write_to_stderr(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void wipe_and_stop(int signal) {
  write_to_stderr(kWipe);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A wrapper such as timeout(1) passes one Ctrl-C on twice, so a second one counts only after a moment.
void note_interrupt(int signal) {
  const int64_t now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1) + 1;
  int64_t first = 0;
  if (interrupted_at.compare_exchange_strong(first, now)) return write_to_stderr(interrupt_message.load());
  if (now - first > 300) wipe_and_stop(signal);
}

void report_crash(int /*signal*/) {
  // Several threads may crash at once. The first reports it and ends the process, and the others wait for
  // that.
  while (crash_reported.test_and_set()) pause();
  write_to_stderr(crash_message.data());
  _exit(2);
}

std::string duration_text(int64_t seconds) {
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min {:02} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {:02} min", seconds / 3600, seconds / 60 % 60);
}

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

// A folder can be neither read nor written, even if it is opened again as /dev/stdout.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_RDONLY);
  }
}

void print_message(std::string_view message) {
  write_to_stderr(fmt::format("{}ulplab: {}\n", isatty(STDERR_FILENO) != 0 ? kWipe : "", message));
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    fail("cannot write the result: {}", std::generic_category().message(errno));
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_message("warning: " + warning);
}

void print_beside(const std::vector<std::string>& files, std::string_view text) {
  if (std::ranges::none_of(files,
                           [](const std::string& file) { return dump::same_file(file, "/dev/stdout"); }))
    print_result(text);
}

void blame_crashes_on(const std::string& subject) {
  crash_message.fill('\0');
  fmt::format_to_n(
      crash_message.data(), crash_message.size() - 1,
      "ulplab: {} crashed; it must be float f(float), and safe on several threads unless --threads is 1\n",
      subject);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(signal, report_crash);
}

std::function<bool()> catch_interrupt(const char* message) {
  interrupt_message = message;
  std::signal(SIGINT, note_interrupt);
  return [] { return interrupted_at != 0; };
}

ProgressBar::ProgressBar(uint64_t total)
    : total_(std::max<uint64_t>(total, 1)), enabled_(isatty(STDERR_FILENO) != 0) {
  if (enabled_ && interrupt_message == nullptr) std::signal(SIGINT, wipe_and_stop);
}

ProgressBar::~ProgressBar() {
  if (drawn_) write_to_stderr(kWipe);
}

void ProgressBar::advance(uint64_t inputs) {
  if (!enabled_) return;
  done_ = std::min(done_ + inputs, total_);
  const Clock::time_point now = Clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(drawn_ ? 100 : 250) || done_ == 0) return;
  last_drawn_ = now;
  drawn_ = true;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const double left = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
  const int width = std::clamp(terminal_columns() - 28, 0, 40);
  const auto filled = static_cast<size_t>(share * width);
  write_to_stderr(fmt::format("{}[{:<{}}] {:3}%  {} left", kWipe, std::string(filled, '#'), width,
                              static_cast<int>(share * 100), duration_text(static_cast<int64_t>(left) + 1)));
}

}  // namespace ulplab::cli
