#include "apps/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace julesz::app {

std::string one_line(std::string_view text) {
  const std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (percent_shown_ >= 0) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(double share_done) {
  constexpr int kWidth = 30;
  const int percent = std::clamp(static_cast<int>(share_done * 100), 0, 100);
  if (!on_terminal_ || percent == percent_shown_) return;
  percent_shown_ = percent;
  const std::string filled(percent * kWidth / 100, '#');
  std::fputs(fmt::format("\r[{:<{}}] {:3}%", filled, kWidth, percent).c_str(), stderr);
}

}  // namespace julesz::app
