#include "firesight/configuration.hpp"

#include "core/parts.hpp"
#include "firesight/data/splits.hpp"

namespace firesight::python {

void bind_configuration(py::module_& m) {
  m.def(
      "configure",
      [](const Dataset& data, const std::string& name, std::optional<const Dataset*> negatives,
         std::optional<int> count, std::optional<int> collages, bool merge, uint64_t seed) {
        return configure(data, name, negatives.value_or(nullptr), {count, collages, merge, seed});
      },
      ReleaseGil(), "data"_a, "name"_a, "negatives"_a, "count"_a, "collages"_a, "merge"_a,
      "seed"_a);
  m.def("is_single_class", &is_single_class, "configuration"_a);
  m.def(
      "split_dataset",
      [](const Dataset& data, double share, uint64_t seed, bool by_scene) {
        auto [kept, held_out] = split_dataset(data, share, seed, by_scene);
        return std::pair{std::move(kept), std::move(held_out)};
      },
      ReleaseGil(), "data"_a, "share"_a, "seed"_a, "by_scene"_a);
}

}  // namespace firesight::python
