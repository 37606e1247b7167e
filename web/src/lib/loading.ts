import { useEffect, useRef, useState } from "preact/hooks";
import { Problem } from "./problems";

export interface Loading<T> {
  /** The latest answer. While busy it may be that for an earlier key. */
  value?: T;
  /** When that was asked for, by this computer's clock. */
  at?: number;
  error?: unknown;
  busy: boolean;
  again: () => void;
}

/** Waiting five times as long as an answer took keeps a heavy view from hogging the server. */
const restFactor = 5;
const longestRest = 60_000;
/** A poll gets restFactor times as long as the load before it took, but at least this. */
const shortestTimeout = 4000;

/** Gives up on a load after some milliseconds. */
async function within<T>(timeout: number, load: (signal: AbortSignal) => Promise<T>, unwanted: AbortSignal): Promise<T> {
  const late = AbortSignal.timeout(Math.ceil(timeout));
  try {
    return await load(AbortSignal.any([unwanted, late]));
  } catch (error) {
    if (!late.aborted) throw error;
    throw new Problem(`The server has not answered for ${Math.round(timeout / 1000)} s.`, "This page keeps asking.");
  }
}

/**
 * Loads whenever key changes, unless it is null, and hangs up on a load that is no longer wanted.
 * If every gives milliseconds, it polls after that long, while the tab is visible. A poll that takes too long fails.
 */
export function useLoading<T>(
  key: string | null,
  load: (signal: AbortSignal) => Promise<T>,
  every?: (value?: T) => number | false,
): Loading<T> {
  const [round, setRound] = useState(0);
  const wanted = key === null ? null : `${round} ${key}`;
  const [state, setState] = useState<{ of?: string; value?: T; at?: number; error?: unknown }>({});
  const latest = useRef({ load, every });
  latest.current = { load, every };

  useEffect(() => {
    if (wanted === null) return setState({});
    const unwanted = new AbortController();
    let timer: number | undefined;
    let answer: { value?: T; at?: number } = {};
    const run = async (timeout?: number) => {
      if (timeout && document.hidden) {
        timer = setTimeout(run, 500, timeout);
        return;
      }
      const [at, began] = [Date.now(), performance.now()];
      let error: unknown;
      try {
        const { load } = latest.current;
        answer = { value: await (timeout ? within(timeout, load, unwanted.signal) : load(unwanted.signal)), at };
      } catch (thrown) {
        error = thrown;
      }
      if (unwanted.signal.aborted) return;
      setState({ of: wanted, ...answer, error });

      const pause = latest.current.every?.(answer.value);
      const allowance = restFactor * (performance.now() - began);
      const rest = error ? 0 : Math.min(allowance, longestRest);
      if (pause) timer = setTimeout(run, Math.max(pause, rest), Math.max(shortestTimeout, Math.min(allowance, 10 * longestRest)));
    };
    run();
    return () => {
      unwanted.abort();
      clearTimeout(timer);
    };
  }, [wanted]);

  const busy = wanted !== null && state.of !== wanted;
  return {
    value: wanted === null ? undefined : state.value,
    at: state.at,
    error: busy ? undefined : state.error,
    busy,
    again: () => setRound((before) => before + 1),
  };
}

export interface Action {
  /** It does nothing while a run is under way. */
  run: (act: (signal: AbortSignal) => Promise<void>) => void;
  stop: () => void;
  busy: boolean;
  /** The last run was ended by stop. */
  stopped?: boolean;
  error?: unknown;
}

/** Tracks something that the user starts. Leaving the page stops it. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run" | "stop">>({ busy: false });
  const running = useRef<AbortController | null>(null);
  useEffect(() => () => running.current?.abort(), []);
  return {
    ...state,
    run(act) {
      if (running.current) return;
      running.current = new AbortController();
      const { signal } = running.current;
      setState({ busy: true });
      const end = (error?: unknown) => {
        if (signal.aborted) return;
        running.current = null;
        setState({ busy: false, error });
      };
      act(signal).then(() => end(), end);
    },
    stop() {
      running.current?.abort();
      running.current = null;
      setState({ busy: false, stopped: true });
    },
  };
}
