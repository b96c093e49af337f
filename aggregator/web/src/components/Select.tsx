export interface Choice<Option> {
  label: string;
  options: Option[];
  chosen: Option;
  choose: (option: Option) => void;
  textOf: (option: Option) => string;
}

export function Select<Option>({ label, options, chosen, choose, textOf }: Choice<Option>) {
  return (
    <select
      aria-label={label}
      value={options.indexOf(chosen)}
      onChange={(event) => choose(options[event.currentTarget.selectedIndex] ?? chosen)}
    >
      {options.map((option, index) => (
        <option value={index}>{textOf(option)}</option>
      ))}
    </select>
  );
}
