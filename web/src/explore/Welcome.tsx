import { useAction } from "../lib/loading";
import { useSession } from "../lib/session";
import { Failure } from "../parts/Notices";

const firstPoint = "// temperature{room=kitchen} 21.5";

/** What an app without series sees. */
export function Welcome({ onWritten }: { onWritten: () => void }) {
  const { server, grant } = useSession();
  const writing = useAction();
  const url = new URL(".", location.href).href.replace(/\/$/, "");
  const write = async () => {
    await server.send("update", { method: "POST", body: firstPoint });
    onWritten();
  };
  return (
    <div class="welcome stack">
      <h1>No series yet</h1>
      <p class="muted">Data shows here as soon as it arrives. In a terminal, first set the address and a token that may write:</p>
      <pre>export WEFT_URL={url} WEFT_TOKEN=weft_…</pre>
      <section class="card stack">
        <h2>Send a point</h2>
        <pre>{`curl -H "X-Warp10-Token: $WEFT_TOKEN" --data-binary '${firstPoint}' $WEFT_URL/api/v0/update`}</pre>
        {grant.scopes.includes("write") && (
          <div class="row">
            <button type="button" class="primary" disabled={writing.busy} onClick={() => writing.run(write)}>
              Send this point now
            </button>
          </div>
        )}
        <Failure error={writing.error} />
      </section>
      <section class="card stack">
        <h2>Import a file</h2>
        <p class="muted">CSV, Parquet or GPX. Each column becomes a series.</p>
        <pre>weft import readings.csv</pre>
      </section>
      <section class="card stack">
        <h2>Try made-up devices</h2>
        <p class="muted">Two days of vans on their rounds, and then a point every second.</p>
        <pre>weft demo --live</pre>
      </section>
    </div>
  );
}
