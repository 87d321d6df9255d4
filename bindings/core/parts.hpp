/// The parts of the module _core.
#pragma once

#include "results.hpp"

namespace firesight::python {

inline Mask to_mask(const Packed<bool>& array) {
  if (array.ndim() != 2) throw UsageError("a mask must be a height x width array");
  check_image_size(array.shape(1), array.shape(0));
  Mask mask({static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))});
  std::memcpy(mask.row(0), array.data(), array.size());
  return mask;
}

/// Holds predictions as they are, where a list would turn each into an object.
struct Predictions {
  std::vector<Prediction> rows;
};

void bind_error(py::module_& m);
void bind_output(py::module_& m);
void bind_image(py::module_& m);
void bind_detector(py::module_& m);
void bind_change(py::module_& m);
void bind_dataset(py::module_& m);
void bind_configuration(py::module_& m);
void bind_dataset_check(py::module_& m);
void bind_evaluation(py::module_& m);
void bind_report(py::module_& m);
void bind_detection_times(py::module_& m);
void bind_test_set(py::module_& m);
void bind_replay(py::module_& m);
void bind_svdd(py::module_& m);
void bind_flame(py::module_& m);
void bind_annotation(py::module_& m);

}  // namespace firesight::python
