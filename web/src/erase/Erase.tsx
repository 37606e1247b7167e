import type { Address } from "../lib/address";
import { useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { listingPause } from "../parts/Listing";
import { Needs } from "../parts/Notices";
import { Blocks } from "./Blocks";
import type { Receipt } from "./erasures";
import { NewErasure } from "./NewErasure";
import { ReceiptPage } from "./ReceiptPage";
import { Receipts } from "./Receipts";

function Erasures() {
  const { server } = useSession();
  const receipts = useLoading(
    "",
    (signal) => server.json<Receipt[]>("erasures", { signal }),
    () => listingPause,
  );
  return (
    <div class="stack narrow">
      <h1>Erase a person’s data</h1>
      <NewErasure />
      <Receipts receipts={receipts} />
      <Blocks receipts={receipts.value ?? []} />
    </div>
  );
}

export function Erase({ view }: Address) {
  const id = view.get("receipt");
  return (
    <Needs scope="delete" to="erase data and see receipts">
      {id ? <ReceiptPage id={id} unexported={Number(view.get("unexported"))} /> : <Erasures />}
    </Needs>
  );
}
