#include "watch/station.hpp"

#include "core/wait.hpp"

namespace firesight {
namespace {

constexpr double kSaveSeconds = 30;
constexpr double kLongestBackOff = 60;
constexpr int kEvidenceSide = 1280;

}  // namespace

Station::Station(Camera camera, const Memory& memory, const Shared& shared)
    : camera_(std::move(camera)),
      shared_(shared),
      confirmer_(camera_.confirm, shared.detector.info().threshold, memory.events),
      lookout_(
          shared.detector,
          {.threshold = confirmer_.least_score(), .tile = camera_.tile, .threads = shared.threads}),
      health_(camera_, steady_seconds()),
      status_{.name = camera_.name,
              .since = wall_seconds(),
              .open_events = std::ssize(memory.events),
              .suppressed = confirmer_.suppressed()},
      memory_(memory) {
  if (memory.searched_until) camera_.source->skip_to(*memory.searched_until);
}

void Station::note_fault(CameraState state, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  ++status_.errors;
  health_.on_fault(state, cause);
}

void Station::offer(Frame frame, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  health_.on_frame(steady_seconds());
  if (waiting_) ++status_.dropped;
  waiting_ = std::move(frame);
  if (!std::exchange(busy_, true)) shared_.ready(*this);
  if (!camera_.source->live()) taken_.wait(lock, stop, [&] { return !busy_; });
}

void Station::read(double delay, bool once, const std::stop_token& stop) {
  FrameSource& source = *camera_.source;
  const double interval = camera_.interval_seconds;
  {
    const std::scoped_lock lock(mutex_);
    health_ = Health(camera_, steady_seconds() + delay);
    finished_ = false;
  }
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
      back_off = std::min({2 * back_off, 4 * interval, kLongestBackOff});
    }
  }
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  if (!stop.stop_requested()) health_.on_end();
}

void Station::search() {
  std::unique_lock lock(mutex_);
  const Frame frame = *std::exchange(waiting_, std::nullopt);
  lock.unlock();
  try {
    confirm(frame);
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

void Station::confirm(const Frame& frame) {
  const Sighting sighting = lookout_.look(frame);
  const std::optional<std::string> twin = sighting.sight == Sight::kRepeat
                                              ? std::nullopt
                                              : shared_.views.twin_of(camera_, frame, sighting);
  std::vector<Message> messages;
  for (const EventChange& change : confirmer_.add(sighting, /*aimed=*/!twin)) {
    messages.push_back(
        event_message(camera_.name, change, frame.time, shared_.detector.class_names()));
    if (change.phase != Phase::kEnd) messages.back().jpeg = evidence(frame, {change.event.latest});
    if (change.phase != Phase::kStart) continue;
    for (const std::optional<Frame>& still : {lookout_.reference(), std::optional(frame)}) {
      if (still) messages.back().stills.push_back({still->time, evidence(*still, {})});
    }
  }

  const std::scoped_lock lock(mutex_);
  const double now = steady_seconds();
  health_.on_sighting(sighting, confirmer_, now, twin);
  ++(sighting.sight == Sight::kRepeat ? status_.repeats : status_.searched);
  if (sighting.sight != Sight::kRepeat) status_.last_frame = frame.time;
  status_.moves += sighting.moved ? 1 : 0;
  status_.open_events = std::ssize(confirmer_.open_events());
  status_.suppressed = confirmer_.suppressed();
  memory_.events = confirmer_.open_events();
  // Frames whose boxes are still being weighed are searched again after a restart.
  const bool recorded = !camera_.source->live();
  if (recorded && (!confirmer_.tracking() || !messages.empty()))
    memory_.searched_until = frame.time;
  const bool changing = recorded || !memory_.events.empty();
  if (!messages.empty() || (changing && now - saved_at_ > kSaveSeconds)) write(std::move(messages));
}

std::string Station::evidence(const Frame& frame, const Detections& boxes) const {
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

void Station::write(std::vector<Message> messages) {
  shared_.write({std::move(messages), camera_.name, to_text(camera_.name, memory_)});
  saved_at_ = steady_seconds();
}

void Station::save() {
  const std::scoped_lock lock(mutex_);
  if (memory_.searched_until || !memory_.events.empty()) write({});
}

std::optional<CameraStatus> Station::review() {
  const std::scoped_lock lock(mutex_);
  const double now = steady_seconds();
  const auto [state, cause] = health_.at(now);
  const bool changed = std::exchange(status_.state, state) != state;
  status_.cause = cause;
  if (changed) status_.since = wall_seconds();
  if (is_blind(state)) {
    blind_since_ = blind_since_.value_or(now);
  } else if (state != CameraState::kStarting) {
    blind_since_.reset();
  }
  const bool blind = is_blind(state) && now - *blind_since_ >= shared_.blind_seconds;
  const bool sees =
      !is_blind(state) && state != CameraState::kStarting && state != CameraState::kEnded;
  if (memory_.told_blind ? sees : blind) {
    memory_.told_blind = blind;
    write({health_message(status_, blind)});
  }
  return changed ? std::optional(status_) : std::nullopt;
}

CameraStatus Station::status() const {
  const std::scoped_lock lock(mutex_);
  CameraStatus status = status_;
  // Judged anew, so that it holds even while nobody reviews.
  Health::Verdict verdict = health_.at(steady_seconds());
  if (verdict.state != status.state) status.since = wall_seconds();
  status.state = verdict.state;
  status.cause = std::move(verdict.cause);
  return status;
}

bool Station::finished() const {
  const std::scoped_lock lock(mutex_);
  return finished_ && !busy_;
}

}  // namespace firesight
