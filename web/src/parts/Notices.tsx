import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Problem, tokenCommand } from "../lib/problems";
import type { Scope } from "../lib/server";
import { useSession } from "../lib/session";

/** Shows an error, if there is one. again is offered where it may help. */
export function Failure({ error, again }: { error: unknown; again?: () => void }) {
  if (!error) return null;
  const problem = error instanceof Problem ? error : new Problem(String(error));
  return (
    <div class="notice bad" role="alert">
      <div>
        <strong>{problem.message}</strong>
        {problem.advice && <p>{problem.advice}</p>}
      </div>
      {again && problem.passing && (
        <button type="button" onClick={again}>
          Try again
        </button>
      )}
    </div>
  );
}

const longWait = 8000;

/** Says what is under way, and after a while what to do about it. */
export function Busy({ when, children, stop }: { when: boolean; children: ComponentChildren; stop?: () => void }) {
  const [long, setLong] = useState(false);
  useEffect(() => {
    setLong(false);
    const timer = when ? setTimeout(setLong, longWait, true) : undefined;
    return () => clearTimeout(timer);
  }, [when]);
  if (!when) return null;
  return (
    <div class="busy" role="status">
      <span class="spinner" /> {children}
      {long && " The server has not answered yet. Wait, ask for less, or check that it is running."}
      {stop && (
        <button type="button" onClick={stop}>
          Stop
        </button>
      )}
    </div>
  );
}

/** Shows its children if the token has a scope, and otherwise how to get one that has. */
export function Needs({ scope, to, children }: { scope: Scope; to: string; children: ComponentChildren }) {
  const { grant } = useSession();
  if (grant.scopes.includes(scope)) return children;
  return (
    <div class="notice" role="status">
      <div>
        <strong>
          To {to} you need a token with the {scope} scope.
        </strong>
        <p>Yours has {grant.scopes.join(", ")}. Ask whoever runs the server for the output of this, then sign out and in again:</p>
        <code>{tokenCommand(grant, [...grant.scopes, scope])}</code>
      </div>
    </div>
  );
}
