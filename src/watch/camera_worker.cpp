#include "watch/camera_worker.hpp"

#include "base/wait.hpp"
#include "firesight/base/secrets.hpp"

namespace firesight {
namespace {

constexpr double kSaveSeconds = 30, kSaveViewsSeconds = 600;
constexpr double kLongestReadBackOff = 60;
constexpr int kEvidenceSide = 1280;

ViewOptions view_options(const Camera& camera, const Memory& memory) {
  ViewOptions options = camera.view_options();
  options.saved = memory.views;
  return options;
}

}  // namespace

CameraWorker::CameraWorker(Camera camera, const Memory& memory, const Shared& shared)
    : camera_(std::move(camera)),
      shared_(shared),
      confirmer_(camera_.confirm, shared.detector.info().threshold, memory.events),
      analyzer_(
          shared.detector,
          {.threshold = confirmer_.least_score(), .tile = camera_.tile, .threads = shared.threads},
          view_options(camera_, memory)),
      health_(camera_, steady_seconds()),
      status_{.name = camera_.name,
              .since = wall_seconds(),
              .open_events = std::ssize(memory.events),
              .suppressed = confirmer_.suppressed()},
      memory_(memory),
      blind_timer_(shared.blind_seconds, memory.told_blind) {
  if (!memory.position.empty()) {
    camera_.source->resume(memory.position);
  } else if (memory.searched_until) {
    camera_.source->skip_to(*memory.searched_until);
  }
}

void CameraWorker::note_fault(CameraState state, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  ++status_.errors;
  health_.on_fault(state, remove_secrets(cause));
}

void CameraWorker::offer(Frame frame, const std::stop_token& stop) {
  Read read{std::move(frame), camera_.source->position()};
  std::unique_lock lock(mutex_);
  health_.on_frame(steady_seconds());
  if (waiting_) ++status_.dropped;
  waiting_ = std::move(read);
  if (!std::exchange(busy_, true)) shared_.ready(*this);
  if (!camera_.source->live()) taken_.wait(lock, stop, [&] { return !busy_; });
}

void CameraWorker::read(double delay, bool once, const std::stop_token& stop) {
  FrameSource& source = *camera_.source;
  const double interval = camera_.interval_seconds;
  {
    const std::scoped_lock lock(mutex_);
    health_ = Health(camera_, steady_seconds() + delay);
    finished_ = false;
    reviewed_at_ = steady_seconds();
  }
  if (!once) source.follow();
  double due = steady_seconds() + delay;
  // A camera that is down is asked again soon, and then less and less often.
  const double first_back_off = std::min(1.0, interval);
  double back_off = first_back_off;
  while (!stop.stop_requested() && !source.ended()) {
    try {
      if (const double wait = due - steady_seconds(); wait > 0) source.idle(wait, stop);
      if (stop.stop_requested()) break;
      due = source.live() ? std::max(due + interval, steady_seconds() + interval / 2) : 0;
      std::optional<Frame> frame = source.read(stop);
      back_off = first_back_off;
      if (frame) {
        offer(std::move(*frame), stop);
      } else if (!source.live()) {
        if (once) break;
        due = steady_seconds() + interval / 4;
      }
    } catch (const UndecodableError& error) {
      note_fault(CameraState::kUndecodable, error.what());
    } catch (const std::exception& error) {
      if (stop.stop_requested()) break;
      note_fault(CameraState::kOffline, error.what());
      if (once && !source.live()) break;
      due = steady_seconds() + back_off;
      back_off = std::min({2 * back_off, 4 * interval, kLongestReadBackOff});
    }
  }
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  if (!stop.stop_requested()) health_.on_end();
}

void CameraWorker::search() {
  std::unique_lock lock(mutex_);
  const Read read = *std::exchange(waiting_, std::nullopt);
  lock.unlock();
  try {
    confirm(read);
  } catch (const UndecodableError& error) {
    note_fault(CameraState::kUndecodable, error.what());
  } catch (const std::exception& error) {
    note_fault(CameraState::kUnsearched, fmt::format("the detector failed: {}", error.what()));
  }
  lock.lock();
  busy_ = waiting_.has_value();
  if (busy_) shared_.ready(*this);
  taken_.notify_all();
}

Message CameraWorker::message_for(const EventChange& change, const Frame& frame) const {
  Message message = event_message(camera_.name, change, frame.time, shared_.detector.class_names());
  if (change.phase != Phase::kEnd) message.jpeg = evidence(frame, {change.event.latest});
  if (change.phase != Phase::kStart) return message;
  for (const std::optional<Frame>& still : {analyzer_.reference(), std::optional(frame)}) {
    if (still) message.stills.push_back({still->time, evidence(*still, {})});
  }
  return message;
}

void CameraWorker::confirm(const Read& read) {
  const Frame& frame = read.frame;
  const Observation observation = analyzer_.look(frame);
  const bool fresh = observation.visibility != Visibility::kRepeat &&
                     observation.visibility != Visibility::kFrozen;
  const std::optional<std::string> twin =
      fresh ? shared_.views.twin_of(camera_, frame, observation) : std::nullopt;
  std::vector<Message> news;
  std::vector<Message> history;
  for (const EventChange& change : confirmer_.add(observation, /*aimed=*/!twin))
    (change.event.history ? history : news).push_back(message_for(change, frame));

  const std::scoped_lock lock(mutex_);
  const double now = steady_seconds();
  // Frames from a folder or a file come faster than they were taken.
  const double taken = frame.time - std::exchange(last_time_, frame.time).value_or(frame.time);
  if (!camera_.source->live() && !frame.history)
    pass_time(std::max(0.0, std::min(taken, kLongestGap) - reviewed_seconds_), now);
  reviewed_seconds_ = 0;
  health_.on_observation(observation, confirmer_, now, twin);
  ++(fresh ? status_.searched : status_.repeats);
  if (fresh) status_.last_frame = frame.time;
  status_.moves += observation.moved ? 1 : 0;
  status_.views = observation.views;
  const ConfirmOptions& aim = camera_.confirm;
  status_.turned = aim.views.empty() ? !observation.home && (aim.heading || !aim.masks.empty())
                                     : observation.view_name.empty();
  status_.open_events = std::ssize(confirmer_.open_events());
  status_.suppressed = confirmer_.suppressed();

  const bool told = !news.empty() || !history.empty();
  const bool first = memory_.views.empty();
  remember(read, told);
  if (!history.empty()) shared_.write({.messages = std::move(history), .history = true});
  const bool changing = !camera_.source->live() || !memory_.events.empty() || observation.moved;
  if (told || first || now - saved_at_ > (changing ? kSaveSeconds : kSaveViewsSeconds))
    write(std::move(news));
}

void CameraWorker::remember(const Read& read, bool told) {
  memory_.events = confirmer_.open_events();
  memory_.views = analyzer_.save();
  // Frames whose boxes are still being weighed are searched again after a restart.
  if (camera_.source->live() || (confirmer_.tracking() && !told)) return;
  memory_.searched_until = read.frame.time;
  memory_.position = read.position;
}

std::string CameraWorker::evidence(const Frame& frame, const Detections& boxes) const {
  if (!shared_.services.evidence) return {};
  try {
    const auto [image, full_size] = frame.decode([](Size full) {
      const int shrink = std::max(1, std::max(full.width, full.height) / kEvidenceSide);
      return Size{full.width / shrink, full.height / shrink};
    });
    return shared_.services.evidence(image, rescale(boxes, full_size, image.size()));
  } catch (const std::exception&) {
    return {};  // the alert matters more than its picture
  }
}

void CameraWorker::write(std::vector<Message> messages) {
  shared_.write({std::move(messages), camera_.name, to_text(camera_.name, memory_)});
  saved_at_ = steady_seconds();
}

void CameraWorker::save() {
  const std::scoped_lock lock(mutex_);
  if (!memory_.views.empty()) write({});
}

void CameraWorker::pass_time(double seconds, double now) {
  const auto [state, cause] = health_.at(now);
  if (!blind_timer_.pass(seconds, state)) return;
  memory_.told_blind = blind_timer_.told();
  write({health_message({camera_.name, state, cause}, memory_.told_blind)});
}

std::optional<CameraStatus> CameraWorker::review() {
  const std::scoped_lock lock(mutex_);
  const double now = steady_seconds();
  const auto [state, cause] = health_.at(now);
  const bool changed = std::exchange(status_.state, state) != state;
  status_.cause = cause;
  status_.condition = health_.condition(now);
  if (changed) status_.since = wall_seconds();
  const double seconds = reviewed_at_ > 0 ? now - std::exchange(reviewed_at_, now) : 0;
  reviewed_seconds_ += seconds;
  pass_time(seconds, now);
  return changed ? std::optional(status_) : std::nullopt;
}

CameraStatus CameraWorker::status() const {
  const std::scoped_lock lock(mutex_);
  CameraStatus status = status_;
  // Judged anew, so that it holds even while nobody reviews.
  Health::Verdict verdict = health_.at(steady_seconds());
  if (verdict.state != status.state) status.since = wall_seconds();
  status.state = verdict.state;
  status.cause = std::move(verdict.cause);
  status.condition = health_.condition(steady_seconds());
  return status;
}

bool CameraWorker::finished() const {
  const std::scoped_lock lock(mutex_);
  return finished_ && !busy_;
}

}  // namespace firesight
