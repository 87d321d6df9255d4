#include "firesight/base/image.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "base/large_vector.hpp"

namespace firesight {

void check_image_size(int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) fail("the image is empty ({} x {} pixels)", width, height);
  if (width > kMaxImagePixels / height) {
    fail("the image is too large: {} x {} pixels, and the limit is {} megapixels", width, height,
         kMaxImagePixels / 1'000'000);
  }
}

void ImageView::check() const {
  check_image_size(size.width, size.height);
  if (data == nullptr) fail<UsageError>("the image has no pixels");
  if (stride < ptrdiff_t{3} * size.width) {
    fail<UsageError>("a stride of {} bytes cannot hold {} RGB pixels", stride, size.width);
  }
}

Box rescale(const Box& box, Size from, Size to) {
  const Box source = from.bounds();
  const Box target = to.bounds();
  return intersection(box.scaled(target.x2 / source.x2, target.y2 / source.y2), target);
}

Detections rescale(Detections detections, Size from, Size to) {
  if (from == to) return detections;
  for (Detection& detection : detections) detection.box = rescale(detection.box, from, to);
  return detections;
}

Image::Image(Size size) : size_(size) {
  check_image_size(size.width, size.height);
  pixels_ = std::make_shared_for_overwrite<uint8_t[]>(stride() * size.height);
  ask_for_huge_pages(pixels_.get(), stride() * size.height);
}

Image::Image(const ImageView& pixels) : Image(pixels.size) {
  for (int y = 0; y < size_.height; ++y) std::memcpy(row(y), pixels.row(y), stride());
}

}  // namespace firesight
