import { addressToShare } from "./sharing";

const LABEL = "Copy link";
const SHOWN_MS = 2000;

/** Copies an address that shows another reader what this one sees. */
export default class CopyLink extends HTMLElement {
  connectedCallback(): void {
    const button = document.createElement("button");
    button.textContent = LABEL;
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      const address = addressToShare();
      try {
        await navigator.clipboard.writeText(address);
        button.textContent = "Copied";
        setTimeout(() => button.replaceChildren(LABEL), SHOWN_MS);
      } catch {
        // Plain HTTP has no clipboard.
        const field = Object.assign(document.createElement("input"), { value: address });
        field.setAttribute("aria-label", "This page's address");
        field.addEventListener("blur", () => this.replaceChildren(button));
        this.replaceChildren(field);
        field.select();
      }
    });
    this.replaceChildren(button);
  }
}
