import { Sentence } from "./Sentence";

/** What to do about the finding before it, if anything. */
export function Advice({ text }: { text: string }) {
  if (!text) return null;
  return (
    <div class="muted">
      <Sentence text={text} />
    </div>
  );
}
