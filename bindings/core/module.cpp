#include "core/parts.hpp"

// A class is bound before the functions that take it, so that their signatures name it.
PYBIND11_MODULE(_core, m) {
  using namespace firesight::python;
  spare_ended_threads_at_exit();
  m.attr("__version__") = FIRESIGHT_VERSION;
  m.attr("TORCH_VERSION") = FIRESIGHT_TORCH_VERSION;
  bind_error(m);
  bind_output(m);
  bind_image(m);
  bind_detector(m);
  bind_change(m);
  bind_dataset(m);
  bind_configuration(m);
  bind_dataset_check(m);
  bind_evaluation(m);
  bind_report(m);
  bind_detection_times(m);
  bind_test_set(m);
  bind_replay(m);
  bind_svdd(m);
  bind_flame(m);
  bind_annotation(m);
}
