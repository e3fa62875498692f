#include "python/bindings/session.hpp"

#include <unistd.h>

#include <csignal>
#include <memory>

namespace julesz::python {
namespace {

// Each report waits for the GIL, which a busy thread keeps for 5 ms.
constexpr std::chrono::milliseconds kBetweenReports{100};

std::atomic<std::atomic<bool>*> interrupted_job = nullptr;
struct sigaction pythons_action;

void on_sigint(int signal) {
  if (std::atomic<bool>* cancel = interrupted_job) *cancel = true;
  pythons_action.sa_handler(signal);
}

/// Puts `on_sigint` before Python's handler. It declines if another library has taken the signal, or an outer job has.
bool intercept_sigint(std::atomic<bool>& cancel) {
  if (interrupted_job != nullptr) return false;
  sigaction(SIGINT, nullptr, &pythons_action);
  if ((pythons_action.sa_flags & SA_SIGINFO) != 0 || pythons_action.sa_handler == SIG_DFL ||
      pythons_action.sa_handler == SIG_IGN) {
    return false;
  }
  struct sigaction action = pythons_action;
  action.sa_handler = on_sigint;
  interrupted_job = &cancel;
  sigaction(SIGINT, &action, nullptr);
  return true;
}

}  // namespace

void ReleasedGil::retake() const noexcept {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // A Python that is exiting ends its daemon threads by unwinding them, which would abort in a destructor.
    while (true) pause();
  }
}

void ReleasedGil::interrupt(const std::function<void()>& body) const {
  retake();
  const std::unique_ptr<PyThreadState, void (*)(PyThreadState*)> release(thread_,
                                                                         [](PyThreadState*) { PyEval_SaveThread(); });
  body();
}

Session::Session(ContextOptions options) {
  options.cancel = &cancel_;
  options.progress = [this](double share_done) { running_->report(share_done); };
  context_ = without_gil([&] { return Context(options); });
}

void Session::watch(nanobind::object progress, bool stop_on_sigint) {
  progress_ = std::move(progress);
  stop_on_sigint_ = stop_on_sigint;
}

Session::Running::Running(Session& session)
    : session_(session), handles_sigint_(session.stop_on_sigint_ && intercept_sigint(session.cancel_)) {
  session.running_ = this;
}

Session::Running::~Running() {
  if (handles_sigint_) {
    sigaction(SIGINT, &pythons_action, nullptr);
    interrupted_job = nullptr;
  }
  session_.cancel_ = false;
}

void Session::Running::report(double share_done) {
  if (Clock::now() - last_report_ < kBetweenReports) return;
  gil_.interrupt([&] {
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    if (!session_.progress_.is_none()) session_.progress_(share_done);
  });
  last_report_ = Clock::now();
}

}  // namespace julesz::python
