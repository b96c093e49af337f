import { Card } from "../components/Card";

/** Why there is no verdict, or what went wrong besides the answer that there is. */
export function ProblemCard({ problem, answered }: { problem: string; answered: boolean }) {
  if (answered && !problem.trim()) return null;
  const [sentence = "", ...log] = (problem.trim() || "The campaign has not finished.").split("\n");
  const [id, label, word] = answered
    ? ["problem", "Problem", "Problem"]
    : ["verdict", "Verdict", "No verdict"];
  return (
    <Card id={id} label={label} mark={["bad", word]} sentence={sentence}>
      {log.length > 0 && <pre>{log.join("\n")}</pre>}
    </Card>
  );
}
