#include "firesight/pipeline.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "loopback.hpp"
#include "pipeline/made_files.hpp"
#include "pixel_error.hpp"
#include "scratch.hpp"

using namespace firesight;
namespace fs = std::filesystem;

namespace {

const Detections kOneFire{{made::kFire, 0.6F}};

int64_t lines_in(const fs::path& file) {
  return std::ranges::count(read_file(file, 1 << 20), '\n');
}

std::vector<int64_t> counts_of(const ScanSummary& summary) {
  return {summary.frames, summary.flagged, summary.boxes, summary.errors, summary.skipped};
}

}  // namespace

TEST_CASE("a picture is the same as a file, a URL, bytes and pixels") {
  const Scratch folder;
  const Image pixels = made::frame(0, 0, /*fire=*/true);
  const fs::path file = made::picture_file(folder.path / "fire.png", true);
  const std::string bytes = read_file(file, kMaxImageBytes);
  Loopback site;
  site.serve("/fire", bytes);
  const made::RedSquares detector;
  for (const Picture& picture :
       std::vector<Picture>{file, fs::path(site.url + "/fire"), Encoded{bytes}, pixels.view()}) {
    CHECK(pixel_error(read_picture(picture), pixels) == 0);
    CHECK(detect(detector, picture) == kOneFire);
  }
  const fs::path clear = made::picture_file(folder.path / "clear.png", false);
  CHECK(detect_all(detector, {file, clear, Encoded{bytes}}) ==
        std::vector<Detections>{kOneFire, {}, kOneFire});
  CHECK_THROWS_WITH_AS(detect_all(detector, {file, folder.path / "gone.png"}),
                       doctest::Contains("gone.png"), Error);
}

TEST_CASE("a JPEG and its reference are decoded small, and boxes are in the full picture") {
  struct Small final : Detector {
    Small() : Detector({.class_names = {"smoke"}, .category_ids = {1}}) {}
    [[nodiscard]] Size input_size(Size /*image*/) const override { return {40, 30}; }
    [[nodiscard]] Detections predict(const Query& query) const override {
      CHECK(query.image.size.width < made::kSize.width);
      return {{query.image.size.bounds(), query.reference ? 1 : 0.5F}};
    }
  };
  const std::string jpeg = encode_thumbnail(made::ground(0), made::kSize.width);
  CHECK(detect(Small(), Encoded{jpeg}) == Detections{{made::kSize.bounds(), 0.5F}});
  CHECK(detect(Small(), Encoded{jpeg}, {}, Encoded{jpeg}) == Detections{{made::kSize.bounds(), 1}});
}

TEST_CASE("a scan goes through a folder in order, past what it cannot read, and writes its files") {
  const Scratch folder;
  const fs::path in = folder.path / "in";
  made::picture_file(in / "a.png", true);
  made::picture_file(in / "b/clear.jpg", false);
  made::video_file(in / "c.mp4", ".F");
  write_file(in / "d.jpg", "\xFF\xD8\xFF");
  write_file(in / "notes.txt", "no picture");
  const ScanOptions options{.jsonl = folder.path / "out.jsonl",
                            .coco = folder.path / "out.json",
                            .draw = folder.path / "drawn",
                            .csv = folder.path / "out.csv"};
  std::vector<std::string> seen;
  const ScanSummary summary = scan(made::RedSquares(), {in}, options, [&](const FrameResult& each) {
    seen.push_back(fs::path(each.source).filename().string() + (!each.error.empty() ? " error"
                                                                : each.detections == kOneFire
                                                                    ? " fire"
                                                                    : ""));
  });
  CHECK(seen ==
        std::vector<std::string>{"a.png fire", "clear.jpg", "c.mp4", "c.mp4 fire", "d.jpg error"});
  CHECK(counts_of(summary) == std::vector<int64_t>{4, 2, 2, 1, 1});
  CHECK(lines_in(options.jsonl) == 5);
  CHECK(lines_in(options.csv) == 6);
  CHECK(std::ranges::count(read_file(options.coco, 1 << 20), '{') == 2);
  CHECK(pixel_error(read_image(options.draw / "a.png"), read_image(in / "a.png")) > 1);
  CHECK(VideoReader(options.draw / "c.mp4").estimated_frames() == 2);
}

TEST_CASE("a cancelled scan keeps what it has done under another name") {
  const Scratch folder;
  const fs::path video = made::video_file(folder.path / "clip.mp4", "..F.");
  const auto stop_at_fire = [](const FrameResult& result) {
    if (!result.detections.empty()) throw Error("enough");
  };
  CHECK_THROWS_WITH_AS(
      scan(made::RedSquares(), {video}, {.jsonl = folder.path / "out.jsonl"}, stop_at_fire),
      "enough", Error);
  CHECK(lines_in(folder.path / "out.partial.jsonl") == 3);
  CHECK_FALSE(fs::exists(folder.path / "out.jsonl"));
}

TEST_CASE("a scan by others writes what a scan here writes") {
  const Scratch folder;
  const fs::path in = folder.path / "in", here = folder.path / "a.csv",
                 there = folder.path / "b.csv";
  made::picture_file(in / "fire.png", true);
  made::picture_file(in / "clear.png", false);
  const made::RedSquares detector;
  const RemoteSearch search = [&](const auto& files, std::optional<float> least, const auto& give) {
    CHECK(files.size() == 2);
    CHECK(least == 0.25F);
    scan(detector, files, {.threshold = least}, give);
  };
  CHECK(counts_of(scan_remotely(detector, {in}, {.threshold = 0.25F, .csv = there}, search)) ==
        counts_of(scan(detector, {in}, {.csv = here})));
  CHECK(read_file(there, 1 << 20) == read_file(here, 1 << 20));
  CHECK_THROWS_AS(scan_remotely(detector, {in}, {.draw = folder.path}, search), UsageError);
}

TEST_CASE("the first frame comes from a picture, a folder or a video") {
  const Scratch folder;
  made::picture_file(folder.path / "in/2.png", false);
  for (const fs::path& source : {made::picture_file(folder.path / "in/1.png", true),
                                 folder.path / "in", made::video_file(folder.path / "v.mp4", "F.")})
    CHECK(made::RedSquares().detect(first_frame(source)) == kOneFire);
}

TEST_CASE("frames and masks pair up by the value of their numbers") {
  const Scratch folder;
  const Image black = made::painted(made::ground(0), [](int, int, int, int) { return 0; });
  const fs::path frames = folder.path / "frames", masks = folder.path / "masks";
  for (const auto& [frame, mask, fire] :
       {std::tuple{"8.png", "a.png", true}, {"9.png", "b.png", false}, {"10.png", "c.png", true}}) {
    made::picture_file(frames / frame, fire);
    write_image(masks / mask, fire ? made::with_fire(black) : black);
  }
  const FlameReport report = evaluate_flame(frames, masks, {.context = false, .max_pixels = 50});
  CHECK(report.true_area == std::vector<double>{0, 400.0 / (160 * 120)});
  CHECK(report.methods.at(0).frames.at(0).area == 0);
  CHECK(report.methods.at(0).frames.at(1).iou == 1);
  fs::remove(masks / "c.png");
  CHECK_THROWS_WITH_AS(evaluate_flame(frames, masks), doctest::Contains("2 masks"), Error);
}

TEST_CASE("a collage is written with each part in its quarter") {
  const Scratch folder;
  const auto part = [&](const char* name, bool fire) {
    made::picture_file(folder.path / name, fire);
    return LabelledImage{0, name, made::kSize, {}, {}};
  };
  const LabelledImage clear = part("clear.png", false), fire = part("fire.png", true);
  LabelledImage collage{1, "collage.png", {320, 240}, {}, {}};
  collage.parts = {clear, clear, fire, clear};
  write_collage({{}, folder.path, {"smoke"}, {1}, {}}, collage, folder.path / "collage.png");
  const Image written = read_image(folder.path / "collage.png");
  REQUIRE(written.size() == collage.size);
  CHECK(pixel_error(written.view().crop(0, 120, made::kSize), made::frame(0, 0, true)) == 0);
  CHECK(pixel_error(written.view().crop(160, 0, made::kSize), made::frame(0, 0)) == 0);
}

TEST_CASE("extracted frames are spaced in time, and repeats are left out") {
  const Scratch folder;
  const fs::path video = made::video_file(folder.path / "clip.mp4", "....FF"),
                 out = folder.path / "out";
  const ExtractSummary summary =
      extract_frames({video}, out, {.every_seconds = 2, .min_change = 30});
  CHECK(summary.frames == 6);
  CHECK(summary.written == 2);
  CHECK(summary.repeats == 1);
  CHECK(made::RedSquares().detect(read_image(out / "clip_FR-000000.jpg")).empty());
  CHECK(made::RedSquares().detect(read_image(out / "clip_FR-000004.jpg")) == kOneFire);
}

TEST_CASE("a sequence is timed from its ignition, and boxes before it are false alarms") {
  const Scratch folder;
  made::fire_folder(folder.path / "ridge", "F...FF");
  const FireTime fire = time_sequence(made::RedSquares(), folder.path / "ridge");
  CHECK(fire.name == "ridge");
  CHECK(fire.minutes == 2);
  CHECK(fire.false_alarms == 1);
  made::fire_folder(folder.path / "missed", ".F.");
  CHECK_FALSE(time_sequence(made::RedSquares(), folder.path / "missed").minutes);
}
