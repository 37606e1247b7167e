import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../lib/loading";
import { Field, submitting } from "./Fields";

interface Props {
  title: string;
  verb: string;
  /** The verb must be typed out first. */
  typed?: boolean;
  /** It cannot be confirmed yet. */
  waiting?: boolean;
  children: ComponentChildren;
  onClose: (confirmed: boolean) => void;
}

/** Tracks an act on one of a list's items that waits for a Confirm. That is shown while there is an item, and is given close. */
export function useConfirmed<T>(act: (item: T) => Promise<void>) {
  const [item, ask] = useState<T | null>(null);
  const { run, busy, error } = useAction();
  const close = (confirmed: boolean) => {
    ask(null);
    if (confirmed && item) run(() => act(item));
  };
  return { item, ask, close, busy, error };
}

/** Asks before something that cannot be undone. */
export function Confirm({ title, verb, typed, waiting, children, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [text, setText] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={heading} onClose={(event) => onClose(event.currentTarget.returnValue === "yes")}>
      <form class="stack" onSubmit={submitting(() => dialog.current?.close("yes"))}>
        <h2 id={heading}>{title}</h2>
        {children}
        {typed && <Field label={`Type “${verb.toLowerCase()}” to confirm`} value={text} onInput={setText} />}
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="danger" disabled={waiting || (typed && text.trim().toLowerCase() !== verb.toLowerCase())}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
