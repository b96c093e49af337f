import type { ComponentChildren } from "preact";
import type { Column } from "../../components/SortableTable";
import type { ScalingPoint, ScalingStudy } from "../../scaling";

/** A study, and the point of it that the reader looks at. */
export interface PointChoice {
  study: ScalingStudy;
  chosen?: ScalingPoint;
  choose: (point: ScalingPoint) => void;
}

/** The points' names, each of which leads to its point. */
export function pointColumn(
  { study, choose }: PointChoice,
  more?: (point: ScalingPoint) => ComponentChildren,
): Column<ScalingPoint> {
  return {
    heading: "Point",
    class: "point",
    cell: (point) => (
      <>
        <a class="loop-link" href="#point" onClick={() => choose(point)}>
          {point.name}
        </a>{" "}
        {more?.(point)}
      </>
    ),
    sortKey: (point) => study.points.indexOf(point),
  };
}

/** What every table of points has in common. */
export function pointRows({ study, chosen }: PointChoice) {
  const named = [study.reference, study.fastest, study.largest_efficient, study.explained];
  return {
    rowClass: (point: ScalingPoint) => (point === chosen ? "open" : ""),
    isPinned: (point: ScalingPoint) => point === chosen || named.includes(point.name),
  };
}
