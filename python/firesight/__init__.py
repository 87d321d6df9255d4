"""Find wildfire smoke and flame in camera images. Importing this loads neither torch nor OpenCV."""

from typing import TYPE_CHECKING

# First, so that under conda its newer libstdc++ is the one that gets loaded.
import numpy  # noqa: F401

from firesight import attributes, native_results, scene
from firesight._core import (
    Dataset,
    Error,
    Evaluation,
    Progress,
    Svdd,
    UsageError,
    __version__,
    load_dataset,
)
from firesight._scene import parse_choice
from firesight.annotation import Annotator, annotate
from firesight.attention import Attention, attend
from firesight.cluster import Cluster
from firesight.datasets import (
    DataCheck,
    check_datasets,
    configure,
    extract_frames,
    save_dataset,
    split_dataset,
)
from firesight.detection_times import DetectionTimes, Fire, time_sequences, time_to_detection
from firesight.detections import Detections, DetectionsList, FrameResult, Scan
from firesight.detector import Detector, load_detector
from firesight.evaluation import evaluate, report
from firesight.flame import FlameDetector, Flames
from firesight.flame_evaluation import FlameReport, evaluate_flame
from firesight.grid import benchmark
from firesight.grid_tables import Benchmark
from firesight.images import change_between, read_image, render_scene, write_image
from firesight.models import load_model
from firesight.outputs import allow_overwrite
from firesight.replays import Replay, replay
from firesight.reports import Report
from firesight.training import train
from firesight.watch import Message, Watcher, read_messages

native_results.extend_core()
attributes.guard_core()

if TYPE_CHECKING:
    from firesight.nn import Architecture as Architecture
    from firesight.nn import Model as Model
else:

    def __getattr__(name: str) -> object:
        if name in ("Architecture", "Model"):
            from firesight import nn

            return getattr(nn, name)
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
