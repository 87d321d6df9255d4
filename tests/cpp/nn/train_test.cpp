#include "firesight/train.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/media/image_io.hpp"
#include "made_frames.hpp"
#include "nn/tiny.hpp"
#include "scratch.hpp"

using namespace firesight;

namespace {

/// Four views, each with a red square.
Dataset squares_in(const std::filesystem::path& folder, unsigned first_view) {
  Dataset data{{}, folder, {"smoke"}, {1}, {}};
  for (unsigned view = first_view; view < first_view + 4; ++view) {
    const std::string name = std::to_string(view) + ".png";
    write_image(folder / name, made::frame(view, 0, /*fire=*/true));
    data.images.push_back({view, name, made::kSize, name, {{CocoBox::from(made::kFire), 0, 400}}});
  }
  return data;
}

}  // namespace

TEST_CASE("unset rates follow the network that training starts from") {
  const TrainOptions detr =
      TrainOptions{.start = tiny::model("detr"), .weight_decay = 0}.resolved();
  CHECK(detr.learning_rate == 1e-4);
  CHECK(detr.max_gradient_norm == 0.1);
  CHECK(detr.weight_decay == 0);
  CHECK(TrainOptions{.start = tiny::model("light")}.resolved().learning_rate == 1e-3);
  CHECK(TrainOptions{.start = tiny::model("faster-rcnn")}.resolved().learning_rate == 2e-4);
}

TEST_CASE("training lowers the loss, and a run that was stopped ends as an unbroken one does") {
  const Scratch folder;
  const Dataset training = squares_in(folder.path, 0), validation = squares_in(folder.path, 4);
  TrainOptions options{.start = Model(tiny::architecture("light"), {"smoke"}),
                       .epochs = 10,
                       .batch_size = 2,
                       .learning_rate = 0.01,
                       .frozen_stages = 4,
                       .augment = {.crop_sizes = {64}, .zoom = 1.1, .mosaic = 0},
                       .validations = 1,
                       .device = "cpu",
                       .precision = "fp32",
                       .threads = 1};
  const auto run = [&](const char* name, const ProgressCallback& progress = {}) {
    return train({training}, {validation}, folder.path / name, read_image, options, progress);
  };
  const Image unseen = decode_image(encode_thumbnail(made::frame(9, 0, true), 80)).pixels;
  const auto losses = [&](const Model& model) {
    return model.losses({{unseen, {{made::kFire.scaled(0.5F, 0.5F)}}}});
  };

  const TrainResult whole = run("whole");
  CHECK(whole.steps == 20);
  CHECK(whole.resumed_at == 0);
  CHECK(whole.best_validation.step == 20);
  const Model best = Model::load(folder.path / "whole");
  CHECK(best.threshold == whole.best_validation.threshold);
  CHECK(whole.best_validation.ap50 > 0.5);
  const auto after = losses(best);
  for (const auto& [name, before] : losses(*options.start)) CHECK(after.at(name) < before);

  const auto stop_early = [](const Progress& now) {
    if (now.stage == "train" && now.done == 7) throw Error("stopped");
  };
  CHECK_THROWS_WITH_AS(run("broken", stop_early), "stopped", Error);
  const TrainResult resumed = run("broken");
  CHECK(resumed.resumed_at == 7);
  CHECK(losses(Model::load(resumed.last)) == after);

  options.seed = 1;
  CHECK_THROWS_WITH_AS(run("whole"), doctest::Contains("other seed"), UsageError);
}
