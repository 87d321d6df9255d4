// time_feature NAME INPUT [ARGUMENT] does one of features.py's jobs through the C++ interface.
// For each line of input, which names a new folder for results, it prints the answer and the
// milliseconds. Setting up is not timed.
#include <chrono>
#include <iomanip>
#include <iostream>
#include <numeric>

#include "firesight/firesight.hpp"

namespace {

namespace fs = firesight;
using Path = std::filesystem::path;
using Work = std::function<double(const Path& out)>;
using Job = Work (*)(const Path& in, const std::string& argument);

template <class Count>
double number(Count count) {
  return static_cast<double>(count);
}

double corners(const fs::Detections& found) {
  return found.empty() ? 0 : found[0].box.x1 + found[0].box.y1 + found[0].box.x2 + found[0].box.y2;
}

/// A file of plain numbers, as NumPy's `tofile` writes it.
template <class Number>
std::vector<Number> read_numbers(const Path& path) {
  const std::string bytes = fs::read_file(path, fs::kMaxTensorFileBytes);
  std::vector<Number> values(bytes.size() / sizeof(Number));
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  return values;
}

template <class Number>
fs::Points<Number> as_points(const std::vector<Number>& values, int64_t dimensions) {
  return fs::Points<Number>::row_major(values.data(), std::ssize(values) / dimensions, dimensions);
}

Work detect(const Path& in, const std::string& /*unused*/) {
  return [=, detector = fs::load_detector()](const Path&) {
    return corners(fs::detect(*detector, in / "0.jpg"));
  };
}

Work detr(const Path& in, const std::string& model) {
  return [=, detector = fs::load_detector(Path(model), {.precision = "int8"})](const Path&) {
    return corners(fs::detect(*detector, in / "0.jpg", {.threshold = 0}));
  };
}

Work load(const Path& in, const std::string& /*unused*/) {
  return [=](const Path& out) { return detect(in, {})(out); };
}

Work scan(const Path& in, const std::string& model) {
  const auto detector = model.empty() ? fs::load_detector() : fs::FlameDetector::load(model);
  return [=](const Path& out) {
    return number(fs::scan(*detector, {in}, {.jsonl = out / "boxes.jsonl"}).frames);
  };
}

Work camera(const Path& in, const std::string& /*unused*/) {
  return [=, detector = fs::load_detector()](const Path&) {
    return number(fs::record(*detector, in).observations.size());
  };
}

Work read_picture(const Path& in, const std::string& /*unused*/) {
  return [=](const Path&) { return number(fs::read_image(in / "0.jpg").size().width); };
}

Work draw(const Path& in, const std::string& /*unused*/) {
  fs::Detections found;
  const auto values = read_numbers<float>(in / "boxes.bin");
  for (auto at = values.begin(); at != values.end(); at += 4)
    found.push_back({{at[0], at[1], at[2], at[3]}, 0.5F, 0});
  return [=, picture = fs::read_image(in / "0.jpg")](const Path& out) {
    fs::Image copy(picture.view());
    fs::draw(copy, found, {"smoke"});
    fs::write_image(out / "drawn.jpg", copy);
    return number(found.size());
  };
}

Work read_labels(const Path& in, const std::string& /*unused*/) {
  return [=](const Path&) { return number(fs::load_dataset(in).num_boxes()); };
}

Work convert(const Path& in, const std::string& /*unused*/) {
  return [=](const Path& out) {
    const fs::Dataset data = fs::load_dataset(in);
    fs::save_dataset(data, out / "yolo", "yolo");
    return number(data.num_boxes());
  };
}

Work check(const Path& in, const std::string& /*unused*/) {
  return [=](const Path&) {
    return number(fs::check_datasets({fs::load_dataset(in)}, fs::read_image).sets.at(0).images);
  };
}

Work collages(const Path& in, const std::string& count) {
  return [=](const Path& out) {
    const fs::Dataset data = fs::load_dataset(in);
    const fs::Dataset empty = fs::load_dataset(in.parent_path() / "empty");
    const fs::Dataset made = fs::configure(data, "dg", &empty, {.collages = std::stoi(count)});
    fs::save_dataset(made, out / "dg", "coco", fs::write_collage);
    return number(made.num_images());
  };
}

Work frames(const Path& in, const std::string& /*unused*/) {
  return [=](const Path& out) { return number(fs::extract_frames({in}, out / "frames").frames); };
}

Work evaluate(const Path& in, const std::string& /*unused*/) {
  return [=](const Path&) {
    const fs::Dataset truth = fs::load_dataset(in / "truth.json");
    return fs::evaluate(truth, fs::load_predictions(in / "results.json", truth)).stats[0];
  };
}

Work report(const Path& in, const std::string& /*unused*/) {
  return [=](const Path&) {
    const fs::Dataset truth = fs::load_dataset(in / "truth.json");
    return fs::report(truth, fs::load_predictions(in / "results.json", truth), {.rounds = 100})
        .coco.stats[0];
  };
}

Work train(const Path& in, const std::string& /*unused*/) {
  return [=](const Path& out) {
    fs::TrainOptions options;
    options.start = fs::Model::load(in / "start.safetensors");
    options.epochs = options.validations = 1;
    options.batch_size = 4;
    options.augment.crop_sizes = {256};
    return number(fs::train({fs::load_dataset(in / "labels.json")},
                            {fs::load_dataset(in / "val.json")}, out, fs::read_image, options)
                      .steps);
  };
}

Work fit_svdd(const Path& in, const std::string& /*unused*/) {
  return [samples = read_numbers<double>(in)](const Path&) {
    return number(fs::Svdd::fit(as_points(samples, 16), {.gamma = 1. / 16}).alpha().size());
  };
}

Work decide(const Path& in, const std::string& model) {
  return [points = read_numbers<double>(in), svdd = fs::Svdd::load(model)](const Path&) {
    const std::vector<double> values = svdd.decision(as_points(points, 16));
    return std::reduce(values.begin(), values.end());
  };
}

Work fit_flame(const Path& in, const std::string& /*unused*/) {
  return [=](const Path&) {
    const fs::Image frame = fs::read_image(in / "0.jpg");
    const fs::Mask mask = fs::Mask::from_picture(fs::read_image(in / "mask.png"));
    return number(fs::FlameDetector::fit(frame, mask)->mask(frame).area());
  };
}

Work find_flame(const Path& in, const std::string& model) {
  return [=, flame = fs::FlameDetector::load(model)](const Path&) {
    return number(flame->find(fs::read_image(in / "0.jpg")).mask.area());
  };
}

Work ask(const Path& in, const std::string& url) {
  return [=, model = fs::scene::connect({url, "mock"})](const Path& out) {
    fs::scene::ask_questions(in, model, out);
    return number(fs::scene::score_run(out).inputs.at(0).overall.correct);
  };
}

Work probe(const Path& in, const std::string& /*unused*/) {
  const auto rows = read_numbers<float>(in / "embeddings.bin");
  return [rows, labels = read_numbers<int>(in / "labels.bin")](const Path&) {
    return fs::scene::linear_probe(as_points(rows, 384), labels).back().mean.accuracy;
  };
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw fs::UsageError("usage: time_feature NAME INPUT [ARGUMENT]");
  const std::map<std::string, Job> jobs{{"load", load},
                                        {"detect", detect},
                                        {"detr", detr},
                                        {"scan", scan},
                                        {"camera", camera},
                                        {"draw", draw},
                                        {"read_picture", read_picture},
                                        {"convert", convert},
                                        {"check", check},
                                        {"read_labels", read_labels},
                                        {"collages", collages},
                                        {"frames", frames},
                                        {"evaluate", evaluate},
                                        {"report", report},
                                        {"train", train},
                                        {"fit_svdd", fit_svdd},
                                        {"decide", decide},
                                        {"fit_flame", fit_flame},
                                        {"find_flame", find_flame},
                                        {"ask", ask},
                                        {"probe", probe}};
  const Work work = jobs.at(argv[1])(argv[2], argc > 3 ? argv[3] : "");
  for (std::string out; std::getline(std::cin, out);) {
    const auto start = std::chrono::steady_clock::now();
    const double answer = work(out);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::cout << std::setprecision(12) << answer << ' ' << time.count() << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
