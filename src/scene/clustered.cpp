#include "scene/clustered.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace firesight::scene {
namespace {

constexpr double kZ = 1.959963984540054;
const double kUndefined = std::nan("");

/// The 97.5% point of Student's t: a table, then Fisher's series, which is within 0.1%.
double student(double freedom) {
  constexpr std::array kFirst{12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646};
  if (freedom <= kFirst.size()) return kFirst.at(static_cast<size_t>(freedom) - 1);
  return kZ + (2.37227 + (2.82250 + 2.55585 / freedom) / freedom) / freedom;
}

}  // namespace

double ClusteredMean::close() {
  if (open_count_ == 0) return kUndefined;
  const double sum = std::exchange(open_sum_, 0), count = std::exchange(open_count_, 0);
  ++clusters_;
  sum_ += sum;
  count_ += count;
  sum_squares_ += sum * sum;
  count_squares_ += count * count;
  products_ += sum * count;
  return sum / count;
}

double ClusteredMean::variance() const {
  const double mean = sum_ / count_;
  const double residuals = sum_squares_ - 2 * mean * products_ + mean * mean * count_squares_;
  return std::max(0.0, residuals) * clusters_ / (clusters_ - 1) / (count_ * count_);
}

Estimate ClusteredMean::share() const {
  const double p = count_ > 0 ? sum_ / count_ : kUndefined;
  if (clusters_ < 2) return {p, kUndefined, kUndefined};
  // All right or all wrong says nothing of how alike a cluster's values are: assume the worst.
  const double effective =
      p == 0 || p == 1 ? clusters_ : std::min(count_, p * (1 - p) / variance());
  const double k = std::pow(student(clusters_ - 1), 2) / effective;
  const double middle = (p + k / 2) / (1 + k);
  const double half = std::sqrt(k * p * (1 - p) + k * k / 4) / (1 + k);
  return {p, std::clamp(middle - half, 0.0, p), std::clamp(middle + half, p, 1.0)};
}

Estimate ClusteredMean::difference() const {
  const double mean = count_ > 0 ? sum_ / count_ : kUndefined;
  if (clusters_ < 2) return {mean, kUndefined, kUndefined};
  const double half = student(clusters_ - 1) * std::sqrt(variance());
  return {mean, std::max(-1.0, mean - half), std::min(1.0, mean + half)};
}

void Correlation::add(double x, double y) {
  const double dx = x - mean_x_, dy = y - mean_y_;
  mean_x_ += dx / ++count_;
  mean_y_ += dy / count_;
  xx_ += dx * (x - mean_x_);
  yy_ += dy * (y - mean_y_);
  xy_ += dx * (y - mean_y_);
}

double Correlation::value() const {
  return count_ >= 3 && xx_ > 0 && yy_ > 0 ? xy_ / std::sqrt(xx_ * yy_) : kUndefined;
}

}  // namespace firesight::scene
