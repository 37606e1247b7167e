import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props {
  title: string;
  verb: string;
  /** The verb must be typed out first. */
  typed?: boolean;
  children: ComponentChildren;
  onClose: (confirmed: boolean) => void;
}

/** Asks before something that cannot be undone. */
export function Confirm({ title, verb, typed, children, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [text, setText] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={heading} onClose={(event) => onClose(event.currentTarget.returnValue === "yes")}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          dialog.current?.close("yes");
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        {typed && (
          <label class="field">
            Type “{verb.toLowerCase()}” to confirm
            <input autocomplete="off" value={text} onInput={(event) => setText(event.currentTarget.value)} />
          </label>
        )}
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="danger" disabled={typed && text.trim().toLowerCase() !== verb.toLowerCase()}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
