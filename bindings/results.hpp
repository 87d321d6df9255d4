/// The records that _core binds and that other modules return too.
#pragma once

#include "convert.hpp"
#include "firesight/data/results.hpp"
#include "firesight/detection_times.hpp"
#include "firesight/events/replay.hpp"
#include "firesight/flame_evaluation.hpp"
#include "firesight/report.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<FrameResult> =
    Record("firesight._core.FrameResult", Shape::kValue, "One picture or video frame of a scan.",
           TEXT_FIELD(source), FIELD(frame), FIELD(seconds),
           FIELD_AS(detections, self.error.empty() ? std::optional(self.detections) : std::nullopt),
           FIELD_AS(error, self.error.empty() ? std::nullopt : std::optional(to_text(self.error))),
           FIELD(area_ratio), FIELD_AS(size, std::pair(self.size.width, self.size.height)));

template <>
inline constexpr auto kRecord<Estimate> =
    Record("firesight._core.Estimate", Shape::kTuple,
           "NaN where there is nothing to measure, or no interval.", FIELD(value), FIELD(low),
           FIELD(high));

template <>
inline constexpr auto kRecord<FireTime> = Record(
    "firesight._core.Fire", Shape::kTuple,
    "`minutes` is None for a miss. `false_alarms`, before its ignition, is None if nobody counted.",
    TEXT_FIELD(name), FIELD(minutes), FIELD(false_alarms));

template <>
inline constexpr auto kRecord<FlameScore> =
    Record("firesight._core.FlameScore", Shape::kTuple,
           "Shares from 0 to 1, or NaN where a frame has no pixels of the kind.", FIELD(tp_rate),
           FIELD(fp_rate), FIELD(iou), FIELD(area), FIELD(seconds));

template <>
inline constexpr auto kRecord<FlameReport> = Record(
    "firesight._core.FlameReport", Shape::kObject,
    "Each method's scores on every frame but the first, and the first's N x 3 `flame_pixels`.",
    FIELD_AS(mean,
             dict_of(self.methods, [](auto& each) { return std::pair(each.name, each.mean); })),
    FIELD_AS(frames,
             dict_of(self.methods, [](auto& each) { return std::pair(each.name, each.frames); })),
    FIELD(true_area),
    FIELD_AS(flame_pixels,
             Pixels(py::array(py::object(to_array(self.first.image)[to_array(self.first.flame)])))),
    FIELD_AS(fps, self.fps > 0 ? std::optional(self.fps) : std::nullopt));

template <>
inline constexpr auto kRecord<Event> =
    Record("firesight._core.Alert", Shape::kTuple, "`time` is in seconds since 1970.",
           FIELD_AS(time, self.started), FIELD_AS(xyxy, to_corners(self.latest.box)),
           FIELD_AS(score, self.latest.score));

template <>
inline constexpr auto kRecord<ReplayedFire> =
    Record("firesight._core.ReplayedFire", Shape::kValue,
           "`minutes_to_alert` is None for a miss, and `confirmed` if that alert overlaps a "
           "labelled plume. `false_alerts` come before ignition, and `other_alerts` after it. "
           "`errors` names the frames that could not be read.",
           TEXT_FIELD(name), FIELD(burns), FIELD(minutes_to_alert), FIELD(false_alerts),
           FIELD(other_alerts), FIELD(quiet_seconds), FIELD_AS(alerts, self.events),
           TEXT_FIELD(errors), FIELD(confirmed), FIELD(alarm_seconds));

template <>
inline constexpr auto kRecord<ReplaySummary> = Record(
    "firesight._core.ReplaySummary", Shape::kTuple,
    "`found` fires have an alert on the labelled plume, and `unconfirmed` ones no boxes to check "
    "it against. The rates are for one camera; `false_per_day_at_most` has 95% confidence.",
    FIELD(fires), FIELD(found), FIELD(false_alerts), FIELD(other_alerts), FIELD(median_minutes),
    FIELD(mean_minutes), FIELD(quiet_days), FIELD(false_per_day), FIELD(false_per_day_at_most),
    FIELD(unconfirmed), FIELD(alarm_share));

template <>
inline constexpr auto kRecord<Replay> = Record(
    "firesight._core.Replay", Shape::kObject,
    "`minutes_to_alert` is None for a miss. Of several sequences, it is the summary's median.",
    FIELD(sequences), FIELD(summary), FIELD(threshold), FIELD(minutes_to_alert));

}  // namespace firesight::python
