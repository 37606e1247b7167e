import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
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
