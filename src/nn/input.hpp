/// From images to a network's input: the one path for training and inference.
#pragma once

#include <array>
#include <span>

#include "firesight/image.hpp"
#include "nn/activation.hpp"

namespace firesight {

/// ImageNet's mean colour, rounded. Whatever lies beyond an image has it.
inline constexpr std::array<uint8_t, 3> kFillColour{124, 116, 104};

/// ImageNet's statistics for values from 0 to 255, as 3 x 1 x 1.
at::Tensor pixel_mean();
at::Tensor pixel_deviation();

/// Bilinear and antialiased, like Pillow's.
Image resize(const ImageView& image, Size size);

/// Fills an image with kFillColour.
Image blank_image(Size size);

/// The images normalised, at the top left of a canvas whose sides are multiples of 32.
Activation float_input(std::span<const ImageView> images, at::Device device, at::ScalarType type);

/// The same canvas as raw pixels, with a border of kFillColour in place of the stem's padding.
Activation pixel_input(const ImageView& image, int border);

/// The size of that canvas, without a border.
Size canvas_size(std::span<const ImageView> images);

}  // namespace firesight
