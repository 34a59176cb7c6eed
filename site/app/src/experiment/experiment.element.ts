/** A visitor's own test of one matchup, on the study's seeds or fresh ones. */

import { html, nothing } from "lit";
import { property, state } from "lit/decorators.js";
import { reason } from "../data/files";
import { isBarred, requireRunnable, type Study } from "../data/study";
import type { Experiment } from "../generated/experiment";
import type { MatchRecord } from "../generated/record";
import { courtStyles } from "../match/court";
import "../match/replay";
import type { Reel } from "../match/trace";
import { lanes, Runtime } from "../runtime/workers";
import { numberField, type Option, playerOptions, selectField } from "../ui/fields";
import { icon } from "../ui/icons";
import { StudyElement } from "../ui/study-element";
import { base } from "../ui/styles";
import { count, whole } from "../ui/words";
import { exportRun, readExperiment } from "./file";
import { MAX_SEEDS, type Plan, type Slot } from "./plan";
import { agrees, resultStyles, slotsView, verdictView } from "./results";
import { Run } from "./run";

const SOURCES: Option[] = [
  ["fresh", "Fresh, drawn here"],
  ["official", "The official ones"],
];

export default class ExperimentElement extends StudyElement {
  static override styles = [base, courtStyles, resultStyles];

  @property() a = "";
  @property() b = "";
  @property() seeds = "fresh";
  @property({ type: Number }) count = 10;
  /** Seconds that one match may take. */
  @property({ type: Number }) timeout = 120;
  @state() private run?: Run;
  @state() private stage: "playing" | "judging" | "over" = "over";
  @state() private problem = "";
  @state() private reels: Reel[] = [];
  /** Workers that are loading, before there is a plan. */
  @state() private starting?: Runtime[];
  #imported?: Experiment;

  protected override async prepare({ protocol, provision }: Study): Promise<void> {
    const [query, known] = [this.query, protocol.players.map(({ name }) => name)];
    known.sort((one, other) => +isBarred(provision, one) - +isBarred(provision, other));
    const named = (name: string) => (known.includes(name) ? name : undefined);
    this.a = named(query.get("a") ?? this.a) ?? known[0] ?? "";
    const alone = protocol.game.seats.length === 1 && query.get("b") === "";
    const other = known.find((name) => name !== this.a) ?? "";
    this.b = alone ? "" : (named(query.get("b") ?? this.b) ?? other);
    this.seeds = (query.get("seeds") ?? this.seeds) === "official" ? "official" : "fresh";
    this.count = whole(query.get("count") ?? String(this.count), MAX_SEEDS) || 10;
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#cancel();
    this.run?.cancel();
  }

  #cancel(): void {
    for (const runtime of this.starting ?? []) runtime.end();
    this.starting = undefined;
    if (this.stage === "playing") this.run?.cancel();
  }

  #set(change: Partial<Pick<ExperimentElement, "a" | "b" | "seeds" | "count">>): void {
    Object.assign(this, change);
    this.remember({ a: this.a, b: this.b, seeds: this.seeds, count: this.count });
  }

  #complain = (error: unknown): void => {
    this.problem = reason(error);
  };

  async #submit(study: Study, event: Event): Promise<void> {
    event.preventDefault();
    const names = [this.a, this.b].filter(Boolean);
    requireRunnable(study.provision, names);
    await this.#start(study, "freeze", [names, this.count, this.seeds === "fresh"]);
  }

  async #import(study: Study, input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    const experiment = await readExperiment(file).finally(() => {
      input.value = "";
    });
    const names = experiment.protocol.players.map(({ name }) => name);
    requireRunnable(study.provision, names);
    await this.#start(study, "reopen", [experiment, file.name], experiment);
  }

  /** A refused plan is the visitor's to mend. Python that cannot start is the site's failure. */
  async #start(study: Study, how: string, given: unknown[], imported?: Experiment): Promise<void> {
    this.#cancel();
    const spawn = () => new Runtime(study, { models: true });
    const [first, uses] = [spawn(), { [study.folder]: study.digest }];
    const runtimes = [first, ...Array.from({ length: lanes() - 1 }, spawn)];
    [this.starting, this.problem] = [runtimes, ""];
    const plan = await first
      .callWithNumpy<Plan>(`experiments.${how}`, uses, ...given)
      .catch((error) => {
        if (this.starting !== runtimes) return;
        (first.ended ? this.fail : this.#complain)(error);
        this.#cancel();
      });
    if (!plan || this.starting !== runtimes) return;
    this.run?.cancel();
    const run = new Run(study, plan, this.timeout, () => this.requestUpdate());
    [this.run, this.stage, this.starting, this.reels] = [run, "playing", undefined, []];
    this.#imported = imported;
    try {
      await run.play(runtimes);
      if (this.run !== run) return;
      this.stage = "judging";
      await run.judge();
      this.stage = "over";
    } catch (error) {
      if (this.run === run) this.fail(error);
    }
  }

  async #watch(run: Run, { record, log }: Slot): Promise<void> {
    const reel = await run.runtime.call<Reel>("matches.replay", record, log);
    if (this.run !== run) return;
    this.reels = [{ ...reel, record: record as MatchRecord }];
    await this.updateComplete;
    this.renderRoot.querySelector(".watched")?.scrollIntoView({ block: "nearest" });
  }

  async #export(run: Run): Promise<void> {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await exportRun(run));
    link.download = `experiment-${run.digest.slice(0, 8)}.json`;
    link.click();
  }

  #form(study: Study) {
    const players = playerOptions(study);
    const paired = study.protocol.game.seats.length === 2;
    const rivals: Option[] = paired ? players : [["", "Nobody"], ...players];
    const playing = this.starting || this.stage === "playing";
    const file = () => this.renderRoot.querySelector<HTMLElement>("input[type=file]");
    return html`<form class="card padded stack"
      @submit=${(event: Event) => this.#submit(study, event).catch(this.#complain)}>
      <div class="fields">
        ${selectField("Player", "a", players, this.a, (a) => this.#set({ a }))}
        ${selectField(paired ? "Against" : "Compared with", "b", rivals, this.b, (b) => this.#set({ b }))}
        ${selectField("Seeds", "seeds", SOURCES, this.seeds, (seeds) => this.#set({ seeds }))}
        ${numberField("How many", "count", [1, MAX_SEEDS], this.count, (count) => this.#set({ count }))}
      </div>
      <div class="row">
        <button class="primary run">${icon("play")}Freeze and run</button>
        <button type="button" class="cancel" ?hidden=${!playing} @click=${() => this.#cancel()}>
          Cancel</button>
        <button type="button" ?hidden=${playing} @click=${() => file()?.click()}>
          Re-run an exported file…</button>
        <input type="file" accept=".json" hidden @change=${(event: Event) =>
          this.#import(study, event.target as HTMLInputElement).catch(this.#complain)} />
      </div>
      <p class="problem" role="alert" ?hidden=${!this.problem}>${this.problem}</p>
      <p class="quiet">
        ${paired ? "Each seed is played from both seats." : "Both players get the same seeds."}
        The schedule is fixed before the first match, and it all runs in your browser.
      </p>
    </form>`;
  }

  #tally(run: Run, others: MatchRecord[]): string {
    const { slots } = run.plan;
    const having = (state: string) => slots.filter((slot) => slot.state === state).length;
    const tally = `${having("done")} done, ${having("failed")} failed, ${having("unrun")} unrun.`;
    if (this.stage === "playing") return tally;
    if (this.stage === "judging") return `${tally} Working out the result…`;
    const compared = slots.map((slot) => agrees(slot, others)).filter((same) => same !== undefined);
    const source = this.#imported ? "the file" : "the official records";
    const same = `${compared.filter(Boolean).length} of ${compared.length} are the same as in ${source}.`;
    return `${run.cancelled ? "Cancelled" : "Finished"}: ${tally} ${compared.length ? same : ""}`;
  }

  #cautions(run: Run, others: MatchRecord[]): string[] {
    const { slots } = run.plan;
    const differs = slots.some((slot) => agrees(slot, others) === false);
    return [
      differs &&
        this.#imported !== undefined &&
        "The file's matches are not all those played here, so this does not confirm its result. " +
          "matchproof verify tells an edited file from an honest one.",
      !run.sameGame && "This game's arithmetic differs in your browser, so its matches may too.",
      differs &&
        "Runtimes differ in their last bits, so a near tie can send a match another way. The " +
          "audit allows for that; many differing matches are a sign of something else.",
      slots.some(({ state }) => state !== "done") &&
        "Only seeds whose every match finished count. If what finished depended on how play " +
          "went, the result is biased.",
    ].filter((caution) => caution !== false);
  }

  #results(study: Study, run: Run) {
    const [{ digest }, { slots, edited }] = [run, run.plan];
    const [over, others] = [this.stage === "over", this.#imported?.matches ?? run.recorded];
    const ended = slots.filter(({ state }) => state === "done" || state === "failed").length;
    const watch = (slot: Slot) => void this.#watch(run, slot).catch(this.#complain);
    return html`<div class="card padded stack">
      <div class="row">
        <span class="badge">Experiment</span>
        <span class="quiet">${count(slots.length, "match", "matches")}, frozen as
          <code class="digest" title=${digest}>${digest.slice(0, 12)}</code></span>
      </div>
      ${
        edited
          ? html`<p class="problem edited" role="alert"><strong>This file was edited.</strong>
              ${edited}</p>`
          : nothing
      }
      ${over && run.verdicts ? verdictView(run, run.verdicts, this.#imported?.verdict) : nothing}
      <progress aria-label="Matches played" max=${slots.length} value=${ended} ?hidden=${over}></progress>
      <p class="tally" role="status">${this.#tally(run, others)}</p>
      ${over ? this.#cautions(run, others).map((text) => html`<p class="notice">${text}</p>`) : nothing}
      ${slotsView(run, others, over ? watch : undefined)}
      <div class="watched" ?hidden=${!this.reels.length}>${
        this.reels.length
          ? html`<mp-replay .game=${study.protocol.game} .reels=${this.reels}></mp-replay>`
          : nothing
      }</div>
      <div class="row" ?hidden=${!over}>
        <button type="button" class="export" @click=${() => this.#export(run).catch(this.#complain)}>
          Export</button>
        <span class="quiet">Anyone can re-run the file here, or audit it with
          <code>matchproof verify FILE</code>.</span>
      </div>
    </div>`;
  }

  protected override view(study: Study) {
    const { objection } = study.provision;
    if (objection) {
      return html`<p class="notice off"><strong>Experiments are off.</strong> ${objection}</p>`;
    }
    return html`<div class="stack">
      ${this.#form(study)} 
      ${
        this.starting
          ? html`<p class="card padded starting" role="status">Starting Python to freeze the schedule…</p>`
          : this.run && this.#results(study, this.run)
      }
    </div>`;
  }
}
