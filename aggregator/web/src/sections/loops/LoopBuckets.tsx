import { Legend } from "../../components/Legend";
import { formatCount, formatPercent } from "../../format";
import type { Bucket, LoopSummary } from "../../loop";

const INNERMOST = "var(--category-binary)";
const OUTER = "var(--library-3)";

function BucketTable(props: { heading: string; buckets: Bucket[]; most: number }) {
  const { heading, buckets, most } = props;
  const bar = (share: number, background: string) => (
    <span style={{ width: `${most && (share / most) * 100}%`, background }} />
  );
  return (
    <table aria-label={`Time by ${heading.toLowerCase()}`}>
      <thead>
        <tr>
          <th scope="col">{heading}</th>
          <th scope="col" class="number">
            Loops
          </th>
          <th scope="col" class="number" colSpan={2}>
            CPU time
          </th>
        </tr>
      </thead>
      <tbody>
        {buckets.map(({ label, loops, share, innermost_share }) => (
          <tr class={loops === 0 ? "muted" : undefined}>
            <td>{label}</td>
            <td class="number">{formatCount(loops)}</td>
            <td class="overlaid" title={`${formatPercent(innermost_share)} in innermost loops`}>
              <div>
                {bar(share, OUTER)}
                {bar(innermost_share, INNERMOST)}
              </div>
            </td>
            <td class="number">{formatPercent(share)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function LoopBuckets({ summary }: { summary: LoopSummary }) {
  const tables = [
    { heading: "Loop's share", buckets: summary.by_share },
    { heading: "Instructions", buckets: summary.by_instructions },
    { heading: "Paths", buckets: summary.by_paths },
  ].filter(({ buckets }) => buckets.length > 0);
  const most = Math.max(...tables.flatMap(({ buckets }) => buckets.map(({ share }) => share)));
  return (
    <>
      <p class="lead">
        The time in all sampled loops of user code, by how hot, how long and how branched each is. A
        few hot, short loops with one path are the easiest to speed up.
      </p>
      <div class="panel chart">
        <Legend
          entries={[
            [{ colour: INNERMOST }, "Innermost loops"],
            [{ colour: OUTER }, "The bodies of outer loops"],
          ]}
        />
        <div class="buckets">
          {tables.map((table) => (
            <BucketTable {...table} most={most} />
          ))}
        </div>
      </div>
    </>
  );
}
