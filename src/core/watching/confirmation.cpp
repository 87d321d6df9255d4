#include "firesight/confirmation.hpp"

#include <cmath>
#include <numbers>

#include "core/fail.hpp"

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

bool lies_at(const Event& event, const Box& box) { return touches(event.extent, box, event.size); }

/// Whether a box is more of the same.
bool takes(const Event& event, const Detection& found) {
  const bool outgrown = found.score >= kOutgrownScore * event.level_score ||
                        share_of(found.box, event.size) >= kOutgrownArea * event.level_area;
  return lies_at(event, found.box) && !(is_settled(event) && outgrown);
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

}  // namespace

void ConfirmOptions::check() const {
  if (threshold) check_range("threshold", *threshold, 0.01, 1);
  check_range("confirm_seconds", confirm_seconds, 0.01, 3600);
  check_range("update_seconds", update_seconds, 0, 1e9);
  check_range("end_seconds", end_seconds, 0.01, 1e9);
  if (heading.has_value() != field_of_view.has_value()) {
    fail<UsageError>("a bearing needs both heading and field_of_view");
  }
  if (heading) check_range("heading", *heading, 0, 360);
  if (field_of_view) check_range("field_of_view", *field_of_view, 0.1, 360);
  for (const auto& [name, box] : masks) {
    if (box.x1 >= 0 && box.y1 >= 0 && box.x2 <= 1 && box.y2 <= 1 && box.area() > 0) continue;
    fail<UsageError>(
        "a mask's box is [left, top, right, bottom] in shares of the frame, from 0 to 1");
  }
}

Confirmer::Confirmer(ConfirmOptions options, float threshold, std::vector<Event> open)
    : options_(std::move(options)),
      threshold_(options_.threshold.value_or(threshold)),
      events_(std::move(open)) {
  options_.check();
  for (const CameraMask& mask : options_.masks) suppressed_.push_back({mask.name});
}

float Confirmer::least_score() const { return kLeastScore * threshold_; }

Detections Confirmer::unmasked(const Sighting& sighting) {
  Detections kept;
  for (const Detection& found : sighting.detections) {
    if (!(found.score >= least_score() && found.box.area() > 0)) continue;
    const Box box = rescale(found.box, sighting.size, {1, 1});
    const auto mask = std::ranges::find_if(options_.masks, [&](const CameraMask& each) {
      return intersection(each.box, box).area() >= kMasked * box.area();
    });
    if (mask == options_.masks.end()) {
      kept.push_back(found);
    } else if (found.score >= threshold_) {
      MaskCount& count = suppressed_[mask - options_.masks.begin()];
      ++count.boxes;
      count.last_time = sighting.time;
    }
  }
  sort_by_score(kept);
  kept.resize(std::min<size_t>(kept.size(), kMaxBoxes));
  return kept;
}

void Confirmer::follow(const Detection& found, const Sighting& sighting, double seconds) {
  const auto event =
      std::ranges::find_if(events_, [&](const Event& open) { return takes(open, found); });
  if (event != events_.end()) {
    note_level(*event, found);
    if (event->last_seen != sighting.time) see(*event, found, sighting.time);
    if (found.score >= threshold_) event->extent = hull(event->extent, found.box);
    return;
  }
  // An event that is being outgrown is still seen, and does not end before it is replaced.
  for (Event& open : events_) {
    if (lies_at(open, found.box)) open.unseen_seconds = 0;
  }
  suspects_ |= found.score >= threshold_;
  auto track = std::ranges::find_if(tracks_, [&](const Track& each) {
    return touches(each.event.latest.box, found.box, sighting.size);
  });
  if (track == tracks_.end()) {
    const Event first{sighting.time, 0, 0, sighting.size, found.box, found};
    track = tracks_.insert(track, {first});
  }
  if (track->seen) return;  // the best box stands for the plume
  track->seen = true;
  ++track->sightings;
  const double rate = (found.score - least_score()) / std::max(threshold_ - least_score(), 1e-6F);
  track->evidence += rate * seconds / options_.confirm_seconds;
  see(track->event, found, sighting.time);
}

bool Confirmer::confirmed(const Track& track) const {
  const Event& event = track.event;
  const bool grown = event.latest.box.area() >= kGrowth * event.origin.area();
  const double needed = grown && has_fixed_base(event) ? kGrownNeeds : 1;
  return track.seen && track.sightings >= 2 && track.evidence >= needed - 1e-6;
}

std::optional<double> Confirmer::bearing_of(const Box& box, Size size) const {
  if (!options_.heading) return {};
  constexpr double kRadians = std::numbers::pi / 180;
  const double half = *options_.field_of_view / 2;
  const double across = (double{box.x1} + box.x2) / size.width - 1;
  const double turn =
      half > 60 ? across * half : std::atan(across * std::tan(half * kRadians)) / kRadians;
  return std::fmod(*options_.heading + turn + 360, 360);
}

std::vector<EventChange> Confirmer::review_events(double now) {
  const auto over = [&](const Event& event) {
    return event.unseen_seconds >= options_.end_seconds;
  };
  std::vector<EventChange> changes;
  for (Event& event : events_) {
    if (over(event)) {
      changes.push_back({Phase::kEnd, event});
    } else if (event.last_seen == now &&
               std::abs(now - event.announced) >= options_.update_seconds) {
      event.announced = now;
      changes.push_back({Phase::kUpdate, event});
    }
  }
  std::erase_if(events_, over);
  return changes;
}

std::vector<EventChange> Confirmer::add(const Sighting& sighting, bool aimed) {
  if (sighting.sight == Sight::kRepeat) return {};
  const double now = sighting.time;
  const double gap = std::max(0.0, now - last_time_.value_or(now));
  last_time_ = now;
  // One frame says little about a long gap before it.
  const double seconds = std::min(gap, options_.confirm_seconds);
  if (sighting.moved) tracks_.clear();
  for (Track& track : tracks_) {
    resize(track.event, sighting.size);

    track.seen = false;
  }
  for (Event& event : events_) {
    resize(event, sighting.size);
    event.extent = towards(event.extent, hull(event.origin, event.latest.box),
                           -std::expm1(-seconds / kExtentSeconds));
    if (sighting.sight != Sight::kDay || gap > kLongestGap) continue;
    event.unseen_seconds += gap;
    if (event.level_score > 0) event.level_seconds += gap;  // 0.3.0 stored no level
  }
  suspects_ = false;
  for (const Detection& found : unmasked(sighting)) follow(found, sighting, seconds);

  std::vector<EventChange> changes = review_events(now);
  for (Track& track : tracks_) {
    if (!track.seen) track.evidence -= kFading * seconds / options_.confirm_seconds;
    const auto has_it = [&](const Event& open) { return takes(open, track.event.latest); };
    if (!confirmed(track) || std::ranges::any_of(events_, has_it)) continue;
    const auto outgrown = [&](const Event& open) { return lies_at(open, track.event.latest.box); };
    for (const Event& open : events_) {
      if (outgrown(open)) changes.push_back({Phase::kEnd, open});
    }
    std::erase_if(events_, outgrown);
    Event& event = events_.emplace_back(track.event);
    event.started = event.announced = now;
    event.number = std::ssize(changes);
    event.extent = hull(event.origin, event.latest.box);
    note_level(event, event.latest);
    if (aimed) event.bearing = bearing_of(event.origin, sighting.size);
    changes.push_back({Phase::kStart, event});
  }
  std::erase_if(tracks_, [&](const Track& track) {
    return confirmed(track) || (!track.seen && track.evidence <= 0);
  });
  return changes;
}

}  // namespace firesight
