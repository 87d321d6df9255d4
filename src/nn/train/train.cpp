#include "firesight/train.hpp"

#include <fmt/ranges.h>

#include <chrono>

#include "base/fail.hpp"
#include "firesight/base/output.hpp"
#include "firesight/evaluation.hpp"
#include "nn/infer/calibration.hpp"
#include "nn/kernels/device.hpp"
#include "nn/kernels/onednn.hpp"
#include "nn/train/optimizer.hpp"
#include "nn/train/run_folder.hpp"
#include "nn/train/sampler.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kCalibrationImages = 48;
constexpr double kMaxInt8Loss = 0.01;  // of AP50

struct Start {
  Model model;
  std::vector<std::string> reset{};
};

Start starting_point(const TrainingData& data, const TrainOptions& options) {
  if (options.start) return {*options.start};
  Start start{{*options.architecture, data.class_names, data.category_ids, options.seed}};
  if (!options.backbone_weights.empty()) start.model.load_backbone(options.backbone_weights);
  if (options.transfer) start.reset = start.model.transfer(*options.transfer);
  return start;
}

int64_t count_steps(const TrainingData& data, const TrainOptions& options) {
  const double samples = options.epochs * static_cast<double>(data.training_images());
  return static_cast<int64_t>(std::ceil(samples / options.batch_size));
}

double learn_from(const std::vector<Sample>& samples, Optimizer& optimizer, int64_t step) {
  std::vector<Example> batch;
  batch.reserve(samples.size());
  for (const Sample& sample : samples)
    batch.push_back({sample.image, sample.objects, sample.change});
  return optimizer.learn(batch, step);
}

/// One update. Throws Error, having changed no weight, where the loss is not finite.
double take_step(const Sampler& sampler, Optimizer& optimizer, int64_t step,
                 const std::filesystem::path& folder) {
  const std::vector<Sample> samples = sampler.batch(step);
  const double loss = learn_from(samples, optimizer, step);
  if (std::isnan(loss)) {
    std::set<std::string> sources;
    for (const Sample& sample : samples)
      sources.insert(sample.sources.begin(), sample.sources.end());
    fail(
        "the loss is not finite at step {}, on {}; {} holds the step before. Try a lower learning "
        "rate",
        step + 1, fmt::join(sources, ", "), RunFolder::last_in(folder).string());
  }
  return loss;
}

/// The part of a team's other processes: they take rank 0's state, and then only learn.
TrainResult follow(const TrainingData& data, const std::filesystem::path& folder,
                   const ImageLoader& load_image, const TrainOptions& options,
                   const ProgressCallback& progress) {
  const auto [start, reset] = starting_point(data, options);
  const int64_t steps = count_steps(data, options);
  const Sampler sampler(data.training, start.architecture(), options, load_image, progress);
  Optimizer optimizer(start, options, steps);
  const int64_t first = optimizer.join_team(0);
  for (int64_t step = first; step < steps; ++step) {
    progress({"train", step, steps, {}});
    take_step(sampler, optimizer, step, folder);
  }
  return {RunFolder::best_in(folder),
          RunFolder::last_in(folder),
          {},
          {},
          steps,
          first,
          data.flat_boxes,
          reset};
}

double merit(const Validation& validation) { return validation.ap50 + validation.ap33; }

/// The latest of the best, as it has trained longest.
const Validation& best_of(const std::vector<Validation>& history) {
  return *std::ranges::max_element(history.rbegin(), history.rend(), {}, merit);
}

class Trainer {
 public:
  Trainer(const TrainingData& data, RunFolder& folder, const ImageLoader& load_image,
          const TrainOptions& options, const ProgressCallback& progress)
      : data_(data),
        load_image_(load_image),
        options_(options),
        progress_(progress),
        start_(starting_point(data, options)),
        steps_(count_steps(data, options)),
        sampler_(data.training, start_.model.architecture(), options, load_image, progress),
        learner_(start_.model, options, steps_),
        folder_(folder) {}

  TrainResult run() {
    resume();
    const int64_t resumed_at = state_.step;
    if (resumed_at == 0 && options_.transfer) {
      progress_({"transfer", 1, 1, fmt::format("reset {}", fmt::join(start_.reset, ", "))});
    }
    if (!finished()) {
      check_outputs({{folder_.best(), OutputKind::kModel}});
      data_.check_images(load_image_, choose_threads(options_.threads), progress_);
      save();
    }
    learner_.join_team(state_.step);
    try {
      while (!finished()) {
        report();
        if (validation_due()) {
          validate();
          save();
          continue;
        }
        learn();
        const std::chrono::duration<double> unsaved = Clock::now() - saved_at_;
        if (unsaved.count() >= options_.checkpoint_seconds) save();
      }
    } catch (...) {
      save();  // a cancelled or failed step has changed no weight
      throw;
    }
    report();
    return {folder_.best(), folder_.last(), state_.history,   best_of(state_.history),
            steps_,         resumed_at,     data_.flat_boxes, start_.reset};
  }

 private:
  void resume() {
    const auto stored = folder_.claim(data_, options_, start_.model, progress_);
    if (!stored) return;
    naming(folder_.last().string(), [&] { learner_.restore(stored->first); });
    state_ = stored->second;
  }

  [[nodiscard]] bool validation_due() const {
    const int64_t validated = state_.history.empty() ? 0 : state_.history.back().step;
    return state_.step * options_.validations / steps_ > validated * options_.validations / steps_;
  }

  [[nodiscard]] bool finished() const { return state_.step >= steps_ && !validation_due(); }

  void report() const {
    std::string detail = fmt::format("loss {:.3f}", state_.loss);
    if (!state_.history.empty()) {
      detail += fmt::format(", AP50 {:.3f} (best {:.3f})", state_.history.back().ap50,
                            best_of(state_.history).ap50);
    }
    progress_({"train", state_.step, steps_, detail});
  }

  void learn() {
    const double loss = take_step(sampler_, learner_, state_.step, folder_.path());
    ++state_.step;
    state_.loss += (loss - state_.loss) / static_cast<double>(std::min<int64_t>(state_.step, 100));
  }

  /// Scores each validation set alone, so that a large one does not drown a small one.
  [[nodiscard]] Validation score(const Model& model, const RunOptions& run) const {
    const auto detector = load_detector(model, run);
    Validation result{state_.step, state_.loss};
    std::vector<PredictedSet> sets;
    double scored = 0;
    const auto add = [&](const Dataset& data, const EarlierFrames* earlier) {
      sets.push_back({&data, predict(*detector, data, load_image_, progress_, false, earlier)});
      const Evaluation coco = evaluate(data, sets.back().predictions);
      if (coco.stats[0] < 0) return;
      result.ap += coco.stats[0];
      result.ap50 += coco.stats[1];
      result.ap33 += evaluate(data, sets.back().predictions, {{kLooseIou}}).stats[0];
      ++scored;
    };
    const EarlierFrames earlier(data_.validation);
    const auto has_earlier = [&](const auto& image) { return !earlier.before(image).empty(); };
    for (const Dataset& data : data_.validation) {
      add(data, nullptr);
      if (model.architecture().reference && std::ranges::any_of(data.images, has_earlier))
        add(data, &earlier);
    }
    for (double* sum : {&result.ap, &result.ap50, &result.ap33}) *sum /= std::max(scored, 1.0);
    result.threshold = choose_threshold(sets, kLooseIou, options_.max_false_alarm_rate);
    return result;
  }

  void validate() {
    Model model = current_model(options_.keep);
    const Validation result = score(model, {options_.device, "fp32", options_.threads});
    if (state_.history.empty() || merit(result) >= merit(best_of(state_.history))) {
      model.threshold = result.threshold;
      model.provenance["validation_ap50"] = fmt::format("{:.4f}", result.ap50);
      with_int8_if_harmless(model, result).save(folder_.best());
    }
    state_.history.push_back(result);
  }

  [[nodiscard]] Model with_int8_if_harmless(const Model& model, const Validation& exact) const {
    if (!onednn::has_int8()) return model;
    const std::vector<Image> images = sampler_.typical_images(kCalibrationImages);
    Model calibrated = with_measured_ranges(model, {images.begin(), images.end()}, progress_);
    const bool harmless =
        score(calibrated, {"cpu", "int8", options_.threads}).ap50 >= exact.ap50 - kMaxInt8Loss;
    return harmless ? calibrated : model;
  }

  [[nodiscard]] Model current_model(double keep = 0) const {
    Model model = learner_.model(keep);
    if (!state_.history.empty()) model.threshold = state_.history.back().threshold;
    model.provenance = {{"trained", fmt::format("{} of {} steps on {} images", state_.step, steps_,
                                                data_.training_images())}};
    if (start_.model.provenance.contains("credit")) {
      model.provenance["credit"] = start_.model.provenance.at("credit");
    }
    return model;
  }

  void save() {
    folder_.write(learner_.checkpoint(current_model()), state_);
    saved_at_ = Clock::now();
  }

  const TrainingData& data_;
  const ImageLoader& load_image_;
  const TrainOptions& options_;
  const ProgressCallback& progress_;
  Start start_;
  int64_t steps_;
  Sampler sampler_;
  Optimizer learner_;
  RunFolder& folder_;
  RunState state_;
  Clock::time_point saved_at_;
};

}  // namespace

double epochs_in(double minutes, const Dataset& training, const TrainOptions& options,
                 const BenchmarkCallbacks& callbacks) {
  constexpr int64_t kWarmUpSteps = 4, kTimedSteps = 12, kSteps = kWarmUpSteps + kTimedSteps;
  constexpr int64_t kLongRun = 1'000'000;  // keeps the learning rate at the foot of its warm-up
  const auto steady = [] {
    return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
  };
  const std::function<double()> now = callbacks.clock ? callbacks.clock : steady;
  const ProgressCallback report = callbacks.progress ? callbacks.progress : [](const Progress&) {};
  const TrainOptions settings = with_starting_weights(options.resolved());
  const ThreadScope threads(choose_threads(options.threads));
  const TrainingData data({training}, {}, settings, "");
  const Model start = starting_point(data, settings).model;
  const Sampler sampler(data.training, start.architecture(), settings, callbacks.load_image,
                        report);
  Optimizer optimizer(start, settings, kLongRun);
  double began = 0;
  for (int64_t step = 0; step < kSteps; ++step) {
    report({"time", step, kSteps, {}});
    if (step == kWarmUpSteps) began = now();
    static_cast<void>(learn_from(sampler.batch(step), optimizer, step));
  }
  const double steps = 60 * minutes * kTimedSteps / (now() - began);
  return std::max(1e-3, steps * options.batch_size / static_cast<double>(data.training_images()));
}

TrainResult train(const std::vector<Dataset>& training, const std::vector<Dataset>& validation,
                  const std::filesystem::path& folder, const ImageLoader& load_image,
                  const TrainOptions& options, const ProgressCallback& progress) {
  check_options(options.resolved(), training.size());
  const TrainOptions settings = with_starting_weights(options.resolved());
  const ThreadScope threads(choose_threads(options.threads));
  const ProgressCallback report = progress ? progress : [](const Progress&) {};
  std::optional<RunFolder> own;
  if (settings.team.rank == 0) own.emplace(folder);
  const TrainingData data(training, validation, settings,
                          share_fingerprint(own ? own->stored_data() : "", settings.team));
  if (!own) return follow(data, folder, load_image, settings, report);
  return Trainer(data, *own, load_image, settings, report).run();
}

}  // namespace firesight
