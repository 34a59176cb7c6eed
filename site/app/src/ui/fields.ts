/** Labelled form fields. */

import { html } from "lit";
import { live } from "lit/directives/live.js";
import { styleMap } from "lit/directives/style-map.js";
import { isBarred, type Study } from "../data/study";
import { number } from "./words";

export type Option = [value: string, label: string];

export const valueIn = (event: Event): string => (event.target as HTMLInputElement).value;

export const options = (all: Option[], chosen: string) =>
  all.map(
    ([value, label]) =>
      html`<option value=${value} .selected=${live(value === chosen)}>${label}</option>`,
  );

/** As wide as its longest value, since checkpoints' names often differ only near their ends. */
export const selectField = (
  label: string,
  name: string,
  all: Option[],
  chosen: string,
  pick: (value: string) => void,
) =>
  html`<label style=${styleMap({ "--letters": Math.max(0, ...all.map(([value]) => value.length)) })}>
    <span>${label}</span>
    <select name=${name} @change=${(event: Event) => pick(valueIn(event))}>
      ${options(all, chosen)}
    </select></label>`;

/** Says beside a field, for as long as that is so, that it holds no whole number in its range. */
function isAcceptable(field: HTMLInputElement): boolean {
  const { valid } = field.validity;
  field.ariaInvalid = String(!valid);
  const [least, most] = [field.min, field.max].map((end) => number(Number(end)));
  const complaint = field.closest("label")?.nextElementSibling as Element;
  complaint.textContent = valid
    ? ""
    : `${field.previousElementSibling?.textContent}: give a whole number from ${least} to ${most}.`;
  return valid;
}

/** Whether every number field in `part` can be used. The first that cannot gets the focus. */
export function areFieldsAcceptable(part: ParentNode): boolean {
  const fields = [...part.querySelectorAll<HTMLInputElement>("input[type=number]")];
  const [first] = fields.filter((field) => !isAcceptable(field));
  first?.focus();
  return !first;
}

export const numberField = (
  label: string,
  name: string,
  [least, most]: [number, number],
  value: number,
  pick: (value: number) => void,
) =>
  html`<label class="narrow"><span>${label}</span>
    <input type="number" name=${name} required min=${least} max=${most} .value=${String(value)}
      @change=${(event: Event) => {
        if (isAcceptable(event.target as HTMLInputElement)) pick(Number(valueIn(event)));
      }} /></label><p class="complaint" role="alert"></p>`;

export const sliderField = (
  label: string,
  name: string,
  [least, most]: [number, number],
  value: number,
  pick: (value: number) => void,
) =>
  html`<label><span>${label}</span>
    <input type="range" name=${name} min=${least} max=${most} .value=${live(String(value))}
      @input=${(event: Event) => pick(Number(valueIn(event)))} /></label>`;

export const playerOptions = ({ provision }: Study, names: string[]): Option[] =>
  names.map((name) => {
    if (isBarred(provision, name)) return [name, `${name} (not in a browser)`];
    return [name, provision.slow.includes(name) ? `${name} (slow in a browser)` : name];
  });
