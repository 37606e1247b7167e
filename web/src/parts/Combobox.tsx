import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLoading } from "../lib/loading";

export interface Suggestion {
  name: string;
  kind?: string;
  /** The whole text once it is taken, and where the caret goes. */
  text: string;
  caret?: number;
  /** Taking it completes the entry. */
  final?: boolean;
}

interface Props {
  label: string;
  placeholder: string;
  value: string;
  required?: boolean;
  suggest: (before: string, after: string, signal: AbortSignal) => Promise<Suggestion[]>;
  onInput: (text: string) => void;
  onFinal?: (text: string) => void;
}

const typingPause = 120;

/** A text field with suggestions: the arrows choose, Enter takes, and Escape closes. */
export function Combobox({ label, placeholder, value, required, suggest, onInput, onFinal }: Props) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState<number | null>(null); // null while closed
  const [active, setActive] = useState(-1);
  const placing = useRef<number | null>(null);
  const loading = useLoading(caret === null ? null : `${caret} ${value}`, async (signal) => {
    await new Promise((resolve) => setTimeout(resolve, typingPause));
    return suggest(value.slice(0, caret ?? 0), value.slice(caret ?? 0), signal);
  });
  const suggestions = (!loading.busy && loading.value) || [];

  useLayoutEffect(() => {
    if (placing.current !== null) input.current?.setSelectionRange(placing.current, placing.current);
    placing.current = null;
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  });
  const open = (at: number | null) => {
    setCaret(at);
    setActive(-1);
  };
  const take = ({ text, caret = text.length, final }: Suggestion) => {
    placing.current = caret;
    onInput(text);
    open(final ? null : caret);
    if (final) onFinal?.(text);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const chosen = suggestions[active];
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (caret === null) open(input.current?.selectionStart ?? 0);
      else if (suggestions.length > 0)
        setActive((event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) + suggestions.length - 1) % suggestions.length);
    } else if (event.key === "Enter" && chosen) {
      event.preventDefault();
      take(chosen);
    } else if (["Enter", "Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) {
      open(null);
    }
  };
  return (
    <div class="combobox field">
      <label for={`${id}-input`}>{label}</label>
      <input
        id={`${id}-input`}
        ref={input}
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={suggestions.length > 0}
        aria-controls={id}
        aria-activedescendant={suggestions[active] && `${id}-${active}`}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        {...{ placeholder, value, required, onKeyDown }}
        onInput={({ currentTarget }) => {
          onInput(currentTarget.value);
          open(currentTarget.selectionStart);
        }}
        onClick={({ currentTarget }) => open(currentTarget.selectionStart)}
        onBlur={() => open(null)}
      />
      <div
        id={id}
        role="listbox"
        aria-label="Suggestions"
        tabIndex={-1}
        hidden={suggestions.length === 0}
        onMouseDown={(event) => event.preventDefault()}
      >
        {suggestions.map((suggestion, i) => (
          <div
            key={suggestion.text}
            id={`${id}-${i}`}
            role="option"
            tabIndex={-1}
            aria-selected={i === active}
            onMouseUp={() => take(suggestion)}
          >
            <span>{suggestion.name}</span> <span class="muted">{suggestion.kind}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
