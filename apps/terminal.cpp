#include "apps/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace julesz::app {

std::string one_line(std::string_view text) {
  const std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0 ? dup(STDERR_FILENO) : -1) {}

ProgressBar::~ProgressBar() {
  if (percent_shown_ >= 0) dprintf(terminal_, "\r\x1b[K");
  if (terminal_ >= 0) close(terminal_);
}

void ProgressBar::show(double share_done) {
  constexpr int kWidth = 30;
  const int percent = std::clamp(static_cast<int>(share_done * 100), 0, 100);
  if (terminal_ < 0 || percent == percent_shown_) return;
  percent_shown_ = percent;
  const std::string filled(percent * kWidth / 100, '#');
  dprintf(terminal_, "\r[%-*s] %3d%%", kWidth, filled.c_str(), percent);
}

}  // namespace julesz::app
