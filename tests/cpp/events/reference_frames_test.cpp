#include "events/reference_frames.hpp"

#include <doctest/doctest.h>

#include "adapters/recording_detector.hpp"
#include "firesight/events/frame_analyzer.hpp"
#include "made_frames.hpp"

using namespace firesight;

namespace {

Frame counting_decodes(const Image& image, double time, int& decodes) {
  return {time, [image, &decodes](const auto&) {
            ++decodes;
            return Frame::Pixels{image, image.size()};
          }};
}

}  // namespace

TEST_CASE("a reference is decoded once for all the frames that use it") {
  const made::RecordingDetector detector;
  FrameAnalyzer analyzer(detector, {});
  std::vector<int> decodes(14);
  for (int minute = 0; minute < 14; ++minute) {
    analyzer.look(counting_decodes(made::frame(1, minute), 60.0 * minute, decodes[minute]));
    if (minute == 0) continue;
    const int expected = minute < 10 ? 0 : 4;
    CHECK(analyzer.reference().value().time == 60 * expected);
    CHECK(made::same_pixels(detector.reference.value(), made::frame(1, expected)));
  }
  CHECK(decodes == std::vector{2, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1});
}

TEST_CASE("cameras share one budget for decoded references, and give their part back") {
  const made::RedSquares detector;
  const Image ground = made::ground(1, 0, 4);
  const std::array images{made::with_grain(ground, 0), made::with_grain(ground, 1),
                          made::with_grain(ground, 2)};
  const int64_t room = kDecodedReferenceBytes / (int64_t{3} * 640 * 480);
  for (const int64_t cameras : {room + 3, int64_t{2}}) {
    std::deque<FrameAnalyzer> analyzers;
    for (int64_t i = 0; i < cameras; ++i) analyzers.emplace_back(detector, DetectOptions{});
    std::array<int, 3> decodes{};
    for (int minute = 0; minute < 3; ++minute) {
      for (FrameAnalyzer& analyzer : analyzers)
        analyzer.look(counting_decodes(images[minute], 60.0 * minute, decodes[minute]));
    }
    // As a frame, as a reference, and once more where there was no room.
    CHECK(decodes[0] == 2 * cameras + std::max<int64_t>(cameras - room, 0));
  }
}
