import type { ComponentChildren } from "preact";
import { Badge, type Tone } from "../components/Badge";

export function Alert(props: { tone: Tone; word: string; children: ComponentChildren }) {
  return (
    <p class={`alert ${props.tone}`} role="alert">
      <Badge tone={props.tone}>{props.word}</Badge> <span>{props.children}</span>
    </p>
  );
}
