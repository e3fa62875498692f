#pragma once

#include <atomic>

namespace julesz::app {

inline constexpr int kExitInterrupted = 130;

/// From now on Ctrl-C, SIGTERM and SIGHUP set `interrupted()`.
void catch_interrupts();

const std::atomic<bool>& interrupted();

/// Goes around calls into the image codecs, which print warnings and cannot be cancelled. While it lives, stderr is
/// muted and an interrupt ends the process at once, so no file may be half written.
class CodecScope {
 public:
  CodecScope();
  ~CodecScope();
  CodecScope(const CodecScope&) = delete;
  CodecScope& operator=(const CodecScope&) = delete;
};

}  // namespace julesz::app
