const LABEL = "Copy link";
const SHOWN_MS = 2000;

/** Views keep their state in the address, so that is all there is to share. */
export default class CopyLink extends HTMLElement {
  connectedCallback(): void {
    const button = document.createElement("button");
    button.textContent = LABEL;
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(location.href);
        button.textContent = "Copied";
        setTimeout(() => button.replaceChildren(LABEL), SHOWN_MS);
      } catch {
        // Plain HTTP has no clipboard.
        const field = Object.assign(document.createElement("input"), { value: location.href });
        field.setAttribute("aria-label", "This page's address");
        field.addEventListener("blur", () => this.replaceChildren(button));
        this.replaceChildren(field);
        field.select();
      }
    });
    this.replaceChildren(button);
  }
}
