import { useCallback, useState } from "preact/hooks";

/** State that outlives a reload: in sessionStorage until the tab closes, in localStorage for good. */
export function useStored(storage: "sessionStorage" | "localStorage", name: string, initial: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => unlessBlocked(() => window[storage].getItem(`weft.${name}`)) ?? initial);
  const store = useCallback(
    (next: string) => {
      unlessBlocked(() => window[storage].setItem(`weft.${name}`, next));
      setValue(next);
    },
    [storage, name],
  );
  return [value, store];
}

export function forgetSession(): void {
  unlessBlocked(() => sessionStorage.clear());
}

/** A browser may refuse storage, and the console works without. */
function unlessBlocked<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
