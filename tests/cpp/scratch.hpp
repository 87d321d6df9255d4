#pragma once

#include <filesystem>
#include <random>
#include <string>

/// An empty folder that is deleted with this object.
struct Scratch {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("firesight-" + std::to_string(std::random_device{}()));

  Scratch() { std::filesystem::create_directory(path); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  [[nodiscard]] auto files() const {
    return std::distance(std::filesystem::directory_iterator(path), {});
  }
};
