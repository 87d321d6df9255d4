// Turns your own detector's boxes into one alert for each fire, without LibTorch or OpenCV.
// Each line of input is a frame: seconds, width and height, then x1 y1 x2 y2 score for each box.
#include <firesight/confirmation.hpp>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace {

firesight::Observation read_frame(const std::string& line) {
  std::istringstream numbers(line);
  firesight::Observation frame;
  if (!(numbers >> frame.time >> frame.size.width >> frame.size.height))
    throw std::runtime_error("not a frame: " + line);
  while (!numbers.eof() && !(numbers >> std::ws).eof()) {
    auto& [box, score, label] = frame.detections.emplace_back();
    if (!(numbers >> box.x1 >> box.y1 >> box.x2 >> box.y2 >> score))
      throw std::runtime_error("not a box: " + line);
  }
  return frame;
}

}  // namespace

int main() try {
  // One for each camera. Give it the boxes that score confirmer.least_score() or more.
  firesight::Confirmer confirmer({.confirm_seconds = 120}, /*threshold=*/0.5F);
  for (std::string line; std::getline(std::cin, line);) {
    for (const auto& [phase, event] : confirmer.add(read_frame(line))) {
      if (phase != firesight::Phase::kStart) continue;
      std::cout << "alert after " << event.started - event.first_seen << " s at " << event.origin.x1
                << ' ' << event.origin.y1 << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
