#include "core/parts.hpp"
#include "firesight/base/samples.hpp"

namespace firesight::python {
namespace {

template <class Sample>
Pixels from_samples(const py::array_t<Sample, py::array::c_style>& samples) {
  if (samples.ndim() != 3) throw UsageError("samples must be height x width x channels");
  check_image_size(samples.shape(1), samples.shape(0));
  const Size size{static_cast<int>(samples.shape(1)), static_cast<int>(samples.shape(0))};
  return to_array(to_image(std::span(samples.data(), samples.size()),
                           {size, static_cast<int>(samples.shape(2))}));
}

}  // namespace

void bind_image(py::module_& m) {
  const py::class_<Loader> loader(m, "ImageLoader");
  m.def(
      "to_image",
      [](const Typed<py::array, "numpy.typing.NDArray[numpy.uint8 | numpy.uint16]">& samples) {
        return samples.itemsize() == 1 ? from_samples<uint8_t>(samples)
                                       : from_samples<uint16_t>(samples);
      },
      "samples"_a);
  m.def(
      "mask_from_picture",
      [](const Pixels& picture) { return to_array(Mask::from_picture(to_view(picture))); },
      "picture"_a);
  m.def(
      "tint",
      [](const Pixels& picture, const Packed<bool>& mask) {
        Image copy(to_view(picture));
        tint(copy, to_mask(mask));
        return to_array(copy);
      },
      "picture"_a, "mask"_a);
}

}  // namespace firesight::python
