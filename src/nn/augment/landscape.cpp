#include "nn/augment/landscape.hpp"

namespace firesight {

using Pixel = Eigen::Array<uint8_t, 3, 1>;

Skyline::Skyline(const ImageView& image, int column) {
  const auto [width, height] = image.size;
  const int reach = std::max(1, width / 40);
  const int left = std::max(0, column - reach);
  const int right = std::min(width, column + reach);
  std::vector<Colour> rows(height, Colour::Zero());
  for (int y = 0; y < height; ++y) {
    for (ptrdiff_t x = left; x < right; ++x)
      rows[y] += Pixel::Map(image.row(y) + 3 * x).cast<float>();
    rows[y] /= static_cast<float>(right - left);
  }
  // A cloud's lower edge is also a fall, but it gets bright again below.
  std::vector<float> brightest(height + 1);
  for (int y = height; y-- > 0;) brightest[y] = std::max(brightest[y + 1], rows[y].mean());
  const int step = std::max(1, height / 50);
  const auto fall = [&](int y) { return brightest[y] - brightest[y + step]; };
  const int first = height / 8;
  const int end = std::min(height * 7 / 8, height - step);
  float steepest = 0;
  for (int y = first; y < end; ++y) steepest = std::max(steepest, fall(y));
  for (row = first; row < end && fall(row) < 0.6F * steepest;) ++row;
  sky = rows[std::max(0, row - step)];
  row = std::min(row + step, height - 1);
}

float Veil::lay_over(Image& image, int x, int y) const {
  const Size own = size_of(opacity);
  float most = 0;
  for (int row = std::max(0, -y); row < std::min(own.height, image.size().height - y); ++row) {
    for (int at = std::max(0, -x); at < std::min(own.width, image.size().width - x); ++at) {
      if (opacity(row, at) < 0.002F) continue;
      auto pixel = Pixel::Map(image.row(y + row) + ptrdiff_t{3} * (x + at));
      const Colour was = pixel.cast<float>();
      const Colour change = (shade + (lit - shade) * light(row, at) - was) * opacity(row, at);
      most = std::max(most, std::abs(change.mean()));
      pixel = (was + change + 0.5F).max(0.F).min(255.F).cast<uint8_t>();
    }
  }
  return most;
}

}  // namespace firesight
