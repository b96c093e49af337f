import { Details } from "../components/Details";
import { Flags } from "../components/Flags";
import { areFewLogs, LogTail } from "../components/LogTail";
import { Sentence } from "../components/Sentence";
import { StatusBadge } from "../components/StatusBadge";
import { useFirstRows } from "../components/useFirstRows";
import { compilerLabel } from "../format";
import type { Variant } from "../report";

function Item({ variant, open }: { variant: Variant; open: boolean }) {
  return (
    <li>
      <div>
        <StatusBadge status={variant.status} />
      </div>
      <div>
        <strong>{variant.name}</strong>
        <div class="detail">
          {compilerLabel(variant)} <Flags line={variant.flags} />
        </div>
        <p>
          <Sentence text={variant.reason} />
        </p>
        <Details sentences={variant.notes} />
        <LogTail text={variant.log_tail} open={open} />
      </div>
    </li>
  );
}

export function Unranked({ variants }: { variants: Variant[] }) {
  const { shown, control } = useFirstRows(variants);
  const open = areFewLogs(variants);
  return (
    <>
      <p class="lead">
        A variant that fails is rejected, however fast it ran. <code>qaas logs</code> and the results
        folder have the logs.
      </p>
      <ul class="panel badged-list">
        {shown.map((variant) => (
          <Item variant={variant} open={open} />
        ))}
      </ul>
      {control}
    </>
  );
}
