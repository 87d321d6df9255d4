#include "firesight/load_watcher.hpp"

#include <doctest/doctest.h>

#include "firesight/base/file.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("a watcher is loaded with its file's model") {
  const Scratch scratch;
  const std::filesystem::path file = scratch.path / "cameras.toml";
  const std::string rest = "listen = ''\n[[camera]]\nname = 'a'\nsource = '.'\n";
  write_file(file, rest);
  CHECK(load_watcher(file)->status().cameras.size() == 1);
  write_file(scratch.path / "mine.safetensors", "no model");
  write_file(file, "model = 'mine.safetensors'\n" + rest);
  CHECK_THROWS_WITH_AS(load_watcher(file), doctest::Contains("mine.safetensors"), Error);
  FlameDetector(KernelSum({1, 0, 0}, {1}, 20, 0.5), nullptr, 16, 1)
      .save(scratch.path / "flame.safetensors");
  write_file(file, "model = 'flame.safetensors'\n" + rest);
  CHECK(load_watcher(file)->status().cameras.size() == 1);
}
