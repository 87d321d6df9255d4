// The readers that walk what a library has parsed. An input's first byte chooses one.
#include "firesight/evaluation.hpp"
#include "firesight/events/replay.hpp"
#include "firesight/scene/question.hpp"
#include "firesight/watch/watch_config.hpp"
#include "fuzz.hpp"

using namespace firesight;

namespace {

void read(char kind, std::string_view text) {
  static const Dataset truth = parse_coco(R"({"images": [{"id": 1}, {"id": "b"}],
    "categories": [{"id": 1}], "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1,2,3,4]}]})");
  if (kind == 'c') {
    static_cast<void>(evaluate(parse_coco(std::string(text)), {}));
  } else if (kind == 'p') {
    static_cast<void>(evaluate(truth, parse_predictions(std::string(text), truth)));
  } else if (kind == 'v') {
    load_dataset(stage("voc/a.xml", text).parent_path());
  } else if (kind == 'y') {
    // It names folders to search, which must stay within its own.
    if (text.find_first_of("/\\") != text.npos || text.find("..") != text.npos) return;
    load_dataset(stage("yolo/data.yaml", text));
  } else if (kind == 't') {
    read_watch_config(stage("cameras.toml", text));
  } else if (kind == 'q') {
    scene::read_questions(stage("questions.jsonl", text), [](const scene::Question& question) {
      scene::prompt(scene::rotated(question, 1), scene::Input::kBoth);
    });
  } else if (kind == 'r') {
    for (const Recording& recording : load_recordings(stage("replay.json", text)))
      replay(recording);
  }
}

}  // namespace

void fuzz(std::string_view input) {
  if (!input.empty()) refusable([&] { read(input[0], input.substr(1)); });
}
