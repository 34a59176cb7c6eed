import { LitElement } from "lit";

/** A piece of an element. It has no shadow root, and so shares its element's styles. */
export class Part extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}

export function definePart(tag: string, part: typeof Part): void {
  if (!customElements.get(tag)) customElements.define(tag, part);
}
