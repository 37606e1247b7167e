import type { Days } from "../lib/days";

interface Props {
  label: string;
  value: string;
  onInput: (text: string) => void;
  type?: "search" | "password" | "date" | "time" | "datetime-local";
  placeholder?: string;
  required?: boolean;
  pattern?: string;
  maxLength?: number;
  min?: string;
  max?: string;
  step?: string;
}

export function Field({ label, onInput, ...rest }: Props) {
  return (
    <label class="field">
      {label}
      <input autocomplete="off" {...(rest as object)} onInput={(event) => onInput(event.currentTarget.value)} />
    </label>
  );
}

export function DayFields({ days, onInput }: { days: Days; onInput: (days: Days) => void }) {
  const [earliest, latest] = ["1700-01-01", "2250-01-01"];
  const { from, until, fromTime, untilTime } = days;
  const set = (name: keyof Days) => (text: string) => onInput({ ...days, [name]: text });
  return (
    <>
      <Field label="First day (optional)" type="date" min={earliest} max={until || latest} value={from} onInput={set("from")} />
      <Field label="Last day (optional)" type="date" min={from || earliest} max={latest} value={until} onInput={set("until")} />
      {from && <Field label="Begins at (optional)" type="time" value={fromTime} onInput={set("fromTime")} />}
      {until && <Field label="Ends at (optional)" type="time" value={untilTime} onInput={set("untilTime")} />}
    </>
  );
}

/** Returns the handler of a form's submit, which the browser is to leave alone. */
export function submitting(act: () => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    act();
  };
}
