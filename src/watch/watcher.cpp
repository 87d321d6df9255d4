#include "firesight/watcher.hpp"

#include "base/ordered_pool.hpp"
#include "base/wait.hpp"
#include "watch/camera_worker.hpp"
#include "watch/courier.hpp"
#include "watch/status_server.hpp"

namespace firesight {
namespace {

constexpr double kTickSeconds = 0.1;
constexpr double kTidySeconds = 5;

template <class Named>
void check_names(const std::vector<Named>& all, const char* what) {
  std::set<std::string> names;
  for (const Named& each : all) {
    if (!names.insert(each.name).second)
      fail<UsageError>("two {} are called \"{}\"", what, each.name);
  }
}

}  // namespace

void WatchOptions::check() const {
  if (!listen.empty()) static_cast<void>(Address(listen));
  for (const std::string& host : allowed_hosts) {
    if (host.empty() || host.find_first_of(":/*@ ") != std::string::npos)
      fail<UsageError>("allowed_hosts takes names alone, as in \"fire.example.org\"");
  }
  check_range("keep_days", keep_days, 0, 36500);
  check_range("max_megabytes", max_megabytes, 1, 1e9);
  check_range("blind_seconds", blind_seconds, 0, 1e9);
}

class Watcher::State {
 public:
  State(std::shared_ptr<const Detector> detector, std::vector<Camera> cameras,
        const WatchOptions& options, WatchServices services)
      : detector_(std::move(detector)),
        services_(std::move(services)),
        plan_(detector_->info().threads, std::ssize(cameras)),
        store_(options, services_.sinks),
        shared_{*detector_,
                services_,
                views_,
                options.blind_seconds,
                plan_.threads_each,
                [this](CameraWorker& worker) { queue(worker); },
                [this](Entry entry) { write(std::move(entry)); }} {
    const std::map<std::string, std::string> memories = store_.memories();
    for (Camera& camera : cameras) {
      const auto known = memories.find(camera.name);
      if (known == memories.end()) {
        workers_.emplace_back(std::move(camera), Memory{}, shared_);
      } else {
        resume(camera, known->second);
      }
    }
    for (const AlertSink& sink : services_.sinks)
      couriers_.emplace_back(sink, store_, couriers_.size());
    if (!options.listen.empty())
      server_.emplace(Address(options.listen), options.allowed_hosts, store_,
                      [this] { return status(); });
  }

  void run(const std::stop_token& stop, const WatchCallbacks& callbacks, bool once) {
    const std::unique_lock running(running_, std::try_to_lock);
    if (!running) fail<UsageError>("this watcher is already running");
    const Threads threads(*this, once);
    double tidied = steady_seconds();
    for (bool last = false; !last;) {
      last = !wait_seconds(kTickSeconds, stop) || finished();
      report(callbacks);
      if (steady_seconds() - tidied < kTidySeconds) continue;
      store_.tidy();
      tidied = steady_seconds();
    }
  }

  [[nodiscard]] WatchStatus status() const {
    WatchStatus status;
    for (const CameraWorker& worker : workers_) status.cameras.push_back(worker.status());
    for (const Courier& courier : couriers_) status.sinks.push_back(courier.status());
    store_.report(status);
    return status;
  }

  [[nodiscard]] std::string url() const { return server_ ? server_->url() : ""; }

 private:
  /// The threads of one run. When it ends, however that is, they stop and the cameras are saved.
  class Threads {
   public:
    Threads(State& state, bool once) : state_(state) {
      for (Courier& courier : state.couriers_) start([&](const auto& stop) { courier.run(stop); });
      for (int i = 0; i < state.plan_.workers; ++i)
        start([&](const auto& stop) { state.search(stop); });
      if (state.services_.second_opinion) {
        start([&](const auto& stop) {
          gather_opinions(state.services_, state.store_, state.notifier_, state.shared_.write,
                          stop);
        });
      }
      // Many cameras start one after another, and so stay spread over their interval.
      const auto count = static_cast<double>(state.workers_.size());
      double index = 0;
      for (CameraWorker& worker : state.workers_) {
        const double delay = index++ * std::min(0.12, worker.camera().interval_seconds / count);
        start([&worker, delay, once](const auto& stop) { worker.read(delay, once, stop); });
      }
    }
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;
    ~Threads() {
      for (std::jthread& thread : threads_) thread.request_stop();
      threads_.clear();
      for (CameraWorker& worker : state_.workers_) worker.save();
      state_.store_.save();
    }

   private:
    void start(std::function<void(std::stop_token)> work) {
      threads_.emplace_back(std::move(work));
    }

    State& state_;
    std::vector<std::jthread> threads_;
  };

  void resume(const Camera& camera, const std::string& memory) {
    try {
      workers_.emplace_back(camera, to_memory(memory), shared_);
    } catch (const std::exception& error) {
      // If this throws too, the camera's settings are at fault and not its memory.
      workers_.emplace_back(camera, Memory{}, shared_);
      store_.set_memory_aside(camera.name, error.what());
    }
  }

  void queue(CameraWorker& worker) {
    const std::scoped_lock lock(mutex_);
    ready_.push_back(&worker);
    queued_.notify_one();
  }

  void search(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex_);
      if (!queued_.wait(lock, stop, [&] { return !ready_.empty(); })) return;
      CameraWorker& worker = *ready_.front();
      ready_.pop_front();
      lock.unlock();
      worker.search();
    }
  }

  void write(Entry entry) {
    const std::vector<Message> messages = entry.messages;
    store_.write(std::move(entry));
    if (messages.empty()) return;
    for (Courier& courier : couriers_) courier.wake();
    notifier_.ring();
    const std::scoped_lock lock(mutex_);
    news_.insert(news_.end(), messages.begin(), messages.end());
  }

  void report(const WatchCallbacks& callbacks) {
    for (CameraWorker& worker : workers_) {
      const std::optional<CameraStatus> changed = worker.review();
      if (changed && callbacks.on_state) callbacks.on_state(*changed);
    }
    std::unique_lock lock(mutex_);
    const std::vector<Message> news = std::exchange(news_, {});
    lock.unlock();
    for (const Message& message : news) {
      if (callbacks.on_message) callbacks.on_message(message);
    }
    if (callbacks.progress) callbacks.progress({"watch", 0, 0, {}});
  }

  [[nodiscard]] bool finished() const {
    return std::ranges::all_of(workers_, &CameraWorker::finished) &&
           !(services_.second_opinion && store_.without_opinion()) &&
           std::ranges::all_of(couriers_, &Courier::settled);
  }

  std::shared_ptr<const Detector> detector_;
  WatchServices services_;
  ThreadPlan plan_;
  Store store_;
  Notifier notifier_;
  TwinViews views_;
  CameraWorker::Shared shared_;
  std::deque<CameraWorker> workers_;
  std::deque<Courier> couriers_;

  std::mutex running_, mutex_;
  std::condition_variable_any queued_;
  std::deque<CameraWorker*> ready_;  ///< Each at most once, so that no camera starves another.
  std::vector<Message> news_;
  std::optional<StatusServer> server_;  // last, so that it stops first
};

Watcher::Watcher(std::shared_ptr<const Detector> detector, std::vector<Camera> cameras,
                 const WatchOptions& options, WatchServices services) {
  options.check();
  check_names(cameras, "cameras");
  check_names(services.sinks, "sinks");
  for (const AlertSink& sink : services.sinks) check_range("parallel", sink.parallel, 1, 1000);
  if (!detector || cameras.empty()) fail<UsageError>("a watcher needs a detector and a camera");
  for (const Camera& camera : cameras) {
    camera.check();
    if (!camera.source) fail<UsageError>("the camera \"{}\" has no source", camera.name);
  }
  state_ = std::make_unique<State>(std::move(detector), std::move(cameras), options,
                                   std::move(services));
}

Watcher::~Watcher() = default;

void Watcher::run(const std::stop_token& stop, const WatchCallbacks& callbacks, bool once) {
  state_->run(stop, callbacks, once);
}

WatchStatus Watcher::status() const { return state_->status(); }

std::string Watcher::url() const { return state_->url(); }

}  // namespace firesight
