import { Advice } from "../../components/Advice";
import { Badge } from "../../components/Badge";
import { Sentence } from "../../components/Sentence";
import { counted, dotted, formatPlace } from "../../format";
import type { CompilerRemark, Loop, LoopIssue } from "../../loop";
import { ISSUE_GROUPS } from "../../loopTerms";

function Issue({ issue: { points, groups, finding, advice } }: { issue: LoopIssue }) {
  return (
    <li class="issue">
      <div>
        <Badge tone="warn">{counted(points, "point")}</Badge>
      </div>
      <div>
        <Sentence text={finding} />{" "}
        {groups.map((group) => [<Badge tone="plain">{ISSUE_GROUPS[group]}</Badge>, " "])}
        <Advice text={advice} />
      </div>
    </li>
  );
}

function Remark({ remark }: { remark: CompilerRemark }) {
  return (
    <li class="remark">
      <div>
        <Badge tone="info">Compiler</Badge>
      </div>
      <div>
        <code>{remark.message}</code>{" "}
        <span class="detail">{dotted([remark.compiler, formatPlace(remark)])}</span>
        <Advice text={remark.advice} />
      </div>
    </li>
  );
}

/** Our issues with a loop, and the compiler's reasons for not vectorising it. */
export function LoopFindings({ loop: { issues, remarks, problem } }: { loop: Loop }) {
  if (issues.length + remarks.length === 0) {
    return problem ? null : <p class="loop-part muted">No issues were found.</p>;
  }
  return (
    <div class="loop-part">
      <h4>
        What holds it back{" "}
        {issues.length > 0 && (
          <span class="detail">Points rate how hard an issue is to remove.</span>
        )}
      </h4>
      <ul class="badged-list checks">
        {issues.map((issue) => (
          <Issue issue={issue} />
        ))}
        {remarks.map((remark) => (
          <Remark remark={remark} />
        ))}
      </ul>
    </div>
  );
}
