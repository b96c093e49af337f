// The rows of a loop's two listings.
import { abridge } from "../../abridge";
import { dotted } from "../../format";
import type { Instruction, SourceLine } from "../../loop";
import type { ListingRow } from "./ListingPane";

const MOST_INLINED_LETTERS = 28;

/** That of all the lines. In a deep nest it would take much of the pane. */
function commonIndentOf(lines: SourceLine[]): number {
  const indents = lines.map(({ text = "" }) => text.search(/\S/)).filter((indent) => indent >= 0);
  return indents.reduce((least, indent) => Math.min(least, indent), Infinity);
}

export function sourceRows(lines: SourceLine[]): ListingRow[] {
  const indent = commonIndentOf(lines);
  return lines.map(({ line, text, share }, index) => ({
    line,
    share,
    afterGap: index > 0 && lines[index - 1]?.line !== line - 1,
    cells: (
      <>
        <td class="number muted">{line}</td>
        <td class="code">{text?.slice(indent)}</td>
      </>
    ),
  }));
}

function InstructionCells({ instruction }: { instruction: Instruction }) {
  const { address, text, line, inlined, packed, off_path } = instruction;
  const [mnemonic, ...operands] = text.trim().split(/\s+/);
  return (
    <>
      <td class="number muted">{line}</td>
      <td class="address muted">{address}</td>
      <td
        class={off_path ? "code off-path" : "code"}
        title={dotted([packed && "packed", off_path && "off the estimated path"]) || undefined}
      >
        <span class={packed ? "mnemonic packed" : "mnemonic"}>{mnemonic}</span> {operands.join(" ")}
      </td>
      <td class="inlined" title={inlined ? `Inlined from ${inlined}` : undefined}>
        {abridge(inlined, MOST_INLINED_LETTERS)}
      </td>
    </>
  );
}

export function assemblyRows(instructions: Instruction[]): ListingRow[] {
  return instructions.map((instruction, index) => ({
    line: instruction.line,
    share: instruction.share,
    afterGap: index > 0 && instruction.after_gap,
    cells: <InstructionCells instruction={instruction} />,
  }));
}
