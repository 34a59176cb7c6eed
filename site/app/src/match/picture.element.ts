/** A still of a study's game: the middle of its catalog's first match. */

import { css, html, LitElement, nothing } from "lit";
import { state } from "lit/decorators.js";
import { openStudy } from "../data/study";
import type { Catalog } from "../generated/catalog";
import type { Trace } from "../generated/trace";
import { inView } from "../ui/in-view";
import { drawScene, type Scene } from "../ui/scene";
import { base } from "../ui/styles";
import { courtStyles } from "./court";
import { positionAt } from "./trace";

export default class PictureElement extends LitElement {
  static override styles = [base, courtStyles, css`.stage, .scene { height: 100%; }`];

  @state() private still?: { scene: Scene; title: string };

  /** Only once it is in view. A study's own pages say what is wrong with files that fail. */
  protected override firstUpdated(): void {
    inView(this)
      .then(() => this.#load())
      .catch(() => this.remove());
  }

  async #load(): Promise<void> {
    const study = await openStudy(this.getAttribute("study") ?? "");
    const [entry] = (await study.json<Catalog>("catalog.json", "catalog")).matches;
    const trace = await study.json<Trace>(entry?.trace ?? "", "trace");
    this.still = { ...positionAt(trace, trace.steps / 2), title: study.protocol.game.title };
  }

  protected override render(): unknown {
    const { still } = this;
    return html`<div class="stage">${still ? drawScene(still.scene, still.title) : nothing}</div>`;
  }
}
