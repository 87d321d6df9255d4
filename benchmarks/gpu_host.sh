#!/usr/bin/env bash
# Builds core and nn on a host that has only a compiler, CMake and Python with torch, torchvision,
# transformers and timm, and runs networks.py there. `pack`, run at home, fills .gpu with the rest.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
kit=$root/.gpu

if [[ ${1:-} == pack ]]; then
  rm -rf "$kit" && mkdir -p "$kit"/{include,lib}
  cp -r /usr/include/{eigen3/Eigen,cctz,fmt,libsvm,nlohmann,yaml-cpp} /usr/include/{csv,simdjson,xxhash,zconf,zlib}.h \
    /usr/include/pugi{xml,config}.hpp "$kit/include"
  for library in cctz csv pugixml simdjson svm xxhash yaml-cpp z; do # under its own name too, which is what a program asks for
    file=$(c++ -print-file-name=lib$library.so)
    cp -L "$file" "$kit/lib"
    cp -L "$file" "$kit/lib/$(objdump -p "$file" | awk '/SONAME/ {print $2}')"
  done
  cp -r "$("$root/.venv/bin/python" -c 'import pybind11; print(*pybind11.__path__)')" "$kit"
  for target in Eigen3::Eigen fmt::fmt-header-only nlohmann_json::nlohmann_json; do
    cat >"$kit/${target%%:*}Config.cmake" <<TEXT
add_library($target INTERFACE IMPORTED)
target_include_directories($target INTERFACE \${CMAKE_CURRENT_LIST_DIR}/include)
target_compile_definitions($target INTERFACE FMT_HEADER_ONLY=1)
TEXT
  done
  echo "Copy this checkout with its .gpu folder to the host, and run ./dev gpu there."
  exit
fi

[[ -d $kit ]] || { echo "run ./dev gpu pack first, on a machine with network" >&2 && exit 2; }
work=$root/build/gpu
python=$(command -v "${PYTHON:-python3}")
cmake -S "$root" -B "$work/build" -DSKBUILD=ON -DFIRESIGHT_MEDIA=OFF -DPython_EXECUTABLE="$python" \
  -DCMAKE_PREFIX_PATH="$kit;$kit/pybind11" -DCMAKE_INSTALL_PREFIX="$work/firesight" >&2
cmake --build "$work/build" --parallel "$(nproc)" --target install >&2
cp -r "$root/python/firesight" "$work"
export PYTHONPATH=$work LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
exec "$python" "$root/benchmarks/networks.py" --device cuda "$@"
