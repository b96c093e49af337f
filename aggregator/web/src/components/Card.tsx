import type { ComponentChildren } from "preact";
import { Badge, type Tone } from "./Badge";
import { Sentence } from "./Sentence";

interface Props {
  id: string;
  label: string;
  mark: [Tone, string];
  sentence: string;
  children?: ComponentChildren;
}

/** What a page comes to, in a word and a sentence. */
export function Card({ id, label, mark: [tone, word], sentence, children }: Props) {
  return (
    <section id={id} class={`panel verdict ${tone}`} aria-label={label}>
      <Badge tone={tone}>{word}</Badge>
      <p class="sentence">
        <Sentence text={sentence} />
      </p>
      {children}
    </section>
  );
}
