import { Sentence } from "./Sentence";

export function Notes({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li>
          <Sentence text={note} />
        </li>
      ))}
    </ul>
  );
}
