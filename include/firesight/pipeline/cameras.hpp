/// Real cameras and webhooks for a Watcher, and recordings for replay. Link `firesight::pipeline`.
///
/// A setting that does not fit throws UsageError, and a camera that does not answer throws only
/// when it is read. `record` throws UsageError for a URL or a folder of several sequences, and
/// Error for what it cannot read. Any thread may call these functions.
#pragma once

#include <memory>
#include <string>

#include "firesight/events/replay.hpp"
#include "firesight/watch/watch_config.hpp"

namespace firesight {

/// An http(s) snapshot or stream, an rtsp(s) or rtmp(s) stream, a video file or a folder. Nothing
/// is read yet.
FIRESIGHT_API std::shared_ptr<FrameSource> open_source(const std::string& source,
                                                       const Camera& camera);

/// Posts each message as JSON, several at once. Its queue is known by its name, or else by its
/// address.
FIRESIGHT_API AlertSink webhook(const WebhookConfig& config);

/// Posts one test message with a rendered picture, without storing it. A receiver that declines
/// gets it once more without the picture; if it takes that, the receipt is kTaken with a `cause`.
FIRESIGHT_API Receipt try_webhook(const WebhookConfig& config);

/// With this detector, whatever the file's `model` is. `load_watcher` (firesight/load_watcher.hpp)
/// loads that.
FIRESIGHT_API std::unique_ptr<Watcher> make_watcher(std::shared_ptr<const Detector> detector,
                                                    const WatchConfig& config);

/// Looks at a folder of frames or at a video as the watcher would for `camera`. The frames' names
/// give their times, and FIgLib's also the ignition.
FIRESIGHT_API Recording record(const Detector& detector, const std::filesystem::path& sequence,
                               const Camera& camera = {}, const ProgressCallback& progress = {});

}  // namespace firesight
