/// Small pictures and masks whose every pixel is known, and a detector that says what it was asked.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "firesight/base/mask.hpp"
#include "firesight/detector.hpp"

namespace made {

using Rgb = std::array<uint8_t, 3>;

inline constexpr Rgb kBlack{0, 0, 0}, kWhite{255, 255, 255};
inline constexpr Rgb kFlameColour{250, 150, 50}, kSoot{30, 30, 30};

inline Rgb pixel_at(const firesight::ImageView& image, int x, int y) {
  const uint8_t* pixel = image.row(y) + ptrdiff_t{3} * x;
  return {pixel[0], pixel[1], pixel[2]};
}

inline void fill_box(firesight::Image& image, const firesight::Box& box, Rgb colour) {
  for (auto y = static_cast<int>(box.y1); y < static_cast<int>(box.y2); ++y) {
    for (auto x = static_cast<ptrdiff_t>(box.x1); x < static_cast<ptrdiff_t>(box.x2); ++x)
      std::ranges::copy(colour, image.row(y) + 3 * x);
  }
}

/// A picture of one colour, with a box of another.
inline firesight::Image flat(firesight::Size size, Rgb colour = kBlack,
                             const firesight::Box& box = {}, Rgb box_colour = kWhite) {
  firesight::Image image(size);
  fill_box(image, size.bounds(), colour);
  fill_box(image, box, box_colour);
  return image;
}

inline firesight::Mask box_mask(firesight::Size size, const firesight::Box& box) {
  return firesight::Mask::from_picture(flat(size, kBlack, box));
}

/// A mask as text has a string for each row, with '#' for a pixel that is set.
using MaskRows = std::vector<std::string>;

inline firesight::Mask mask_from(const MaskRows& rows) {
  firesight::Mask mask({static_cast<int>(rows[0].size()), static_cast<int>(rows.size())});
  for (int y = 0; y < mask.size().height; ++y)
    std::ranges::transform(rows[y], mask.row(y), [](char c) { return c == '#'; });
  return mask;
}

inline MaskRows rows_of(const firesight::Mask& mask) {
  MaskRows rows(mask.size().height);
  for (int y = 0; y < mask.size().height; ++y) {
    for (int x = 0; x < mask.size().width; ++x) rows[y] += mask.row(y)[x] != 0 ? '#' : '.';
  }
  return rows;
}

/// A detector whose search is a function of the test.
struct StubDetector final : firesight::Detector {
  using Detector::Query;
  using Search = std::function<firesight::Detections(const Query&)>;

  StubDetector(firesight::DetectorInfo info, Search own)
      : Detector(std::move(info)), search(std::move(own)) {}

  [[nodiscard]] firesight::Detections predict(const Query& query) const override {
    return search(query);
  }

  Search search;
};

/// The box around all that is not black, if there is any.
inline firesight::Detections find_paint(const firesight::ImageView& image, float score = 0.9F) {
  std::optional<firesight::Box> found;
  for (int y = 0; y < image.size.height; ++y) {
    const uint8_t* row = image.row(y);
    for (ptrdiff_t x = 0; x < image.size.width; ++x) {
      if (row[3 * x] == 0) continue;
      const firesight::Box pixel =
          firesight::Box{0, 0, 1, 1}.shifted(static_cast<float>(x), static_cast<float>(y));
      found = hull(found.value_or(pixel), pixel);
    }
  }
  return found ? firesight::Detections{{*found, score, 0}} : firesight::Detections{};
}

/// The bytes that hexadecimal digits stand for.
inline std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return bytes;
}

/// A black PNG of 5 x 3 pixels, as Pillow writes it.
inline std::string tiny_png() {
  return from_hex(
      "89504e470d0a1a0a0000000d49484452000000050000000308000000007e5d9a240000000b49444154789c636040"
      "07000012000177f1fa000000000049454e44ae426082");
}

}  // namespace made
