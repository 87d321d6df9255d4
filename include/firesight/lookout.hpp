/// From one camera's frames to what each shows, with the earlier frame that a detector wants.
#pragma once

#include <functional>
#include <memory>

#include "firesight/detector.hpp"
#include "firesight/error.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// A camera answered, but not with a picture.
class FIRESIGHT_API UndecodableError : public Error {
 public:
  using Error::Error;
};

/// A picture that is decoded when it is needed, so that waiting and earlier frames stay small.
struct Frame {
  struct Pixels {
    Image image;
    Size full_size;  ///< `image` may be smaller.
  };
  /// Its argument maps the picture's size to the least that will do. Throws Error for a damaged
  /// one.
  using Decoder = std::function<Pixels(const std::function<Size(Size)>&)>;

  double time = 0;  ///< Seconds since 1970.
  Decoder decode;

  FIRESIGHT_API static Frame of(const Image& image, double time);
};

enum class Sight : uint8_t {
  kDay,
  kNight,     ///< Dark, or dim and grey as in infrared.
  kObscured,  ///< Without any detail: a covered lens, thick fog or a blank signal.
  kRepeat,    ///< One of the last 16 frames again, but for its top and bottom, where clocks are.
};

struct Sighting {
  double time = 0;
  Size size;
  Sight sight = Sight::kDay;
  bool moved = false;     ///< The camera has turned or zoomed since its last frame.
  Detections detections;  ///< A repeat is not searched; the others are.
};

/// For one camera, and one thread at a time.
class FIRESIGHT_API Lookout {
 public:
  /// The detector must outlive it. It gets `options`, with a frame from about kReferenceSeconds
  /// before as the reference, or the oldest since the camera last moved.
  Lookout(const Detector& detector, DetectOptions options);
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;
  ~Lookout();

  /// Throws UndecodableError for a damaged frame, and what the detector throws.
  Sighting look(const Frame& frame);
  /// The reference of the last frame that was searched, if it had one.
  [[nodiscard]] const std::optional<Frame>& reference() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace firesight
