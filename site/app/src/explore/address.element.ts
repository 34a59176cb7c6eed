import { ROOT } from "../data/files";

/** Text to copy, with the site's real address in place of the one that stands for it. */
export default class Address extends HTMLElement {
  connectedCallback(): void {
    const code = this.querySelector("code");
    const placeholder = this.getAttribute("stands-for");
    if (!code || !placeholder || this.querySelector("button")) return;
    const site = ROOT.href.replace(/\/$/, "");
    code.textContent = code.textContent.replaceAll(placeholder, () => site);
    const button = document.createElement("button");
    button.textContent = "Copy";
    button.addEventListener("click", async () => {
      getSelection()?.selectAllChildren(code);
      // Plain HTTP has no clipboard.
      const copied = await navigator.clipboard?.writeText(code.textContent).then(
        () => true,
        () => false,
      );
      button.textContent = copied ? "Copied" : "Selected";
    });
    this.append(button);
  }
}
