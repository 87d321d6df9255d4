// A folder that pictures arrive in.
#include <sys/stat.h>

#include <deque>
#include <map>
#include <set>

#include "base/digest.hpp"
#include "base/json.hpp"
#include "base/wait.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/folder.hpp"
#include "firesight/media/image_io.hpp"
#include "pipeline/cameras/file_times.hpp"
#include "pipeline/cameras/frame_sources.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr double kNewsSeconds = 6 * 3600;
constexpr size_t kHistoryFrames = 1000;  // more would keep today's frames waiting
constexpr size_t kRemembered = 1000;
constexpr size_t kKeyDigits = 12;

/// The files that have been searched: the latest by name and content, and the others by when they
/// arrived. Their own times could not tell, as a camera's clock may be wrong.
struct Searched {
  std::deque<std::pair<std::string, double>> latest{};
  double arrived_until = -1;  ///< Of the others.
  /// Those from this time on were still waiting, whenever they had arrived.
  std::optional<double> waiting_from{};

  void add(std::string key, double arrived) {
    latest.emplace_back(std::move(key), arrived);
    if (latest.size() <= kRemembered) return;
    arrived_until = std::max(arrived_until, std::min(latest.front().second, wall_seconds()));
    latest.pop_front();
  }
};

class FolderSource final : public FrameSource {
 public:
  FolderSource(fs::path folder, std::string zone)
      : folder_(std::move(folder)), times_(std::move(zone)) {}

  [[nodiscard]] bool live() const override { return false; }
  void follow() override { follows_ = true; }

  void skip_to(double time) override {
    if (time <= wall_seconds()) skipped_until_.emplace(time, wall_seconds());
  }

  [[nodiscard]] std::string position() const override {
    Json json{{"latest", searched_.latest}, {"arrived_until", searched_.arrived_until}};
    if (!queue_.empty()) json["waiting_from"] = queue_.front().time;
    if (skipped_until_) json["skipped_until"] = *skipped_until_;
    return dump_json(json);
  }

  void resume(const std::string& position) override {
    const Json json = parse_json(position);
    if (!json.contains("latest")) return;  // the camera had another kind of source
    with_json_errors([&] {
      json.at("latest").get_to(searched_.latest);
      if (json.at("arrived_until") <= wall_seconds())
        searched_.arrived_until = json["arrived_until"];
      if (json.contains("waiting_from"))
        searched_.waiting_from = json["waiting_from"].get<double>();
      if (json.contains("skipped_until"))
        skipped_until_ = json["skipped_until"].get<std::pair<double, double>>();
    });
    for (const auto& [key, arrived] : searched_.latest) searched_before_.insert(key);
  }

  std::optional<Frame> read(const std::stop_token& stop) override {
    if (queue_.empty()) list();
    while (!queue_.empty() && !stop.stop_requested()) {
      const Waiting next = std::move(queue_.front());
      queue_.pop_front();
      // An upload may be under way.
      constexpr double kSettleSeconds = 0.5;
      const double age = wall_seconds() - next.file.written;
      if (age >= 0 && age < kSettleSeconds) wait_seconds(kSettleSeconds - age, stop);
      std::string bytes = bytes_of(next.path);
      const std::string name = next.path.lexically_relative(folder_);
      std::string key = digest(name + '/' + digest(bytes)).substr(0, kKeyDigits);
      if (searched_before_.erase(key) == 0) {
        searched_.add(std::move(key), next.file.arrived);
        Frame frame = encoded_frame(std::move(bytes), next.time, next.path.filename());
        frame.history = next.history;
        return frame;
      }
      if (queue_.empty()) list();
    }
    return {};
  }

 private:
  struct FileTimes {
    double written, arrived;
  };
  struct Waiting {
    double time;
    fs::path path;
    FileTimes file;
    bool history = false;
  };

  static std::string bytes_of(const fs::path& path) {
    try {
      return read_file(path, kMaxImageBytes);
    } catch (const Error& error) {
      fail<UndecodableError>("{}", error.what());
    }
  }

  /// A copy can keep the time at which a file was written, but not that of its last change.
  static std::optional<FileTimes> times_of(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {};
    const auto seconds = [](const timespec& time) {
      return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    };
    return FileTimes{seconds(status.st_mtim), seconds(status.st_ctim)};
  }

  /// A file that is written again is new: some cameras keep one name.
  void list() {
    std::map<fs::path, double> present;
    for (fs::path& path : pictures_in(folder_)) {
      const std::optional<FileTimes> file = times_of(path);
      if (!file) continue;
      present[path] = file->written;
      const auto known = known_.find(path);
      if (known != known_.end() && known->second == file->written) continue;
      const double time = times_.of(path, file->written);
      if (!listed_ && was_searched(time, *file)) continue;
      queue_.push_back({time, std::move(path), *file});
    }
    known_ = std::move(present);
    listed_ = true;
    std::ranges::stable_sort(queue_, {}, &Waiting::time);
    for (Waiting& each : queue_) each.time = times_.in_sequence(each.time, each.file.written);
    if (follows_) mark_history();
  }

  [[nodiscard]] bool was_searched(double time, const FileTimes& file) const {
    if (skipped_until_ && time <= skipped_until_->first && file.arrived <= skipped_until_->second)
      return true;
    return file.arrived <= searched_.arrived_until &&
           time < searched_.waiting_from.value_or(HUGE_VAL);
  }

  /// A picture is history only if both its name and its file say so. What arrives during the watch
  /// is as old as it is behind the newest that came with it, as the camera's clock may be wrong.
  void mark_history() {
    const auto taken = [](const Waiting& each) { return std::max(each.time, each.file.written); };
    double newest = -HUGE_VAL;
    for (const Waiting& each : queue_) newest = std::max(newest, taken(each));
    const double now = wall_seconds();
    for (Waiting& each : queue_) {
      const double present = each.file.arrived < opened_ ? now : std::min(newest, now);
      each.history = present - taken(each) > kNewsSeconds;
    }
    const auto news = std::ranges::stable_partition(queue_, &Waiting::history).begin();
    if (news - queue_.begin() > std::ptrdiff_t{kHistoryFrames})
      queue_.erase(queue_.begin(), news - kHistoryFrames);
  }

  fs::path folder_;
  FrameTimes times_;
  double opened_ = wall_seconds() - 0.02;  // files are stamped by a coarser clock
  bool follows_ = false, listed_ = false;
  Searched searched_;
  std::set<std::string> searched_before_;  ///< By an earlier run.
  /// The time from `skip_to`, and when that was called.
  std::optional<std::pair<double, double>> skipped_until_;
  std::map<fs::path, double> known_;
  std::deque<Waiting> queue_;
};

}  // namespace

std::vector<fs::path> pictures_in(const fs::path& folder) {
  FolderListing listing = walk_folder(folder);
  // One subfolder that cannot be read must not blind the camera.
  if (listing.files.empty() && !listing.unreadable.empty())
    fail("{}", listing.unreadable.front().error);
  std::erase_if(listing.files, [](const fs::path& path) { return !has_picture_name(path); });
  return std::move(listing.files);
}

std::shared_ptr<FrameSource> folder_source(const fs::path& path, const Camera& camera) {
  return std::make_shared<FolderSource>(path, camera.timezone);
}

}  // namespace firesight
