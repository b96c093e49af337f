import type { Choice } from "./Select";

/** A choice among a few options, all in sight. */
export function Switch<Option>({ label, options, chosen, choose, textOf }: Choice<Option>) {
  return (
    <div class="switch" role="group" aria-label={label}>
      {options.map((option) => (
        <button type="button" aria-pressed={option === chosen} onClick={() => choose(option)}>
          {textOf(option)}
        </button>
      ))}
    </div>
  );
}
