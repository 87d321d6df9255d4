// Evaluations and reports as text for a terminal.
#include <fmt/format.h>

#include <cmath>

#include "firesight/report.hpp"

namespace firesight {
namespace {

std::string figure_text(double value, bool with_sign = false) {
  if (std::isnan(value)) return "-";
  return with_sign ? fmt::format("{:+.3f}", value) : fmt::format("{:.3f}", value);
}

std::string estimate_lines(const Estimates& estimates, bool with_sign) {
  std::string text;
  for (const auto& [name, each] : estimates) {
    if (!text.empty()) text += '\n';
    text += fmt::format("  {:12}{:>7}", name, figure_text(each.value, with_sign));
    if (std::isnan(each.low)) continue;
    text += "  " + figure_text(each.low, with_sign) + " to " + figure_text(each.high, with_sign);
  }
  return text;
}

/// Of the classes that occur. It says nothing new of one class, and is too wide for many.
std::string confusion_lines(const Report& report) {
  constexpr ptrdiff_t kMostClasses = 7;
  const std::vector<std::string>& names = report.class_names;
  const ptrdiff_t classes = std::ssize(names) - std::ranges::count_if(names, is_placeholder);
  if (classes < 2 || classes > kMostClasses) return {};
  std::vector<size_t> shown;
  for (size_t i = 0; i < names.size(); ++i) {
    int64_t boxes = 0;
    for (size_t j = 0; j <= names.size(); ++j)
      boxes += report.confusion[i][j] + report.confusion[j][i];
    if (boxes > 0 && !is_placeholder(names[i])) shown.push_back(i);
  }
  shown.push_back(names.size());
  const auto heading = [&](size_t i, const char* last) {
    return fmt::format("{:>16.15}", i < names.size() ? names[i] : last);
  };
  std::string text = fmt::format("\n{:>16}", "true \\ found");
  for (const size_t column : shown) text += heading(column, "missed");
  for (const size_t row : shown) {
    text += '\n' + heading(row, "nothing");
    for (const size_t column : shown) text += fmt::format("{:>16}", report.confusion[row][column]);
  }
  return text;
}

}  // namespace

std::vector<std::pair<std::string, double>> coco_figures(const Evaluation& coco) {
  const auto limited = [&](int i) { return fmt::format("AR@{}", coco.max_detections[i]); };
  const std::array<std::string, 12> names{"AP",        "AP50",     "AP75",      "AP_small",
                                          "AP_medium", "AP_large", limited(0),  limited(1),
                                          limited(2),  "AR_small", "AR_medium", "AR_large"};
  std::vector<std::pair<std::string, double>> figures;
  figures.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    figures.emplace_back(names[i], coco.stats[i] >= 0 ? coco.stats[i] : std::nan(""));
  return figures;
}

std::string to_string(const Evaluation& coco) {
  std::string text;
  for (const auto& [name, value] : coco_figures(coco)) {
    const bool first_recall = name.starts_with("AR") && text.find('\n') == std::string::npos;
    text += text.empty() ? "COCO: " : first_recall ? "\n      " : ", ";
    text += name + ' ' + figure_text(value);
  }
  return text;
}

std::string difference_to_string(const Estimates& difference) {
  return estimate_lines(difference, /*with_sign=*/true);
}

std::string to_string(const Report& report, const Estimates& difference) {
  std::string text = fmt::format(
      "{} images with boxes and {} without, at threshold {:.3g}. {:.0f}% intervals from {} "
      "resamplings of {} scenes.\n{}\n{}{}",
      report.positive_images, report.negative_images, report.options.threshold,
      100 * report.options.confidence, report.options.rounds, report.scenes,
      estimate_lines(report.metrics, /*with_sign=*/false), to_string(report.coco),
      confusion_lines(report));
  if (!difference.empty())
    text += "\nSecond model less the first:\n" + difference_to_string(difference);
  for (const auto& [note, count] : report.notes) text += fmt::format("\n{}: {}", note, count);
  return text;
}

}  // namespace firesight
