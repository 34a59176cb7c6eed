import { type CSSResultGroup, html, LitElement, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import { reason } from "../data/files";
import { openStudy, type Study } from "../data/study";
import { isRevisit } from "../explore/scrolling";
import { base } from "./styles";

/** An element that shows a study. Its children stand in until then; a failure replaces both. */
export abstract class StudyElement extends LitElement {
  static override styles: CSSResultGroup = base;

  @property({ attribute: "study" }) folder = "";
  /** Whether the page is given over to this view, which is then kept in the page's query. */
  @property({ type: Boolean }) url = false;
  /** Whether the view is kept in the page's query, though it is only a part of the page. */
  @property({ type: Boolean }) linked = false;
  @state() protected study?: Study;
  @state() protected failure = "";

  protected abstract view(study: Study): unknown;

  /** Loads whatever else the first view needs. */
  protected async prepare(_study: Study): Promise<void> {}

  protected fail = (error: unknown): void => {
    this.failure = reason(error);
  };

  protected get query(): URLSearchParams {
    return new URLSearchParams(this.url || this.linked ? location.search : "");
  }

  /** Brings a part of a page into view, if the reader followed a link that sets any of `names`. */
  protected async reveal(...names: string[]): Promise<void> {
    if (!this.linked || isRevisit() || !names.some((name) => this.query.has(name))) return;
    await this.updateComplete;
    this.scrollIntoView({ block: "start" });
  }

  /** Sets these parameters of the page's query, and removes those that are undefined. */
  protected remember(values: Record<string, string | number | undefined>): void {
    if (!this.url && !this.linked) return;
    const address = new URL(location.href);
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) address.searchParams.delete(name);
      else address.searchParams.set(name, String(value));
    }
    history.replaceState(history.state, "", address);
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("folder")) this.#open(this.folder).catch(this.fail);
  }

  async #open(folder: string): Promise<void> {
    this.study = undefined;
    this.failure = "";
    const study = await openStudy(folder);
    await this.prepare(study);
    if (folder === this.folder) this.study = study;
  }

  protected override render(): unknown {
    if (this.failure) {
      return html`<p class="problem failure" role="alert">
        <strong>This cannot be shown.</strong> ${this.failure}
        <button type="button" class="link retry" @click=${() => this.#open(this.folder).catch(this.fail)}>
          Try again</button>
      </p>`;
    }
    return this.study ? this.view(this.study) : html`<slot></slot>`;
  }
}
