#include "nn/kernels/input.hpp"

#include <cstring>

#include "firesight/detect/change.hpp"

namespace firesight {
namespace {

void fill_rows(uint8_t* pixels, Size size) {
  const ptrdiff_t stride = ptrdiff_t{3} * size.width;
  for (ptrdiff_t i = 0; i < stride; ++i) pixels[i] = kFillColour[i % 3];
  for (int y = 1; y < size.height; ++y) std::memcpy(pixels + y * stride, pixels, stride);
}

}  // namespace

at::Tensor pixel_mean() { return at::tensor(at::ArrayRef(kImageNetMean)).view({3, 1, 1}) * 255; }

at::Tensor pixel_deviation() {
  return at::tensor(at::ArrayRef(kImageNetDeviation)).view({3, 1, 1}) * 255;
}

at::Tensor as_frames(const ImageView& image) {
  const auto [width, height] = image.size;
  return at::from_blob(const_cast<uint8_t*>(image.data), {1, height, width, 3},
                       {image.stride * height, image.stride, 3, 1}, at::kByte);
}

ImageView as_image(const at::Tensor& frames, int64_t index) {
  const Size size = frame_size(frames);
  // The stride of a single row is arbitrary.
  return {frames[index].const_data_ptr<uint8_t>(), size,
          std::max(frames.stride(1), int64_t{3} * size.width)};
}

Size frame_size(const at::Tensor& frames) {
  return {static_cast<int>(frames.size(2)), static_cast<int>(frames.size(1))};
}

at::Tensor resize(const at::Tensor& frames, Size size) {
  if (frame_size(frames) == size) return frames;
  at::Tensor maps = frames.permute({0, 3, 1, 2}).contiguous(at::MemoryFormat::ChannelsLast);
  if (!maps.is_cpu()) maps = maps.to(at::kFloat);  // only the CPU resizes bytes
  maps = at::_upsample_bilinear2d_aa(maps, {size.height, size.width}, /*align_corners=*/false);
  if (!maps.is_cpu()) maps = maps.round_().to(at::kByte);
  return maps.permute({0, 2, 3, 1}).contiguous();
}

Image resize(const ImageView& image, Size size) {
  return Image(as_image(resize(as_frames(image), size)));
}

Image blank_image(Size size) {
  Image image(size);
  fill_rows(image.row(0), size);
  return image;
}

Activation float_input(const std::vector<at::Tensor>& frames, Size canvas, at::Device device,
                       at::ScalarType type) {
  const at::Tensor mean = pixel_mean().to(device).view({3});
  const at::Tensor deviation = pixel_deviation().to(device).view({3});
  int64_t count = 0;
  for (const at::Tensor& part : frames) count += part.size(0);
  const at::Tensor all = at::zeros({count, canvas.height, canvas.width * int64_t{3}},
                                   at::TensorOptions(device).dtype(type));
  int64_t first = 0;
  for (const at::Tensor& part : frames) {
    // Whole rows, not three channels, are the inner dimension, so that the arithmetic vectorises.
    const auto [width, height] = frame_size(part);
    const at::Tensor rows = part.flatten(2).to(device);
    all.narrow(0, first, part.size(0))
        .narrow(1, 0, height)
        .narrow(2, 0, rows.size(2))
        .copy_(rows.to(at::kFloat).sub_(mean.repeat({width})).div_(deviation.repeat({width})));
    first += part.size(0);
  }
  return {all.view({-1, canvas.height, canvas.width, 3}).permute({0, 3, 1, 2})};
}

Activation pixel_input(const ImageView& image, Size canvas, int border) {
  const Size size{canvas.width + 2 * border, canvas.height + 2 * border};
  const at::Tensor all =
      at::empty({1, 3, size.height, size.width}, at::kByte, at::MemoryFormat::ChannelsLast);
  auto* pixels = all.mutable_data_ptr<uint8_t>();
  fill_rows(pixels, size);
  for (ptrdiff_t y = 0; y < image.size.height; ++y) {
    std::memcpy(pixels + 3 * ((y + border) * size.width + border), image.row(static_cast<int>(y)),
                size_t{3} * image.size.width);
  }
  return {all};
}

Activation change_input(const std::vector<std::optional<ImageView>>& changes, Size canvas,
                        at::Device device, at::ScalarType type) {
  const auto [width, height] = half_of(canvas);
  const at::Tensor all = at::full({std::ssize(changes), height, width, 3}, kNoChange, at::kByte);
  for (int64_t i = 0; i < std::ssize(changes); ++i) {
    if (!changes[i]) continue;
    const at::Tensor own = as_frames(*changes[i])[0].flatten(1);
    all[i].flatten(1).narrow(0, 0, own.size(0)).narrow(1, 0, own.size(1)).copy_(own);
  }
  const Activation bytes{all.to(device).permute({0, 3, 1, 2}), 1.0 / 32, kNoChange};
  return type == at::kByte ? bytes : Activation{bytes.floats().to(type)};
}

}  // namespace firesight
