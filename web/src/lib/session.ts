import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Grant, Server } from "./server";

export interface Session {
  server: Server;
  grant: Grant;
  /** Times are shown and typed in UTC rather than in the computer's zone. */
  utc: boolean;
  dark: boolean;
}

export const SessionContext = createContext<Session | null>(null);

/** For the pages, which are shown only once someone has signed in. */
export function useSession(): Session {
  return useContext(SessionContext) as Session;
}
