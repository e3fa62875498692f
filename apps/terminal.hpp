#pragma once

#include <string>
#include <string_view>

namespace julesz::app {

/// Escapes control characters and replaces invalid UTF-8, either of which a file's name may hold.
std::string one_line(std::string_view text);

/// Draws on stderr if that is a terminal, and erases itself.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(double share_done);

 private:
  int terminal_;  ///< Its own copy of stderr, which a CodecScope does not mute; or -1.
  int percent_shown_ = -1;
};

}  // namespace julesz::app
