/// Gives a C++ result to Python as a named tuple or a frozen dataclass, field by field.
///
///     template <>
///     inline constexpr auto kRecord<Review> = Record("firesight._scene.Review", Shape::kTuple,
///                                                    "A docstring.", FIELD(kept), FIELD(dropped));
///
/// `bind_record<Review>(m)` makes the class, and `to_python(review)` an instance of it. Python
/// compares, prints and pickles those as it does its own, and may derive a class that adds a
/// display.
#pragma once

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>
#include <pybind11/typing.h>

#include <algorithm>
#include <ranges>
#include <string>
#include <tuple>

#include "gil.hpp"

namespace firesight::python {

/// Text as a template's argument.
template <size_t N>
struct Literal {
  constexpr Literal(const char (&text)[N]) { std::copy_n(text, N, name); }
  char name[N]{};
};

/// A `Base` that signatures, and so the stubs, call `Name`.
template <class Base, Literal Name>
struct Typed : Base {
  using Base::Base;
  Typed(Base value) : Base(std::move(value)) {}
  // NOLINTNEXTLINE(readability-identifier-naming): pybind11 looks for this name.
  static bool check_(py::handle value) { return py::isinstance<Base>(value); }
};

enum class Shape : uint8_t {
  kTuple,   ///< A named tuple. Its last field may be left out if it may be None.
  kValue,   ///< A dataclass that equals another with the same fields.
  kObject,  ///< A dataclass that equals only itself, as one with arrays must.
};

template <class Get>
struct Field {
  constexpr Field(const char* name, Get get) : name(name), get(get) {}
  const char* name;
  Get get;
};

#define FIELD(name) Field(#name, [](const auto& self) -> const auto& { return self.name; })
/// For a field that Python has in another form: the value of an expression in `self`.
#define FIELD_AS(name, ...) Field(#name, [](const auto& self) { return __VA_ARGS__; })
/// For a field that may hold file names.
#define TEXT_FIELD(name) FIELD_AS(name, to_text(self.name))

template <size_t N, class... Fields>
struct Record {
  constexpr Record(const char (&name)[N], Shape shape, const char* doc, Fields... fields)
      : name(name), shape(shape), doc(doc), fields(fields...) {}
  Literal<N> name;
  Shape shape;
  const char* doc;
  std::tuple<Fields...> fields;
};

template <class T>
inline constexpr auto kRecord = nullptr;

/// Text that may hold a file name, which need not be UTF-8.
inline py::str to_text(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

/// A list of `convert(item)`.
template <class Items, class Convert>
auto list_of(const Items& items, const Convert& convert) {
  std::vector<decltype(convert(*std::begin(items)))> list;
  list.reserve(std::size(items));
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

inline std::vector<py::str> to_text(const std::vector<std::string>& lines) {
  return list_of(lines, [](const std::string& line) { return to_text(line); });
}

template <class T>
auto to_python(const T& value);

/// A dict, in their order, of the (key, value) pairs that `entry(item)` gives.
template <class Items, class Entry = std::identity>
auto dict_of(const Items& items, const Entry& entry = {}) {
  using Pair = decltype(to_python(entry(*std::begin(items))));
  py::typing::Dict<typename Pair::first_type, typename Pair::second_type> dict;
  for (const auto& item : items) {
    const py::tuple pair = py::cast(to_python(entry(item)));
    dict[pair[0]] = pair[1];
  }
  return dict;
}

template <class T>
auto to_record(const T& value) {
  // The class may be another module's. Only a thread with the GIL gets here.
  static py::handle type;
  if (!type)
    type = py::module_::import("pkgutil").attr("resolve_name")(kRecord<T>.name.name).release();
  const py::tuple values = std::apply(
      [&](const auto&... field) { return py::make_tuple(to_python(field.get(value))...); },
      kRecord<T>.fields);
  return Typed<py::object, kRecord<T>.name>(call_python(type, values));
}

/// Converts the records and the text in a value, and leaves the rest to pybind11.
template <class T>
auto to_python(const T& value) {
  constexpr bool kLeftToPybind =
      std::is_base_of_v<py::handle, T> || std::is_same_v<T, std::filesystem::path>;
  if constexpr (requires { kRecord<T>.fields; }) {
    return to_record(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    // Labels are UTF-8 whatever the locale, and a stray byte must not make a result unusable.
    return py::reinterpret_steal<py::str>(
        PyUnicode_DecodeUTF8(value.data(), std::ssize(value), "replace"));
  } else if constexpr (requires { typename T::mapped_type; }) {
    return dict_of(value);
  } else if constexpr (std::ranges::range<T> && !kLeftToPybind) {
    return list_of(value, [](const auto& item) { return to_python(item); });
  } else if constexpr (requires { typename T::second_type; }) {
    return std::make_pair(to_python(value.first), to_python(value.second));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? std::optional(to_python(*value)) : std::nullopt;
  } else {
    return value;
  }
}

/// What signatures call a returned `T`.
template <class T>
std::string annotation() {
  const py::cpp_function sample([]() -> T { throw py::type_error("only its signature is used"); });
  const std::string signature = py::str(sample.doc());
  const size_t start = signature.find("-> ") + 3;
  return signature.substr(start, signature.find('\n') - start);
}

inline void add_record(py::module_& m, const std::string& path, Shape shape, const char* doc,
                       const std::vector<std::pair<const char*, std::string>>& fields) {
  using namespace py::literals;
  const std::string name = path.substr(path.rfind('.') + 1);
  const py::dict annotations(py::cast(fields));
  py::list defaults;
  if (fields.back().second.ends_with("| None")) defaults.append(py::none());
  const py::object type = shape == Shape::kTuple
                              ? py::module_::import("collections")
                                    .attr("namedtuple")(name, annotations, "defaults"_a = defaults)
                              : py::module_::import("dataclasses")
                                    .attr("make_dataclass")(name, fields, "frozen"_a = true,
                                                            "eq"_a = shape == Shape::kValue);
  type.attr("__module__") = m.attr("__name__");
  type.attr("__doc__") = doc;
  type.attr("__annotations__") = annotations;
  m.attr(name.c_str()) = type;
}

/// The classes of its fields must be bound already.
template <class T>
void bind_record(py::module_& m) {
  std::apply(
      [&](const auto&... field) {
        add_record(
            m, kRecord<T>.name.name, kRecord<T>.shape, kRecord<T>.doc,
            {{field.name, annotation<decltype(to_python(field.get(std::declval<T>())))>()}...});
      },
      kRecord<T>.fields);
}

}  // namespace firesight::python

template <class Base, firesight::python::Literal Name>
struct pybind11::detail::handle_type_name<firesight::python::Typed<Base, Name>> {
  // NOLINTNEXTLINE(readability-identifier-naming): pybind11 looks for this name.
  static constexpr auto name = const_name(Name.name);
};
