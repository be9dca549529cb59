#include "ulplab/base/output_file.h"

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, ChangesNothingUntilItIsCommitted) {
  const Folder folder;
  const std::string path = folder.write("out", "old");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(contents_of(path), "old");
  write_file(path, "new");
  EXPECT_EQ(contents_of(path), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(OutputFile, WritesThroughALink) {
  const Folder folder;
  fs::create_symlink(folder.write("real", "old"), folder.path("link"));
  write_file(folder.path("link"), "new");
  EXPECT_EQ(contents_of(folder.path("real")), "new");
}

TEST(OutputFile, NamesAPathThatCannotBeWritten) {
  const Folder folder;
  EXPECT_THAT(error_from([&] { write_file(folder.path("gone/out"), ""); }),
              testing::HasSubstr("gone/out': No such file"));
}

}  // namespace
}  // namespace ulplab::test
