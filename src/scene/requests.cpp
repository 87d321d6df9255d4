#include "scene/requests.hpp"

#include <set>

#include "base/ordered_pool.hpp"
#include "base/parallel.hpp"

namespace firesight::scene {
namespace {

constexpr size_t kHopelessPictures = 10;
constexpr std::chrono::milliseconds kTick{100};

struct ReadyBatch {
  int64_t number = 0;
  std::vector<int64_t> jobs;
  Attachment attachment;
};

class Runner {
 public:
  Runner(const LanguageModel& model, const Workload& workload)
      : model_(model),
        workload_(workload),
        progress_(workload.start),
        batches_(ThreadPlan(threads_or_all(0), workload.batches).workers, workload.batches,
                 [this](int64_t number) { return prepare(number); }) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { stop_.request_stop(); }

  void run(const ProgressCallback& progress) {
    const int64_t count = std::min<int64_t>(model_.concurrency, progress_.total - progress_.done);
    for (int64_t i = 0; i < count; ++i)
      workers_.push_back(std::async(std::launch::async, [this] { work_or_stop(); }));
    const auto report = [&] {
      std::unique_lock lock(counting_);
      const Progress now = progress_;
      lock.unlock();
      if (progress) progress(now);
    };
    report();
    for (const std::future<void>& worker : workers_) {
      while (worker.wait_for(kTick) != std::future_status::ready) report();
    }
    if (error_) std::rethrow_exception(error_);
    report();
  }

 private:
  [[nodiscard]] ReadyBatch prepare(int64_t number) const {
    Batch batch = workload_.plan(number);
    ReadyBatch ready{number, std::move(batch.jobs), {}};
    try {
      if (!batch.image.empty()) ready.attachment.image = model_.encode(batch.image);
    } catch (const Error& error) {
      ready.attachment.error = error.what();
    }
    return ready;
  }

  void work_or_stop() {
    try {
      work();
    } catch (...) {
      if (stop_.request_stop()) error_ = std::current_exception();
    }
  }

  void work() {
    const std::stop_token stop = stop_.get_token();
    while (!stop.stop_requested()) {
      std::unique_lock lock(taking_);
      while (next_ == current_.jobs.size()) {
        std::optional<ReadyBatch> batch = batches_.next([&] {
          if (stop.stop_requested()) fail("the run was stopped");
        });
        if (!batch) return;
        current_ = std::move(*batch);
        next_ = 0;
      }
      const int64_t job = current_.jobs[next_++], number = current_.number;
      const Attachment attachment = current_.attachment;
      lock.unlock();
      count(number, workload_.work(job, attachment, stop));
    }
  }

  void count(int64_t batch, const JobEnd& end) {
    const std::scoped_lock lock(counting_);
    ++progress_.done;
    if (end.error.empty()) {
      failing_.clear();
      failures_in_row_ = 0;
      return;
    }
    progress_.detail = fmt::format("{} failed", ++failures_);
    if (end.failed_before) return;
    failing_.insert(batch);
    // Failures come back sooner than replies, so a few in a row prove little.
    if (++failures_in_row_ >= 2 * model_.concurrency && failing_.size() >= kHopelessPictures) {
      fail("stopped after {} failures in a row; the same call resumes. The last: {}",
           failures_in_row_, end.error);
    }
  }

  const LanguageModel& model_;
  const Workload& workload_;
  std::stop_source stop_;
  std::exception_ptr error_;

  std::mutex counting_;
  Progress progress_;
  std::set<int64_t> failing_;
  int failures_ = 0, failures_in_row_ = 0;

  std::mutex taking_;
  OrderedPool<ReadyBatch> batches_;
  ReadyBatch current_;
  size_t next_ = 0;

  std::vector<std::future<void>> workers_;  // last, so that they end first
};

}  // namespace

void run_workload(const LanguageModel& model, const Workload& workload,
                  const ProgressCallback& progress) {
  check_range("concurrency", model.concurrency, 1, kMaxConcurrency);
  Runner(model, workload).run(progress);
}

Reply ask_about(const LanguageModel& model, ChatRequest request, const Attachment& attachment,
                const std::stop_token& stop) {
  if (!attachment.error.empty()) return {.error = attachment.error};
  request.image = attachment.image;
  return model.ask(request, stop);
}

}  // namespace firesight::scene
