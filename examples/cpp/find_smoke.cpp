#include <firesight/firesight.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  const auto detector = firesight::load_detector();
  for (int i = 1; i < argc; ++i) {
    for (const auto& [box, score, label] : firesight::detect(*detector, argv[i])) {
      std::cout << argv[i] << ": " << detector->class_names()[label] << ' ' << score << " at "
                << box.x1 << ' ' << box.y1 << ' ' << box.x2 << ' ' << box.y2 << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
