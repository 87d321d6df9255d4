"""Find wildfire smoke and flame in camera images. Importing this loads neither torch nor OpenCV."""

from typing import TYPE_CHECKING

# First, so that under conda its newer libstdc++ is the one that gets loaded.
import numpy  # noqa: F401

from firesight import scene
from firesight._core import (
    Dataset,
    Error,
    Evaluation,
    Fire,
    Progress,
    Svdd,
    UsageError,
    __version__,
    load_dataset,
)
from firesight._scene import parse_choice
from firesight.base import _attributes
from firesight.base._outputs import allow_overwrite
from firesight.data._datasets import (
    DataCheck,
    check_datasets,
    configure,
    extract_frames,
    save_dataset,
    split_dataset,
)
from firesight.detect._cluster import Cluster
from firesight.detect._detections import Detections, DetectionsList, FrameResult, Scan
from firesight.detect._detector import Detector
from firesight.detect._loading import load_detector
from firesight.events._replay import Replay, replay
from firesight.flame._annotation import Annotator, annotate
from firesight.flame._detector import FlameDetector, Flames
from firesight.flame._evaluation import FlameReport, evaluate_flame
from firesight.grid import benchmark
from firesight.media._images import change_between, read_image, render_scene, write_image
from firesight.metrics._detection_times import (
    DetectionTimes,
    time_sequences,
    time_to_detection,
)
from firesight.metrics._evaluation import evaluate, report
from firesight.metrics._reports import Report
from firesight.nn._attention import Attention, attend
from firesight.nn._benchmark_tables import Benchmark
from firesight.nn._models import load_model
from firesight.nn._training import train
from firesight.watch._watcher import Message, Watcher, read_messages

_attributes.guard_core()

if TYPE_CHECKING:
    from firesight.nn._libtorch import Architecture as Architecture
    from firesight.nn._libtorch import Model as Model
else:

    def __getattr__(name: str) -> object:
        if name in ("Architecture", "Model"):
            from firesight.nn import _libtorch

            return getattr(_libtorch, name)
        raise AttributeError(f"module 'firesight' has no attribute {name!r}")


# Architecture and Model are left out, as `import *` would load LibTorch for them.
__all__ = [
    "Annotator",
    "Attention",
    "Benchmark",
    "Cluster",
    "DataCheck",
    "Dataset",
    "DetectionTimes",
    "Detections",
    "DetectionsList",
    "Detector",
    "Error",
    "Evaluation",
    "Fire",
    "FlameDetector",
    "FlameReport",
    "Flames",
    "FrameResult",
    "Message",
    "Progress",
    "Replay",
    "Report",
    "Scan",
    "Svdd",
    "UsageError",
    "Watcher",
    "__version__",
    "allow_overwrite",
    "annotate",
    "attend",
    "benchmark",
    "change_between",
    "check_datasets",
    "configure",
    "evaluate",
    "evaluate_flame",
    "extract_frames",
    "load_dataset",
    "load_detector",
    "load_model",
    "parse_choice",
    "read_image",
    "read_messages",
    "render_scene",
    "replay",
    "report",
    "save_dataset",
    "scene",
    "split_dataset",
    "time_sequences",
    "time_to_detection",
    "train",
    "write_image",
]
