#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <string>
#include <vector>

namespace julesz::testing {

using Arguments = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< The exit status, or minus the signal that killed it.
  std::string out;
  std::string errors;
};

/// One run of the real `julesz`.
class Process {
 public:
  /// `prepare` runs in the child, just before the program.
  explicit Process(Arguments arguments, const std::function<void()>& prepare = [] {}) : id_(fork()) {
    if (id_ != 0) return;
    arguments.insert(arguments.begin(), JULESZ_COMMAND);
    std::vector<char*> pointers;
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    dup2(out_, STDOUT_FILENO);
    dup2(errors_, STDERR_FILENO);
    prepare();
    execv(pointers[0], pointers.data());
    _exit(127);
  }

  [[nodiscard]] pid_t id() const { return id_; }

  [[nodiscard]] Outcome finish() const {
    int status = 0;
    waitpid(id_, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), drain(out_), drain(errors_)};
  }

 private:
  static std::string drain(int descriptor) {
    std::string text(lseek(descriptor, 0, SEEK_END), '\0');
    EXPECT_EQ(pread(descriptor, text.data(), text.size(), 0), std::ssize(text));
    close(descriptor);
    return text;
  }

  int out_ = memfd_create("out", 0);
  int errors_ = memfd_create("errors", 0);
  pid_t id_;
};

inline Outcome run(const Arguments& arguments) { return Process(arguments).finish(); }

inline void expect_failure(const Outcome& outcome, int status, const std::string& cause) {
  EXPECT_EQ(outcome.status, status) << outcome.errors;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.errors, ::testing::MatchesRegex("julesz: [^\n]+\n"));
  EXPECT_THAT(outcome.errors, ::testing::HasSubstr(cause));
}

}  // namespace julesz::testing
