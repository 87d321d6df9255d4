#include "firesight/base/output.hpp"

#include <doctest/doctest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "firesight/base/error.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;
namespace fs = std::filesystem;

namespace {

bool has_attributes = true;

/// As another program would write it, in place.
void put(const fs::path& path, const std::string& text) { std::ofstream(path) << text; }

std::string text_of(const fs::path& path) { return read_file(path, 999); }

}  // namespace

/// Takes the C library's place, to stand for FAT and for shares without extended attributes.
extern "C" __attribute__((visibility("default"))) int setxattr(const char* path, const char* name,
                                                               const void* value, size_t size,
                                                               int flags) noexcept {
  if (has_attributes)
    return static_cast<int>(::syscall(SYS_setxattr, path, name, value, size, flags));
  errno = ENOTSUP;
  return -1;
}

TEST_CASE("somebody else's file is spared under each of its names") {
  const Scratch folder;
  const fs::path file = folder.path / "labels.json";
  put(file, "theirs");
  fs::create_symlink("labels.json", folder.path / "link");
  fs::create_hard_link(file, folder.path / "hard");
  for (const char* name : {"labels.json", "link", "hard", "new/../labels.json", "new/../link"}) {
    CAPTURE(name);
    CHECK_THROWS_WITH_AS(write_file(folder.path / name, "ours"), Contains("--overwrite"),
                         UsageError);
    CHECK_THROWS_AS(check_outputs({{folder.path / name}}), UsageError);
    const AllowOverwrite allowed(folder.path);
    CHECK_THROWS_WITH_AS(check_outputs({{folder.path / name}}, {file}), Contains("an input"),
                         UsageError);
  }
  CHECK(text_of(file) == "theirs");
  CHECK(folder.files() == 3);
  CHECK_NOTHROW(write_file(file, "theirs"));
  CHECK_FALSE(may_replace(file));
}

TEST_CASE("an output replaces an empty file, and an unchanged output of its kind") {
  const Scratch folder;
  const fs::path file = folder.path / "out";
  SUBCASE("with extended attributes") {}
  SUBCASE("without them") { has_attributes = false; }
  put(file, "");
  CHECK_NOTHROW(write_file(file, "first", OutputKind::kModel));
  CHECK_NOTHROW(write_file(file, "other", OutputKind::kModel));
  if (!std::exchange(has_attributes, true)) CHECK(fs::exists(folder.path / ".firesight/out"));
  CHECK(text_of(file) == "other");
  CHECK_THROWS_WITH_AS(write_file(file, "x"), Contains("kind of output (model)"), UsageError);
  put(file, "otter");
  CHECK_THROWS_WITH_AS(write_file(file, "x", OutputKind::kModel), Contains("changed"), UsageError);
}

TEST_CASE("leave to overwrite holds for one place, and ends") {
  const Scratch folder;
  fs::create_directory(folder.path / "out");
  for (const char* name : {"out/a", "out/b", "out2"}) put(folder.path / name, "theirs");
  {
    const AllowOverwrite allowed(folder.path / "out/");
    write_file(folder.path / "out/a", "ours");
    CHECK_FALSE(may_replace(folder.path / "out2"));
  }
  CHECK(text_of(folder.path / "out/a") == "ours");
  CHECK_FALSE(may_replace(folder.path / "out/b"));
}

TEST_CASE("a file that appears during the work, or has the partial name, is spared") {
  const Scratch folder;
  AtomicFile file(folder.path / "r.csv");
  file.write("ours");
  put(folder.path / "r.csv", "theirs");
  put(folder.path / "r.partial.csv", "theirs too");
  CHECK_THROWS_WITH_AS(file.commit(), Contains("kept as r.partial-2.csv"), Error);
  CHECK(text_of(folder.path / "r.csv") == "theirs");
  CHECK(text_of(folder.path / "r.partial.csv") == "theirs too");
  CHECK(text_of(folder.path / "r.partial-2.csv") == "ours");
}

TEST_CASE("the files of a new folder are the user's data") {
  const Scratch folder;
  write_folder(folder.path / "set", [](const fs::path& staging) {
    write_file(staging / "a", "one");
    write_file(staging / "a", "two");
  });
  CHECK(text_of(folder.path / "set/a") == "two");
  CHECK_FALSE(may_replace(folder.path / "set/a"));
}

TEST_CASE("outputs that cannot be written are found beforehand") {
  const Scratch folder;
  put(folder.path / "file", "x");
  CHECK_THROWS_WITH_AS(check_outputs({{folder.path / "file/a/b"}}), Contains("Not a dir"), Error);
  CHECK_THROWS_WITH_AS(check_outputs({{folder.path}}), Contains("is a folder"), Error);
  CHECK_THROWS_WITH_AS(check_outputs({{folder.path / "a"}, {folder.path / "./a"}}),
                       Contains("each other"), UsageError);
  CHECK_NOTHROW(check_outputs({{folder.path / "new/a"}, {"/dev/stdout"}, {""}, {""}}, {""}));
  CHECK(folder.files() == 1);
}
