/** A view that changes too often to keep in the address writes itself there when a link is made. */

export const SHARING = "matchproof-sharing";

/** The page's address, with all that its views show just now. */
export function addressToShare(): string {
  const address = new URL(location.href);
  dispatchEvent(new CustomEvent(SHARING, { detail: address.searchParams }));
  return address.href;
}
