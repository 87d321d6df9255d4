/// The views that one source shows: which one a frame is of, and what each usually looks like.
#pragma once

#include <optional>

#include "base/json.hpp"
#include "events/frame_summary.hpp"
#include "firesight/events/frame_analyzer.hpp"

namespace firesight {

class ViewSet {
 public:
  /// `saved` is empty or from `save`. Throws UsageError where two pictures show one view, or one
  /// shows nothing.
  ViewSet(const std::vector<ViewPicture>& pictures, std::string aim, std::string_view saved);

  /// Sets the observation's view and visibility, and learns from the frame. `clock` never goes
  /// back.
  void judge(const FrameSummary& frame, double clock, Observation& observation);

  [[nodiscard]] std::string save() const;

 private:
  /// The running mean of a view's signatures in one light, such as the morning's.
  struct Appearance {
    FloatImage signature{};
    int frames = 0;
    bool day = true;
  };
  /// The detail that a view has by day. A smaller copy of a view has less.
  struct UsualDetail {
    Size size;
    FloatImage detail;
  };
  struct View {
    int id = 0;
    std::string name{};
    std::string picture{};                  ///< A digest of the last ViewPicture that named it.
    std::vector<Appearance> appearances{};  ///< The last one that was seen is the last.
    std::vector<UsualDetail> usual{};
    int visits = 0;  ///< How often the source has come to it.
    int64_t last_frame = 0;
    double last_clock = 0;
    /// It came with far less detail than the view before it, so it may be that one behind a cover.
    bool doubtful = false;
  };
  struct Match {
    View* view = nullptr;
    float score = 0;
    size_t appearance = 0;
    Eigen::Index dx = 0, dy = 0;
  };

  void restore(const Json& saved);
  void add_picture(const ViewPicture& picture);
  [[nodiscard]] Match match(const FrameSummary& frame);
  [[nodiscard]] View* find(std::optional<int> id);
  View& add_view();
  /// The view of a frame that matches none. Null where that cannot be told.
  View* unmatched(const FrameSummary& frame, bool blank, double seconds);
  void visit(View& view, double clock);
  [[nodiscard]] static std::string lost_detail(const View& view, const FrameSummary& frame);
  [[nodiscard]] std::string darkness(const FrameSummary& frame, const Match& match, bool blank,
                                     double seconds);
  static void learn(const Match& match, const FrameSummary& frame, double seconds);
  [[nodiscard]] int views_in_use() const;

  std::vector<View> views_;
  std::string aim_;
  std::optional<int> current_{}, home_{};
  bool seeks_home_ = true;
  double home_seconds_ = 0;  ///< For which the source has stayed on it.
  int next_id_ = 0;
  int64_t frames_ = 0, stay_ = 0;  ///< In all, and since it came to the current view.

  std::optional<double> clock_{};
  double dark_seconds_ = 0;
  float brightness_ = 0;  ///< Of the last frame.
  bool was_day_ = true, covered_ = false;
};

}  // namespace firesight
