import { dateText, zoneName } from "../lib/format";
import { useLoading } from "../lib/loading";
import { posting } from "../lib/server";
import { useSession } from "../lib/session";
import { Confirm, useConfirmed } from "../parts/Confirm";
import { Listing, latestFirst, listingPause } from "../parts/Listing";
import { Failure, Needs } from "../parts/Notices";
import { NewToken } from "./NewToken";

interface Token {
  id: string;
  name: string;
  app: string;
  scopes: string[];
  labelKeys: string[];
  issued: string;
  expires: string | null;
  expired: boolean;
  revoked: boolean;
  lastUsed: string | null;
}

/** Loads every app's tokens, if the user may see them. */
export function useTokens(polling: boolean) {
  const { server, grant } = useSession();
  return useLoading(
    grant.scopes.includes("admin") ? "" : null,
    async (signal) => (await server.lines("tokens", { signal })).map((line): Token => JSON.parse(line)),
    () => polling && listingPause,
  );
}

function endOf({ revoked, expired }: Token): string | false {
  return revoked ? "revoked" : expired && "expired";
}

function AllTokens() {
  const { server, grant, utc } = useSession();
  const tokens = useTokens(true);
  const revoking = useConfirmed(async ({ id }: Token) => {
    await server.send("tokens/revoke", posting({ token: id }));
    tokens.again();
  });
  const date = (iso: string | null) => <time>{iso ? dateText(iso, utc).slice(0, -3) : "never"}</time>;
  return (
    <>
      <NewToken onMade={tokens.again} />
      <Listing
        title="Made here, or used"
        loading={tokens}
        items={latestFirst(tokens.value, ({ issued }) => issued)}
        empty="None is listed yet."
        search="Search by name, id or app"
        textOf={(token) => [token.name, token.id, token.app, ...token.scopes, endOf(token) || ""].join(" ")}
        columns={["Token", "App", "Scopes", "Narrowed by", `Last used (${zoneName(utc)})`, "Expires", "#Action"]}
        cellsOf={(token) => [
          <div key="name">
            {token.name} {token.id === grant.id && <span class="badge good">yours</span>}
            <div class="muted">{token.id}</div>
          </div>,
          token.app,
          token.scopes.join(", "),
          token.labelKeys.join(", "),
          date(token.lastUsed),
          date(token.expires),
          endOf(token) ? (
            <span class="badge bad">{endOf(token)}</span>
          ) : (
            <button type="button" disabled={revoking.busy} onClick={() => revoking.ask(token)}>
              Revoke…
            </button>
          ),
        ]}
      >
        <Failure error={revoking.error} />
      </Listing>
      {revoking.item && (
        <Confirm title={`Revoke ${revoking.item.name || revoking.item.id}?`} verb="Revoke" onClose={revoking.close}>
          <p>
            {revoking.item.id === grant.id
              ? "You signed in with it, and will be signed out."
              : "Whatever uses it is refused within seconds."}{" "}
            Tokens that it has made go on working. <strong>This cannot be undone.</strong>
          </p>
        </Confirm>
      )}
    </>
  );
}

export function Tokens() {
  return (
    <div class="stack wide">
      <h1>Tokens</h1>
      <Needs scope="admin" to="list, make and revoke tokens">
        <AllTokens />
      </Needs>
    </div>
  );
}
