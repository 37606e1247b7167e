import { zoneName } from "../lib/format";
import { useSession } from "../lib/session";
import { submitting } from "../parts/Fields";
import { nobody, type Whose, WhoseFields } from "../parts/Whose";

interface Props {
  parts: Whose[];
  onInput: (parts: Whose[]) => void;
  onFind: () => void;
}

/** Asks whose data it is, in one part or several. */
export function Finder({ parts, onInput, onFind }: Props) {
  const { utc } = useSession();
  return (
    <form class="card stack" onSubmit={submitting(onFind)}>
      <h2>1. Find the person’s data</h2>
      {parts.map((part, i) => (
        <fieldset key={i} class="stack part" aria-label={`Part ${i + 1}`}>
          {parts.length > 1 && (
            <div class="row between">
              <b>Part {i + 1}</b>
              <button type="button" class="link" onClick={() => onInput(parts.toSpliced(i, 1))}>
                Remove
              </button>
            </div>
          )}
          <WhoseFields whose={part} onInput={(changed) => onInput(parts.with(i, changed))} />
        </fieldset>
      ))}
      <div class="row">
        <button type="submit" class="primary">
          Find
        </button>
        <button type="button" onClick={() => onInput([...parts, nobody])}>
          Add a part
        </button>
      </div>
      <p class="muted">
        Finding changes nothing. Days are in {zoneName(utc)}. Without days, the series’ names are erased too. Add a part for other series or
        days of the same case, such as a shift in a shared car.
      </p>
    </form>
  );
}
