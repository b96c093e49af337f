import type { Blame } from "../../blame";
import type { Tone } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Figure } from "../../components/Figure";
import { Notes } from "../../components/Notes";
import { counted, formatSpeedup, intervalWords } from "../../format";
import type { Estimate } from "../../report";

function causeOf({ cause, files, file_count }: Blame): [string, string] {
  const causes: Record<Blame["cause"], [string, string]> = {
    FILES: [counted(files.length, "file"), `of ${counted(file_count, "source file")}`],
    LINK: ["The link", "its flags, its driver or its run-time libraries"],
    SPREAD: ["Spread out", `over ${counted(file_count, "source file")}`],
    SETTINGS: ["Settings", "variables, environment, or what the project makes of the compiler"],
    CAUSE_UNSPECIFIED: ["Not found", ""],
  };
  return causes[cause];
}

function markOf({ cause, confirmed }: Blame): [Tone, string] {
  if (cause === "CAUSE_UNSPECIFIED") return ["warn", "No cause found"];
  return confirmed ? ["info", "Confirmed by fresh runs"] : ["warn", "Not confirmed"];
}

function slowdownFigure(label: string, slowdown?: Estimate) {
  if (!slowdown) return null;
  const value = formatSpeedup(slowdown.value);
  return <Figure label={label} value={value} detail={intervalWords(slowdown)} />;
}

export function BlameCard({ blame }: { blame: Blame }) {
  const { files, symptom, good, bad } = blame;
  const [cause, causeDetail] = causeOf(blame);
  return (
    <Card id="blame" label="Blame" mark={markOf(blame)} sentence={blame.summary}>
      {files.length > 0 && (
        <p class="recipe chips guilty">
          {blame.cause === "SPREAD" ? "Files that stand out: " : "Guilty: "}
          {files.map((file) => [<code>{file}</code>, " "])}
        </p>
      )}
      <dl class="figures">
        <Figure class="headline" label="Cause" value={cause} detail={causeDetail} />
        {symptom !== "SYMPTOM_UNSPECIFIED" && (
          <Figure
            label="Symptom"
            value={symptom === "FAILS" ? "Fails" : "Slower"}
            detail={`${bad}, against ${good}`}
          />
        )}
        {slowdownFigure("Slowdown in all", blame.slowdown)}
        {slowdownFigure("With the cause alone", blame.cause_slowdown)}
      </dl>
      <Notes notes={blame.notes} />
    </Card>
  );
}
