#include "firesight/base/tensor_file.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/base/file.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;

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

TEST_CASE("a file of the safetensors library is read, and written again with the same contents") {
  // safetensors.numpy.save({"w": np.array([1, 2], np.int16)}, {"k": "v"})
  const std::string numbers("\1\0\2\0", 4);
  const std::string theirs =
      std::string("P\0\0\0\0\0\0\0", 8) +
      R"({"__metadata__":{"k":"v"},"w":{"dtype":"I16","shape":[2],"data_offsets":[0,4]}} )" +
      numbers;
  const Scratch folder;
  const TensorFile parsed = TensorFile::parse(theirs, "theirs");
  parsed.write(folder.path / "ours");
  CHECK(read_file(folder.path / "ours", 999) == parsed.serialise());

  const TensorFile back = TensorFile::read(folder.path / "ours");
  CHECK(back.metadata == std::map<std::string, std::string>{{"k", "v"}});
  CHECK(back.tensors.at("w").dtype == "I16");
  CHECK(back.tensors.at("w").shape == std::vector<int64_t>{2});
  CHECK(back.tensors.at("w").bytes == numbers);
  CHECK_THROWS_WITH_AS(TensorFile::parse(theirs + "x", "t"), Contains("bytes over"), Error);
  CHECK_THROWS_WITH_AS(TensorFile::parse("", "t"), "t: the file is empty", Error);
}
