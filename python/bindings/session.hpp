#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <optional>

#include "julesz/context.hpp"

namespace julesz::python {

/// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() : thread_(PyEval_SaveThread()) {}
  ~ReleasedGil() { retake(); }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  /// Holds the GIL again for the length of `body`.
  void interrupt(const std::function<void()>& body) const;

 private:
  void retake() const noexcept;

  PyThreadState* thread_;
};

auto without_gil(const auto& body) {
  const ReleasedGil released;
  return body();
}

/// A context whose jobs run without the GIL, report progress to Python, and stop on Ctrl-C. It serves one thread at a
/// time.
class Session {
 public:
  explicit Session(ContextOptions options);

  Context& context() { return *context_; }

  /// `progress` is None, or takes the share that is done. Python's signal handlers run at the engine's checkpoints;
  /// with `stop_on_sigint`, which is for the main thread, that signal also stops a job between them.
  void watch(nanobind::object progress, bool stop_on_sigint);

  /// `job` takes the context, and touches no Python object.
  auto run(const auto& job) {
    const Running running(*this);
    return job(*context_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  class Running {
   public:
    explicit Running(Session& session);
    ~Running();

    void report(double share_done);

   private:
    Session& session_;
    bool handles_sigint_;
    Clock::time_point last_report_ = Clock::now();
    ReleasedGil gil_;
  };

  std::atomic<bool> cancel_ = false;
  nanobind::object progress_ = nanobind::none();
  bool stop_on_sigint_ = false;
  Running* running_ = nullptr;
  std::optional<Context> context_;
};

}  // namespace julesz::python
