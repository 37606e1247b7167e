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

/** Forgets all that the tab holds, but the token. */
export function forgetWork(): void {
  unlessBlocked(() => {
    for (const name of Object.keys(sessionStorage)) if (name.startsWith("weft.") && name !== "weft.token") sessionStorage.removeItem(name);
  });
}

/** useStored for what JSON can hold. */
export function useStoredJSON<T>(storage: "sessionStorage" | "localStorage", name: string, initial: T): [T, (value: T) => void] {
  const [text, setText] = useStored(storage, name, "");
  return [unlessBlocked(() => JSON.parse(text) as T) ?? initial, (value) => setText(JSON.stringify(value))];
}

/** A browser may refuse storage, and the console works without. */
function unlessBlocked<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
