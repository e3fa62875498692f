#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

namespace julesz::testing {

/// Runs each test in an empty folder of its own.
class FolderTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(previous_);
    std::filesystem::remove_all(folder_);
  }

  static void put(const std::filesystem::path& path, std::string_view bytes) { std::ofstream(path) << bytes; }

  static std::string contents(const std::filesystem::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  }

  static std::set<std::string> files(const std::filesystem::path& folder = ".") {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) names.insert(entry.path().filename());
    return names;
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::string folder_ = std::filesystem::absolute(::testing::TempDir()) / "julesz-XXXXXX";
};

/// Permissions do not bind root, so for a while it hands the test's folder to nobody, and acts as nobody.
class UnprivilegedScope {
 public:
  UnprivilegedScope() {
    constexpr uid_t kNobody = 65534;
    EXPECT_TRUE(geteuid() != 0 || (chown(".", kNobody, kNobody) == 0 && seteuid(kNobody) == 0));
  }
  ~UnprivilegedScope() { EXPECT_EQ(seteuid(getuid()), 0); }
  UnprivilegedScope(const UnprivilegedScope&) = delete;
  UnprivilegedScope& operator=(const UnprivilegedScope&) = delete;
};

}  // namespace julesz::testing
