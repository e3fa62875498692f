#include "apps/interruption.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

std::atomic<bool> interrupt_seen = false;
/// The real stderr while a CodecScope lives, and otherwise -1.
std::atomic<int> saved_stderr = -1;

void on_interrupt(int /*signal*/) {
  interrupt_seen = true;
  if (const int descriptor = saved_stderr; descriptor >= 0) {
    constexpr std::string_view kMessage = "julesz: interrupted\n";
    std::ignore = write(descriptor, kMessage.data(), kMessage.size());
    _exit(kExitInterrupted);
  }
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As under nohup.
  // A write past the file size limit then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
}

const std::atomic<bool>& interrupted() { return interrupt_seen; }

CodecScope::CodecScope() {
  if (interrupt_seen) throw Cancelled();
  saved_stderr = dup(STDERR_FILENO);
  if (const int sink = open("/dev/null", O_WRONLY); sink >= 0) {
    dup2(sink, STDERR_FILENO);
    close(sink);
  }
}

CodecScope::~CodecScope() {
  const int descriptor = saved_stderr.exchange(-1);
  dup2(descriptor, STDERR_FILENO);
  close(descriptor);
}

}  // namespace julesz::app
