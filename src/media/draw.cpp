#include "firesight/media/draw.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>
#include <ranges>

#include "media/mat.hpp"

namespace firesight {

void draw(Image& image, const Detections& detections, const std::vector<std::string>& class_names) {
  static const std::array<cv::Scalar, 5> colours{
      {{230, 30, 30}, {20, 110, 230}, {200, 110, 0}, {150, 50, 200}, {0, 140, 70}}};
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  cv::Mat canvas = as_mat(image);
  const double unit = std::max(1.0, std::max(canvas.cols, canvas.rows) / 800.0);
  const int line = cvRound(2 * unit);
  // The best box is drawn last, on top.
  for (const auto& [box, score, label] : std::views::reverse(detections)) {
    const cv::Scalar& colour = colours[label % colours.size()];
    const cv::Point corner(cvRound(box.x1), cvRound(box.y1));
    cv::rectangle(canvas, corner, {cvRound(box.x2), cvRound(box.y2)}, colour, line);

    const std::string text = fmt::format("{} {:.2f}", class_names.at(label), score);
    const cv::Size size = cv::getTextSize(text, kFont, 0.5 * unit, cvRound(unit), nullptr) +
                          cv::Size(2 * line, 3 * line);
    // Above the box where there is room, so that it does not hide a small plume.
    const cv::Point tag(std::max(0, std::min(corner.x - line / 2, canvas.cols - size.width)),
                        corner.y >= size.height ? corner.y - size.height : corner.y);
    cv::rectangle(canvas, cv::Rect(tag, size), colour, cv::FILLED);
    cv::putText(canvas, text, tag + cv::Point(line, size.height - 2 * line), kFont, 0.5 * unit,
                cv::Scalar::all(255), cvRound(unit), cv::LINE_AA);
  }
}

}  // namespace firesight
