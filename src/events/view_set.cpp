#include "events/view_set.hpp"

#include "base/digest.hpp"

namespace firesight {
namespace {

using Eigen::Index;

// Correlations of signatures. Those of different cameras stay under 0.2.
constexpr float kSameView = 0.3F, kSameFixedView = 0.24F, kSameLight = 0.6F;
constexpr size_t kAppearances = 3;  // by day, and as many at night
constexpr Index kReach = 3;         // blocks by which a view may shake
constexpr int kMeanFrames = 8;
constexpr int kFramesInUse = 2 * kMaxViews;  // within which a view on patrol comes round again
constexpr int kSteadyFrames = 10;            // of one view, after which a camera counts as fixed
constexpr double kHomeSeconds = 1800;
constexpr size_t kSizes = 3;

constexpr float kBlankShare = 0.12F;  // of cells with detail
constexpr float kTellingDetail = 0.35F;
constexpr float kLostDetail = 0.4F;  // of a cell's usual
constexpr float kLostShare = 0.4F;   // of the cells that usually have detail
constexpr double kForgetSeconds = 6 * 3600;
constexpr double kLongestNight = 20 * 3600;
constexpr double kShortestDusk = 300;

/// The parts of two fields that lie on each other, where `known` is shifted by (dx, dy).
template <class Known>
auto overlap(const FloatImage& now, Known& known, Index dx, Index dy) {
  const Index rows = now.rows() - std::abs(dy);
  const Index columns = now.cols() - std::abs(dx);
  return std::pair(now.block(std::max<Index>(-dy, 0), std::max<Index>(-dx, 0), rows, columns),
                   known.block(std::max<Index>(dy, 0), std::max<Index>(dx, 0), rows, columns));
}

/// One digit for each value from -1 to 1, which is all that a correlation needs.
std::string to_digits(const FloatImage& signature) {
  std::string digits;
  for (Index i = 0; i < signature.size(); ++i)
    digits += static_cast<char>('m' + std::lround(std::clamp(signature(i), -1.F, 1.F) * 12));
  return digits;
}

FloatImage from_digits(const std::string& digits) {
  const auto [width, height] = FrameSummary::kBlocks;
  FloatImage signature(height - height / 12 * 2, width);
  if (std::ssize(digits) != signature.size()) fail("a stored view has the wrong size");
  for (Index i = 0; i < signature.size(); ++i)
    signature(i) = static_cast<float>(digits[i] - 'm') / 12;
  return signature;
}

}  // namespace

ViewSet::ViewSet(const std::vector<ViewPicture>& pictures, std::string aim, std::string_view saved)
    : aim_(std::move(aim)) {
  views_.reserve(kMaxViews);  // so that pointers to views stay valid
  if (!saved.empty()) with_json_errors([&] { restore(parse_json(saved)); });
  for (const ViewPicture& picture : pictures) add_picture(picture);
}

void ViewSet::add_picture(const ViewPicture& picture) {
  picture.image.view().check();
  const FrameSummary frame(picture.image, picture.image.size());
  if (detailed_share(frame.detail) < kBlankShare)
    fail<UsageError>("the picture of the view \"{}\" shows too little to know it by", picture.name);
  Match found = match(frame);
  if (found.view == nullptr) found = {&add_view()};
  if (!found.view->name.empty()) {
    fail<UsageError>(R"(the pictures of "{}" and "{}" show the same view)", found.view->name,
                     picture.name);
  }
  found.view->name = picture.name;
  const std::string identity = digest(to_digits(frame.signature));
  if (std::exchange(found.view->picture, identity) == identity) return;
  found.view->doubtful = false;
  // A new picture says what the view shows when all is well, whatever it showed before.
  if (frame.light == Light::kDay) found.view->usual.clear();
  learn(found, frame, 0);
}

ViewSet::Match ViewSet::match(const FrameSummary& frame) {
  const FloatImage& now = frame.signature;
  // Where the frame shows nothing, it cannot disagree: fog may leave only what is near the lens.
  const FloatImage shown = (box_mean(now.abs(), 2) > 0.08F).cast<float>();
  const float power = now.square().mean();
  const bool fixed = stay_ >= kSteadyFrames && views_in_use() <= 1;
  std::vector<Match> matches;
  for (View& view : views_) {
    Match best{&view};
    for (size_t index = 0; index < view.appearances.size(); ++index) {
      const FloatImage& known = view.appearances[index].signature;
      const float known_power =
          std::max((known.square() * shown).mean(), 0.4F * known.square().mean());
      const float scale = 1 / std::sqrt(power * known_power + 1e-9F);
      for (Index dy = -kReach; dy <= kReach; ++dy) {
        for (Index dx = -kReach; dx <= kReach; ++dx) {
          const auto [a, b] = overlap(now, known, dx, dy);
          const float score = (a * b).sum() / static_cast<float>(now.size()) * scale;
          if (score > best.score) best = {&view, score, index, dx, dy};
        }
      }
    }
    if (best.score >= (fixed && view.id == current_ ? kSameFixedView : kSameView))
      matches.push_back(best);
  }
  if (matches.empty()) return {};
  // Odd light may have made a second view of an older one, which must not take its place.
  const float best = std::ranges::max(matches, {}, &Match::score).score;
  return *std::ranges::find_if(matches, [&](const Match& m) { return m.score >= 0.7F * best; });
}

ViewSet::View* ViewSet::find(std::optional<int> id) {
  const auto view = std::ranges::find(views_, id.value_or(-1), &View::id);
  return view == views_.end() ? nullptr : &*view;
}

ViewSet::View& ViewSet::add_view() {
  if (views_.size() == kMaxViews) {
    views_.erase(std::ranges::min_element(views_, {}, [&](const View& view) {
      return std::pair(!view.name.empty() || view.id == home_, view.last_frame);
    }));
  }
  return views_.emplace_back(View{next_id_++});
}

ViewSet::View* ViewSet::unmatched(const FrameSummary& frame, bool blank, double seconds) {
  View* last = find(current_);
  if (blank) return nullptr;
  const bool day = frame.light == Light::kDay;
  // A view looks quite different across dusk or dawn, and as lamps go on and off.
  if (last != nullptr && views_in_use() <= 1 && (stay_ > 1 || seconds > kShortestDusk)) {
    const auto alike = std::ranges::count(last->appearances, day, &Appearance::day);
    if (alike == 0 || (!day && alike == 1 && last->appearances.back().frames < kMeanFrames))
      return last;
    if (!day) return nullptr;
  }
  const bool poorer =
      last != nullptr && day &&
      (last->doubtful || (!last->usual.empty() && 2 * detailed_share(frame.detail) <
                                                      detailed_share(last->usual[0].detail)));
  const bool as_rich = last != nullptr && last->doubtful && detailed_share(frame.detail) > 0.45F;
  View& view = add_view();
  view.doubtful = poorer && !as_rich;
  return &view;
}

void ViewSet::visit(View& view, double clock) {
  if (current_ != view.id) {
    // A pose of a patrol comes round again within the hour.
    if (view.visits > 0 && clock - view.last_clock < 3600) view.doubtful = false;
    ++view.visits;
    stay_ = 0;
    // On a patrol, the first view that happened to be seen need not be the one that was meant.
    const bool patrols = view.visits > 1 && (view.id != home_ || home_seconds_ == 0);
    if (patrols && home_seconds_ < kHomeSeconds) home_.reset();
  } else if (view.id == home_ && view.visits == 1) {
    home_seconds_ += std::max(0.0, clock - view.last_clock);
  }
  if (std::exchange(seeks_home_, false)) {
    home_ = view.id;
    for (View& each : views_) each.visits = each.id == view.id ? 1 : 0;
  }
  current_ = view.id;
  ++stay_;
  view.last_frame = frames_;
  view.last_clock = clock;
}

std::string ViewSet::lost_detail(const View& view, const FrameSummary& frame) {
  if (view.doubtful) return "it shows an unknown view with far less detail than before";
  const auto usual = std::ranges::find(view.usual, frame.size, &UsualDetail::size);
  if (usual == view.usual.end()) return {};
  const auto telling = usual->detail > kTellingDetail;
  const auto lost = (telling && frame.detail < kLostDetail * usual->detail).count();
  const float share = static_cast<float>(lost) / std::max(static_cast<float>(telling.count()), 1.F);
  if (share < kLostShare) return {};
  return fmt::format("{:.0f}% of the view has lost its usual detail", 100 * share);
}

std::string ViewSet::darkness(const FrameSummary& frame, const Match& match, bool blank,
                              double seconds) {
  constexpr double kUnwatched = 6 * 3600;  // a day may have passed in so long a gap
  const bool dark = frame.light == Light::kDark;
  dark_seconds_ = dark && seconds < kUnwatched ? dark_seconds_ + seconds : 0;
  const bool day = frame.light == Light::kDay;
  const float brightness = frame.blocks.mean();
  const bool sudden =
      was_day_ && brightness_ > 90 && brightness < 0.85F * brightness_ && seconds <= kShortestDusk;
  // What a cover leaves free still looks as it does by day.
  const bool in_part = (frame.blocks > 90).cast<float>().mean() > 0.1F && match.score > kSameView &&
                       match.view->appearances[match.appearance].day &&
                       !lost_detail(*match.view, frame).empty();
  covered_ = !day && (covered_ || sudden) && (blank || in_part);
  was_day_ = day;
  brightness_ = brightness;
  if (covered_) return "it went dark and lost its detail without a dusk";
  return dark_seconds_ > kLongestNight ? "it has been dark for longer than a night" : "";
}

void ViewSet::learn(const Match& match, const FrameSummary& frame, double seconds) {
  // At the end of the reach, the view may have gone further.
  if (std::max(std::abs(match.dx), std::abs(match.dy)) == kReach) return;
  View& view = *match.view;
  const bool day = frame.light == Light::kDay;
  std::vector<Appearance>& all = view.appearances;
  if (match.score >= kSameLight && all[match.appearance].day == day) {
    const auto seen = all.begin() + static_cast<ptrdiff_t>(match.appearance);
    std::rotate(seen, seen + 1, all.end());
  } else {
    if (std::cmp_equal(std::ranges::count(all, day, &Appearance::day), kAppearances)) {
      // Odd light comes and goes, and must not push out the usual.
      all.erase(std::ranges::min_element(all, {}, [&](const Appearance& each) {
        return std::pair(each.day != day, each.frames);
      }));
    }
    all.push_back({FloatImage::Zero(frame.signature.rows(), frame.signature.cols()), 0, day});
  }
  FloatImage& signature = all.back().signature;
  int& frames = all.back().frames;
  frames = std::min(frames + 1, kMeanFrames);
  // In the view's own place, so that a slow turn cannot carry it along.
  auto [now, known] = overlap(frame.signature, signature, match.dx, match.dy);
  known += (now - known) / static_cast<float>(frames);
  if (!day) return;

  const auto usual = std::ranges::find(view.usual, frame.size, &UsualDetail::size);
  if (usual == view.usual.end()) {
    if (view.usual.size() == kSizes) view.usual.erase(view.usual.begin());
    view.usual.push_back({frame.size, frame.detail});
    return;
  }
  // Detail is forgotten over hours, so that fog that comes slowly does not become the usual.
  const auto rate = [&](double span) {
    return static_cast<float>(-std::expm1(-std::min(seconds, 3600.0) / span));
  };
  const FloatImage rise = frame.detail - usual->detail;
  usual->detail += rise.max(0.F) * rate(kForgetSeconds / 2) + rise.min(0.F) * rate(kForgetSeconds);
}

int ViewSet::views_in_use() const {
  return static_cast<int>(std::ranges::count_if(views_, [&](const View& view) {
    const bool lately = view.last_frame > 0 && frames_ - view.last_frame <= kFramesInUse;
    return view.id == current_ || (lately && view.visits > 1);
  }));
}

void ViewSet::judge(const FrameSummary& frame, double clock, Observation& observation) {
  ++frames_;
  const bool day = frame.light == Light::kDay;
  const bool blank = detailed_share(frame.detail) < kBlankShare;
  const double gap = clock - std::exchange(clock_, clock).value_or(clock);
  Match found = match(frame);
  if (found.view == nullptr) found = {unmatched(frame, blank, gap)};
  const bool known = found.view != nullptr;

  std::string& cause = observation.cause;
  cause = darkness(frame, found, blank, gap);
  if (blank && frame.light != Light::kDark) cause = "the picture has no detail";
  if (known) {
    const double seconds = std::max(0.0, clock - found.view->last_clock);
    observation.moved = current_.has_value() && current_ != found.view->id;
    observation.new_view = found.view->visits == 0 && current_ != found.view->id;
    visit(*found.view, clock);
    if (day && cause.empty()) cause = lost_detail(*found.view, frame);
    if (!blank && (cause.empty() || found.view->doubtful)) learn(found, frame, seconds);
  }
  observation.visibility = !cause.empty() ? Visibility::kObscured
                           : day          ? Visibility::kDay
                                          : Visibility::kNight;
  // A frame that cannot be placed is taken for the last view, but gives no bearing.
  const View* view = find(current_);
  observation.view = view == nullptr ? next_id_ : view->id;
  observation.view_name = view == nullptr ? "" : view->name;
  observation.home = view == nullptr || view->id == home_;
  observation.recognised = known;
  observation.views = std::max(1, views_in_use());
}

std::string ViewSet::save() const {
  Json views = Json::array();
  for (const View& view : views_) {
    Json& each = views.emplace_back(Json{{"id", view.id},
                                         {"picture", view.picture},
                                         {"visits", view.visits},
                                         {"doubtful", view.doubtful},
                                         {"appearances", Json::array()},
                                         {"usual", Json::array()}});
    for (const auto& [signature, frames, day] : view.appearances)
      each["appearances"].push_back({frames, day, to_digits(signature)});
    for (const auto& [size, detail] : view.usual) {
      const Eigen::ArrayXi hundredths = (detail * 100).cast<int>().reshaped();
      each["usual"].push_back(
          {size.width, size.height, std::vector(hundredths.begin(), hundredths.end())});
    }
  }
  return dump_json(Json{{"aim", aim_},
                        {"home", home_.value_or(-1)},
                        {"home_seconds", home_seconds_},
                        {"current", current_.value_or(-1)},
                        {"dark_seconds", dark_seconds_},
                        {"covered", covered_},
                        {"views", views}});
}

void ViewSet::restore(const Json& saved) {
  if (saved.at("views").size() > kMaxViews) fail("too many views are stored");
  for (const Json& each : saved.at("views")) {
    View& view = views_.emplace_back(View{.id = each.at("id"),
                                          .picture = each.at("picture"),
                                          .visits = each.at("visits"),
                                          .last_clock = HUGE_VAL,  // no time is counted up to now
                                          .doubtful = each.at("doubtful")});
    if (view.id < 0 || view.id > 1 << 30) fail("a stored view has an impossible number");
    next_id_ = std::max(next_id_, view.id + 1);
    for (const Json& row : each.at("appearances"))
      view.appearances.push_back(
          {from_digits(row.at(2)), std::max(1, row.at(0).get<int>()), row.at(1)});
    for (const Json& row : each.at("usual")) {
      FloatImage detail(FrameSummary::kCells.height - 2, FrameSummary::kCells.width);
      for (Index i = 0; i < detail.size(); ++i)
        detail.reshaped()(i) = row.at(2).at(i).get<float>() / 100;
      view.usual.push_back({{row.at(0), row.at(1)}, detail});
    }
  }
  if (find(saved.at("current").get<int>()) != nullptr) current_ = saved.at("current").get<int>();
  dark_seconds_ = saved.at("dark_seconds");
  covered_ = saved.at("covered");
  // Whoever changed the heading or the masks did so for the view that the camera has now.
  seeks_home_ = !current_ || saved.at("aim") != aim_;
  if (seeks_home_) return;
  home_ = saved.at("home").get<int>();
  home_seconds_ = saved.at("home_seconds");
}

}  // namespace firesight
