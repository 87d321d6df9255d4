/// From images to a network's input: the one path for training and inference. "Frames" are
/// N x H x W x 3 RGB bytes on any device.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "firesight/base/image.hpp"
#include "nn/kernels/activation.hpp"

namespace firesight {

/// ImageNet's mean colour, rounded. Whatever lies beyond an image has it.
inline constexpr std::array<uint8_t, 3> kFillColour{124, 116, 104};

/// ImageNet's statistics for values from 0 to 1.
inline constexpr std::array kImageNetMean{0.485F, 0.456F, 0.406F};
inline constexpr std::array kImageNetDeviation{0.229F, 0.224F, 0.225F};

/// The same for values from 0 to 255, as 3 x 1 x 1.
at::Tensor pixel_mean();
at::Tensor pixel_deviation();

/// One frame over the image's own memory, which is only read.
at::Tensor as_frames(const ImageView& image);
/// The reverse, for a frame on the CPU whose pixels lie side by side.
ImageView as_image(const at::Tensor& frames, int64_t index = 0);
Size frame_size(const at::Tensor& frames);

/// Bilinear and antialiased, like Pillow's. Frames that have the size are left as they are.
at::Tensor resize(const at::Tensor& frames, Size size);
Image resize(const ImageView& image, Size size);

/// Fills an image with kFillColour.
Image blank_image(Size size);

/// All the frames normalised, each at the top left of a canvas.
Activation float_input(const std::vector<at::Tensor>& frames, Size canvas, at::Device device,
                       at::ScalarType type);

/// The same canvas as raw pixels, with a border of kFillColour in place of the stem's padding.
Activation pixel_input(const ImageView& image, Size canvas, int border);

/// Change images for frames on that canvas, as bytes or floats. A missing one is no change.
Activation change_input(const std::vector<std::optional<ImageView>>& changes, Size canvas,
                        at::Device device, at::ScalarType type);

}  // namespace firesight
