/// Watches cameras: one stored and delivered alert for each fire, and the state of each camera.
/// Link `firesight::watch`. `make_watcher` (firesight/pipeline/cameras.hpp) gives it real cameras
/// and webhooks; docs/watch.md describes the states, the messages and the store.
///
/// Making a Watcher throws UsageError for a setting out of range, a repeated name or no camera. So
/// does `run` while another thread is in it. What a camera or a sink throws becomes its status.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "firesight/base/progress.hpp"
#include "firesight/export.hpp"
#include "firesight/watch/camera.hpp"

namespace firesight {

struct Still {
  double time = 0;
  std::string jpeg;
};

struct Message {
  std::string id;    ///< The same on every try, and after a restart.
  std::string kind;  ///< "start", "update", "end", "opinion", "blind", "seeing" or "test".
  std::string camera;
  std::string event;    ///< Its event's id. Empty for "blind" and "seeing".
  std::string summary;  ///< One line for people.
  std::string json;     ///< All of it, as docs/watch.md describes.
  std::string jpeg{};   ///< The evidence, or empty.
  /// With a start: the earlier frame and its own, unmarked, to train on. Sinks do not get them.
  std::vector<Still> stills{};
};

/// One of kind "test", without a camera or an event, for trying a sink.
FIRESIGHT_API Message test_message();

struct Receipt {
  enum class Kind : uint8_t {
    kTaken,
    kLater,    ///< The receiver is down or busy.
    kRefused,  ///< It will not have this message. Any but a start is then tried hourly.
  };
  Kind kind = Kind::kTaken;
  std::string cause{};
  double retry_after_seconds = 0;  ///< A start waits 5 seconds at most.
};

/// Where messages go. Each sink has a queue of its own, in which starts come first. A message may
/// come twice, and comes without its picture when it has failed with it.
struct AlertSink {
  std::string name;
  /// To throw is kLater. It must return soon after a stop request, which also comes when a start
  /// needs its turn.
  std::function<Receipt(const Message&, const std::stop_token&)> send;
  /// What its queue in the store is known by from run to run, surest first. Each is compared with
  /// those in the same place, and an empty one with none. Without any, it is known by its name.
  std::vector<std::string> identities{};
  int parallel = 1;  ///< How many threads may be in `send` at once.
};

struct FIRESIGHT_API WatchOptions {
  std::filesystem::path store = "firesight-store";  ///< A folder, for one watcher at a time.
  /// HOST:PORT of the status page and the metrics, which have no password. Port 0 takes a free one,
  /// and empty turns them off.
  std::string listen = "127.0.0.1:8470";
  /// Delivered messages go when they are older than this, or when the store is larger.
  double keep_days = 30, max_megabytes = 1024;
  double blind_seconds = 300;  ///< A camera that has been blind for so long gets a message.
  /// Names that the status page answers to besides localhost and IP addresses, such as a proxy's.
  /// With none, and `listen` not on loopback, it answers to any.
  std::vector<std::string> allowed_hosts{};

  /// Throws UsageError for a value out of range.
  void check() const;
};

/// What the watcher needs from other components. All may be left empty.
struct WatchServices {
  std::vector<AlertSink> sinks{};
  /// Draws boxes on a frame and gives a JPEG file's bytes.
  std::function<std::string(const ImageView&, const Detections&)> evidence{};
  /// Asked about each new event's picture after its alert is on its way.
  std::function<std::string(std::string_view jpeg, const std::stop_token&)> second_opinion{};
};

struct SinkStatus {
  std::string name;
  int64_t waiting = 0, delivered = 0, failures = 0;
  std::string cause{};  ///< Of the last failure among the messages that wait.
};

struct WatchStatus {
  std::vector<CameraStatus> cameras;
  std::vector<SinkStatus> sinks;
  int64_t store_bytes = 0;
  int64_t unstored = 0;     ///< Messages that are held in memory, as the store cannot take them.
  std::string store_error;  ///< Why.
  /// What was found damaged and set aside, and what became of the queues of sinks that have left,
  /// since the watcher was made. Oldest first.
  std::vector<std::string> store_notices;
  int64_t store_damage = 0;  ///< Files and records that were found damaged or missing.
};

struct WatchCallbacks {
  /// All on the thread that called `run`. Throw from one to stop.
  std::function<void(const Message&)> on_message{};
  std::function<void(const CameraStatus&)> on_state{};
  ProgressCallback progress{};  ///< Ten times a second.
};

class FIRESIGHT_API Watcher {
 public:
  /// Opens the store, takes up its open events, and starts to listen. Throws Error for a store that
  /// is in use or from a newer release, but not for a damaged one: `status` tells of that.
  Watcher(std::shared_ptr<const Detector> detector, std::vector<Camera> cameras,
          const WatchOptions& options = {}, WatchServices services = {});
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Watches until it is stopped, or until every source has ended and each sink has taken or
  /// failed its messages. With `once`, a source that is not live ends when it has no more frames.
  void run(const std::stop_token& stop = {}, const WatchCallbacks& callbacks = {},
           bool once = false);

  /// Any thread may ask.
  [[nodiscard]] WatchStatus status() const;
  /// Of the status page. Empty if there is none.
  [[nodiscard]] std::string url() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Gives a store's messages to `use`, oldest first, also while a watcher is at work on it.
FIRESIGHT_API void read_messages(const std::filesystem::path& store,
                                 const std::function<void(const Message&)>& use);

}  // namespace firesight
