#include "firesight/base/file.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/base/tensor_file.hpp"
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

TEST_CASE("a tensor file comes back the same, and no cut or flipped bit changes it unnoticed") {
  const Scratch folder;
  TensorFile file;
  file.metadata["note"] = "kept";
  file.tensors["bytes"] = {"I8", {3}, "abc"};
  file.tensors["floats"] = {"F32", {1, 2}, "12345678"};
  file.tensors["none"] = {"F32", {0}, ""};
  file.write(folder.path / "t");
  const std::string bytes = read_file(folder.path / "t", 9999);

  const auto same = [&](const std::string& candidate) {
    const TensorFile back = TensorFile::parse(candidate, "t");
    return back.metadata.at("note") == "kept" && back.tensors.at("bytes").bytes == "abc" &&
           back.tensors.at("floats").bytes == "12345678" &&
           back.tensors.at("floats").shape == std::vector<int64_t>{1, 2};
  };
  CHECK(same(bytes));
  for (size_t i = 0; i < bytes.size(); ++i) {
    CHECK_THROWS_AS(TensorFile::parse(bytes.substr(0, i), "t"), Error);
    std::string flipped = bytes;
    flipped[i] ^= 1;
    try {
      const bool unharmed = same(flipped);  // only where the name of the checksum was hit
      CHECK(unharmed);
    } catch (const Error& error) {
      CHECK(std::string(error.what()).starts_with("t: "));
    }
  }
}
