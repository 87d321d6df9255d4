#include "convert.hpp"
#include "firesight/media/draw.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/pipeline.hpp"

namespace firesight::python {
namespace {

using namespace py::literals;
using Path = std::filesystem::path;

/// The object must outlive the picture.
Picture to_picture(py::handle source) {
  if (py::isinstance<py::array>(source)) return to_view(source.cast<py::array>());
  if (py::isinstance<py::bytes>(source)) return Encoded{source.cast<std::string_view>()};
  return source.cast<Path>();
}

void bind_images(py::module_& m) {
  m.attr("image_loader") = Loader{read_image, write_collage};
  m.def(
      "read_picture",
      [](py::handle source) {
        const Picture picture = to_picture(source);
        const ProgressCallback progress = to_progress();
        return to_array(without_gil([&] { return read_picture(picture, progress); }));
      },
      "picture"_a);
  m.def(
      "write_image",
      [](const Path& path, const py::array& image) {
        const ImageView view = to_view(image);
        without_gil([&] { write_image(path, view); });
      },
      "path"_a, "image"_a);
  m.def(
      "draw",
      [](py::handle source, const DetectionRows& rows, const std::vector<std::string>& names) {
        const Picture picture = to_picture(source);
        const ProgressCallback progress = to_progress();
        return to_array(without_gil([&] {
          Image copy = read_picture(picture, progress);
          draw(copy, to_detections(rows), names);
          return copy;
        }));
      },
      "picture"_a, "detections"_a, "class_names"_a);
  m.def(
      "render_scene",
      [](int width, int height, uint64_t seed, bool smoke) {
        const auto [image, plume] = render_scene({width, height}, seed, smoke);
        return py::make_tuple(to_array(image),
                              py::make_tuple(plume.x1, plume.y1, plume.x2, plume.y2));
      },
      "width"_a = kSceneSize.width, "height"_a = kSceneSize.height, "seed"_a = 0, "smoke"_a = true);
}

void bind_detect(py::module_& m) {
  m.def(
      "detect",
      [](const Detector& detector, py::handle source, std::optional<float> threshold,
         py::handle earlier, int tile) {
        const Picture picture = to_picture(source);
        std::optional<Picture> reference;
        if (!earlier.is_none()) reference = to_picture(earlier);
        const DetectOptions options{
            .threshold = threshold, .tile = tile, .progress = to_progress()};
        return to_arrays(
            without_gil([&] { return detect(detector, picture, options, reference); }));
      },
      "detector"_a, "picture"_a, "threshold"_a, "reference"_a, "tile"_a);
  m.def(
      "detect_all",
      [](const Detector& detector, const py::tuple& sources, std::optional<float> threshold,
         int tile) {
        std::vector<Picture> pictures;
        for (const py::handle source : sources) pictures.push_back(to_picture(source));
        const DetectOptions options{
            .threshold = threshold, .tile = tile, .progress = to_progress()};
        py::list results;
        for (const auto& found :
             without_gil([&] { return detect_all(detector, pictures, options); })) {
          results.append(to_arrays(found));
        }
        return results;
      },
      "detector"_a, "pictures"_a, "threshold"_a, "tile"_a);
}

void bind_scan(py::module_& m) {
  py::class_<ScanOptions>(m, "ScanOptions")
      .def(py::init())
      .def_readwrite("threshold", &ScanOptions::threshold)
      .def_readwrite("tile", &ScanOptions::tile)
      .def_readwrite("timeout_seconds", &ScanOptions::timeout_seconds)
      .def_readwrite("jsonl", &ScanOptions::jsonl)
      .def_readwrite("coco", &ScanOptions::coco)
      .def_readwrite("annotations", &ScanOptions::annotations)
      .def_readwrite("draw", &ScanOptions::draw)
      .def_readwrite("csv", &ScanOptions::csv);
  py::class_<ScanSummary>(m, "ScanSummary")
      .def_readonly("frames", &ScanSummary::frames)
      .def_readonly("flagged", &ScanSummary::flagged)
      .def_readonly("boxes", &ScanSummary::boxes)
      .def_readonly("errors", &ScanSummary::errors)
      .def_readonly("skipped", &ScanSummary::skipped)
      .def_readonly("thumbnails", &ScanSummary::thumbnails)
      .def("__repr__", [](const ScanSummary& self) {
        return py::str("ScanSummary(frames={}, flagged={}, boxes={}, errors={}, skipped={})")
            .format(self.frames, self.flagged, self.boxes, self.errors, self.skipped);
      });
  m.def("scan", [](const Detector& detector, const std::vector<Path>& paths,
                   const ScanOptions& options, const py::function& on_result, py::handle progress,
                   py::handle remote) {
    const auto report = [&](const FrameResult& result) {
      const AcquiredGil gil;
      call_python(on_result, py::make_tuple(to_text(result.source), result.frame, result.seconds,
                                            to_arrays(result.detections), to_text(result.error),
                                            result.area_ratio,
                                            py::make_tuple(result.size.width, result.size.height)));
    };
    const RemoteSearch search = [&](const std::vector<std::string>& locations,
                                    std::optional<float> threshold, const auto& take) {
      const AcquiredGil gil;
      py::list names;
      for (const std::string& location : locations) names.append(to_text(location));
      // Paths, as the text may hold file names that are not UTF-8.
      using Row = std::tuple<Path, int64_t, std::optional<double>, DetectionRows, Path,
                             std::optional<double>, std::array<int, 2>>;
      for (const py::handle row : remote(names, threshold)) {
        const auto [source, frame, seconds, boxes, error, area, size] = row.cast<Row>();
        take({source, frame, seconds, {size[0], size[1]}, to_detections(boxes), error, area});
      }
    };
    const std::vector<std::string> sources(paths.begin(), paths.end());
    const ProgressCallback tick = to_progress(progress);
    return without_gil([&] {
      return remote.is_none() ? scan(detector, sources, options, report, tick)
                              : scan_remotely(detector, sources, options, search, report, tick);
    });
  });
}

void bind_flame(py::module_& m) {
  m.def(
      "first_frame",
      [](const Path& source) { return to_array(without_gil([&] { return first_frame(source); })); },
      "source"_a);
  m.def(
      "evaluate_flame",
      [](const Path& frames, const Path& masks, const FlameOptions& options, py::handle progress) {
        const ProgressCallback tick = to_progress(progress);
        return without_gil([&] { return evaluate_flame(frames, masks, options, tick); });
      },
      "frames"_a, "masks"_a, "options"_a, "progress"_a);
}

void bind_datasets(py::module_& m) {
  m.def("encode_thumbnail", [](const py::array& image, int side) {
    return py::bytes(encode_thumbnail(to_view(image), side));
  });
  py::class_<ExtractOptions>(m, "ExtractOptions")
      .def(py::init())
      .def_readwrite("every_seconds", &ExtractOptions::every_seconds)
      .def_readwrite("min_change", &ExtractOptions::min_change);
  m.def("extract_frames", [](const std::vector<Path>& paths, const Path& folder,
                             const ExtractOptions& options, py::handle progress) {
    const ProgressCallback tick = to_progress(progress);
    const ExtractSummary done = without_gil(
        [&] { return extract_frames({paths.begin(), paths.end()}, folder, options, tick); });
    py::list errors;
    for (const std::string& error : done.errors) errors.append(to_text(error));
    return py::make_tuple(done.frames, done.written, done.repeats, done.damaged, errors);
  });
  m.def("time_sequence", [](const Detector& detector, const Path& folder,
                            std::optional<float> threshold, py::handle progress) {
    const ProgressCallback tick = to_progress(progress);
    const FireTime fire =
        without_gil([&] { return time_sequence(detector, folder, threshold, tick); });
    return py::make_tuple(to_text(fire.name), fire.minutes, fire.false_alarms);
  });
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_pipeline, m) {
  pybind11::module_::import("firesight._core");
  firesight::python::bind_images(m);
  firesight::python::bind_detect(m);
  firesight::python::bind_scan(m);
  firesight::python::bind_flame(m);
  firesight::python::bind_datasets(m);
}
