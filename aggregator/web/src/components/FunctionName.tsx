import { abridge } from "../abridge";

const MOST_LETTERS = 90;

/** Abridged where it is long; its tip then has all of it. */
export function FunctionName({ name }: { name: string }) {
  const shown = abridge(name, MOST_LETTERS);
  return (
    <code class="function" title={shown === name ? undefined : name}>
      {shown}
    </code>
  );
}

/** What `FunctionName` leaves out, if anything. */
export function fullName(name: string) {
  return abridge(name, MOST_LETTERS) !== name && <pre>{name}</pre>;
}
