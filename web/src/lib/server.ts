export type Scope = "read" | "write" | "delete" | "admin";

export interface Grant {
  id: string;
  app: string;
  scopes: Scope[];
  labels: Record<string, string> | null;
  expires: string | null;
}

/** Why a call failed, and what the user can do about it. */
export class Problem extends Error {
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

const newToken = "Whoever runs the server makes one with: weft token create --app APP --scope read,write,delete";

function adviceFor(status: number): string {
  if (status === 403) return `Sign in with another token. ${newToken}`;
  if (status === 413) return "Ask for less: a shorter range, or fewer series.";
  if (status === 429) return "The app is past its limits. Wait a moment, and try again.";
  return status > 500 ? "A part of Weft is down or busy. Try again shortly; the Status page says which." : "";
}

export type Params = Record<string, string | number | bigint>;

/** Calls the server that the page came from, with one token. */
export class Server {
  #skew = 0;

  /** onRefused is told when the token has expired or was revoked. */
  constructor(
    private readonly token: string,
    private readonly onRefused: (problem: Problem) => void,
  ) {}

  /** The server's time in milliseconds, so that "the last hour" is right on a computer whose clock is not. */
  now(): number {
    return Date.now() + this.#skew;
  }

  /** Returns the body of a 2xx reply, which is whole. */
  async send(endpoint: string, request: RequestInit = {}): Promise<{ body: Blob; headers: Headers }> {
    if (!/^[ -~]+$/.test(this.token)) throw new Problem("That is not a token.", "Paste it again, whole and without quotes.", 403);
    let response: Response;
    let body: Blob;
    try {
      const headers = { ...request.headers, Authorization: `Bearer ${this.token}` };
      response = await fetch(`api/v0/${endpoint}`, { ...request, headers, cache: "no-store" });
      const skew = Date.parse(response.headers.get("Date") ?? "") - Date.now();
      this.#skew = Math.abs(skew) > 3000 ? skew + 1000 : 0; // the header is cut to seconds
      body = await response.blob();
    } catch (error) {
      if (request.signal?.aborted) throw error;
      throw new Problem(
        "The server cannot be reached, or its answer was cut off.",
        "Check your network and that Weft is running, then try again.",
      );
    }
    if (response.ok) return { body, headers: response.headers };
    const text = (await body.slice(0, 2000).text()).trim();
    const problem = new Problem(
      text || `The server answered ${response.status}.`,
      adviceFor(response.status),
      response.status,
      response.headers,
    );
    if (response.status === 403 && /^(Missing or invalid token\. )?Token (Expired|revoked)\./.test(text)) {
      const ended = new Problem(text.includes("Expired") ? "This token has expired." : "This token was revoked.", problem.advice, 403);
      this.onRefused(ended);
      throw ended;
    }
    throw problem;
  }

  /** Posts parameters as a form, which keeps names out of the addresses that proxies log. */
  async form(endpoint: string, params: Params, signal?: AbortSignal): Promise<Blob> {
    const body = new URLSearchParams(Object.entries(params).map(([name, value]) => [name, String(value)]));
    return (await this.send(endpoint, { method: "POST", body, signal })).body;
  }

  async ask<T>(endpoint: string, params: Params, signal?: AbortSignal): Promise<T> {
    return JSON.parse(await (await this.form(endpoint, params, signal)).text());
  }

  async json<T>(endpoint: string, request: RequestInit = {}): Promise<T> {
    return JSON.parse(await (await this.send(endpoint, request)).body.text());
  }
}
