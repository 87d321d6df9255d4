#include "firesight/pipeline.hpp"

#include "firesight/media/draw.hpp"
#include "firesight/media/image_io.hpp"
#include "results.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<ScanSummary> =
    Record("firesight._pipeline.ScanSummary", Shape::kValue, "The counts of a scan.", FIELD(frames),
           FIELD(flagged), FIELD(boxes), FIELD(errors), FIELD(skipped), FIELD(thumbnails));

template <>
inline constexpr auto kRecord<ExtractSummary> =
    Record("firesight._pipeline.ExtractSummary", Shape::kTuple,
           "`errors` names the videos that could not be read to their end.", FIELD(frames),
           FIELD(written), FIELD(repeats), FIELD(damaged), TEXT_FIELD(errors));

namespace {

using Source = Typed<py::object, "str | os.PathLike | bytes | numpy.typing.NDArray[numpy.uint8]">;
using OnResult =
    Typed<py::function, "collections.abc.Callable[[firesight._core.FrameResult], object]">;
using Remote = Typed<py::object,
                     "collections.abc.Callable[[list[str], float | None], "
                     "collections.abc.Iterable[firesight._core.FrameResult]] | None">;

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
      [](const Source& source) {
        const Picture picture = to_picture(source);
        const ProgressCallback progress = to_progress();
        return to_array(without_gil([&] { return read_picture(picture, progress); }));
      },
      "picture"_a);
  m.def(
      "write_image",
      [](const Path& path, const Pixels& image) {
        const ImageView view = to_view(image);
        without_gil([&] { write_image(path, view); });
      },
      "path"_a, "image"_a);
  m.def(
      "draw",
      [](const Source& source, const DetectionRows& rows, const std::vector<std::string>& names) {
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
        return std::pair(to_array(image), to_corners(plume));
      },
      "width"_a = kSceneSize.width, "height"_a = kSceneSize.height, "seed"_a = 0, "smoke"_a = true);
}

void bind_detect(py::module_& m) {
  m.def(
      "detect",
      [](const Detector& detector, const Source& source, std::optional<float> threshold,
         const std::optional<Source>& earlier, int tile) {
        const Picture picture = to_picture(source);
        std::optional<Picture> reference;
        if (earlier) reference = to_picture(*earlier);
        const DetectOptions options{
            .threshold = threshold, .tile = tile, .progress = to_progress()};
        return to_python(
            without_gil([&] { return detect(detector, picture, options, reference); }));
      },
      "detector"_a, "picture"_a, "threshold"_a, "reference"_a, "tile"_a);
  m.def(
      "detect_all",
      [](const Detector& detector, const std::vector<Source>& sources,
         std::optional<float> threshold, int tile) {
        const std::vector<Picture> pictures = list_of(sources, to_picture);
        const DetectOptions options{
            .threshold = threshold, .tile = tile, .progress = to_progress()};
        return to_python(without_gil([&] { return detect_all(detector, pictures, options); }));
      },
      "detector"_a, "pictures"_a, "threshold"_a, "tile"_a);
}

/// Text is read as a path, as it may hold file names that are not UTF-8.
FrameResult to_frame_result(py::handle given) {
  const auto [width, height] = given.attr("size").cast<std::pair<int, int>>();
  const py::object found = given.attr("detections");
  return {.source = given.attr("source").cast<Path>(),
          .frame = given.attr("frame").cast<int64_t>(),
          .seconds = given.attr("seconds").cast<std::optional<double>>(),
          .size = {width, height},
          .detections = found.is_none()
                            ? Detections()
                            : to_detections(found.attr("_rows")().cast<DetectionRows>()),
          .error = given.attr("error").cast<std::optional<Path>>().value_or(""),
          .area_ratio = given.attr("area_ratio").cast<std::optional<double>>()};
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
  bind_record<ScanSummary>(m);
  m.def(
      "scan",
      [](const Detector& detector, const std::vector<Path>& paths, const ScanOptions& options,
         const OnResult& on_result, const OnProgress& progress, const Remote& remote) {
        const auto report = [&](const FrameResult& result) {
          const AcquiredGil gil;
          call_python(on_result, py::make_tuple(to_python(result)));
        };
        const RemoteSearch search = [&](const std::vector<std::string>& locations,
                                        std::optional<float> threshold, const auto& take) {
          const AcquiredGil gil;
          for (const py::handle result : remote(to_text(locations), threshold))
            take(to_frame_result(result));
        };
        const std::vector<std::string> sources(paths.begin(), paths.end());
        const ProgressCallback tick = to_progress(progress);
        return to_python(without_gil([&] {
          return remote.is_none() ? scan(detector, sources, options, report, tick)
                                  : scan_remotely(detector, sources, options, search, report, tick);
        }));
      },
      "detector"_a, "sources"_a, "options"_a, "on_result"_a, "progress"_a, "remote"_a);
}

void bind_flame(py::module_& m) {
  m.def(
      "first_frame",
      [](const Path& source) { return to_array(without_gil([&] { return first_frame(source); })); },
      "source"_a);
  m.def(
      "evaluate_flame",
      [](const Path& frames, const Path& masks, const FlameOptions& options,
         const OnProgress& progress) {
        const ProgressCallback tick = to_progress(progress);
        return to_python(without_gil([&] { return evaluate_flame(frames, masks, options, tick); }));
      },
      "frames"_a, "masks"_a, "options"_a, "progress"_a);
}

void bind_datasets(py::module_& m) {
  m.def(
      "encode_thumbnail",
      [](const Pixels& image, int side) {
        return py::bytes(encode_thumbnail(to_view(image), side));
      },
      "image"_a, "side"_a);
  bind_record<ExtractSummary>(m);
  py::class_<ExtractOptions>(m, "ExtractOptions")
      .def(py::init())
      .def_readwrite("every_seconds", &ExtractOptions::every_seconds)
      .def_readwrite("min_change", &ExtractOptions::min_change);
  m.def(
      "extract_frames",
      [](const std::vector<Path>& paths, const Path& folder, const ExtractOptions& options,
         const OnProgress& progress) {
        const ProgressCallback tick = to_progress(progress);
        return to_python(without_gil(
            [&] { return extract_frames({paths.begin(), paths.end()}, folder, options, tick); }));
      },
      "videos"_a, "folder"_a, "options"_a, "progress"_a);
  m.def(
      "time_sequence",
      [](const Detector& detector, const Path& folder, std::optional<float> threshold,
         const OnProgress& progress) {
        const ProgressCallback tick = to_progress(progress);
        return to_python(
            without_gil([&] { return time_sequence(detector, folder, threshold, tick); }));
      },
      "detector"_a, "folder"_a, "threshold"_a, "progress"_a);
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
