// COCO results files. A large one is read in pieces that fit the cache, on several threads.
#include <bit>
#include <fstream>
#include <mutex>

#include "base/large_vector.hpp"
#include "base/parallel.hpp"
#include "data/fast_json.hpp"
#include "data/image_finder.hpp"
#include "firesight/base/file.hpp"

namespace firesight {
namespace {

constexpr int64_t kPieceBytes = 1 << 17;
constexpr int64_t kOverlap = 1 << 12;  // in which a piece's last record must end

struct Truth {
  explicit Truth(const Dataset& data) : index(data), images(data, index) {}

  CocoIndex index;
  ImageFinder images;
};

class RecordReader {
 public:
  explicit RecordReader(const Truth& truth) : truth_(truth) {}

  void read(simdjson::padded_string_view text, std::vector<Prediction>& found) {
    read_document(parser_, text, [&](ondemand::document& document) {
      if (document.type() != ondemand::json_type::array) fail("results must be a list of boxes");
      for (ondemand::value record : document.get_array()) {
        try {
          found.push_back(read_record(record));
        } catch (const Error& error) {
          fail("results[{}]: {}", found.size(), error.what());
        }
      }
    });
  }

 private:
  Prediction read_record(ondemand::value record) {
    constexpr std::array kKeys{"image_id", "category_id", "bbox", "score"};
    if (record.type() != ondemand::json_type::object) fail("it must be an object");
    Prediction found;
    ImageId id;
    std::string_view name;
    unsigned seen = 0;
    for (ondemand::field field : record.get_object()) {
      const auto is = [&, key = field.key().raw()]<size_t Size>(const char(&quoted)[Size],
                                                                int bit) {
        const bool same = std::memcmp(key, quoted, Size - 1) == 0;
        seen |= unsigned{same} << bit;
        return same;
      };
      if (is("image_id\"", 0)) {
        id = read_id(field.value(), kKeys[0]);
      } else if (is("category_id\"", 1)) {
        found.label = truth_.index.label(read_integer(field.value(), kKeys[1]));
      } else if (is("bbox\"", 2)) {
        found.box = read_box(field.value());
      } else if (is("score\"", 3)) {
        found.score = read_number(field.value(), kKeys[3]);
      } else if (is("file_name\"", 4) && field.value().type() == ondemand::json_type::string) {
        name = std::string_view(field.value());
      }
    }
    if ((seen & 15) != 15) fail("\"{}\" is missing", kKeys[std::countr_one(seen)]);
    found.image = image_of(id, name);
    return found;
  }

  int64_t image_of(const ImageId& id, std::string_view name) {
    if (last_image_ < 0 || id != last_id_ || name != last_name_) {
      last_image_ = truth_.images.find(id, std::string(name));
      last_id_ = id;
      last_name_ = name;
    }
    return last_image_;
  }

  const Truth& truth_;
  ondemand::parser parser_;
  ImageId last_id_;
  std::string last_name_;
  int64_t last_image_ = -1;
};

/// The first comma at or after `from` that lies between "}" and "{", looking no further back.
size_t seam_after(std::string_view text, size_t from) {
  constexpr std::string_view kSpace = " \t\r\n";
  for (size_t end = text.find('}', from); end != std::string::npos; end = text.find('}', end + 1)) {
    const size_t comma = text.find_first_not_of(kSpace, end + 1);
    const size_t next = text.find_first_not_of(kSpace, comma + 1);
    if (comma != std::string::npos && text[comma] == ',' && next != std::string::npos &&
        text[next] == '{')
      return comma;
  }
  fail("no seam");
}

/// Each piece runs from seam to seam, with brackets in their place. A seam inside a string or a
/// nested list leaves a piece that is no JSON, which throws.
class PieceReader {
 public:
  PieceReader(const std::filesystem::path& path, int64_t size, const Truth& truth)
      : file_(path, std::ios::binary),
        size_(size),
        records_(truth),
        bytes_(2 * kPieceBytes + simdjson::SIMDJSON_PADDING, ' ') {}

  std::vector<Prediction> read(int64_t piece) {
    const bool last = piece + 1 == size_ / kPieceBytes;
    const int64_t length = last ? size_ - piece * kPieceBytes : kPieceBytes + kOverlap;
    if (!file_.seekg(piece * kPieceBytes).read(bytes_.data(), length)) fail("cannot read");
    const std::string_view text(bytes_.data(), length);
    const size_t begin = piece > 0 ? seam_after(text.substr(0, kOverlap), 0) : 0;
    const size_t end = last ? length - 1 : seam_after(text, kPieceBytes);
    if (piece > 0) bytes_[begin] = '[';
    if (!last) bytes_[end] = ']';
    std::vector<Prediction> found;
    found.reserve(kPieceBytes / 64);
    records_.read(
        simdjson::padded_string_view(&bytes_[begin], end + 1 - begin, bytes_.size() - begin),
        found);
    return found;
  }

 private:
  std::ifstream file_;
  int64_t size_;
  RecordReader records_;
  std::string bytes_;
};

std::vector<Prediction> read_pieces(const std::filesystem::path& path, int64_t size,
                                    const Truth& truth, int threads) {
  const int64_t count = size / kPieceBytes;
  std::vector<Prediction> all;
  std::map<int64_t, std::vector<Prediction>> early;  // pieces that wait for one before them
  int64_t next = 0;
  std::mutex mutex;
  share_jobs(count, threads, [&] {
    return [&, reader = PieceReader(path, size, truth)](int64_t piece) mutable {
      std::vector<Prediction> found = reader.read(piece);
      const std::scoped_lock turn(mutex);
      if (piece == 0) reserve_large(all, found.size() * (count + 1) * 9 / 8);
      early[piece] = std::move(found);
      for (; early.contains(next); early.erase(next++))
        all.insert(all.end(), early[next].begin(), early[next].end());
    };
  });
  return all;
}

}  // namespace

std::vector<Prediction> parse_predictions(std::string json, const Dataset& truth) {
  const Truth known(truth);
  std::vector<Prediction> found;
  const simdjson::padded_string_view text = padded(json);
  with_syntax_errors(text, [&] { RecordReader(known).read(text, found); });
  return found;
}

std::vector<Prediction> load_predictions(const std::filesystem::path& path, const Dataset& truth,
                                         int threads) {
  threads = threads_or_all(threads);
  const auto read_whole = [&] {
    std::string bytes = read_file(path, kMaxJsonBytes);
    return naming(path.string(), [&] { return parse_predictions(std::move(bytes), truth); });
  };
  std::error_code error;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, error));
  if (error || size < 2 * kPieceBytes || size > kMaxJsonBytes) return read_whole();
  try {
    return read_pieces(path, size, Truth(truth), threads);
  } catch (const std::exception&) {
    return read_whole();  // which works where a seam was false, and else says what is wrong
  }
}

}  // namespace firesight
