import { useState } from "preact/hooks";
import type { Address } from "../lib/address";
import { useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { Busy, Failure, Needs } from "../parts/Notices";
import { type Preview, posting, type Request } from "./erasures";
import { Finder } from "./Finder";
import { Blocks, Receipts } from "./History";
import { ReceiptPage } from "./ReceiptPage";
import { Review } from "./Review";

/** Whose data it is stays out of the address, and so out of the browser's history. */
function NewErasure() {
  const { server } = useSession();
  const [request, setRequest] = useState<Request | null>(null);
  const preview = useLoading(request && JSON.stringify(request), (signal) =>
    server.json<Preview>("erasures", { ...posting({ ...(request as Request), dryRun: true }), signal }),
  );
  return (
    <div class="stack narrow">
      <h1>Erase a person’s data</h1>
      <Finder
        onRequest={(next) => {
          setRequest(next);
          preview.again();
        }}
      />
      <Busy when={preview.busy} stop={() => setRequest(null)}>
        Counting…
      </Busy>
      <Failure error={preview.error} again={preview.again} />
      {request && preview.value && !preview.busy && (
        <Review request={request} preview={preview.value} onAttributes={(attributes) => setRequest({ ...request, attributes })} />
      )}
      <Receipts />
      <Blocks />
    </div>
  );
}

export function Erase({ view }: Address) {
  const id = view.get("receipt");
  return (
    <Needs scope="delete" to="erase data and see receipts">
      {id ? <ReceiptPage id={id} /> : <NewErasure />}
    </Needs>
  );
}
