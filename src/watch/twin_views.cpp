#include "watch/twin_views.hpp"

#include <cmath>

#include "firesight/base/perceptual_hash.hpp"

namespace firesight {
namespace {

constexpr int kFramesPerLook = 4;  // a look takes one more decoding
constexpr size_t kOtherView = 2 * PerceptualHash::kSameView;

std::optional<std::bitset<256>> hash_of(const Frame& frame, Visibility visibility) {
  if (visibility != Visibility::kDay) return {};
  return PerceptualHash(frame.decode([](Size) { return Size{64, 64}; }).image).hash();
}

/// Nothing where a heading is unknown.
std::optional<bool> aimed_apart(const ConfirmOptions& a, const ConfirmOptions& b) {
  if (!a.heading || !b.heading) return {};
  return std::abs(std::remainder(*a.heading - *b.heading, 360)) > *a.field_of_view / 4;
}

}  // namespace

std::optional<std::string> TwinViews::twin_of(const Camera& camera, const Frame& frame,
                                              const Observation& observation) {
  std::unique_lock lock(mutex_);
  View& own = views_[&camera];
  own.moved |= observation.moved;
  if (++own.age >= kFramesPerLook || !own.latest || own.twinned || observation.moved) {
    lock.unlock();
    const std::optional<Hash> hash = hash_of(frame, observation.visibility);
    lock.lock();
    own.latest = hash;
    own.age = 0;
    if (!own.first) own.first = hash;
  }
  // Drifting cloud must not end it.
  const size_t reach = own.twinned ? kOtherView : PerceptualHash::kSameView;
  const auto twin = std::ranges::find_if(views_, [&](const auto& entry) {
    const auto& [other, view] = entry;
    if (!own.latest || !view.latest || (*own.latest ^ *view.latest).count() > reach) return false;
    return aimed_apart(camera.confirm, other->confirm)
        .value_or((own.moved || view.moved) && (*own.first ^ *view.first).count() > kOtherView);
  });
  own.twinned = twin != views_.end();
  return own.twinned ? std::optional(twin->first->name) : std::nullopt;
}

}  // namespace firesight
