#include "firesight/base/file.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;

TEST_CASE("a file is replaced whole or not at all") {
  const Scratch folder;
  const auto path = folder.path / "result.json";
  write_file(path, "old");
  {
    AtomicFile abandoned(path);
    abandoned.write("half");
  }
  CHECK(read_file(path, 99) == "old");
  CHECK(folder.files() == 1);

  AtomicFile partial(path);
  partial.write("some");
  partial.commit(/*partial=*/true);
  CHECK(read_file(path, 99) == "old");
  CHECK(read_file(folder.path / "result.partial.json", 99) == "some");

  write_file(path, "new");
  CHECK(read_file(path, 99) == "new");
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
  namespace fs = std::filesystem;
  const Scratch folder;
  write_file(folder.path / "private", "old");
  fs::permissions(folder.path / "private", fs::perms::owner_all);
  fs::create_symlink("private", folder.path / "link");
  write_file(folder.path / "link", "new");
  CHECK(read_file(folder.path / "private", 99) == "new");
  CHECK(fs::status(folder.path / "private").permissions() == fs::perms::owner_all);
}

TEST_CASE("reading and writing name the file and the cause") {
  const Scratch folder;
  write_file(folder.path / "big", "12345");
  CHECK_THROWS_WITH_AS(read_file(folder.path / "big", 4), Contains("big: the file is too"), Error);
  CHECK_THROWS_WITH_AS(read_file(folder.path / "no", 4), Contains("no: cannot read: No"), Error);
  CHECK_THROWS_WITH_AS(read_file(folder.path, 4), Contains("is a folder"), Error);
  CHECK_THROWS_WITH_AS(write_file("/dev/full", "x"), Contains("No space left"), Error);
}

TEST_CASE("a file's head is its first bytes, or all of a short one") {
  const Scratch folder;
  write_file(folder.path / "new/a", "12345");
  CHECK(read_head(folder.path / "new/a", 2) == "12");
  CHECK(read_head(folder.path / "new/a", 99) == "12345");
  CHECK(read_head(folder.path / "new/a", 0).empty());
  CHECK_THROWS_WITH_AS(read_head(folder.path, 4), Contains("is a folder"), Error);
}

TEST_CASE("what is written to the temporary file by name appears on commit") {
  const Scratch folder;
  AtomicFile file(folder.path / "clip.mp4");
  made::put_file(file.temporary(), "frames");
  file.hurry();
  CHECK_FALSE(std::filesystem::exists(folder.path / "clip.mp4"));
  file.commit();
  CHECK(read_file(folder.path / "clip.mp4", 99) == "frames");
}

TEST_CASE("the leftovers of one file's writers are removed, and no others") {
  const Scratch folder;
  const auto leftover = [&](const char* name) {
    return AtomicFile(folder.path / name).temporary();
  };
  const auto own = made::put_file(leftover("a"));
  const auto other = made::put_file(leftover("ab"));
  made::put_file(folder.path / "a");
  AtomicFile::remove_leftovers(folder.path / "a");
  CHECK_FALSE(std::filesystem::exists(own));
  CHECK(std::filesystem::exists(other));
  CHECK(folder.files() == 2);
}

TEST_CASE("a folder appears whole or not at all, and never in the place of files") {
  const Scratch folder;
  const auto fails = [](const std::filesystem::path& staging) {
    write_file(staging / "a", "half");
    throw Error("stopped");
  };
  CHECK_THROWS_WITH(write_folder(folder.path / "set", fails), "stopped");
  CHECK(folder.files() == 0);
  made::put_file(folder.path / "set/theirs");
  CHECK_THROWS_AS(write_folder(folder.path / "set", fails), UsageError);
}
