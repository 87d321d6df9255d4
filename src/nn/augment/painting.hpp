/// Painting smoke and its look-alikes onto real frames, for training.
#pragma once

#include <optional>

#include "base/random.hpp"
#include "firesight/base/image.hpp"

namespace firesight {

/// A frame and perhaps an earlier one, which are painted on in place.
struct Canvas {
  Image frame;
  std::optional<Image> reference{};
};

/// A real plume: its frame, its box there, and a frame from before the fire.
struct RealPlume {
  ImageView frame, clear;
  Box box;
};

/// Raises a plume from the ground, and sometimes a younger one in the earlier frame. It has the
/// shape of `real`, or else a rendered one. Gives its box, or nothing if no one could have seen it.
FIRESIGHT_API std::optional<Box> add_plume(Canvas& canvas, Random& random,
                                           const std::optional<RealPlume>& real = {});

/// Fog in the valleys, low cloud or glare, which drifts between the frames.
FIRESIGHT_API void add_weather(Canvas& canvas, Random& random);

/// Cloud shadows and a change of exposure between the frames.
FIRESIGHT_API void change_light(Canvas& canvas, Random& random);

/// A stand-in for the earlier frame of a photograph: what is in `moving` has drifted a little.
FIRESIGHT_API Image drifted(const ImageView& frame, const Box& moving, Random& random);

}  // namespace firesight
