/// From one source's frames to what each shows: its view, whether a fire could be seen in it, and
/// its boxes. A source may show several views in turn, and a fixed camera is the case of one.
#pragma once

#include <functional>
#include <memory>

#include "firesight/base/error.hpp"
#include "firesight/detector.hpp"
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
  bool history = false;  ///< It is from long before the watch began, so what it shows is no news.

  FIRESIGHT_API static Frame of(const Image& image, double time);
};

enum class Visibility : uint8_t {
  kDay,
  kNight,     ///< Dark, dim and grey as in infrared, or lit only by lamps.
  kObscured,  ///< Much of the view has lost its usual detail, or it is dark when it should not be.
  kRepeat,    ///< One of the last 16 live frames again, though it may have been encoded anew.
  kFrozen,    ///< The same but for small parts, such as a clock. Only boxes on those are kept.
};

/// "day", "night", "obscured", "repeat" and "frozen", in the order of Visibility.
FIRESIGHT_API const std::vector<std::string>& visibility_names();

/// The most views that one source is known by. The one seen longest ago makes room.
inline constexpr size_t kMaxViews = 32;

struct Observation {
  double time = 0;
  Size size;
  Visibility visibility = Visibility::kDay;
  bool moved = false;     ///< The camera has turned or zoomed since its last frame.
  Detections detections;  ///< A repeat is not searched; the others are.

  int view = 0;             ///< Which of its source's views it shows.
  std::string view_name{};  ///< Of the ViewPicture that it matches, if any.
  bool home = true;         ///< It is the view that the camera's own heading and masks are for.
  bool recognised = true;   ///< False where it shows too little, so that `view` is only the last.
  bool new_view = false;    ///< It is the first frame of its view.
  int views = 1;            ///< How many views take turns behind the source.
  std::string cause{};      ///< Why it is obscured.
  bool history = false;     ///< As in Frame.
};

/// A frame of one pose of a turning camera, by which that view is known.
struct ViewPicture {
  std::string name;
  Image image;
};

struct ViewOptions {
  std::vector<ViewPicture> pictures{};
  /// Any text that changes with the camera's own heading and masks. They are for the view that the
  /// camera shows first after such a change.
  std::string aim{};
  std::string saved{};  ///< From `FrameAnalyzer::save`, to go on with the views of an earlier run.
};

/// For one source, and one thread at a time.
class FIRESIGHT_API FrameAnalyzer {
 public:
  /// The detector must outlive it. It gets `options`, with a frame of the same view from about
  /// kReferenceSeconds before as the reference, or the oldest that there is. Throws Error for
  /// damaged `views.saved`, and UsageError for pictures that do not tell their views apart.
  FrameAnalyzer(const Detector& detector, DetectOptions options, const ViewOptions& views = {});
  FrameAnalyzer(const FrameAnalyzer&) = delete;
  FrameAnalyzer& operator=(const FrameAnalyzer&) = delete;
  ~FrameAnalyzer();

  /// Throws UndecodableError for a damaged frame, and what the detector throws.
  Observation look(const Frame& frame);
  /// The reference of the last frame that was searched, if it had one.
  [[nodiscard]] const std::optional<Frame>& reference() const;
  /// What it has learnt of its views, as JSON of a few kilobytes a view.
  [[nodiscard]] std::string save() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace firesight
