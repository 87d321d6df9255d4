#include "nn/input.hpp"

#include <cstring>

namespace firesight {
namespace {

/// 1 x 3 x H x W over the same memory, which is only read.
at::Tensor as_tensor(const ImageView& image) {
  const auto [width, height] = image.size;
  return at::from_blob(const_cast<uint8_t*>(image.data), {1, 3, height, width},
                       {image.stride * height, 1, image.stride, 3}, at::kByte);
}

void fill_rows(uint8_t* pixels, Size size) {
  const ptrdiff_t stride = ptrdiff_t{3} * size.width;
  for (ptrdiff_t i = 0; i < stride; ++i) pixels[i] = kFillColour[i % 3];
  for (int y = 1; y < size.height; ++y) std::memcpy(pixels + y * stride, pixels, stride);
}

}  // namespace

at::Tensor pixel_mean() { return at::tensor({0.485F, 0.456F, 0.406F}).view({3, 1, 1}) * 255; }

at::Tensor pixel_deviation() { return at::tensor({0.229F, 0.224F, 0.225F}).view({3, 1, 1}) * 255; }

Image resize(const ImageView& image, Size size) {
  const at::Tensor resized =
      at::_upsample_bilinear2d_aa(as_tensor(image).contiguous(at::MemoryFormat::ChannelsLast),
                                  {size.height, size.width}, /*align_corners=*/false)
          .permute({0, 2, 3, 1})
          .contiguous();
  return Image(ImageView{resized.const_data_ptr<uint8_t>(), size, ptrdiff_t{3} * size.width});
}

Image blank_image(Size size) {
  Image image(size);
  fill_rows(image.row(0), size);
  return image;
}

Size canvas_size(std::span<const ImageView> images) {
  const auto round_up = [](int length) { return (length + 31) / 32 * 32; };
  Size size;
  for (const ImageView& image : images) {
    size.width = std::max(size.width, round_up(image.size.width));
    size.height = std::max(size.height, round_up(image.size.height));
  }
  return size;
}

Activation float_input(std::span<const ImageView> images, at::Device device, at::ScalarType type) {
  const Size size = canvas_size(images);
  const at::Tensor mean = pixel_mean().to(device).view({3});
  const at::Tensor deviation = pixel_deviation().to(device).view({3});
  const at::Tensor canvas = at::zeros({std::ssize(images), size.height, size.width * int64_t{3}},
                                      at::TensorOptions(device).dtype(type));
  int64_t index = 0;
  for (const ImageView& image : images) {
    // Whole rows, not three channels, are the inner dimension, so that the arithmetic vectorises.
    const auto [width, height] = image.size;
    const at::Tensor rows = as_tensor(image)[0].permute({1, 2, 0}).flatten(1).to(device);
    canvas[index++]
        .narrow(0, 0, height)
        .narrow(1, 0, rows.size(1))
        .copy_(rows.to(at::kFloat).sub_(mean.repeat({width})).div_(deviation.repeat({width})));
  }
  return {canvas.view({-1, size.height, size.width, 3}).permute({0, 3, 1, 2})};
}

Activation pixel_input(const ImageView& image, int border) {
  const Size inner = canvas_size({&image, 1});
  const Size size{inner.width + 2 * border, inner.height + 2 * border};
  const at::Tensor canvas =
      at::empty({1, 3, size.height, size.width}, at::kByte, at::MemoryFormat::ChannelsLast);
  auto* pixels = canvas.mutable_data_ptr<uint8_t>();
  fill_rows(pixels, size);
  for (ptrdiff_t y = 0; y < image.size.height; ++y) {
    std::memcpy(pixels + 3 * ((y + border) * size.width + border), image.row(static_cast<int>(y)),
                size_t{3} * image.size.width);
  }
  return {canvas};
}

}  // namespace firesight
