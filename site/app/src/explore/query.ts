/** Views keep their state in the page's query, so that an address restores them. */

export function asked(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** An empty value removes its parameter. */
export function remember(values: Record<string, string>): void {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(history.state, "", address);
}
