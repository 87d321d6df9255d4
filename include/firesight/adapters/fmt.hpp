/// Printing through fmt 9 or later. Header-only: link fmt yourself.
///
/// Each type prints as one string, so it takes a string's width and alignment, as in `{:>30}`.
/// Other specifications are fmt's errors. Nothing is kept, so any thread may print.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>  // for Detections, and other containers of these types

#include <string>

#include "firesight/report.hpp"

namespace firesight {

/// "640 x 480"
inline std::string to_string(Size size) { return fmt::format("{} x {}", size.width, size.height); }

/// "(10.0, 20.0, 50.5, 60.0)"
inline std::string to_string(const Box& box) {
  return fmt::format("({:.1f}, {:.1f}, {:.1f}, {:.1f})", box.x1, box.y1, box.x2, box.y2);
}

/// "class 0, score 0.875 at (10.0, 20.0, 50.5, 60.0)"
inline std::string to_string(const Detection& found) {
  return fmt::format("class {}, score {:.3f} at {}", found.label, found.score,
                     to_string(found.box));
}

namespace detail {

/// Not derived from the string's formatter, as fmt would then quote each element of a container.
class TextFormatter {
 public:
  constexpr auto parse(fmt::format_parse_context& context) { return text_.parse(context); }

  template <class Value, class Context>
  auto format(const Value& value, Context& context) const {
    return text_.format(firesight::to_string(value), context);
  }

 private:
  fmt::formatter<fmt::string_view> text_;
};

}  // namespace detail
}  // namespace firesight

template <>
struct fmt::formatter<firesight::Size> : firesight::detail::TextFormatter {};
template <>
struct fmt::formatter<firesight::Box> : firesight::detail::TextFormatter {};
template <>
struct fmt::formatter<firesight::Detection> : firesight::detail::TextFormatter {};
template <>
struct fmt::formatter<firesight::Evaluation> : firesight::detail::TextFormatter {};
template <>
struct fmt::formatter<firesight::Report> : firesight::detail::TextFormatter {};
