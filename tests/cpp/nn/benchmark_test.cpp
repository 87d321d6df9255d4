#include "firesight/nn/benchmark.hpp"

#include <doctest/doctest.h>

#include "firesight/firesight.hpp"
#include "scratch.hpp"

namespace firesight {
namespace {

using doctest::Contains;
using GridPath = std::filesystem::path;

/// Four small pictures of smoke, and a grid of one cell whose trainer only keeps its options.
struct SmallGrid {
  SmallGrid() {
    for (int i = 0; i < 4; ++i) {
      const auto [image, plume] = render_scene({64, 64}, i);
      const std::string name = std::to_string(i) + ".png";
      write_image(scratch.path / name, image);
      data.images.push_back({i, name, {64, 64}, "", {{{16, 16, 24, 24}, 0, 576}}});
    }
    options.training.backbone_weights = "none";
    options.training.batch_size = 2;
    options.training.validations = options.training.threads = 1;
    options.training.augment.crop_sizes = {32};
    options.training.device = "cpu";
    options.training.precision = "fp32";
    callbacks.train = [this](const Dataset&, const GridPath& folder, const TrainOptions& given) {
      trained.push_back(given);
      if (interrupted) throw Error("interrupted");
      Model({.channels = 8}, {"smoke"}).save(folder / "best.safetensors");
      return TrainResult{folder / "best.safetensors", {}, {}, {}, 7, 0, 0, {}};
    };
  }

  std::vector<BenchmarkCell> run() const {
    return benchmark(data, data, scratch.path / "grid", callbacks, options);
  }
  TrainResult train_once(const TrainOptions& settings) const {
    return train({data}, {data}, scratch.path / "run", read_image, settings);
  }
  void put_cell(const std::string& text) const {
    const AllowOverwrite allowed(scratch.path);
    write_file(scratch.path / "grid/light-sc/cell.json", text);
  }

  Scratch scratch;
  Dataset data{{}, scratch.path, {"smoke"}, {1}, {}};
  BenchmarkOptions options{.models = {"light"}, .configurations = {"sc"}, .side = 64};
  BenchmarkCallbacks callbacks{read_image};
  std::vector<TrainOptions> trained;
  bool interrupted = false;
};

TEST_CASE("default weights are COCO's for a DETR that has them, and else ImageNet's") {
  CHECK(default_weights({}) == "timm/resnet18.tv_in1k");
  CHECK(default_weights(Architecture::preset("faster-rcnn")) == "timm/resnet50.tv_in1k");
  CHECK(default_weights(Architecture::preset("detr-smoke")) == "facebook/detr-resnet-50");
  CHECK(default_weights(Architecture::preset("detr", "resnet18")) == "timm/resnet18.tv_in1k");
  Architecture dilated = Architecture::preset("detr", "resnet101");
  dilated.dilated = true;
  CHECK(default_weights(dilated) == "facebook/detr-resnet-101-dc5");
}

TEST_CASE_FIXTURE(SmallGrid, "default weights are fetched or refused, and never random") {
  CHECK_THROWS_WITH_AS(train_once({}), Contains("timm/resnet18.tv_in1k"), UsageError);
  CHECK_FALSE(std::filesystem::exists(scratch.path / "run"));
  TrainOptions settings;
  settings.fetch_weights = [&](const std::string& name) { return scratch.path / name; };
  CHECK_THROWS_WITH_AS(train_once(settings), Contains("timm/resnet18.tv_in1k"), Error);
  settings.architecture = Architecture::preset("detr");
  CHECK_THROWS_WITH_AS(train_once(settings), Contains("facebook/detr-resnet-50"), Error);
  settings.fetch_weights = [](const std::string&) { return GridPath(); };
  CHECK_THROWS_WITH_AS(train_once(settings), Contains("gave no file"), Error);
}

TEST_CASE_FIXTURE(SmallGrid, "a transfer brings its architecture, and excludes other weights") {
  TrainOptions settings{.transfer = Model({.channels = 8}, {"kite"})};
  CHECK(settings.resolved().architecture.value().channels == 8);
  settings.backbone_weights = "imagenet";
  CHECK_THROWS_WITH_AS(train_once(settings), Contains("takes the place"), UsageError);
  settings = {.architecture = Architecture{}, .start = settings.transfer};
  CHECK_THROWS_WITH_AS(train_once(settings), Contains("brings its own"), UsageError);
}

TEST_CASE_FIXTURE(SmallGrid, "a grid trains, scores and times a cell once") {
  callbacks.train = {};
  callbacks.time_sequence = time_sequence;
  options.training.epochs = 0.1;
  options.training.architecture = Architecture{.channels = 8};
  options.sequences = {scratch.path / "fire"};
  write_image(scratch.path / "fire/1700000060_+00060.jpg", render_scene({64, 64}).image);
  const BenchmarkCell first = run().at(0);
  CHECK(first.steps == 1);
  CHECK(first.fires.at(0).name == "fire");

  std::filesystem::remove(scratch.path / "grid/light-sc/best.safetensors");
  std::vector<std::string> done;
  callbacks.on_cell = [&](const BenchmarkCell& cell) { done.push_back(cell.name()); };
  const BenchmarkCell again = run().at(0);
  CHECK(done == std::vector<std::string>{"light-sc"});
  CHECK(again.threshold == first.threshold);
  CHECK(again.fires.at(0).minutes == first.fires[0].minutes);
  CHECK(std::ranges::equal(again.metrics, first.metrics, [](const auto& a, const auto& b) {
    const double x = a.second.value, y = b.second.value;
    return a.first == b.first && (x == y || (std::isnan(x) && std::isnan(y)));
  }));
}

TEST_CASE_FIXTURE(SmallGrid, "a grid gives Nemo's DETR 10 queries for smoke and 20 for densities") {
  CHECK(benchmark_models() ==
        std::vector<std::string>{"detr", "faster-rcnn", "retinanet", "light"});
  options.models = {"detr"};
  options.configurations = {"sc", "d"};
  CHECK(run().at(1).name() == "detr-d");
  CHECK(trained.at(0).architecture.value().queries == 10);
  CHECK(trained.at(1).architecture.value().queries == 20);
  CHECK(trained[1].architecture.value().long_side == 64);
}

TEST_CASE_FIXTURE(SmallGrid, "a grid resumes on other hardware, but not with other inputs") {
  run();
  options.training.threads = 2;
  CHECK(run().at(0).steps == 7);
  CHECK(trained.size() == 1);
  options.training.augment.zoom = 2;
  options.training.backbone_weights = "imagenet";
  CHECK_THROWS_WITH_AS(run(), Contains("other settings, weights"), UsageError);
  write_image(scratch.path / "0.png", render_scene({64, 64}, 9).image);
  CHECK_THROWS_WITH_AS(run(), Contains("other data, settings, val, weights"), UsageError);
}

TEST_CASE_FIXTURE(SmallGrid, "a grid turns minutes into epochs once, and keeps them") {
  double seconds = 0;
  callbacks.clock = [&] { return seconds += 6; };
  options.minutes = 1;
  options.training.hold_out = 0.25;
  options.training.architecture = Architecture{.channels = 8};
  interrupted = true;
  CHECK_THROWS_WITH(run(), "interrupted");
  // 12 steps in 6 seconds make 120 batches of 2 a minute, from 3 pictures.
  CHECK(trained.at(0).epochs == doctest::Approx(80));
  interrupted = false;
  run();
  CHECK(trained.at(1).epochs == trained[0].epochs);
  CHECK(seconds == 12);
}

TEST_CASE_FIXTURE(SmallGrid, "a cell of version 1 opens with its NaN, for its own settings only") {
  const std::string print = fingerprint({&data});
  const auto cell = [&](const std::string& weights, const std::string& batch_size) {
    return R"({"version": 1, "plan": {"data": ")" + print + R"(", "val": ")" + print +
           R"(", "negatives": null, "minutes": null, "backbone": "", "side": 64, "sequences": [],
           "settings": {"validations": 1, "crop_sizes": [32], "precision": "fp32", "weights": )" +
           weights + R"(, "batch_size": )" + batch_size + R"(}}, "steps": 3, "threshold": 0.25,
           "metrics": {"FA": [0.5, NaN, NaN], "AP": [1, 1, 1]}, "fires": [["a\" NaN", null, 2]]})";
  };
  put_cell(cell("null", "4"));
  CHECK_THROWS_WITH_AS(run(), Contains("other settings"), UsageError);
  put_cell(cell("\"timm/resnet18.a1_in1k\"", "2"));
  CHECK_THROWS_WITH_AS(run(), Contains("other weights"), UsageError);
  put_cell(cell("null", "2"));
  for (int time = 0; time < 2; ++time) {
    const BenchmarkCell old = run().at(0);
    CHECK(old.metrics.at(0).first == "FA");
    CHECK(std::isnan(old.metrics[0].second.low));
    CHECK(old.fires.at(0).name == "a\" NaN");
  }
  CHECK(trained.empty());
}

TEST_CASE_FIXTURE(SmallGrid, "a grid names what is wrong before it trains") {
  SUBCASE("a damaged or newer cell") {
    for (const char* text : {"{", "[]", R"({"version": 2})", R"({"version": 1, "plan": 3})"}) {
      put_cell(text);
      CHECK_THROWS_WITH_AS(run(), Contains("cell.json: it is not a benchmark's file"), Error);
    }
    put_cell(R"({"version": 3})");
    CHECK_THROWS_WITH_AS(run(), Contains("newer firesight"), Error);
  }
  SUBCASE("an unknown model") {
    options.models.emplace_back("yolo");
    CHECK_THROWS_WITH_AS(run(), Contains("no model 'yolo'"), UsageError);
  }
  SUBCASE("a later configuration that lacks negatives") {
    options.configurations.emplace_back("sce");
    CHECK_THROWS_WITH_AS(run(), Contains("needs negatives"), UsageError);
  }
  SUBCASE("sequences that cannot be timed") {
    options.sequences = {scratch.path / "nowhere"};
    CHECK_THROWS_WITH_AS(run(), Contains("times them"), UsageError);
    callbacks.time_sequence = time_sequence;
    CHECK_THROWS_WITH_AS(run(), Contains("nowhere: there is no such"), Error);
  }
  CHECK(trained.empty());
}

}  // namespace
}  // namespace firesight
