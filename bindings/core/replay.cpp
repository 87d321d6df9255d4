#include "core/parts.hpp"

namespace firesight::python {

/// _watch has the functions. The classes are here, as Python derives from them before it loads
/// that.
void bind_replay(py::module_& m) {
  bind_record<Event>(m);
  bind_record<ReplayedFire>(m);
  bind_record<ReplaySummary>(m);
  bind_record<Replay>(m);
}

}  // namespace firesight::python
