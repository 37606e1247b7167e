import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Audit } from "./compliance/Audit";
import { Holds } from "./compliance/Holds";
import { Tokens } from "./compliance/Tokens";
import { Erase } from "./erase/Erase";
import { Explore } from "./explore/Explore";
import { type Address, link, useAddress } from "./lib/address";
import { useLoading } from "./lib/loading";
import { Problem, tokenCommand } from "./lib/problems";
import { type Grant, type Scope, Server } from "./lib/server";
import { SessionContext } from "./lib/session";
import { forgetWork, useStored } from "./lib/stored";
import { Failure } from "./parts/Notices";
import { SignIn } from "./SignIn";
import { Script } from "./script/Script";
import { Status } from "./status/Status";

const pages = new Map<string, { title: string; Page: (address: Address) => JSX.Element }>([
  ["explore", { title: "Explore", Page: Explore }],
  ["script", { title: "Script", Page: Script }],
  ["erase", { title: "Erase", Page: Erase }],
  ["holds", { title: "Holds", Page: Holds }],
  ["audit", { title: "Audit", Page: Audit }],
  ["tokens", { title: "Tokens", Page: Tokens }],
  ["status", { title: "Status", Page: Status }],
]);

const homes: [Scope, page: string][] = [
  ["read", "explore"],
  ["delete", "erase"],
  ["hold", "holds"],
  ["audit", "audit"],
  ["admin", "status"],
];

function homeOf({ scopes }: Grant): string {
  return homes.find(([scope]) => scopes.includes(scope))?.[1] ?? "explore";
}

/** Tells someone whose token has ended how to get one like it, if it is known what that was. */
function withRenewal(problem: Problem, grant?: Grant): Problem {
  if (!grant) return problem;
  return new Problem(
    problem.message,
    `Whoever runs the server makes one like it with: ${tokenCommand(grant, grant.scopes)}`,
    problem.status,
  );
}

/** A double click is one press of a button, unless that is for stepping. */
function dropRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest("button:not(.steps-on *)")) return;
  event.preventDefault();
  event.stopPropagation();
}

function useDark(theme: string): boolean {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [preferred, setPreferred] = useState(query.matches);
  useEffect(() => query.addEventListener("change", () => setPreferred(query.matches)), [query]);
  const dark = theme === "auto" ? preferred : theme === "dark";
  useLayoutEffect(() => document.documentElement.setAttribute("data-theme", dark ? "dark" : "light"), [dark]);
  return dark;
}

function Guarded({ children }: { children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary();
  return error ? (
    <Failure error={new Problem(`This cannot be shown: ${error}`, "Change the view, or try again.")} again={reset} />
  ) : (
    children
  );
}

export function App() {
  const address = useAddress();
  const [token, setToken] = useStored("sessionStorage", "token", "");
  const [theme, setTheme] = useStored("localStorage", "theme", "auto");
  const [zone, setZone] = useStored("localStorage", "zone", "local");
  const [refusal, setRefusal] = useState<Problem | null>(null);
  const dark = useDark(theme);
  const known = useRef<Grant | undefined>(undefined);
  const server = useMemo(() => {
    known.current = undefined;
    return new Server(token, (problem) => setRefusal(withRenewal(problem, known.current)));
  }, [token]);
  const who = useLoading(token || null, async (signal) => {
    known.current = await server.json<Grant>("whoami", { signal });
    return known.current;
  });
  const grant = refusal || who.busy ? undefined : who.value;
  const session = useMemo(() => grant && { server, grant, dark, utc: zone === "utc" }, [server, grant, dark, zone]);

  const name = pages.has(address.page) || !grant ? address.page : homeOf(grant);
  const page = grant && pages.get(name);
  useEffect(() => {
    document.title = `${page?.title ?? "Sign in"} · Weft`;
  }, [page]);

  const signIn = (next: string) => {
    if (next !== token) forgetWork(); // it may be another person
    setRefusal(null);
    setToken(next);
    who.again();
  };
  if (!session || !page) return <SignIn busy={who.busy} error={refusal ?? who.error} again={who.again} onToken={signIn} />;
  return (
    <SessionContext.Provider value={session}>
      <header class="top">
        <span class="brand">
          <img src="console/icon.svg" alt="" /> Weft
        </span>
        <nav aria-label="Pages">
          {[...pages].map(([to, { title }]) => (
            <a key={to} href={link(to)} aria-current={to === name ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <div class="account">
          <span class="muted" title={`Token ${session.grant.id}: ${session.grant.scopes.join(", ")}`}>
            App <b>{session.grant.app}</b>
          </span>
          <select aria-label="Time zone" value={zone} onChange={(event) => setZone(event.currentTarget.value)}>
            <option value="local">Local time</option>
            <option value="utc">UTC</option>
          </select>
          <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
            <option value="auto">Auto</option>
            <option value="light">Light</option>
            <option value="dark">Dark</option>
          </select>
          <button
            type="button"
            onClick={() => {
              signIn("");
              location.hash = "";
            }}
          >
            Sign out
          </button>
        </div>
      </header>
      <main onClickCapture={dropRepeatedClick}>
        <Guarded key={name}>
          <page.Page {...address} />
        </Guarded>
      </main>
    </SessionContext.Provider>
  );
}
