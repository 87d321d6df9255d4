/// Frames of one camera in order of time, as their file names tell it.
///
/// Threads may share all of this, as nothing changes once it is made.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "firesight/data/dataset.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// How old an earlier frame is at best: a plume has grown since, and the light is much the same.
inline constexpr double kReferenceSeconds = 480;

struct FrameName {
  std::string camera;  ///< All that comes before the time, with the folder.
  double time = 0;     ///< Seconds since 1970. A date without a zone is taken as UTC.
  std::optional<double> seconds_from_ignition{};
  bool zoneless = false;  ///< It is a date without a zone, so it may be local time.
  /// Where ten digits can be read in two ways, the other, which is a date without a zone.
  std::optional<double> other_time{};
};

/// Reads names that end as FIgLib's do (1465065600_+00060.jpg), in seconds or milliseconds since
/// 1970 (1465065600.jpg), or in a date and time (2016-06-04T20-40-00.jpg, 20160604_204000.jpg,
/// 201606042040.jpg). Ten digits from 2000000000 on are a date, as in 2608141305.jpg.
FIRESIGHT_API std::optional<FrameName> parse_frame_name(const std::string& file_name);

/// The moment at which clocks in a zone, such as "Europe/Madrid", show what UTC's show at `time`.
/// In the hour that comes twice it is the one nearer to `near`. Throws UsageError for an unknown
/// zone. Any thread may call it.
FIRESIGHT_API double from_local_time(double time, const std::string& zone, double near);

/// A labelled image with the set that it is in.
struct ImageInSet {
  const Dataset* data = nullptr;
  const LabelledImage* image = nullptr;
};

/// Finds a labelled image's earlier frames among some sets, which must outlive it.
class FIRESIGHT_API EarlierFrames {
 public:
  struct Frame : ImageInSet {
    double time = 0;
  };

  explicit EarlierFrames(const std::vector<Dataset>& sets);

  /// Those of its camera and size from the 90 minutes before it, oldest first.
  [[nodiscard]] std::span<const Frame> before(const LabelledImage& image) const;
  /// The one whose age is nearest to kReferenceSeconds.
  [[nodiscard]] std::optional<ImageInSet> reference_for(const LabelledImage& image) const;

 private:
  std::map<std::string, std::vector<Frame>> cameras_;
};

}  // namespace firesight
