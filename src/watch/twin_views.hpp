/// Tells when cameras that look different ways show one view, as a stuck turret's poses do.
#pragma once

#include <bitset>
#include <map>
#include <mutex>

#include "firesight/watcher.hpp"

namespace firesight {

/// Any thread may use it. The cameras must outlive it.
class TwinViews {
 public:
  /// Takes a searched frame, and gives the name of a camera that should show another view but shows
  /// this one. Two should where their headings differ, or where they did before one of them moved.
  std::optional<std::string> twin_of(const Camera& camera, const Frame& frame,
                                     const Observation& observation);

 private:
  using Hash = std::bitset<256>;

  struct View {
    std::optional<Hash> first, latest;  ///< `latest` is unset while there is nothing to see.
    int age = 0;                        ///< Of `latest`, in frames.
    bool moved = false, twinned = false;
  };

  std::mutex mutex_;
  std::map<const Camera*, View> views_;
};

}  // namespace firesight
