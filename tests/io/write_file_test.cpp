#include <gmock/gmock.h>
#include <sys/stat.h>

#include "io/folder_test.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::testing {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class WriteFile : public FolderTest {
 protected:
  static void write_new(const fs::path& path, const std::atomic<bool>* cancel = nullptr) {
    write_file(path, std::vector<std::uint8_t>{'n', 'e', 'w'}, cancel);
  }

  static void expect_refused(const fs::path& path, const char* cause) {
    EXPECT_THAT([&] { check_writable(path, {1, 1}, {}); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
    EXPECT_THAT([&] { write_new(path); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  }
};

TEST_F(WriteFile, ReplacesTheFileAndKeepsItsPermissions) {
  put("a.png", "the old contents");
  fs::permissions("a.png", fs::perms{0640});
  write_new("a.png");
  EXPECT_EQ(contents("a.png"), "new");
  EXPECT_EQ(fs::status("a.png").permissions(), fs::perms{0640});
  EXPECT_THAT(files(), ElementsAre("a.png"));
}

TEST_F(WriteFile, ANewFileGetsTheUsualPermissions) {
  put("usual", "");
  write_new("a.png");
  EXPECT_EQ(fs::status("a.png").permissions(), fs::status("usual").permissions());
}

TEST_F(WriteFile, WritesEveryByteOfALargeFile) {
  std::vector<std::uint8_t> bytes(40'000'001);
  for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = at % 251;
  write_file("large", bytes);
  EXPECT_TRUE(contents("large") == std::string(bytes.begin(), bytes.end()));
}

TEST_F(WriteFile, FollowsLinksEvenToAFileThatIsNotThereYet) {
  fs::create_directory("folder");
  fs::create_symlink("folder/second.png", "first.png");
  fs::create_symlink("real.png", "folder/second.png");
  write_new("first.png");
  EXPECT_EQ(contents("folder/real.png"), "new");
  EXPECT_TRUE(fs::is_symlink("first.png"));
}

TEST_F(WriteFile, TakesTheLongestName) { EXPECT_NO_THROW(write_new(std::string(251, 'a') + ".png")); }

TEST_F(WriteFile, CheckingChangesNothing) {
  put("a.png", "old");
  check_writable("a.png", {1, 1}, {});
  check_writable("b.png", {1, 1}, {});
  EXPECT_EQ(contents("a.png"), "old");
  EXPECT_THAT(files(), ElementsAre("a.png"));
}

TEST_F(WriteFile, CancellingLeavesTheOldFileAndNoOther) {
  put("a.png", "old");
  const std::atomic<bool> cancel = true;
  EXPECT_THROW(write_new("a.png", &cancel), Cancelled);
  EXPECT_EQ(contents("a.png"), "old");
  EXPECT_THAT(files(), ElementsAre("a.png"));
}

TEST_F(WriteFile, NamesWhatIsWrongWithThePath) {
  fs::create_directory("folder.png");
  fs::create_symlink("loop.png", "loop.png");
  ASSERT_EQ(mkfifo("pipe.png", 0600), 0);
  expect_refused("missing/a.png", "there is no folder 'missing'");
  expect_refused("folder.png", "it is a directory");
  expect_refused("loop.png", "symbolic links");
  expect_refused("pipe.png", "not a regular file");
  expect_refused(std::string(300, 'a') + ".png", "too long");
}

TEST_F(WriteFile, ObeysPermissions) {
  const UnprivilegedScope unprivileged;
  put("protected.png", "old");
  fs::permissions("protected.png", fs::perms{0444});
  fs::create_directory("protected");
  fs::permissions("protected", fs::perms{0555});
  expect_refused("protected.png", "Permission denied");
  expect_refused("protected/a.png", "Permission denied");
}

}  // namespace
}  // namespace julesz::testing
