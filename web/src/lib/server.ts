import { Problem, refusalOf, unreachable } from "./problems";

export const scopes = ["read", "write", "delete", "hold", "audit", "admin"] as const;

export type Scope = (typeof scopes)[number];

export interface Grant {
  id: string;
  app: string;
  scopes: Scope[];
  labels: Record<string, string> | null;
  expires: string | null;
}

/** A list stands for a parameter that is repeated. */
export type Params = Record<string, string | number | bigint | string[] | undefined>;

export interface Reply {
  body: Blob;
  headers: Headers;
}

export function encode(params: Params): URLSearchParams {
  return new URLSearchParams(Object.entries(params).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, String(one)])));
}

export function posting(request: object, signal?: AbortSignal): RequestInit {
  return { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), signal };
}

/** The server ends a reply that fails after its first byte with this note, and then breaks the connection. */
const errorNote = /\n# ERROR: (\S+)\n$/;

async function readWhole(response: Response): Promise<Blob> {
  const reader = response.body?.getReader();
  const chunks: BlobPart[] = [];
  try {
    for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) chunks.push(next.value);
    return new Blob(chunks);
  } catch {
    const cause = (await new Blob(chunks).slice(-4000).text()).match(errorNote)?.[1];
    if (cause) throw new Problem(`The server broke off its answer: ${new URLSearchParams(`cause=${cause}`).get("cause")}`, "", 500);
    throw new Problem(
      "The answer began, and broke off.",
      "It may be past the server’s limits of size or time, so ask for less. Or else the server stopped.",
    );
  }
}

/** Calls the server that the page came from, with one token. An endpoint is under /api/v0, unless it begins with v1/. */
export class Server {
  #skew = 0;

  /** onEnded is told when the token has expired or was revoked. */
  constructor(
    private readonly token: string,
    private readonly onEnded: (problem: Problem) => void,
  ) {}

  /** The server's time in milliseconds, so that "the last hour" is right on a computer whose clock is not. */
  now(): number {
    return Date.now() + this.#skew;
  }

  /** Returns the body of a 2xx reply, which is whole. */
  async send(endpoint: string, request: RequestInit = {}): Promise<Reply> {
    if (!/^[ -~]+$/.test(this.token)) throw new Problem("That is not a token.", "Paste it again, whole and without quotes.", 403);
    const headers = { ...request.headers, Authorization: `Bearer ${this.token}` };
    const address = endpoint.startsWith("v1/") ? `api/${endpoint}` : `api/v0/${endpoint}`;
    const response = await fetch(address, { ...request, headers, cache: "no-store" }).catch(() => Promise.reject(unreachable()));
    const skew = Date.parse(response.headers.get("Date") ?? "") - Date.now();
    this.#skew = Math.abs(skew) > 3000 ? skew + 1000 : 0; // the header is cut to seconds

    const body = await readWhole(response);
    const problem = await refusalOf(response, body);
    if (!problem) return { body, headers: response.headers };
    if (problem.endsSession) this.onEnded(problem);
    throw problem;
  }

  /** Posts parameters as a form, which keeps names out of the addresses that proxies log. */
  async form(endpoint: string, params: Params, signal?: AbortSignal): Promise<Blob> {
    return (await this.send(endpoint, { method: "POST", body: encode(params), signal })).body;
  }

  async ask<T>(endpoint: string, params: Params, signal?: AbortSignal): Promise<T> {
    return JSON.parse(await (await this.form(endpoint, params, signal)).text());
  }

  async json<T>(endpoint: string, request: RequestInit = {}): Promise<T> {
    return JSON.parse(await (await this.send(endpoint, request)).body.text());
  }

  /** Returns the lines of a reply in JSON Lines, each still as text. */
  async lines(endpoint: string, request: RequestInit = {}): Promise<string[]> {
    return linesOf((await this.send(endpoint, request)).body);
  }
}

export async function linesOf(body: Blob): Promise<string[]> {
  return (await body.text()).split("\n").filter(Boolean);
}
