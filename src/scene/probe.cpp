#include "firesight/scene/probe.hpp"

#include <numeric>
#include <set>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "firesight/scene/taxonomy.hpp"
#include "scene/linear_svm.hpp"

namespace firesight::scene {
namespace {

constexpr int kMaxClasses = 500;
constexpr int64_t kBlockRows = 512;

/// Hands out rows of length 1 in double precision, without a second copy of them all.
class UnitRows {
 public:
  UnitRows(Points<float> points, std::string_view name)
      : rows_(points.data, points.count, points.dimensions), scales_(points.count) {
    if (rows_.size() == 0) fail<UsageError>("there are no {} embeddings", name);
    for (int64_t i = 0; i < points.count; ++i) {
      const double length = rows_.row(i).cast<double>().norm();
      if (!std::isfinite(length) || length == 0)
        fail<UsageError>("{} embedding {} is zero or not finite", name, i);
      scales_[i] = 1 / length;
    }
  }

  [[nodiscard]] Rows take(std::span<const int64_t> numbers) const {
    Rows taken(std::ssize(numbers), rows_.cols());
    for (int64_t i = 0; i < taken.rows(); ++i)
      taken.row(i) = rows_.row(numbers[i]).cast<double>() * scales_[numbers[i]];
    return taken;
  }

 private:
  Eigen::Map<const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> rows_;
  std::vector<double> scales_;
};

std::vector<int64_t> first_numbers(int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The pictures of each class.
std::vector<std::vector<int64_t>> by_class(std::span<const int> labels, int64_t images,
                                           int64_t most_classes) {
  if (std::ssize(labels) != images)
    fail<UsageError>("there are {} labels for {} embeddings", labels.size(), images);
  std::vector<std::vector<int64_t>> members;
  for (int64_t i = 0; i < images; ++i) {
    check_range("a label", labels[i], 0, static_cast<double>(most_classes - 1));
    members.resize(std::max<size_t>(members.size(), labels[i] + 1));
    members[labels[i]].push_back(i);
  }
  return members;
}

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// Predicts the pictures `tested`, a block at a time, and scores that.
Classification classify(const UnitRows& images, std::span<const int64_t> tested,
                        std::span<const int> labels, size_t classes, int threads,
                        const std::function<std::vector<int>(const Rows&)>& predict) {
  Classification result{
      std::vector<int>(labels.size(), -1), 0, {}, std::vector<ClassScore>(classes)};
  share_jobs((std::ssize(tested) + kBlockRows - 1) / kBlockRows, threads, [&] {
    return [&](int64_t block) {
      const auto rest = tested.subspan(block * kBlockRows);
      const auto numbers = rest.first(std::min(kBlockRows, std::ssize(rest)));
      const std::vector<int> predicted = predict(images.take(numbers));
      for (size_t i = 0; i < numbers.size(); ++i) result.predictions[numbers[i]] = predicted[i];
    };
  });

  std::vector<double> right(classes), claimed(classes);
  for (const int64_t i : tested) {
    ++result.classes[labels[i]].support;
    ++claimed[result.predictions[i]];
    right[labels[i]] += result.predictions[i] == labels[i] ? 1 : 0;
  }
  const auto present = static_cast<double>(std::ranges::count_if(
      result.classes, [](const ClassScore& each) { return each.support > 0; }));
  for (size_t k = 0; k < classes; ++k) {
    ClassScore& score = result.classes[k];
    const auto support = static_cast<double>(score.support);
    score.precision = share(right[k], claimed[k]);
    score.recall = share(right[k], support);
    score.f1 = share(2 * right[k], claimed[k] + support);
    result.accuracy += right[k];
    result.macro.precision += score.precision / present;
    result.macro.recall += score.recall / present;
    result.macro.f1 += score.f1 / present;
  }
  result.macro.support = std::ssize(tested);
  result.accuracy /= static_cast<double>(tested.size());
  return result;
}

std::vector<double*> figures_of(Classification& result) {
  std::vector<double*> figures{&result.accuracy};
  const auto add = [&](ClassScore& score) {
    figures.insert(figures.end(), {&score.precision, &score.recall, &score.f1});
  };
  add(result.macro);
  for (ClassScore& score : result.classes) add(score);
  return figures;
}

/// The mean and the sample standard deviation, which is NaN for one draw.
void summarise(ProbeStep& step) {
  step.mean = step.deviation = {{}, 0, step.draws[0].macro, step.draws[0].classes};
  const std::vector<double*> means = figures_of(step.mean), deviations = figures_of(step.deviation);
  Eigen::ArrayXXd table(step.draws.size(), means.size());
  for (int64_t draw = 0; draw < table.rows(); ++draw) {
    const std::vector<double*> figures = figures_of(step.draws[draw]);
    for (int64_t i = 0; i < table.cols(); ++i) table(draw, i) = *figures[i];
  }
  for (int64_t i = 0; i < table.cols(); ++i) {
    *means[i] = table.col(i).mean();
    *deviations[i] = std::sqrt((table.col(i) - *means[i]).square().sum() /
                               static_cast<double>(table.rows() - 1));
  }
}

void shuffle(std::vector<int64_t>& items, Random& random) {
  for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

int64_t train_count(int64_t size, double fraction) {
  const auto wanted = static_cast<int64_t>(static_cast<double>(size) * fraction);
  return std::clamp<int64_t>(wanted, kLeastTrainImages, size - 1);
}

}  // namespace

void ProbeOptions::check() const {
  if (fractions.empty()) fail<UsageError>("name at least one fraction");
  for (const double fraction : fractions) check_range("a fraction", fraction, 0, 1);
  check_range("seeds", seeds, 1, 1000);
  check_range("c", c, 1e-6, 1e6);
}

std::string class_prompt(std::string_view label) { return "A photo of a " + label_words(label); }

ProbeClasses probe_classes(const std::vector<std::string>& labels) {
  const std::set<std::string> names(labels.begin(), labels.end());
  ProbeClasses classes{{names.begin(), names.end()}, {}};
  for (const std::string& label : labels) {
    const auto place = std::ranges::lower_bound(classes.names, label);
    classes.labels.push_back(static_cast<int>(place - classes.names.begin()));
  }
  return classes;
}

Classification zero_shot(Points<float> images, Points<float> texts, std::span<const int> labels) {
  if (images.dimensions != texts.dimensions) {
    fail<UsageError>("image embeddings have {} dimensions, but text embeddings {}",
                     images.dimensions, texts.dimensions);
  }
  const Rows prompts = UnitRows(texts, "text").take(first_numbers(texts.count));
  by_class(labels, images.count, texts.count);
  const auto nearest = [&](const Rows& rows) {
    const Rows cosines = rows * prompts.transpose();
    std::vector<int> best(rows.rows());
    for (int64_t i = 0; i < rows.rows(); ++i) cosines.row(i).maxCoeff(&best[i]);
    return best;
  };
  return classify({images, "image"}, first_numbers(images.count), labels, texts.count, 1, nearest);
}

std::vector<ProbeStep> linear_probe(Points<float> images, std::span<const int> labels,
                                    const ProbeOptions& options, const ProgressCallback& progress) {
  options.check();
  const int threads = threads_or_all(options.threads);
  const UnitRows rows(images, "image");
  std::vector<std::vector<int64_t>> members = by_class(labels, images.count, kMaxClasses);
  std::vector<int> kept;
  for (int k = 0; k < std::ssize(members); ++k) {
    if (members[k].size() >= kLeastClassSize) kept.push_back(k);
  }
  if (kept.size() < 2)
    fail<UsageError>("the probe needs two classes of {} pictures or more", kLeastClassSize);

  std::vector<ProbeStep> steps(options.fractions.size());
  Progress now{"probe", 0, options.seeds * std::ssize(steps), {}};
  for (int draw = 0; draw < options.seeds; ++draw) {
    Random random(options.seed, draw);
    for (const int k : kept) shuffle(members[k], random);
    for (size_t i = 0; i < steps.size(); ++i, ++now.done) {
      if (progress) progress(now);
      ProbeStep& step = steps[i];
      step.fraction = options.fractions[i];
      step.train_images = 0;
      std::vector<Rows> train;
      std::vector<int64_t> tested;
      for (const int k : kept) {
        const auto cut = members[k].begin() + train_count(std::ssize(members[k]), step.fraction);
        // libsvm stops within a tolerance, so the order of samples has a say in its answer.
        std::vector<int64_t> chosen(members[k].begin(), cut);
        std::ranges::sort(chosen);
        train.push_back(rows.take(chosen));
        step.train_images += std::ssize(chosen);
        tested.insert(tested.end(), cut, members[k].end());
      }
      const LinearSvm svm(train, options.c, threads);
      step.draws.push_back(
          classify(rows, tested, labels, members.size(), threads, [&](const Rows& block) {
            std::vector<int> predicted = svm.predict(block);
            for (int& label : predicted) label = kept[label];
            return predicted;
          }));
    }
  }
  for (ProbeStep& step : steps) summarise(step);
  return steps;
}

}  // namespace firesight::scene
