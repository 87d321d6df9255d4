// Boxes in a CSV file, one a row.
#include "core/data/readers.hpp"
#include "core/data/table.hpp"
#include "core/fail.hpp"

namespace firesight {
namespace {

struct Columns {
  std::optional<int> file, name, scene, x1, y1, x2, y2, width, height, image_width, image_height;

  Columns() = default;
  explicit Columns(const std::vector<std::string>& header)
      : file(find_column(header, {"filename", "file", "image", "imagename", "imagepath", "path"})),
        name(find_column(header, {"class", "label", "classname", "labelname", "category"})),
        scene(find_column(header, {"scene"})),
        x1(find_column(header, {"xmin", "minx", "x1", "left", "bboxx", "x"})),
        y1(find_column(header, {"ymin", "miny", "y1", "top", "bboxy", "y"})),
        x2(find_column(header, {"xmax", "maxx", "x2", "right"})),
        y2(find_column(header, {"ymax", "maxy", "y2", "bottom"})),
        width(find_column(header, {"bboxwidth", "width", "w"})),
        height(find_column(header, {"bboxheight", "height", "h"})),
        image_width(find_column(header, {"imagewidth"})),
        image_height(find_column(header, {"imageheight"})) {
    if (x2 && y2 && !image_width) std::tie(image_width, image_height) = std::pair{width, height};
  }

  [[nodiscard]] bool complete() const {
    return file && x1 && y1 && ((x2 && y2) || (width && height));
  }

  /// Nothing for an image without boxes, whose four cells are blank.
  [[nodiscard]] std::optional<CocoBox> box(const Row& row) const {
    const bool corners = x2 && y2;
    const std::array at{*x1, *y1, corners ? *x2 : *width, corners ? *y2 : *height};
    if (std::ranges::all_of(at, [&](int column) { return row.cells[column].empty(); })) return {};
    const auto [a, b, c, d] =
        std::array{row.number(at[0]), row.number(at[1]), row.number(at[2]), row.number(at[3])};
    if (corners) return box_from_corners(a, b, c, d);
    if (c < 0 || d < 0) fail("the box's size is {} x {}", c, d);
    return checked({a, b, c, d});
  }

  [[nodiscard]] Size size(const Row& row) const {
    if (!image_width || !image_height || row.cells[*image_width].empty()) return {};
    const auto side = [&](int column) {
      return static_cast<int>(std::clamp<double>(row.number(column), 0, kMaxImagePixels));
    };
    return {side(*image_width), side(*image_height)};
  }
};

}  // namespace

Dataset read_box_csv(const std::filesystem::path& path) {
  Dataset data;
  TypedClasses classes(data);
  Columns columns;
  std::map<std::string, size_t> places;
  bool in_pixels = false;
  const auto is_header = [&](const std::vector<std::string>& header) {
    return (columns = Columns(header)).complete();
  };
  read_table(path, is_header, "filename, xmin, ymin, and xmax and ymax or width and height",
             [&](const Row& row) {
               std::string file = row.cells[*columns.file];
               if (file.empty()) fail("the file name is blank");
               check_utf8(file, "the file name");
               if (columns.scene) check_utf8(row.cells[*columns.scene], "the scene");
               std::ranges::replace(file, '\\', '/');
               const auto [place, added] = places.emplace(file, data.images.size());
               if (added)
                 data.images.push_back({std::ssize(data.images) + 1,
                                        file,
                                        columns.size(row),
                                        columns.scene ? row.cells[*columns.scene] : "",
                                        {}});
               const std::optional<CocoBox> box = columns.box(row);
               if (!box && !has_picture_name(file))
                 fail("it has neither a box nor a picture's name");
               if (!box) return;
               const std::string name = columns.name ? row.cells[*columns.name] : "smoke";
               if (name.empty()) fail("the class is blank");
               in_pixels |= box->width > 1 || box->height > 1 || box->x > 1 || box->y > 1;
               data.images[place->second].annotations.push_back(
                   {*box, classes.label_for(name), box->width * box->height});
             });
  if (!in_pixels && data.num_boxes() > 0)
    fail("{}: its boxes are shares of the image, but must be in pixels", path.string());
  return data;
}

}  // namespace firesight
