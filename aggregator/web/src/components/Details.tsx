import { Sentence } from "./Sentence";

/** Sentences in small print, a line each. */
export function Details({ sentences }: { sentences: string[] }) {
  return (
    <>
      {sentences.map((text) => (
        <div class="detail">
          <Sentence text={text} />
        </div>
      ))}
    </>
  );
}
