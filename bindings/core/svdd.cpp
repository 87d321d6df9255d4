#include "firesight/svdd.hpp"

#include "core/parts.hpp"

namespace firesight::python {
namespace {

using ArrayLike = Typed<py::object, "numpy.typing.ArrayLike">;

template <class Number>
Points<Number> to_points(const Packed<Number>& array) {
  if (!array || array.ndim() != 2) {
    throw UsageError("points must be an N x D array of numbers; write one point as [[x, y, ...]]");
  }
  return Points<Number>::row_major(array.data(), array.shape(0), array.shape(1));
}

template <class Number>
py::object decide(const KernelSum& sum, py::handle given, int threads) {
  const auto array = Packed<Number>::ensure(given);
  const Points<Number> points = to_points(array);
  py::array_t<double> values(points.count);
  const std::span out(values.mutable_data(), points.count);
  without_gil([&] { sum.decision(points, out, threads); });
  return values;
}

/// Tensors go to LibTorch, and floats are not copied to doubles first.
Typed<py::object, "numpy.typing.NDArray[numpy.float64]"> decision(const py::object& self,
                                                                  const ArrayLike& points,
                                                                  int threads) {
  if (!py::isinstance<py::array>(points) && py::hasattr(points, "__dlpack__")) {
    return py::module_::import("firesight.base._tensors").attr("decision")(self, points);
  }
  const auto& sum = self.cast<const KernelSum&>();
  return py::isinstance<py::array_t<float>>(points) ? decide<float>(sum, points, threads)
                                                    : decide<double>(sum, points, threads);
}

}  // namespace

void bind_svdd(py::module_& m) {
  py::class_<KernelSum>(m, "KernelSum", "T - sum(alpha * exp(-gamma * squared distance)).")
      .def("decision", &decision, "points"_a, py::kw_only(), "threads"_a = 0,
           "T - K @ alpha for N x D points, as float64: inside where <= 0. A tensor stays on its "
           "device.")
      .def_property_readonly("support_vectors",
                             [](const KernelSum& self) {
                               const auto [data, count, dimensions] = self.support_vectors();
                               return py::array_t<double>({count, dimensions}, data);
                             })
      .def_property_readonly("alpha",
                             [](const KernelSum& self) {
                               return py::array_t<double>(std::ssize(self.alpha()),
                                                          self.alpha().data());
                             })
      .def_property_readonly("gamma", &KernelSum::gamma)
      .def_property_readonly("threshold", &KernelSum::threshold);

  const SvddOptions usual;
  py::class_<Svdd, KernelSum>(m, "Svdd", "The smallest ball around one class, under an RBF kernel.")
      .def_static(
          "fit",
          [](const ArrayLike& samples, double nu, std::optional<double> gamma, int64_t max_samples,
             uint64_t seed, double tolerance) {
            const auto array = Packed<double>::ensure(samples);
            const Points<double> points = to_points(array);
            return without_gil(
                [&] { return Svdd::fit(points, {nu, gamma, max_samples, seed, tolerance}); });
          },
          "samples"_a, "nu"_a = usual.nu, "gamma"_a = py::none(), py::kw_only(),
          "max_samples"_a = usual.max_samples, "seed"_a = usual.seed,
          "tolerance"_a = usual.tolerance,
          "Fit N x D samples, as given. At most the share `nu` is left outside. Of more than "
          "`max_samples`, that many are drawn at random.")
      .def_property_readonly("radius", &Svdd::radius)
      .def_property_readonly("num_samples", &Svdd::num_samples)
      .def("save", &Svdd::save, "path"_a)
      .def_static("load", &Svdd::load, "path"_a)
      .def(py::pickle([](const Svdd& self) { return py::bytes(self.to_file().serialise()); },
                      [](const py::bytes& bytes) {
                        return Svdd::from_file(
                            TensorFile::parse(std::string_view(bytes), "the pickle"));
                      }))
      .def("__repr__", [](const Svdd& self) {
        return py::str("Svdd({} support vectors of {} samples, gamma={:g}, threshold={:.4g})")
            .format(self.alpha().size(), self.num_samples(), self.gamma(), self.threshold());
      });
}

}  // namespace firesight::python
