import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { change } from "../lib/address";
import { isSelector } from "../lib/search";
import { submitting } from "../parts/Fields";
import { SelectorBox } from "../parts/SelectorBox";

const typingPause = 400;

/** Keeps the search in the address. Words are searched for as they are typed, and a selector once it is entered. */
export function SearchBar({ search, again }: { search: string; again: () => void }) {
  const [text, setText] = useState(search);
  // Back steps over the searches that were only on the way to another.
  const sent = useRef({ search, wasEntered: true });
  useLayoutEffect(() => {
    if (search === sent.current.search) return; // and the user may be typing on
    sent.current = { search, wasEntered: true };
    setText(search);
  }, [search]);

  const send = (typed: string, isEntered: boolean) => {
    const next = typed.trim();
    const { search, wasEntered } = sent.current;
    if (next === search && !isEntered) return;
    sent.current = { search: next, wasEntered: isEntered };
    if (next === search) again();
    else change({ q: next || null }, !wasEntered);
  };
  const latest = useRef(send);
  latest.current = send;
  useEffect(() => {
    const timer = isSelector(text) ? undefined : setTimeout(() => latest.current(text, false), typingPause);
    return () => clearTimeout(timer);
  }, [text]);

  return (
    <form class="row search" onSubmit={submitting(() => send(text, true))}>
      <SelectorBox
        label="Search series"
        placeholder="speed v1, room=kitchen, or a selector such as ~cpu.*{host=a}"
        value={text}
        onInput={setText}
        onFinal={(final) => send(final, true)}
      />
      <button type="submit" class="primary">
        Search
      </button>
    </form>
  );
}
