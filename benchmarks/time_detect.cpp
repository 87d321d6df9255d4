// time_detect MODEL JPEG...: prints the mean milliseconds from one file to its boxes.
#include <chrono>
#include <iostream>
#include <span>

#include "firesight/firesight.hpp"

int main(int argc, char** argv) try {
  if (argc < 3) throw firesight::UsageError("usage: time_detect MODEL JPEG...");
  const auto detector = firesight::load_detector(argv[1], {.device = "cpu"});
  const std::span files(argv + 2, argv + argc);
  firesight::detect(*detector, files.front());  // the first call of a size compiles its kernels
  const auto start = std::chrono::steady_clock::now();
  for (const char* file : files) firesight::detect(*detector, file);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() / static_cast<double>(files.size()) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
