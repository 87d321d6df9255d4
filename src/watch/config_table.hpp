/// Reads the keys of a TOML table, with the line of each fault.
#pragma once

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <set>

#include "base/text.hpp"
#include "firesight/base/url.hpp"
#include "watch/config_text.hpp"

namespace firesight {

template <class... Args>
[[noreturn]] void fail_at(const toml::source_region& where, fmt::format_string<Args...> format,
                          Args&&... args) {
  fail<UsageError>("{}: line {}: {}", *where.path, where.begin.line,
                   fmt::format(format, std::forward<Args>(args)...));
}

template <class Check>
void check_at(const toml::node& node, const Check& check) {
  try {
    check();
  } catch (const UsageError& error) {
    fail_at(node.source(), "{}", error.what());
  }
}

/// A table whose every key must be read.
class Table {
 public:
  explicit Table(const toml::table& table) : table_(table) {}

  const toml::node* find(const char* key) {
    known_.emplace_back(key);
    return table_.get(key);
  }

  /// Leaves `value` as it is where the key is missing. Then runs `check` on the key's line.
  template <class T>
  void read(const char* key, T& value, const std::function<void()>& check = {}) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    convert(key, *node, value);
    if (check) check_at(*node, check);
  }

  /// Text in which ${NAME} stands for an environment variable.
  void read_expanded(const char* key, std::string& text, const std::function<void()>& check = {}) {
    read(key, text, [&] {
      text = expand_setting(key, text);
      if (check) check();
    });
  }

  /// Calls `use` for each table of an array, or for a single one.
  void each(const char* key, const std::function<void(Table&)>& use) {
    const toml::node* node = find(key);
    const auto one = [&](const toml::node& item) {
      if (!item.is_table()) fail_at(item.source(), "{0} must be a table, as in [[{0}]]", key);
      Table table(*item.as_table());
      use(table);
    };
    if (node == nullptr) return;
    if (!node->is_array()) return one(*node);
    for (const toml::node& item : *node->as_array()) one(item);
  }

  /// An unknown key comes first, as it is often the misspelling of a missing one.
  void finish(std::initializer_list<const char*> required = {}) const {
    for (const auto& [key, value] : table_) {
      if (std::ranges::count(known_, key.str()) > 0) continue;
      fail_at(key.source(), "there is no setting \"{}\" here; there are: {}",
              printable(key.str(), 40), fmt::join(known_, ", "));
    }
    for (const char* key : required) {
      if (!table_.contains(key)) fail_at(table_.source(), "\"{}\" is missing", key);
    }
  }

  [[nodiscard]] const toml::node& node() const { return table_; }

 private:
  template <class T>
  static void convert(const char* key, const toml::node& node, T& value) {
    constexpr bool kFlag = std::is_same_v<T, bool>;
    constexpr bool kText = std::is_same_v<T, std::string>;
    std::optional<T> given;
    if (node.is_boolean() == kFlag) given = node.value<T>();
    const char* kind = kText                   ? "text in quotes"
                       : kFlag                 ? "true or false"
                       : std::is_integral_v<T> ? "a whole number"
                                               : "a number";
    if (!given) fail_at(node.source(), "{} must be {}", key, kind);
    value = *given;
  }
  template <class T>
  static void convert(const char* key, const toml::node& node, std::optional<T>& value) {
    convert(key, node, value.emplace());
  }
  static void convert(const char* key, const toml::node& node, Box& box) {
    const toml::array* list = node.as_array();
    if (list == nullptr || list->size() != 4)
      fail_at(node.source(), "{} must be [left, top, right, bottom]", key);
    size_t i = 0;
    for (float* side : {&box.x1, &box.y1, &box.x2, &box.y2}) convert(key, (*list)[i++], *side);
  }

  const toml::table& table_;
  std::vector<std::string> known_;
};

inline void claim(std::set<std::string>& names, const std::string& name) {
  if (!names.insert(name).second) fail<UsageError>("this name is given twice");
}

}  // namespace firesight
