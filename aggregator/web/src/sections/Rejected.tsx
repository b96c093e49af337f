import { Flags } from "../components/Flags";
import { areFewLogs, LogTail } from "../components/LogTail";
import { StatusBadge } from "../components/StatusBadge";
import { useFirstRows } from "../components/useFirstRows";
import { compilerLabel } from "../format";
import type { Variant } from "../report";

function Rejection({ variant, open }: { variant: Variant; open: boolean }) {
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
        <p>{variant.reason}</p>
        {variant.notes.map((note) => (
          <div class="detail">{note}</div>
        ))}
        <LogTail text={variant.log_tail} open={open} />
      </div>
    </li>
  );
}

export function Rejected({ variants }: { variants: Variant[] }) {
  const { shown, control } = useFirstRows(variants);
  const open = areFewLogs(variants);
  return (
    <>
      <p class="lead">
        These are not ranked, however fast they ran. Their logs are in <code>logs/</code>.
      </p>
      <ul class="panel badged-list">
        {shown.map((variant) => (
          <Rejection variant={variant} open={open} />
        ))}
      </ul>
      {control}
    </>
  );
}
