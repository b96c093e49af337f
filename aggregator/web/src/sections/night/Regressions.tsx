import type { ComponentChildren } from "preact";
import { FunctionName } from "../../components/FunctionName";
import { areFewLogs, LogTail } from "../../components/LogTail";
import { OutcomeBadge } from "../../components/OutcomeBadge";
import { Sentence } from "../../components/Sentence";
import { useFirstRows } from "../../components/useFirstRows";
import { formatSpeedup, intervalWords } from "../../format";
import type { Regression } from "../../night";

const MOST_SHOWN = 5;

const sentences = (texts: string[]) => texts.map((text) => <Sentence text={text} />);

function Clue({ label, lines }: { label: string; lines: ComponentChildren[] }) {
  if (lines.length === 0) return null;
  return (
    <div>
      <dt>{label}</dt>
      {lines.map((line) => (
        <dd>{line}</dd>
      ))}
    </div>
  );
}

function Item({ regression, open }: { regression: Regression; open: boolean }) {
  const { program, variant, kind, slowdown, summary, changes, causes, functions } = regression;
  const names = functions.map((name) => [<FunctionName name={name} />, " "]);
  return (
    <li>
      <div>
        <OutcomeBadge outcome={kind} />
        {slowdown && (
          <p class="slowdown">
            <b>{formatSpeedup(slowdown.value)}</b>{" "}
            <span class="detail">{intervalWords(slowdown)}</span>
          </p>
        )}
      </div>
      <div>
        <strong>{program ? `${program}: ${variant}` : variant}</strong>
        <p>
          <Sentence text={summary} />
        </p>
        <dl class="clues">
          <Clue label="What changed" lines={sentences(changes)} />
          <Clue label="Where the time went" lines={sentences(causes)} />
          <Clue label="Functions that lost time" lines={names.length > 0 ? [names] : []} />
        </dl>
        <LogTail text={regression.log_tail} open={open} />
      </div>
    </li>
  );
}

export function Regressions({ regressions }: { regressions: Regression[] }) {
  const { shown, control } = useFirstRows(regressions, { most: MOST_SHOWN });
  if (shown.length === 0) return null;
  const open = areFewLogs(regressions);
  return (
    <>
      <ul class="badged-list regressions" aria-label="Regressions">
        {shown.map((regression) => (
          <Item regression={regression} open={open} />
        ))}
      </ul>
      {control}
    </>
  );
}
