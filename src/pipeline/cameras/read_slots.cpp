#include "pipeline/cameras/read_slots.hpp"

#include <sys/resource.h>

#include <cmath>
#include <list>

#include "base/fail.hpp"
#include "base/wait.hpp"

namespace firesight {
namespace {

/// A read takes 3 to 5 descriptors, so both pools together leave a third of the limit or more.
constexpr rlim_t kDescriptorsPerSlot = 16;
constexpr double kPatienceSeconds = 2;
constexpr double kStallSeconds = 0.5;  ///< A read that fails after this long has stalled.

size_t pool_size() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<size_t>(1, limit.rlim_cur / kDescriptorsPerSlot);
}

/// Gives out its slots in the order of asking.
class Pool {
 public:
  class Slot {
   public:
    /// Waits for its turn, unless `read` is stopped. The pool may stop `read` to have it back.
    Slot(Pool& pool, std::stop_source read) : pool_(pool), read_(std::move(read)) {
      std::unique_lock lock(pool.mutex_);
      pool.waiting_.push_back(this);
      const auto first = [&] { return pool.waiting_.front() == this; };
      const auto free = [&] { return pool.reading_.size() < pool_size(); };
      const std::stop_token stop = read_.get_token();
      turn_.wait(lock, stop, first);
      while (!stop.stop_requested() && !free()) {
        pool.end_slow_reads();
        turn_.wait_for(lock, stop, std::chrono::milliseconds(100), free);
      }
      pool.waiting_.remove(this);
      since_ = steady_seconds();
      pool.reading_.push_back(this);
      pool.wake_first();
    }
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() {
      const std::scoped_lock lock(pool_.mutex_);
      pool_.reading_.remove(this);
      pool_.wake_first();
    }

    [[nodiscard]] double seconds() const { return steady_seconds() - since_; }

   private:
    friend Pool;
    Pool& pool_;
    std::stop_source read_;
    std::condition_variable_any turn_;
    double since_ = 0;
  };

  explicit Pool(double patience_seconds) : patience_seconds_(patience_seconds) {}

 private:
  void wake_first() {
    if (!waiting_.empty()) waiting_.front()->turn_.notify_one();
  }

  /// The oldest, and no more than there are cameras that wait.
  void end_slow_reads() {
    size_t wanted = waiting_.size();
    for (Slot* slot : reading_) {
      if (wanted-- == 0 || slot->seconds() < patience_seconds_) return;
      slot->read_.request_stop();
    }
  }

  const double patience_seconds_;
  std::mutex mutex_;
  std::list<Slot*> waiting_, reading_;
};

Pool& pool_for(bool stalled) {
  // Never destroyed, as a watcher may still run while the process exits.
  static Pool& of_stalled = *new Pool(HUGE_VAL);
  static Pool& of_others = *new Pool(kPatienceSeconds);
  return stalled ? of_stalled : of_others;
}

class SlottedSource final : public FrameSource {
 public:
  explicit SlottedSource(std::shared_ptr<FrameSource> source) : source_(std::move(source)) {}

  std::optional<Frame> read(const std::stop_token& stop) override {
    renew();
    const std::stop_callback pass_on(stop, [this] { stop_.request_stop(); });
    const Pool::Slot slot(pool_for(stalled_), stop_);
    stalled_ = false;
    try {
      return source_->read(stop_.get_token());
    } catch (const std::exception&) {
      stalled_ = slot.seconds() >= kStallSeconds;
      if (stop.stop_requested() || !stop_.stop_requested()) throw;
      fail("no answer for {:g} s, while other cameras waited for a file descriptor (ulimit -n)",
           kPatienceSeconds);
    }
  }

  void idle(double seconds, const std::stop_token& stop) override {
    renew();
    const std::stop_callback pass_on(stop, [this] { stop_.request_stop(); });
    source_->idle(seconds, stop_.get_token());
  }

 private:
  /// A stream that stays open keeps its first read's token, so that is not changed without need.
  void renew() {
    if (stop_.stop_requested()) stop_ = std::stop_source();
  }

  std::shared_ptr<FrameSource> source_;
  std::stop_source stop_;
  bool stalled_ = false;
};

}  // namespace

std::shared_ptr<FrameSource> with_read_slots(std::shared_ptr<FrameSource> source) {
  return std::make_shared<SlottedSource>(std::move(source));
}

}  // namespace firesight
