import type { ComponentChildren } from "preact";
import { Sentence } from "./Sentence";

interface Props {
  subject: string;
  detail: string;
  badge: ComponentChildren;
  sentences: string[];
}

export function ExplanationRow({ subject, detail, badge, sentences }: Props) {
  return (
    <div class="explanation">
      <div>
        <strong>{subject}</strong>
        <div class="detail">{detail}</div>
        {badge}
      </div>
      <div>
        {sentences.map((text) => (
          <p>
            <Sentence text={text} />
          </p>
        ))}
      </div>
    </div>
  );
}
