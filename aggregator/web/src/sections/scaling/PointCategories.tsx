import { presentIn, type Category } from "../../categories";
import { Badge } from "../../components/Badge";
import { numberColumn } from "../../components/columns";
import { Legend } from "../../components/Legend";
import { SortableTable } from "../../components/SortableTable";
import { StatusBadge } from "../../components/StatusBadge";
import { formatSeconds, shorten } from "../../format";
import { isEmpty } from "../../profiled";
import type { ScalingPoint, ScalingStudy } from "../../scaling";
import { CategoryBar } from "../profiles/CategoryBar";
import { largestCategoryColumns } from "../profiles/columns";
import { pointColumn, pointRows, type PointChoice } from "./pointColumn";

const MOST_LETTERS = 40;

export function sampledPoints({ points }: ScalingStudy): ScalingPoint[] {
  return points.filter(({ profile }) => profile && !isEmpty(profile));
}

const sharesOf = ({ profile }: ScalingPoint) => profile?.categories ?? {};

const CPU_TIME_COLUMN = numberColumn<ScalingPoint>(
  "CPU time",
  ({ profile }) => profile?.metrics?.cpu_seconds,
  formatSeconds,
);

function flaws({ status, profile }: ScalingPoint) {
  if (status !== "OK") return <StatusBadge status={status} />;
  return profile?.partial && <Badge tone="warn">partial</Badge>;
}

export function PointCategories(props: { choice: PointChoice; categories: Category[] }) {
  const { choice } = props;
  const rows = sampledPoints(choice.study);
  const categories = presentIn(props.categories, rows.map(sharesOf));
  return (
    <>
      <p class="lead">
        The kinds of code that the CPU time of all threads went to, from one profiled run of each
        point. Threads that wait asleep take no CPU time, and do not show here.
      </p>
      <Legend
        entries={categories.map(({ key, colour }) => [{ colour }, shorten(key, MOST_LETTERS)])}
      />
      <SortableTable
        label="Categories by point"
        columns={[
          pointColumn(choice, flaws),
          CPU_TIME_COLUMN,
          {
            heading: "By category",
            class: "bar",
            cell: (point) => <CategoryBar categories={categories} shares={sharesOf(point)} />,
          },
          ...largestCategoryColumns(categories, rows, sharesOf),
        ]}
        rows={rows}
        {...pointRows(choice)}
      />
    </>
  );
}
