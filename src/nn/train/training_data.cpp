#include "nn/train/training_data.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "base/fail.hpp"
#include "base/ordered_pool.hpp"
#include "base/text.hpp"
#include "data/spelling.hpp"
#include "firesight/configuration.hpp"
#include "firesight/data/dataset_check.hpp"
#include "firesight/data/splits.hpp"

namespace firesight {
namespace {

constexpr size_t kErrorsShown = 10;
constexpr uint64_t kDraws = 16;  // of scenes to set aside, until both sides have boxes

int64_t drop_unlearnable(Dataset& data) {
  int64_t flat = 0;
  for (LabelledImage& image : data.images) {
    std::erase_if(image.annotations, [](const Annotation& box) { return box.crowd; });
    flat += static_cast<int64_t>(std::erase_if(image.annotations, [&](const Annotation& label) {
      const Box box = label.box.corners();
      return (image.size == Size{} ? box : intersection(box, image.size.bounds())).area() <= 0;
    }));
  }
  return flat;
}

void adopt_classes(Dataset& data, const TrainingData& run) {
  for (LabelledImage& image : data.images) {
    for (Annotation& box : image.annotations) {
      const std::string& name = data.class_names.at(box.label);
      const std::optional<int> label = find_class(run.class_names, name);
      if (!label) {
        fail("{}: it has boxes of \"{}\", but the model's classes are: {}", data.source.string(),
             name, fmt::join(run.class_names, ", "));
      }
      box.label = *label;
    }
  }
  data.class_names = run.class_names;
  data.category_ids = run.category_ids;
}

/// The classes that have boxes. Exports often list a parent category that has none.
void collect_classes(const std::vector<Dataset>& sets, TrainingData& run) {
  for (const Dataset& data : sets) {
    std::set<int> used;
    for (const LabelledImage& image : data.images) {
      for (const Annotation& box : image.annotations) used.insert(box.label);
    }
    for (const int label : used) {
      if (find_class(run.class_names, data.class_names.at(label))) continue;
      const int64_t id = data.category_ids.at(label);
      const bool taken = std::ranges::count(run.category_ids, id) > 0;
      run.class_names.push_back(data.class_names[label]);
      run.category_ids.push_back(taken ? std::ranges::max(run.category_ids) + 1 : id);
    }
  }
}

std::vector<std::string> misspelt(const std::vector<Dataset>& sets) {
  std::map<std::string, int64_t> boxes;
  for (const Dataset& data : sets) {
    for (const LabelledImage& image : data.images) {
      for (const Annotation& box : image.annotations)
        ++boxes[lower(data.class_names.at(box.label))];
    }
  }
  return misspelt_classes(boxes);
}

/// Sets scenes aside. A scene that several sets share goes aside in all of them.
void split_off_validation(TrainingData& run, double share, uint64_t seed) {
  std::set<std::string> scenes;
  for (const Dataset& data : run.training) {
    if (std::ranges::any_of(data.images, [](const auto& image) { return !image.parts.empty(); })) {
      fail<UsageError>("collages mix scenes, so a set with them needs a validation set of its own");
    }
    const Split split = hold_out(data, share, seed);
    for (const LabelledImage& image : split.held_out.images) scenes.insert(image.group());
  }
  for (Dataset& data : run.training) {
    auto [kept, held_out] = hold_out(data, scenes);
    data = std::move(kept);
    run.validation.push_back(std::move(held_out));
  }
}

bool has_boxes(const std::vector<Dataset>& sets) {
  return std::ranges::any_of(sets, [](const Dataset& data) { return data.num_boxes() > 0; });
}

void clean_up(TrainingData& run) {
  for (Dataset& data : run.training) run.flat_boxes += drop_unlearnable(data);
  for (Dataset& data : run.validation) {
    for (LabelledImage& image : data.images) {
      std::erase_if(image.annotations, [&](const Annotation& box) {
        return is_placeholder(data.class_names.at(box.label));
      });
    }
  }
  if (!has_boxes(run.training)) fail("the training images have no boxes to learn from");
  if (!has_boxes(run.validation)) {
    fail("the validation images have no boxes to score; give a validation set that has some");
  }
  for (auto* sets : {&run.training, &run.validation}) {
    for (Dataset& data : *sets) adopt_classes(data, run);
  }
}

/// The negatives that show none of the validation's pictures, videos or camera-days.
Dataset apart_from(const Dataset& validation, const Dataset& negatives) {
  const auto place = [](const Dataset& data, const LabelledImage& image) {
    return std::filesystem::absolute(data.path_of(image)).lexically_normal().string();
  };
  std::set<std::string> taken;
  for (const LabelledImage& image : validation.images)
    taken.insert({image.scene, place(validation, image)});
  taken.erase("");
  Dataset left = with_camera_days(training_split(negatives));
  std::erase_if(left.images, [&](const LabelledImage& image) {
    return taken.contains(image.scene) || taken.contains(place(left, image));
  });
  return left;
}

Dataset configured(const Dataset& data, const std::optional<Dataset>& negatives,
                   const TrainOptions& options) {
  return configure(data, options.configuration, negatives ? &*negatives : nullptr,
                   {.seed = options.seed});
}

/// Comes after the split, as collages mix scenes.
void finish(TrainingData& run, const std::optional<Dataset>& negatives,
            const TrainOptions& options) {
  if (!options.configuration.empty()) {
    run.training.front() = configured(run.training.front(), negatives, options);
    if (is_single_class(options.configuration)) {
      for (Dataset& data : run.validation) data = fold_classes(data);
    }
  }
  clean_up(run);
}

/// Sets whole videos and camera-days aside. Nothing where every draw leaves a side without boxes,
/// as with the frames of one video, or where the `resumed` run had none of these splits.
std::optional<TrainingData> split_by_day(TrainingData whole, const TrainOptions& options,
                                         const std::string& resumed) {
  for (Dataset& data : whole.training) data = with_camera_days(data);
  for (uint64_t draw = 0; draw < kDraws; ++draw) {
    TrainingData run = whole;
    split_off_validation(run, options.hold_out, options.seed + draw);
    if (!has_boxes(run.training) || !has_boxes(run.validation)) continue;
    std::optional<Dataset> negatives;
    if (options.negatives) negatives = apart_from(run.validation.front(), *options.negatives);
    if (negatives && negatives->images.empty()) continue;
    finish(run, negatives, options);
    if (resumed.empty() || resumed == run.fingerprint()) return run;
  }
  return {};
}

std::vector<const Dataset*> all_sets(const TrainingData& run) {
  std::vector<const Dataset*> all;
  for (const auto* sets : {&run.training, &run.validation}) {
    for (const Dataset& data : *sets) all.push_back(&data);
  }
  return all;
}

}  // namespace

TrainingData::TrainingData(const std::vector<Dataset>& training_sets,
                           const std::vector<Dataset>& validation_sets, const TrainOptions& options,
                           const std::string& resumed) {
  std::ranges::transform(training_sets, std::back_inserter(training), training_split);
  std::ranges::transform(validation_sets, std::back_inserter(validation), scored_split);
  for (const Dataset& data : training_sets) {
    std::optional<Dataset> own = validation_sets.empty() ? validation_split(data) : std::nullopt;
    if (own) validation.push_back(std::move(*own));
  }
  const bool configures = !options.configuration.empty();
  if (options.start) {
    class_names = options.start->class_names();
    category_ids = options.start->category_ids();
  } else {
    const std::vector<Dataset> learnt =
        configures ? std::vector{configured(training.front(), options.negatives, options)}
                   : training;
    collect_classes(learnt, *this);
    if (const auto slips = misspelt(learnt); !slips.empty() && resumed.empty())
      fail("the class {}; correct it, or give it a more distinct name", slips.front());
  }
  if (validation.empty()) {
    if (std::optional<TrainingData> split = split_by_day(*this, options, resumed)) {
      *this = std::move(*split);
      return;
    }
    // This is also the split of runs up to 0.3.0, and of configurations up to 0.4.0. A run goes on
    // with the split that it had.
    if (configures) training.front() = with_scenes(training.front());
    split_off_validation(*this, options.hold_out, options.seed);
  }
  finish(*this, options.negatives, options);
}

void TrainingData::check_images(const ImageLoader& load_image, int threads,
                                const ProgressCallback& progress) const {
  std::vector<std::pair<const Dataset*, const LabelledImage*>> images;
  for (const auto* sets : {&training, &validation}) {
    for (const Dataset& data : *sets) {
      if (!data.images.empty() && data.images.front().parts.empty())
        static_cast<void>(data.path_of(data.images.front()));
      for (const LabelledImage& image : data.images) images.emplace_back(&data, &image);
    }
  }
  const int64_t total = std::ssize(images);
  OrderedPool<std::string> pool(ThreadPlan(threads, total).workers, total, [&](int64_t i) {
    try {
      load_labelled_image(*images[i].first, *images[i].second, load_image);
      return std::string();
    } catch (const Error& error) {
      return std::string(error.what());
    }
  });
  std::vector<std::string> errors;
  int64_t done = 0;
  for (; const auto error = pool.next([&] { progress({"check", done, total, {}}); }); ++done) {
    if (!error->empty()) errors.push_back(*error);
  }
  const size_t count = errors.size();
  errors.resize(std::min(count, kErrorsShown));
  if (count > 0) {
    fail("{} of {} images cannot be used:\n  {}", count, total, fmt::join(errors, "\n  "));
  }
}

int64_t TrainingData::training_images() const {
  return std::accumulate(training.begin(), training.end(), int64_t{0},
                         [](int64_t sum, const Dataset& data) { return sum + data.num_images(); });
}

std::string TrainingData::fingerprint() const { return firesight::fingerprint(all_sets(*this)); }

std::string TrainingData::content_digest(const ProgressCallback& progress) const {
  return firesight::content_digest(all_sets(*this), progress);
}

}  // namespace firesight
