import { FunctionName } from "./FunctionName";

// A linker quotes as in `main', and two of those are no pair.
const QUOTED = /`([^`\s](?:[^`]*[^`\s])?)`(?!\w)/;

/** Sets what stands between backquotes as code. */
export function Sentence({ text }: { text: string }) {
  const parts = text.split(QUOTED);
  return <>{parts.map((part, index) => (index % 2 ? <FunctionName name={part} /> : part))}</>;
}
