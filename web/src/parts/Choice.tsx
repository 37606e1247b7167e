interface Props<T extends string> {
  label: string;
  options: [value: T, text: string][];
  value: T | null;
  onChange: (value: T) => void;
}

/** A row of buttons of which at most one is down. */
export function Choice<T extends string>({ label, options, value, onChange }: Props<T>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}
