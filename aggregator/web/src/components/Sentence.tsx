import { FunctionName } from "./FunctionName";

/** Sets what stands between backquotes as code. */
export function Sentence({ text }: { text: string }) {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <FunctionName name={part} /> : part))}</>;
}
