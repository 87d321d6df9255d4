#include "data/table.hpp"

#include <csv.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "firesight/base/file.hpp"

namespace firesight {
namespace {

constexpr int64_t kMaxTableBytes = 256 << 20;
constexpr int kMaxTitleLines = 100;
constexpr size_t kMaxColumns = 1 << 14;  // as in a spreadsheet

using Cells = std::vector<std::string>;

/// libcsv, a line at a time. A quoted cell may span lines.
class Splitter {
 public:
  explicit Splitter(char delimiter) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, delimiter);
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// The row that this line ends, if any.
  std::optional<Cells> feed(std::string_view line) {
    const auto cell = [](void* text, size_t size, void* self) {
      Cells& cells = static_cast<Splitter*>(self)->cells_;
      if (cells.size() <= kMaxColumns) cells.emplace_back(trim({static_cast<char*>(text), size}));
    };
    const auto row = [](int, void* self) { static_cast<Splitter*>(self)->open_ = false; };
    open_ |= !trim(line).empty();
    for (const std::string_view part : {line, std::string_view("\n")})
      csv_parse(&parser_, part.data(), part.size(), cell, row, this);
    if (cells_.size() > kMaxColumns) fail("it has more than {} cells", kMaxColumns);
    return open_ ? std::nullopt : std::optional(std::exchange(cells_, {}));
  }
  [[nodiscard]] bool open() const { return open_; }

 private:
  csv_parser parser_{};
  Cells cells_;
  bool open_ = false;
};

std::string bare(std::string_view name) {
  std::string result = lower(name);
  std::erase_if(result, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return result;
}

}  // namespace

double Row::number(int column) const {
  std::string text = cells[column];
  const size_t comma = text.find(',');
  // "1,234" may be a thousand or a fraction.
  if (decimal_comma && comma != std::string::npos && (text.size() - comma != 4 || text[0] == '0'))
    text[comma] = '.';
  const std::optional<double> value = parse_number(text);
  if (!value)
    fail("{} must be a plain number, not \"{}\"", printable((*header)[column], 40),
         printable(cells[column], 40));
  return *value;
}

std::optional<int> find_column(const Cells& header, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header, bare(name), bare);
    if (found != header.end()) return static_cast<int>(found - header.begin());
  }
  return std::nullopt;
}

void read_table(const std::filesystem::path& path,
                const std::function<bool(const Cells&)>& is_header, const std::string& expected,
                const std::function<void(const Row&)>& use) {
  const std::string bytes = read_file(path, kMaxTableBytes);
  std::optional<Splitter> splitter;
  Cells header;
  bool decimal_comma = false;
  each_line(path.string(), bytes, [&](std::string_view line, int64_t number) {
    if (!splitter) {
      if (number > kMaxTitleLines) return;
      for (const char delimiter : {',', ';', '\t'}) {
        header = Splitter(delimiter).feed(line).value_or(Cells{});
        if (!is_header(header)) continue;
        splitter.emplace(delimiter);
        decimal_comma = delimiter != ',';
        return;
      }
      return;
    }
    Cells cells = splitter->feed(line).value_or(Cells{});
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) return;
    if (cells.size() > header.size())
      fail("it has {} cells, but the header has {}", cells.size(), header.size());
    cells.resize(header.size());
    if (cells != header) use({std::move(cells), &header, decimal_comma});
  });
  if (!splitter) fail("{}: found no header with {}", path.string(), expected);
  if (splitter->open()) fail("{}: a quote is never closed", path.string());
}

}  // namespace firesight
