#include <doctest/doctest.h>

#include <numeric>

#include "firesight/firesight.hpp"
#include "nn/tiny.hpp"
#include "scratch.hpp"

using namespace firesight;

namespace {

const RunOptions kExactly{.device = "cpu", .precision = "fp32", .threads = 1};

const RenderedScene& small_scene() {
  static const RenderedScene scene = render_scene(tiny::kSize);
  return scene;
}

std::vector<float> output_of(const Model& model, const char* name = "logits") {
  return model.outputs(small_scene().image).at(name).values;
}

}  // namespace

TEST_CASE("the bundled model finds a plume in a file, in bytes and in rows with a stride") {
  const Scratch folder;
  const auto detector = load_detector();
  const auto [image, plume] = render_scene();
  const Detections found = detector->detect(image);
  REQUIRE(found.size() == 1);
  CHECK(iou(found[0].box, plume) > 0.5);
  CHECK(detector->detect(render_scene(kSceneSize, 0, /*smoke=*/false).image).empty());

  write_image(folder.path / "plume.png", image);
  const std::string bytes = read_file(folder.path / "plume.png", kMaxImageBytes);
  CHECK(detect_all(*detector, {folder.path / "plume.png", Encoded{bytes}}) ==
        std::vector{found, found});

  for (const Size size : {Size{601, 433}, Size{900, 433}}) {
    const Image large = render_scene({1000, 500}).image;
    const ImageView window = large.view().crop(7, 9, size);
    CHECK(detector->detect(window, {.threshold = 0.02F}) ==
          detector->detect(Image(window), {.threshold = 0.02F}));
  }
}

TEST_CASE("the bundled model scores full marks on rendered scenes") {
  const Scratch folder;
  Dataset truth{{}, folder.path, {"smoke"}, {1}, {}};
  for (const bool smoke : {true, false}) {
    const auto [image, plume] = render_scene(kSceneSize, 0, smoke);
    const std::string name = smoke ? "plume.jpg" : "clear.jpg";
    write_image(folder.path / name, image);
    truth.images.push_back({name, name, kSceneSize, {}, {}});
    if (smoke) truth.images.back().annotations.push_back({CocoBox::from(plume), 0, plume.area()});
  }
  const auto detector = load_detector();
  CHECK(evaluate(truth, predict(*detector, truth, read_image)).average_precision(0.5) ==
        doctest::Approx(1));
}

TEST_CASE("a calibrated model finds in int8 what it finds in fp32") {
  const Scratch folder;
  const std::filesystem::path path = folder.path / "smoke.safetensors";
  const Model bundled = Model::bundled();
  CHECK(bundled.calibrated());
  bundled.save(path, Storage::kCompact);
  CHECK(std::cmp_less(std::filesystem::file_size(path), bundled.num_parameters() * 6 / 5));
  TensorFile file = TensorFile::read(path);
  std::erase_if(file.tensors, [](const auto& each) { return each.first.ends_with(".range"); });
  file.write(folder.path / "plain.safetensors");
  Model model = Model::load(folder.path / "plain.safetensors");
  CHECK_FALSE(model.calibrated());
  CHECK_THROWS_AS(load_detector(model, {.device = "cpu", .precision = "int8"}), UsageError);

#ifdef __x86_64__
  const Image image = render_scene().image;
  model.calibrate({image});
  CHECK(model.calibrated());
  const auto rounded = load_detector(model, {.device = "cpu", .precision = "int8"});
  CHECK(rounded->info().precision == "int8");
  CHECK(iou(rounded->detect(image).at(0).box,
            load_detector(path, kExactly)->detect(image).at(0).box) > 0.8);
#endif
}

TEST_CASE("each network detects alone and in a batch, and is the same after it was saved") {
  using Shape = std::vector<int64_t>;
  // The light form has one anchor for each cell at strides 4 to 64; the others have 4 regions.
  for (const auto& [form, logits] : {std::pair{"light", Shape{384 + 96 + 24 + 6 + 2, 2}},
                                     {"faster-rcnn", {4, 3}},
                                     {"detr", {4, 3}}}) {
    const Scratch folder;
    const Image image = small_scene().image;
    Model model = tiny::model(form);
    model.threshold = 0;
    model.provenance["credit"] = "nobody";
    CHECK(model.outputs(image).at("logits").shape == logits);
    const auto detector = load_detector(model, kExactly);
    const Detections found = detector->detect(image);
    REQUIRE_FALSE(found.empty());
    CHECK(std::ranges::all_of(found, [](const Detection& each) {
      return intersection(each.box, tiny::kSize.bounds()) == each.box;
    }));

    const ImageView pixels = image.view();
    tiny::Tensor<uint8_t> frames{{pixels.data, pixels.row(64)}, {2, 64, 96, 3}};
    frames.values.insert(frames.values.begin(), frames.values.size(), 0);
    const std::vector batch = detect_frames(*detector, frames.lend());
    CHECK(batch.at(1).at(0).score == doctest::Approx(found[0].score));
    CHECK(batch.at(0) != batch.at(1));
    CHECK(frames.released == 1);

    model.save(folder.path / "model.safetensors");
    const Model loaded = Model::load(folder.path);
    CHECK(loaded.architecture().form == form);
    CHECK(loaded.class_names() == std::vector<std::string>{"smoke", "flame"});
    CHECK(loaded.category_ids() == std::vector<int64_t>{1, 2});
    CHECK(loaded.provenance == model.provenance);
    CHECK(load_detector(loaded, kExactly)->detect(image) == found);
  }
}

TEST_CASE("DETR's loss and gradient on an empty image are the cross-entropy's for no object") {
  const Model& model = tiny::model("detr");
  const std::vector<float> logits = output_of(model);
  double loss = 0, slope = 0;
  for (size_t i = 0; i < logits.size(); i += 3) {
    const double none =
        1 / (std::exp(logits[i] - logits[i + 2]) + std::exp(logits[i + 1] - logits[i + 2]) + 1);
    loss -= std::log(none) / 4;
    slope += (none - 1) / 4;
  }
  const std::vector<Example> empty{{small_scene().image, {}}};
  CHECK(model.losses(empty).at("loss_ce") == doctest::Approx(loss).epsilon(1e-3));
  CHECK(model.losses(empty).at("loss_bbox") == 0);
  CHECK(model.gradients(empty).at("class_labels_classifier.bias").values.at(2) ==
        doctest::Approx(slope).epsilon(1e-3));
}

TEST_CASE("a box adds a box loss to each network") {
  const Image image = small_scene().image;
  for (const auto& [form, name] : {std::pair{"light", "bbox_regression"},
                                   {"standard", "bbox_regression"},
                                   {"faster-rcnn", "loss_rpn_box_reg"},
                                   {"detr", "loss_giou"}}) {
    const Model& model = tiny::model(form);
    CHECK(model.losses({{image, {}}}).at(name) == 0);
    CHECK(model.losses({{image, {{{20, 10, 55, 45}}}}}).at(name) > 0);
    CHECK_THROWS_AS(static_cast<void>(model.losses({{image, {{{0, 0, 9, 9}, 0, 2}}}})), UsageError);
  }
}

TEST_CASE("each of DETR's attention maps spans the image and sums to 1") {
  const Attention seen = tiny::model("detr").attention(small_scene().image, {{90, 10}}, 0);
  CHECK(seen.detections.size() == 4);
  CHECK(seen.decoder.shape == std::vector<int64_t>{4, 2, 3});
  CHECK(seen.encoder.shape == std::vector<int64_t>{1, 2, 3});
  for (const FloatArray& maps : {seen.decoder, seen.encoder}) {
    for (auto map = maps.values.begin(); map < maps.values.end(); map += 6)
      CHECK(std::accumulate(map, map + 6, 0.0) == doctest::Approx(1));
  }
  CHECK_THROWS_AS(static_cast<void>(tiny::model("light").attention(small_scene().image)),
                  UsageError);
}

TEST_CASE("parameters are counted without batch norms, the stem and the first stage") {
  const int64_t stages = 524'288 + 2'097'152 + 8'388'608, filter = 8 * 9 + 1;
  const int64_t laterals = int64_t{8} * (129 + 257 + 513), anchors = 9;
  CHECK(tiny::model("standard").num_parameters() ==
        stages + laterals + filter * 8 * (5 + 4 + 4) + filter * anchors * (2 + 4));
}

TEST_CASE("a DETR that was exported for transformers is imported as it was") {
  const Scratch folder;
  const Model& model = tiny::model("detr");
  model.export_transformers(folder.path);
  const Model imported = Model::load(folder.path);
  CHECK(output_of(imported) == output_of(model));
  CHECK(imported.class_names() == model.class_names());
  CHECK(imported.architecture().heads == 2);
  CHECK(imported.architecture().long_side == tiny::kSize.width);
  CHECK_THROWS_AS(model.export_torchvision(folder.path / "a.safetensors"), UsageError);
  CHECK_THROWS_AS(tiny::model("light").export_transformers(folder.path / "b"), UsageError);
}

TEST_CASE("weights move between models whole, as a backbone, or without the class head") {
  const Scratch folder;
  const std::filesystem::path path = folder.path / "state.safetensors";
  const Model& source = tiny::model("standard");
  const Model other(source.architecture(), source.class_names(), {}, /*seed=*/1);
  REQUIRE(output_of(other, "deltas") != output_of(source, "deltas"));
  source.export_torchvision(path);
  const TensorFile state = TensorFile::read(path);

  const Model imported = Model::from_state_dict(state, "state", {.classes = {{1, "flame"}}});
  CHECK(imported.class_names() == std::vector<std::string>{"N/A", "flame"});
  CHECK(output_of(imported) == output_of(source));
  CHECK_THROWS_WITH_AS(Model::from_state_dict({}, "none"), doctest::Contains("none: not a"), Error);

  Model whole = other;
  whole.load_state_dict(path);
  CHECK(output_of(whole) == output_of(source));

  Model headless = other;
  CHECK(headless.transfer(source) ==
        std::vector<std::string>{"head.classification_head.cls_logits.bias",
                                 "head.classification_head.cls_logits.weight"});
  CHECK(output_of(headless, "deltas") == output_of(source, "deltas"));
  CHECK(output_of(headless) != output_of(source));

  const std::string prefix = "backbone.body.";
  TensorFile imagenet;
  for (const auto& [name, tensor] : state.tensors) {
    if (name.starts_with(prefix)) imagenet.tensors[name.substr(prefix.size())] = tensor;
  }
  imagenet.write(folder.path / "resnet.safetensors");
  Model based = other;
  based.load_backbone(folder.path / "resnet.safetensors");
  based.export_torchvision(folder.path / "based.safetensors");
  const TensorFile mixed = TensorFile::read(folder.path / "based.safetensors");
  for (const auto& [name, tensor] : mixed.tensors) {
    const bool same = tensor.bytes == state.tensors.at(name).bytes;
    if (tensor.shape.size() == 4) CHECK_MESSAGE(same == name.starts_with(prefix), name);
  }
}
