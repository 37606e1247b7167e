import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Erase } from "./erase/Erase";
import { Explore } from "./explore/Explore";
import { type Address, link, useAddress } from "./lib/address";
import { useLoading } from "./lib/loading";
import { type Grant, Problem, Server } from "./lib/server";
import { SessionContext } from "./lib/session";
import { forgetSession, useStored } from "./lib/stored";
import { Failure } from "./parts/Notices";
import { SignIn } from "./SignIn";
import { Script } from "./script/Script";
import { Status } from "./status/Status";

const pages = new Map<string, { title: string; Page: (address: Address) => JSX.Element }>([
  ["explore", { title: "Explore", Page: Explore }],
  ["script", { title: "Script", Page: Script }],
  ["erase", { title: "Erase", Page: Erase }],
  ["status", { title: "Status", Page: Status }],
]);

function homeOf({ scopes }: Grant): string {
  if (scopes.includes("read")) return "explore";
  if (scopes.includes("delete")) return "erase";
  return scopes.includes("admin") ? "status" : "explore";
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
  const server = useMemo(() => new Server(token, setRefusal), [token]);
  const who = useLoading(token || null, (signal) => server.json<Grant>("whoami", { signal }));
  const grant = refusal || who.busy ? undefined : who.value;
  const session = useMemo(() => grant && { server, grant, dark, utc: zone === "utc" }, [server, grant, dark, zone]);

  const name = pages.has(address.page) || !grant ? address.page : homeOf(grant);
  const page = grant && pages.get(name);
  useEffect(() => {
    document.title = `${page?.title ?? "Sign in"} · Weft`;
  }, [page]);

  const signIn = (next: string) => {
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
              forgetSession();
              location.hash = "";
            }}
          >
            Sign out
          </button>
        </div>
      </header>
      <main>
        <Guarded key={name}>
          <page.Page {...address} />
        </Guarded>
      </main>
    </SessionContext.Provider>
  );
}
