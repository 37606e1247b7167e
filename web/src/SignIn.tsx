import { useState } from "preact/hooks";
import { Field, submitting } from "./parts/Fields";
import { Busy, Failure } from "./parts/Notices";

interface Props {
  busy: boolean;
  error: unknown;
  again: () => void;
  onToken: (token: string) => void;
}

/** People paste the whole line that the server printed, too. */
function tokenIn(text: string): string {
  return text.match(/\bweft_[\w-]{20,}/)?.[0] ?? text.trim();
}

export function SignIn({ busy, error, again, onToken }: Props) {
  const [text, setText] = useState("");
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submitting(() => onToken(tokenIn(text)))}>
        <h1 class="brand">
          <img src="console/icon.svg" alt="" /> Weft
        </h1>
        <Field label="Token" type="password" required placeholder="weft_…" value={text} onInput={setText} />
        <button type="submit" class="primary">
          Sign in
        </button>
        <Busy when={busy}>Signing in…</Busy>
        <Failure error={error} again={again} />
        <p class="muted">
          The server printed a token when it first started, and <code>weft token create</code> makes others. It is kept in this tab only,
          until you close it.
        </p>
      </form>
    </main>
  );
}
