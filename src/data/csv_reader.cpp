// Boxes in a CSV file, one a row.
#include "base/text.hpp"
#include "data/readers.hpp"
#include "data/table.hpp"

namespace firesight {
namespace {

struct Columns {
  std::optional<int> file, name, scene, x1, y1, x2, y2, width, height, image_width, image_height;
  std::optional<int> angle;
  bool paired = false;              ///< Whether there are both "w" and "width".
  std::vector<std::string> unread;  ///< The other columns' names.

  Columns() = default;
  explicit Columns(std::vector<std::string> header) {
    // A column has one meaning: the first that asks for it.
    const auto take = [&](std::initializer_list<std::string_view> names) {
      const std::optional<int> column = find_column(header, names);
      if (column) header[*column].clear();
      return column;
    };
    file =
        take({"filename", "file", "image", "imagename", "imagepath", "path", "filepath", "name"});
    name = take({"class", "label", "classname", "labelname", "category", "categoryname",
                 "classlabel", "classes", "labels", "categories", "objectname", "objectclass",
                 "object", "tag", "name", "classid", "categoryid", "labelid", "cls"});
    scene = take({"scene"});
    x1 = take({"xmin", "minx", "x1", "left", "bboxx", "boxx", "x"});
    y1 = take({"ymin", "miny", "y1", "top", "bboxy", "boxy", "y"});
    x2 = take({"xmax", "maxx", "x2", "right"});
    y2 = take({"ymax", "maxy", "y2", "bottom"});
    angle = take({"rotation", "angle", "theta"});
    paired = find_column(header, {"w"}) && find_column(header, {"width"});
    if (!x2 || !y2) {
      width = take({"bboxwidth", "boxwidth", "bboxw", "boxw", "bw", "w", "width"});
      height = take({"bboxheight", "boxheight", "bboxh", "boxh", "bh", "h", "height"});
    }
    image_width = take({"imagewidth", "imgwidth", "imagew", "imgw", "width", "w"});
    image_height = take({"imageheight", "imgheight", "imageh", "imgh", "height", "h"});
    std::erase(header, "");
    unread = std::move(header);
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
    if (angle && !row.cells[*angle].empty() && row.number(*angle) != 0)
      fail("the box is turned, but not about a known point; give the upright box around it");
    if (corners) return box_from_corners(a, b, c, d);
    if (c < 0 || d < 0) fail("the box's size is {} x {}", c, d);
    if (const Size all = size(row); paired && all != Size{} && c > all.width && d > all.height)
      fail(
          "the box is larger than its picture; call the picture's size image_width and "
          "image_height");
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
               // Beside corners, a width and a height may as well be the box's own.
               if (Size& size = data.images[place->second].size;
                   added && std::abs(size.width - box->width) <= 1 &&
                   std::abs(size.height - box->height) <= 1 && (box->x > 1 || box->y > 1))
                 size = {};
               const std::string name = columns.name ? row.cells[*columns.name] : "smoke";
               if (name.empty()) fail("the class is blank");
               if (has_picture_name(name))
                 fail("the class \"{}\" is a picture's name", printable(name, 40));
               in_pixels |= box->width > 1 || box->height > 1 || box->x > 1 || box->y > 1;
               data.images[place->second].annotations.push_back(
                   {*box, classes.label_for(name), box->width * box->height});
             });
  if (!in_pixels && data.num_boxes() > 0)
    fail("{}: its boxes are shares of the image, but must be in pixels", path.string());
  for (const std::string& column : columns.unread)
    data.notes[fmt::format("boxes whose column \"{}\" is not read", printable(column, 40))] =
        data.num_boxes();
  return data;
}

}  // namespace firesight
