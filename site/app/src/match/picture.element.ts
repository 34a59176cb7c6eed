/** A still of a study's game: the middle of its catalog's first match. */

import { css, html, LitElement } from "lit";
import { state } from "lit/decorators.js";
import { openStudy } from "../data/study";
import type { Catalog } from "../generated/catalog";
import { drawRobot } from "../robot/opening";
import { Standby } from "../runtime/workers";
import { inView } from "../ui/in-view";
import { reader } from "../ui/reader";
import { drawScene } from "../ui/scene";
import { base } from "../ui/styles";
import { courtStyles } from "./court";
import { withVideoLoaded } from "./drawings";
import { Recorded } from "./recorded";
import { positionAt, type Reel } from "./trace";
import { drawVideo } from "./video";

export default class PictureElement extends LitElement {
  static override styles = [base, courtStyles, css`.stage, .scene, mp-robot { height: 100%; }`];

  @state() private still?: { reel: Reel; title: string };

  /** Only once it is in view. A study's own pages say what is wrong with files that fail. */
  protected override firstUpdated(): void {
    inView(this)
      .then(() => this.#load())
      .catch(() => this.remove());
  }

  async #load(): Promise<void> {
    const study = await openStudy(this.getAttribute("study") ?? "");
    const catalog = await study.json<Catalog>("catalog.json", "catalog");
    const recorded = new Recorded(study, catalog, new Standby(study));
    const [match, { title }] = [catalog.matches[0]?.match ?? -1, study.protocol.game];
    const sketch = await recorded.sketch(match);
    if (sketch) {
      this.still = { reel: sketch, title };
      await reader;
    }
    const shown = await recorded.shown(match);
    if (!shown) throw new Error("The match was not drawn.");
    this.still = { reel: await withVideoLoaded(shown, () => {}), title };
  }

  protected override render(): unknown {
    if (!this.still) return html`<div class="stage"></div>`;
    const { reel, title } = this.still;
    const step = Math.floor(reel.steps / 2);
    const { scene, posed } = positionAt(reel, step);
    const picture = posed ? drawRobot(posed, title) : reel.video && drawVideo(reel, step, 0, title);
    return html`<div class="stage">${picture ?? drawScene(scene, title)}</div>`;
  }
}
