import { useEffect, useRef, useState } from "preact/hooks";

export interface Loading<T> {
  /** The latest answer. While busy it may be that for an earlier key. */
  value?: T;
  error?: unknown;
  busy: boolean;
  again: () => void;
}

/** Waiting five times as long as an answer took keeps a heavy view from hogging the server. */
const restFactor = 5;

/**
 * Loads whenever key changes, unless it is null, and hangs up on a load that is no longer wanted.
 * If every gives milliseconds, it loads again after that long, while the tab is visible.
 */
export function useLoading<T>(
  key: string | null,
  load: (signal: AbortSignal) => Promise<T>,
  every?: (value?: T) => number | false,
): Loading<T> {
  const [round, setRound] = useState(0);
  const wanted = key === null ? null : `${round} ${key}`;
  const [state, setState] = useState<{ of?: string; value?: T; error?: unknown }>({});
  const latest = useRef({ load, every });
  latest.current = { load, every };

  useEffect(() => {
    if (wanted === null) return setState({});
    const unwanted = new AbortController();
    let timer: number | undefined;
    let value: T | undefined;
    const run = async (first: boolean) => {
      const began = performance.now();
      let error: unknown;
      try {
        if (first || !document.hidden) value = await latest.current.load(unwanted.signal);
      } catch (thrown) {
        error = thrown;
      }
      if (unwanted.signal.aborted) return;
      setState({ of: wanted, value, error });
      const pause = latest.current.every?.(value);
      if (pause) timer = setTimeout(run, Math.max(pause, Math.min(restFactor * (performance.now() - began), 60_000)), false);
    };
    run(true);
    return () => {
      unwanted.abort();
      clearTimeout(timer);
    };
  }, [wanted]);

  const busy = wanted !== null && state.of !== wanted;
  return {
    value: wanted === null ? undefined : state.value,
    error: busy ? undefined : state.error,
    busy,
    again: () => setRound(round + 1),
  };
}

export interface Action {
  run: (act: (signal: AbortSignal) => Promise<void>) => void;
  stop: () => void;
  busy: boolean;
  error?: unknown;
}

/** Tracks something that the user starts. Starting again stops the run before, as does leaving the page. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const running = useRef<AbortController | null>(null);
  useEffect(() => () => running.current?.abort(), []);
  return {
    ...state,
    run(act) {
      running.current?.abort();
      running.current = new AbortController();
      const { signal } = running.current;
      setState({ busy: true });
      const end = (error?: unknown) => signal.aborted || setState({ busy: false, error });
      act(signal).then(() => end(), end);
    },
    stop() {
      running.current?.abort();
      setState({ busy: false });
    },
  };
}
