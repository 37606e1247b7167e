import type { Grant, Scope } from "./server";

/** Why a call failed, and what the user can do about it. */
export class Problem extends Error {
  /** The token has expired or was revoked. */
  endsSession = false;

  constructor(
    message: string,
    readonly advice = "",
    readonly status = 0,
    readonly headers = new Headers(),
  ) {
    super(message);
  }

  /** Asking again may succeed. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status > 500;
  }
}

export function unreachable(): Problem {
  return new Problem("The server cannot be reached.", "Check your network and that Weft is running, then try again.");
}

/** Returns the command that makes a token like a grant, with some scopes. It is pasted into a shell, so odd names are left out. */
export function tokenCommand({ app, labels }: Grant, scopes: Scope[]): string {
  const plain = (text: string, instead: string) => (/^\w[\w.-]*$/.test(text) ? text : instead);
  const flags = Object.entries(labels ?? {}).map(([key, value]) => ` --label ${plain(key, "KEY")}=${plain(value, "VALUE")}`);
  return `weft token create --app ${plain(app, "APP")} --scope ${scopes.join(",")}${flags.join("")}`;
}

function adviceFor(status: number): string {
  if (status === 403) return "Sign in with another token. Whoever runs the server makes one with weft token create.";
  if (status === 413) return "Ask for less: a shorter range, or fewer series.";
  if (status === 429) return "The app is past its limits. Wait a moment, and try again.";
  return status > 500 ? "A part of Weft is down or busy. Try again shortly; the Status page says which." : "";
}

/** Weft answers no call with a page, so one comes from something in between. */
function proxyProblem({ ok, status }: Response): Problem {
  if (ok) return new Problem("A proxy answered with a page of its own, in place of Weft.", "It may want you to sign in. Reload this page.");
  const advice = status === 413 ? "The request is larger than it allows." : "Weft may be down or slow, or the proxy set up wrong.";
  return new Problem(`A proxy in front of Weft answered ${status}.`, advice, status === 500 ? 502 : status);
}

/** Prometheus's API gives its errors as JSON. */
function messageOf(text: string): string {
  try {
    return JSON.parse(text).error ?? text;
  } catch {
    return text;
  }
}

/** Returns nothing for a reply that is Weft's own, and 2xx. */
export async function refusalOf(response: Response, body: Blob): Promise<Problem | undefined> {
  const { ok, status, headers } = response;
  if (headers.get("Content-Type")?.includes("html")) return proxyProblem(response);
  if (ok) return undefined;
  const text = String(messageOf((await body.slice(0, 2000).text()).trim()));
  if (text.startsWith("<")) return proxyProblem(response);
  const ending = status === 403 && text.match(/^(?:Missing or invalid token\. )?Token (Expired|revoked)\./)?.[1];
  if (!ending) return new Problem(text || `The server answered ${status}.`, adviceFor(status), status, headers);
  const ended = new Problem(ending === "Expired" ? "This token has expired." : "This token was revoked.", adviceFor(status), status);
  ended.endsSession = true;
  return ended;
}
