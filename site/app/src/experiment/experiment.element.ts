/** A visitor's own test of one matchup, on the study's seeds or fresh ones. */

import { html, nothing } from "lit";
import { property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { reason } from "../data/files";
import { validator } from "../data/schemas";
import { playersFor, sidesOf } from "../data/seats";
import { isBarred, requireRunnable, type Study } from "../data/study";
import type { Experiment } from "../generated/experiment";
import type { MatchRecord } from "../generated/record";
import { courtStyles } from "../match/court";
import "../match/replay";
import { type Reel, type Replayed, reelOf } from "../match/trace";
import { lanes, Runtime, savesData } from "../runtime/workers";
import {
  areFieldsAcceptable,
  numberField,
  type Option,
  playerOptions,
  selectField,
} from "../ui/fields";
import { icon } from "../ui/icons";
import { StudyElement } from "../ui/study-element";
import { base } from "../ui/styles";
import { count, MAX_SEED, whole } from "../ui/words";
import { exportRun, readExperiment } from "./file";
import { fieldsOf, mostSeeds, type Plan, type Slot, teamDesign } from "./plan";
import { agrees, ENOUGH_SEEDS, resultStyles, slotsView, verdictView } from "./results";
import { Run } from "./run";

const SOURCES: Option[] = [
  ["fresh", "Fresh, drawn here"],
  ["official", "The official ones"],
];

/** The teams of a team bench, or else the players. Given a `rival`, only those of its side. */
function contendersOf(study: Study, rival?: string): Option[] {
  const fields = fieldsOf(study.protocol)?.filter((names) => !rival || names.includes(rival));
  const players = playerOptions(
    study,
    fields ? [...new Set(fields.flat())] : playersFor(study.protocol, 0),
  );
  return teamDesign(study.protocol)?.teams.map((name) => [name, name]) ?? players;
}

export default class ExperimentElement extends StudyElement {
  static override styles = [base, courtStyles, resultStyles];

  @property() a = "";
  @property() b = "";
  @property() seeds = "fresh";
  /** How many seeds. By default, enough to show a lead in this kind of game. */
  @property({ type: Number }) count = 0;
  /** Seconds that one match may take. */
  @property({ type: Number }) timeout = 120;
  @state() private run?: Run;
  @state() private stage: "playing" | "judging" | "over" = "over";
  @state() private problem = "";
  @state() private reels: Reel[] = [];
  /** Workers that are loading, before there is a plan. */
  @state() private starting?: Runtime[];
  /** What could not be as it was asked for. */
  @state() private notes: string[] = [];
  #imported?: Experiment;
  /** The latest file that was run again. */
  #file?: { name: string; seeds: number[] };
  /** Started ahead of a click. */
  #spares?: Runtime[];

  protected override async prepare(study: Study): Promise<void> {
    const [{ protocol, provision }, query] = [study, this.query];
    const known = contendersOf(study).map(([name]) => name);
    const lead = (name: string) => [this.b, this.a].indexOf(name);
    known.sort(
      (one, other) =>
        +isBarred(provision, one) - +isBarred(provision, other) || lead(other) - lead(one),
    );
    // Where the address names one of the two, the page's own pair only suggests the other.
    if (query.has("a") || query.has("b")) this.a = this.b = "";
    const usual = protocol.game.seats.length === 1 ? ENOUGH_SEEDS : 10;
    this.count ||= usual;
    const ignored: string[] = [];
    const accept = (name: "a" | "b" | "seeds" | "count", isValid: (value: string) => boolean) => {
      const value = query.get(name) ?? String(this[name]);
      if (!value || isValid(value)) return value || undefined;
      ignored.push(
        `The address asks for ${name}=${value.slice(0, 60)}, which this study cannot give.`,
      );
      return undefined;
    };
    const isKnown = (name: string) => known.includes(name);
    this.a =
      accept("a", isKnown) ?? known.find((name) => name !== query.get("b")) ?? known[0] ?? "";
    const alone = protocol.game.seats.length === 1 && query.get("b") === "";
    const isRival = (name: string) => contendersOf(study, this.a).some(([one]) => one === name);
    const other = known.find((name) => name !== this.a && isRival(name)) ?? "";
    this.b = alone ? "" : (accept("b", isRival) ?? other);
    this.seeds = accept("seeds", (value) => SOURCES.some(([name]) => name === value)) ?? "fresh";
    this.count = Number(accept("count", (value) => Boolean(whole(value))) ?? usual);
    this.notes = [...ignored, ...this.#fitCount(study)];
    // Now, because a script that is first asked for while offline stays lost.
    for (const name of ["record", "experiment"]) validator(name).catch(() => {});
  }

  /** The seeds to take from. Fresh ones are drawn as the plan is frozen. */
  #pool({ protocol }: Study): number[] | undefined {
    return { official: protocol.seeds, file: this.#file?.seeds }[this.seeds];
  }

  /** Lowers the count to what there is, and says so. */
  #fitCount(study: Study): string[] {
    const [asked, most, held] = [this.count, mostSeeds(study.protocol), this.#pool(study)?.length];
    this.count = Math.min(asked, most, held ?? most);
    if (this.count === asked) return [];
    const owner = this.seeds === "file" ? "The file has" : "This study has";
    const limit = this.count === held ? `${owner} only` : "An experiment takes at most";
    return [
      `${limit} ${count(this.count, "seed")}, so that is how many are played, and not ${asked}.`,
    ];
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#cancel();
    this.run?.cancel();
    for (const spare of this.#spares ?? []) spare.end();
  }

  #spawn(study: Study): Runtime[] {
    const spares = this.#spares?.filter((spare) => !spare.ended) ?? [];
    this.#spares = [];
    return Array.from(
      { length: lanes() },
      (_, at) => spares[at] ?? new Runtime(study, { models: true }),
    );
  }

  /** What fails here is tried again, and reported, on the click. */
  #anticipate(study: Study): void {
    if (this.#spares || savesData()) return;
    this.#spares = this.#spawn(study);
    this.#spares[0]?.callWithNumpy("experiments.warm").catch(() => {});
  }

  #cancel(): void {
    for (const runtime of this.starting ?? []) runtime.end();
    this.starting = undefined;
    if (this.stage === "playing") this.run?.cancel();
  }

  #set(change: Partial<Pick<ExperimentElement, "a" | "b" | "seeds" | "count">>): void {
    Object.assign(this, change);
    const rivals = contendersOf(this.study as Study, this.a).map(([name]) => name);
    if (this.b && !rivals.includes(this.b)) this.b = rivals.find((name) => name !== this.a) ?? "";
    this.notes = this.#fitCount(this.study as Study);
    const seeds = this.seeds === "file" ? undefined : this.seeds;
    this.remember({ a: this.a, b: this.b, seeds, count: this.count });
  }

  #complain = (error: unknown): void => {
    this.problem = reason(error);
  };

  async #submit(study: Study, event: Event): Promise<void> {
    event.preventDefault();
    if (!areFieldsAcceptable(this.renderRoot)) return;
    const names = [this.a, this.b].filter(Boolean);
    const team = teamDesign(study.protocol) && study.protocol.players.map(({ name }) => name);
    const seated = sidesOf(study.protocol)?.flatMap(({ entrants }) => {
      const chosen = entrants.filter(({ players }) => names.includes(players[0] as string));
      return (chosen.length ? chosen : entrants).flatMap(({ players }) => players);
    });
    requireRunnable(study.provision, team ?? seated ?? names);
    const seeds = this.#pool(study)?.slice(0, this.count) ?? [];
    await this.#start(study, "freeze", [names, this.count, seeds]);
  }

  async #import(study: Study, input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    const experiment = await readExperiment(file).finally(() => {
      input.value = "";
    });
    const names = experiment.protocol.players.map(({ name }) => name);
    requireRunnable(study.provision, names);
    await this.#start(study, "reopen", [experiment, file.name], (plan) => {
      const [[a, b = ""], { seeds }] = [plan.contenders, plan.protocol];
      [this.#imported, this.#file] = [experiment, { name: file.name, seeds }];
      this.#set({ a, b, seeds: "file", count: seeds.length });
    });
  }

  /** Whatever goes wrong, the form stays, so that the visitor can try again. */
  async #start(study: Study, how: string, given: unknown[], frozen?: (plan: Plan) => void) {
    this.#cancel();
    const [runtimes, uses] = [this.#spawn(study), { [study.folder]: study.digest }];
    const first = runtimes[0] as Runtime;
    [this.starting, this.problem] = [runtimes, ""];
    const plan = await first
      .callWithNumpy<Plan>(`experiments.${how}`, uses, ...given)
      .catch((error) => {
        if (this.starting !== runtimes) return;
        this.#complain(error);
        this.#cancel();
      });
    if (!plan || this.starting !== runtimes) return;
    this.run?.cancel();
    const run = new Run(study, plan, this.timeout, () => this.requestUpdate());
    [this.run, this.stage, this.starting, this.reels] = [run, "playing", undefined, []];
    this.#imported = undefined;
    frozen?.(plan);
    try {
      await run.play(runtimes);
      if (this.run !== run) return;
      this.stage = "judging";
      await run.judge();
      this.stage = "over";
    } catch (error) {
      if (this.run !== run) return;
      run.cancel();
      [this.run, this.stage] = [undefined, "over"];
      this.#complain(error);
    }
  }

  async #watch(run: Run, { record, log }: Slot): Promise<void> {
    const reel = await reelOf(await run.runtime.call<Replayed>("matches.replay", record, log));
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
    const [players, team] = [contendersOf(study), teamDesign(study.protocol)];
    const sources: Option[] = this.#file
      ? [...SOURCES, ["file", `Those of ${this.#file.name}`]]
      : SOURCES;
    const anticipate = () => this.#anticipate(study);
    const sides = sidesOf(study.protocol);
    const paired = study.protocol.game.seats.length === 2 && !sides;
    const rivals: Option[] =
      paired || sides ? contendersOf(study, this.a) : [["", "Nobody"], ...players];
    const playing = this.starting || this.stage === "playing";
    const file = () => this.renderRoot.querySelector<HTMLElement>("input[type=file]");
    return html`<form class="card padded stack" novalidate @pointermove=${anticipate} @focusin=${anticipate}
      @submit=${(event: Event) => this.#submit(study, event).catch(this.#complain)}>
      <div class="fields">
        ${selectField(team ? "Team" : "Player", "a", players, this.a, (a) => this.#set({ a }))}
        ${selectField(paired && !team ? "Against" : "Compared with", "b", rivals, this.b, (b) => this.#set({ b }))}
        ${selectField("Seeds", "seeds", sources, this.seeds, (seeds) => this.#set({ seeds }))}
        ${keyed(
          this.notes.join(),
          numberField("How many", "count", [1, MAX_SEED], this.count, (count) =>
            this.#set({ count }),
          ),
        )}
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
      <p class="notice notes" role="status" ?hidden=${!this.notes.length}>${this.notes.join(" ")}</p>
      <p class="quiet">
        ${team ? `On each seed, both teams meet the same ${count(team.opponents, "opposing team")}.` : ""}
        ${sides ? (sides[1] ? "Both play with every entrant of the other sides." : "The two fill every seat between them.") : ""}
        ${paired ? "Each seed is played from both seats." : "Both players get the same seeds."}
        ${study.protocol.game.seats.length === 1 && this.b ? `It takes at least ${ENOUGH_SEEDS} seeds to show a clear lead.` : ""}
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
    const telling = compared.length && (this.#imported || !run.study.provision.mujoco);
    return `${run.cancelled ? "Cancelled" : "Finished"}: ${tally} ${telling ? same : ""}`;
  }

  #cautions(run: Run, others: MatchRecord[]): string[] {
    const { slots } = run.plan;
    const differs = slots.some((slot) => agrees(slot, others) === false);
    const physics = Boolean(run.study.provision.mujoco);
    return [
      differs &&
        this.#imported !== undefined &&
        "The file's matches are not all those played here, so this does not confirm its result. " +
          "matchproof verify tells an edited file from an honest one.",
      run.otherRelease !== null && `${run.otherRelease} Releases differ in their physics.`,
      physics &&
        "A browser rounds the physics otherwise, and a robot's motion magnifies that. So " +
          "compare the overall result, and not single episodes.",
      !physics &&
        !run.sameGame &&
        "This game's arithmetic differs in your browser, so its matches may too.",
      !physics &&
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
      <div class="row" ?hidden=${!over || !run.verdicts?.yours}>
        <button type="button" class="export" @click=${() => this.#export(run).catch(this.#complain)}>
          Export</button>
        <span class="quiet">Anyone can re-run the file here, or audit it with
          <code>matchproof verify FILE${run.plan.needsTrust ? " --trust-game-code" : ""}</code>.</span>
      </div>
    </div>`;
  }

  protected override view(study: Study) {
    const { protocol, provision } = study;
    const lone = contendersOf(study).length < Math.min(2, protocol.game.seats.length);
    const objection =
      provision.objection ||
      (!mostSeeds(protocol) && "One seed of this study has too many matches for a browser.") ||
      (lone && "This study has one player, and so nobody to compare it with.");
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
