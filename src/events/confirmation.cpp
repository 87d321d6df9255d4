#include "firesight/confirmation.hpp"

#include <cmath>
#include <numbers>

#include "base/fail.hpp"
#include "events/frame_clock.hpp"

namespace firesight {
namespace {

constexpr float kLeastScore = 0.8F;   // of the threshold
constexpr double kGrownNeeds = 0.35;  // of the evidence
constexpr double kFading = 0.5;       // of the rate at which a box at the threshold adds to it

constexpr float kGrowth = 1.3F;         // of the area
constexpr float kMasked = 0.6F;         // of a box's area
constexpr double kExtentSeconds = 900;  // over which an event lets go of where it has been

constexpr double kSettledSeconds = 900;  // without a rise, after which an event can be outgrown
constexpr float kRisenScore = 1.15F;
constexpr float kOutgrownScore = 1.5F, kOutgrownArea = 4;

constexpr double kLapseSeconds = 300;  // of a clear view after a break
constexpr double kStaleEvent = 86400, kStaleTrack = 3600;

/// With room for a plume to move, and for a detector to box another part of it.
Box widened(const Box& box, Size size) {
  const float margin = 0.15F * std::sqrt(box.area()) + 0.01F * size.bounds().x2;
  return {box.x1 - margin, box.y1 - margin, box.x2 + margin, box.y2 + margin};
}

bool touches(const Box& known, const Box& box, Size size) {
  return intersection(widened(known, size), box).area() > 0;
}

void resize(Event& event, Size size) {
  for (Box* box : {&event.origin, &event.latest.box, &event.extent})
    *box = rescale(*box, event.size, size);
  event.size = size;
}

void see(Event& event, const Detection& found, double time) {
  event.latest = found;
  event.peak_score = std::max(event.peak_score, found.score);
  event.last_seen = time;
  event.unseen_seconds = 0;
}

float share_of(const Box& box, Size size) { return box.area() / size.bounds().area(); }

/// One that has outgrown its own first box is taken for a fire, whose growth is nothing new.
bool is_settled(const Event& event) {
  return event.level_seconds >= kSettledSeconds &&
         event.level_area < kOutgrownArea * share_of(event.origin, event.size);
}

/// A settled event keeps its level, so that a fire that grows slowly passes it too.
void note_level(Event& event, const Detection& found) {
  const float area = share_of(found.box, event.size);
  const bool risen =
      area >= kGrowth * event.level_area || found.score >= kRisenScore * event.level_score;
  if (is_settled(event) || !risen) return;
  event.level_area = std::max(event.level_area, area);
  event.level_score = std::max(event.level_score, found.score);
  event.level_seconds = 0;
}

bool lies_at(const Event& event, const Observation& observation, const Box& box) {
  return event.view == observation.view && touches(event.extent, box, event.size);
}

/// The foot of its first box is still at the foot of its latest.
bool has_fixed_base(const Event& event) {
  const Box now = widened(event.latest.box, event.size);
  const Box foot{event.origin.x1, event.origin.y2 - 1, event.origin.x2, event.origin.y2};
  return intersection({now.x1, (now.y1 + now.y2) / 2 - 1, now.x2, now.y2}, foot).area() >=
         0.5F * foot.area();
}

Box towards(const Box& from, const Box& to, double share) {
  const auto mix = [&](float a, float b) { return std::lerp(a, b, static_cast<float>(share)); };
  return {mix(from.x1, to.x1), mix(from.y1, to.y1), mix(from.x2, to.x2), mix(from.y2, to.y2)};
}

std::optional<double> bearing_of(const CameraView& view, const Box& box, Size size) {
  if (!view.heading) return {};
  constexpr double kRadians = std::numbers::pi / 180;
  const double half = *view.field_of_view / 2;
  const double across = (double{box.x1} + box.x2) / size.width - 1;
  const double turn =
      half > 60 ? across * half : std::atan(across * std::tan(half * kRadians)) / kRadians;
  return std::fmod(*view.heading + turn + 360, 360);
}

CameraView home_view(const ConfirmOptions& options) {
  return {{}, {}, options.masks, options.heading, options.field_of_view};
}

void check_view(const CameraView& view) {
  if (view.heading.has_value() != view.field_of_view.has_value()) {
    fail<UsageError>("a bearing needs both heading and field_of_view");
  }
  if (view.heading) check_range("heading", *view.heading, 0, 360);
  if (view.field_of_view) check_range("field_of_view", *view.field_of_view, 0.1, 360);
  for (const auto& [name, box] : view.masks) {
    if (box.x1 >= 0 && box.y1 >= 0 && box.x2 <= 1 && box.y2 <= 1 && box.area() > 0) continue;
    fail<UsageError>(
        "a mask's box is [left, top, right, bottom] in shares of the frame, from 0 to 1");
  }
}

}  // namespace

void ConfirmOptions::check() const {
  if (threshold) check_range("threshold", *threshold, 0.01, 1);
  check_range("confirm_seconds", confirm_seconds, 0.01, 3600);
  check_range("update_seconds", update_seconds, 0, 1e9);
  check_range("end_seconds", end_seconds, 0.01, 1e9);
  check_view(home_view(*this));
  if (!views.empty() && (heading || !masks.empty()))
    fail<UsageError>("a camera with views has its heading and masks in each view");
  if (views.size() >= kMaxViews) fail<UsageError>("a camera has {} views at most", kMaxViews - 1);
  for (const CameraView& view : views) {
    if (view.name.empty() || std::ranges::count(views, view.name, &CameraView::name) > 1)
      fail<UsageError>("each view needs a name of its own");
    check_view(view);
  }
}

Confirmer::Confirmer(ConfirmOptions options, float threshold, std::vector<Event> open)
    : options_(std::move(options)),
      threshold_(options_.threshold.value_or(threshold)),
      events_(std::move(open)) {
  options_.check();
  for (const CameraMask& mask : options_.masks) suppressed_.push_back({mask.name});
  for (const CameraView& view : options_.views) {
    for (const CameraMask& mask : view.masks) suppressed_.push_back({view.name + ": " + mask.name});
  }
}

float Confirmer::least_score() const { return kLeastScore * threshold_; }

bool Confirmer::suspects() const { return std::ranges::any_of(streams_, &Stream::suspects); }

bool Confirmer::tracking() const {
  return std::ranges::any_of(streams_, [](const Stream& each) { return !each.tracks.empty(); });
}

/// Tracks go when a caller that tells no views apart says that the camera moved, and when their
/// view does not come round again.
void Confirmer::drop_left_tracks(const Observation& observation) {
  const bool same_view = std::exchange(last_view_, observation.view) == observation.view;
  for (Stream& each : streams_) {
    const bool own = each.view == observation.view && each.size == observation.size;
    const bool left = own ? observation.moved && same_view
                          : std::abs(observation.time - each.time.value_or(0)) > kStaleTrack;
    if (!left) continue;
    each.tracks.clear();
    each.suspects = false;
  }
}

Confirmer::Stream& Confirmer::stream_of(const Observation& observation) {
  auto stream = std::ranges::find_if(streams_, [&](const Stream& each) {
    return each.view == observation.view && each.size == observation.size;
  });
  if (stream == streams_.end()) {
    if (streams_.size() == 2 * kMaxViews) streams_.erase(streams_.begin());
    return streams_.emplace_back(Stream{observation.view, observation.size});
  }
  std::rotate(stream, stream + 1, streams_.end());
  return streams_.back();
}

std::pair<CameraView, size_t> Confirmer::settings_for(const Observation& observation) const {
  size_t masks = 0;
  for (const CameraView& view : options_.views) {
    if (view.name == observation.view_name) return {view, masks};
    masks += view.masks.size();
  }
  return {observation.home ? home_view(options_) : CameraView{}, 0};
}

Detections Confirmer::unmasked(const Observation& observation) {
  const auto [view, first_mask] = settings_for(observation);
  Detections kept;
  for (const Detection& found : observation.detections) {
    if (!(found.score >= least_score() && found.box.area() > 0)) continue;
    const Box box = rescale(found.box, observation.size, {1, 1});
    const auto mask = std::ranges::find_if(view.masks, [&](const CameraMask& each) {
      return intersection(each.box, box).area() >= kMasked * box.area();
    });
    if (mask == view.masks.end()) {
      kept.push_back(found);
    } else if (found.score >= threshold_) {
      MaskCount& count = suppressed_[first_mask + (mask - view.masks.begin())];
      ++count.boxes;
      count.last_time = observation.time;
    }
  }
  sort_by_score(kept);
  kept.resize(std::min<size_t>(kept.size(), kMaxBoxes));
  return kept;
}

double Confirmer::pass_time(Stream& stream, const Observation& observation) {
  const double last_gap = stream.gap;
  const double gap = stream.gap =
      seconds_between(std::exchange(stream.time, observation.time), observation.time, last_gap);
  const double viewed = gap <= kLongestGap ? gap : last_gap > kLongestGap ? kLongestGap : 0;
  // One frame says little about a long gap before it.
  const double seconds = std::min(gap, options_.confirm_seconds);
  for (Event& event : events_) {
    if (event.view != observation.view) continue;
    resize(event, observation.size);
    event.extent = towards(event.extent, hull(event.origin, event.latest.box),
                           -std::expm1(-seconds / kExtentSeconds));
    if (observation.visibility != Visibility::kDay) continue;
    event.unseen_seconds += viewed;
    if (event.level_score > 0) event.level_seconds += viewed;  // 0.3.0 stored no level
  }
  return seconds;
}

/// It would have ended but for a break in viewing, and was not there afterwards.
bool Confirmer::has_lapsed(const Event& event, double now) const {
  return now - event.last_seen > options_.end_seconds && event.unseen_seconds > kLapseSeconds;
}

/// Whether a box is more of the same.
bool Confirmer::takes(const Event& event, const Observation& observation,
                      const Detection& found) const {
  const bool outgrown = found.score >= kOutgrownScore * event.level_score ||
                        share_of(found.box, event.size) >= kOutgrownArea * event.level_area;
  return lies_at(event, observation, found.box) && !(is_settled(event) && outgrown) &&
         !has_lapsed(event, observation.time);
}

void Confirmer::follow(Stream& stream, const Detection& found, const Observation& observation,
                       double seconds) {
  const auto event = std::ranges::find_if(
      events_, [&](const Event& open) { return takes(open, observation, found); });
  if (event != events_.end()) {
    note_level(*event, found);
    if (event->last_seen != observation.time) see(*event, found, observation.time);
    event->unseen_seconds = 0;
    if (found.score >= threshold_) event->extent = hull(event->extent, found.box);
    return;
  }
  // An event that is being outgrown is still seen, and does not end before it is replaced.
  for (Event& open : events_) {
    if (lies_at(open, observation, found.box) && !has_lapsed(open, observation.time))
      open.unseen_seconds = 0;
  }
  stream.suspects |= found.score >= threshold_;
  auto track = std::ranges::find_if(stream.tracks, [&](const Track& each) {
    return touches(each.event.latest.box, found.box, observation.size);
  });
  if (track == stream.tracks.end()) {
    const Event first{observation.time, 0, 0, observation.size, found.box, found};
    track = stream.tracks.insert(track, {first});
  }
  if (track->seen) return;  // the best box stands for the plume
  track->seen = true;
  ++track->observations;
  const double rate = (found.score - least_score()) / std::max(threshold_ - least_score(), 1e-6F);
  track->evidence += rate * seconds / options_.confirm_seconds;
  see(track->event, found, observation.time);
}

bool Confirmer::confirmed(const Track& track) const {
  const Event& event = track.event;
  const bool grown = event.latest.box.area() >= kGrowth * event.origin.area();
  const double needed = grown && has_fixed_base(event) ? kGrownNeeds : 1;
  return track.seen && track.observations >= 2 && track.evidence >= needed - 1e-6;
}

void Confirmer::end_events(const std::function<bool(const Event&)>& over,
                           std::vector<EventChange>& changes) {
  for (const Event& event : events_) {
    if (over(event)) changes.push_back({Phase::kEnd, event});
  }
  std::erase_if(events_, over);
}

void Confirmer::start_event(const Track& track, const Observation& observation, bool aimed,
                            std::vector<EventChange>& changes) {
  const Detection& latest = track.event.latest;
  if (std::ranges::any_of(events_,
                          [&](const Event& open) { return takes(open, observation, latest); }))
    return;
  end_events([&](const Event& open) { return lies_at(open, observation, latest.box); }, changes);
  if (std::exchange(last_start_, observation.time) != observation.time) starts_at_that_time_ = 0;
  for (const Event& open : events_) {  // from before a restart
    if (open.started == observation.time)
      starts_at_that_time_ = std::max(starts_at_that_time_, open.number + 1);
  }
  Event& event = events_.emplace_back(track.event);
  event.started = event.announced = observation.time;
  event.number = starts_at_that_time_++;
  event.view = observation.view;
  event.view_name = observation.view_name;
  event.history = observation.history;
  event.extent = hull(event.origin, latest.box);
  note_level(event, latest);
  if (aimed && observation.recognised)
    event.bearing = bearing_of(settings_for(observation).first, event.origin, observation.size);
  changes.push_back({Phase::kStart, event});
}

std::vector<EventChange> Confirmer::add(const Observation& observation, bool aimed) {
  const double now = observation.time;
  std::vector<EventChange> changes;
  end_events(
      [&](const Event& event) {
        return now - event.last_seen > std::max(kStaleEvent, options_.end_seconds) ||
               (event.history && !observation.history);
      },
      changes);
  drop_left_tracks(observation);
  if (observation.visibility == Visibility::kRepeat) return changes;
  const Detections boxes = unmasked(observation);
  if (observation.visibility == Visibility::kFrozen && boxes.empty()) return changes;

  Stream& stream = stream_of(observation);
  const double seconds = pass_time(stream, observation);
  stream.suspects = false;
  for (Track& track : stream.tracks) track.seen = false;
  for (const Detection& found : boxes) follow(stream, found, observation, seconds);

  end_events([&](const Event& event) { return event.unseen_seconds >= options_.end_seconds; },
             changes);
  for (Event& event : events_) {
    if (event.last_seen != now || std::abs(now - event.announced) < options_.update_seconds ||
        event.announced == now)
      continue;
    event.announced = now;
    changes.push_back({Phase::kUpdate, event});
  }
  for (Track& track : stream.tracks) {
    if (!track.seen) track.evidence -= kFading * seconds / options_.confirm_seconds;
    if (confirmed(track)) start_event(track, observation, aimed, changes);
  }
  std::erase_if(stream.tracks, [&](const Track& track) {
    return confirmed(track) || (!track.seen && track.evidence <= 0);
  });
  return changes;
}

}  // namespace firesight
